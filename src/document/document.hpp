// YAML and JSON as one tree, with positions.
#pragma once

#include <poolwright/model/origin.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace poolwright {

using detail::Node;
using NodePtr = std::shared_ptr<const Node>;  ///< Shared, because a YAML alias repeats a node.

struct detail::Node {
  enum class Kind { null, boolean, number, string, list, map };

  struct Child {
    std::string key;  ///< Empty in a list.
    NodePtr node;
  };

  Kind kind = Kind::null;
  std::string text;             ///< A scalar as written, without quotes.
  std::string value;            ///< A boolean as `true` or `false`; a number in decimal notation.
  std::vector<Child> children;  ///< As written. If a key repeats, the last one counts.
  int line = 0;
  int column = 0;
  bool borrowed = false;  ///< Copied in from another object, which answers for its spelling.
};

inline constexpr std::size_t deepest_nesting = 200;

// Each takes text from decode_text, and throws InputError naming `file` if it is malformed.

/// The documents of a YAML stream, with scalars and merge keys resolved as kubectl resolves them.
std::vector<NodePtr> parse_yaml(std::string_view text, const std::string& file);

/// JSON values, one after another.
std::vector<NodePtr> parse_json(std::string_view text, const std::string& file);

/// Either, told apart by content.
std::vector<NodePtr> parse_documents(std::string_view text, const std::string& file);

/// Throws the error for nesting beyond `deepest_nesting`.
[[noreturn]] void nested_too_deep(const Place& place);

}  // namespace poolwright
