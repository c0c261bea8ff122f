// Typed access to a document, with errors that say where.
#pragma once

#include <poolwright/model/origin.hpp>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "document/document.hpp"
#include "model/quantity.hpp"

namespace poolwright {

/// The object that fields belong to.
struct Subject {
  std::string file;
  std::string object;                     ///< As diagnostics name it.
  std::vector<NotModelled> not_modelled;  ///< Gathered as its fields are read.
};

/// A place in a document, which may be absent. Reading an absent or null one gives an empty or fallback
/// value; reading one of the wrong type throws InputError.
class Field {
 public:
  Field(const NodePtr& root, Subject& subject) : Field(root, *root, "", subject, false) {}

  [[nodiscard]] Field operator[](std::string_view key) const;
  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] std::vector<std::pair<std::string, Field>> entries() const;  ///< By key.

  explicit operator bool() const { return node_ && node_->kind != Node::Kind::null; }
  [[nodiscard]] bool is(Node::Kind kind) const { return node_ && node_->kind == kind; }
  /// Present, and not an empty list, map or string.
  [[nodiscard]] bool has_content() const {
    return *this && !(node_->children.empty() && node_->text.empty());
  }

  /// Text with a `{{ }}`, `${ }` or `$NAME` that a template tool was meant to fill in.
  [[nodiscard]] bool is_placeholder() const;

  /// Itself; throws if it is absent or empty.
  [[nodiscard]] Field required() const;

  /// Any scalar as written, so that an unquoted `2` or `true` serves as a label value.
  [[nodiscard]] std::string text() const;
  /// Text whose exact value matters, so an unexpanded placeholder is refused.
  [[nodiscard]] std::string word() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::int64_t integer(std::int64_t fallback, std::int64_t least = 0,
                                     std::int64_t most = INT32_MAX) const;
  [[nodiscard]] Quantity quantity() const;  ///< Never negative.
  [[nodiscard]] Quantities quantities() const;
  [[nodiscard]] Labels labels() const;

  /// The value that goes with this word in a list of (word, value) pairs.
  template <class Names>
  [[nodiscard]] auto choice(const Names& names) const {
    std::vector<std::string> words;
    for (const auto& [name, value] : names) {
      if (name == word()) return value;
      words.emplace_back(name);
    }
    fail_choice(words);
  }

  [[noreturn]] void fail(std::string code, std::string message, std::string remedy) const;
  void not_modelled(std::string message) const;

  /// Lists each key outside `known` (space-separated) as not modelled: it is likely a typing mistake.
  void note_unknown_keys(std::string_view known) const;
  /// Refuses any key outside `known`.
  void refuse_unknown_keys(std::string_view known) const;

  /// The same place, holding what a controller makes of it. `node` must not be null.
  [[nodiscard]] Field holding(const NodePtr& node) const;
  /// The same field, but nothing in it is listed as not modelled.
  [[nodiscard]] Field muted() const;

  [[nodiscard]] const NodePtr& node() const { return node_; }
  [[nodiscard]] Place place() const { return {subject_->file, nearest_->line, nearest_->column}; }
  [[nodiscard]] Origin origin() const { return {place(), node_}; }

 private:
  Field(NodePtr node, const Node& nearest, std::string path, Subject& subject, bool muted)
      : node_(std::move(node)),
        nearest_(&nearest),
        path_(std::move(path)),
        subject_(&subject),
        muted_(muted) {}

  [[nodiscard]] Field child(const NodePtr& node, std::string_view key) const;
  [[nodiscard]] std::vector<std::pair<Field, std::string>> unknown_keys(std::string_view known) const;
  void expect(Node::Kind kind) const;
  void refuse_placeholder() const;
  [[noreturn]] void fail_type(std::string_view wanted) const;
  [[noreturn]] void fail_choice(const std::vector<std::string>& words) const;

  NodePtr node_;
  const Node* nearest_;  ///< The node, or its closest ancestor that is present.
  std::string path_;
  Subject* subject_;
  bool muted_;
};

/// The items of a list, or a single value in its place.
std::vector<Field> one_or_many(const Field& field);

/// The YAML that a string holds, with the string's place. Absent if it is not one map.
Field embedded_yaml(const Field& field);

/// Notes the field, if it has content.
void note_if_given(const Field& field, std::string_view message);

}  // namespace poolwright
