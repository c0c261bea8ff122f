// Builds JSON text. No header includes nlohmann/json, which is slow to compile.
#pragma once

#include <poolwright/model/units.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace poolwright {

/// A value to be written. Objects keep their keys in the order given.
class Json {
 public:
  // These are implicit so that documents can be written as nested braces.
  Json() : text_("null") {}
  Json(std::string_view text);  ///< Invalid UTF-8 is replaced.
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(bool value) : text_(value ? "true" : "false") {}
  Json(std::integral auto value) : text_(std::to_string(value)) {}
  Json(double value);
  Json(Money money);  ///< Dollars, exactly.

  /// Text that is JSON already.
  static Json as_written(std::string text) {
    Json value;
    value.text_ = std::move(text);
    return value;
  }

  using Members = std::vector<std::pair<std::string_view, Json>>;
  static Json object(const Members& members);
  static Json array(const std::vector<Json>& items);

  /// An array of `convert(item)`, or of the items themselves.
  template <class Items, class Convert = std::identity>
  static Json array_of(const Items& items, Convert convert = {}) {
    std::vector<Json> converted;
    converted.reserve(std::size(items));
    for (const auto& item : items) converted.emplace_back(convert(item));
    return array(converted);
  }

  template <class Map>
  static Json object_of(const Map& map) {
    return object(Members(map.begin(), map.end()));
  }

  /// Null for empty text.
  static Json or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }
  template <class Value>
  static Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
  }

  [[nodiscard]] std::string document() const { return text_ + '\n'; }

 private:
  std::string text_;
};

}  // namespace poolwright
