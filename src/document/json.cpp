// Builds documents from nlohmann/json's events. Those carry no positions, so the parser reads through a
// stream buffer that can tell how far it has got.
#include <poolwright/error.hpp>

#include <nlohmann/json.hpp>

#include <istream>
#include <sstream>
#include <utility>

#include "document/document.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using Json = nlohmann::json;
using Kind = Node::Kind;

class Builder {
 public:
  Builder(std::string_view text, const std::string& file)
      : text_(text), stream_(std::string(text)), place_{file, 1, 1} {}

  std::vector<NodePtr> documents() {
    while (!trim(text_.substr(consumed())).empty()) {
      Json::sax_parse(stream_, this, Json::input_format_t::json, /*strict=*/false);
    }
    return std::move(documents_);
  }

  // The event interface of nlohmann/json.
  bool null() { return add(Kind::null, "null"); }
  bool boolean(bool value) { return add(Kind::boolean, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return add(Kind::number, cat(value)); }
  bool number_unsigned(std::uint64_t value) { return add(Kind::number, cat(value)); }
  bool number_float(double /*value*/, const std::string& text) {
    // The lexer has put the locale's decimal point in its copy, so take the digits from the input.
    skip_separators();
    return add(Kind::number, std::string(text_.substr(at_, text.size())));
  }
  bool string(std::string& value) { return add(Kind::string, std::move(value)); }
  static bool binary(Json::binary_t& /*value*/) { return true; }
  bool start_object(std::size_t /*size*/) { return add(Kind::map, ""); }
  bool start_array(std::size_t /*size*/) { return add(Kind::list, ""); }
  bool end_object() { return end_array(); }
  bool end_array() {
    open_.pop_back();
    advance(consumed());
    return true;
  }
  bool key(std::string& value) {
    key_ = std::move(value);
    advance(consumed());
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) {
    skip_separators();
    const std::string_view what = error.what();
    const std::size_t dash = what.find(" - ");
    const std::string_view cause =
        what.substr(dash == std::string_view::npos ? what.find("] ") + 2 : dash + 3);
    throw InputError({.code = "bad-json",
                      .place = place_,
                      .message = std::string(cause.substr(0, cause.find("; last read"))),
                      .remedy = "check the commas, brackets and quotes here, and that the file is whole"});
  }

 private:
  std::size_t consumed() { return stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in); }

  void advance(std::size_t to) {
    for (; at_ < to && at_ < text_.size(); ++at_) {
      if ((static_cast<unsigned char>(text_[at_]) & 0xC0U) == 0x80U) continue;  // Columns count characters.
      const bool new_line = text_[at_] == '\n';
      place_.line += new_line ? 1 : 0;
      place_.column = new_line ? 1 : place_.column + 1;
    }
  }

  /// Moves from the end of the last token to the start of the one just read.
  void skip_separators() { advance(text_.find_first_not_of(" \t\r\n,:", at_)); }

  bool add(Kind kind, std::string text) {
    skip_separators();
    auto node = std::make_shared<Node>(Node{.kind = kind, .line = place_.line, .column = place_.column});
    if (kind == Kind::boolean || kind == Kind::number) node->value = text;
    node->text = std::move(text);
    if (open_.empty()) {
      documents_.push_back(node);
    } else {
      open_.back()->children.push_back({std::exchange(key_, {}), node});
    }
    if (kind == Kind::map || kind == Kind::list) open_.push_back(node.get());
    if (open_.size() > deepest_nesting) nested_too_deep(place_);
    advance(consumed());
    return true;
  }

  std::string_view text_;
  std::istringstream stream_;
  std::size_t at_ = 0;
  Place place_;  ///< Of `at_`.
  std::string key_;
  std::vector<Node*> open_;
  std::vector<NodePtr> documents_;
};

}  // namespace

std::vector<NodePtr> parse_json(std::string_view text, const std::string& file) {
  return Builder(text, file).documents();
}

}  // namespace poolwright
