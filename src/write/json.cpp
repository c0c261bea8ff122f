#include "write/json.hpp"

#include <nlohmann/json.hpp>

#include "model/money.hpp"

namespace poolwright {

Json::Json(std::string_view text)
    : text_(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {}

Json::Json(double value) : text_(nlohmann::json(value).dump()) {}

Json::Json(Money money) : text_(format_dollars(money)) { std::erase(text_, '$'); }

Json Json::object(const Members& members) {
  std::vector<std::string> parts;
  parts.reserve(members.size());
  for (const auto& [key, value] : members) parts.push_back(Json(key).text_ + ": " + value.text_);
  return enclose('{', parts, '}');
}

Json Json::array(const std::vector<Json>& items) {
  std::vector<std::string> parts;
  parts.reserve(items.size());
  for (const Json& item : items) parts.push_back(item.text_);
  return enclose('[', parts, ']');
}

// What is short, or only numbers, stays on one line. The rest takes a line for each part, so plans diff well.
Json Json::enclose(char open, const std::vector<std::string>& parts, char close) {
  constexpr std::size_t widest = 100;
  std::string line;
  for (const std::string& part : parts) line += (line.empty() ? "" : ", ") + part;
  Json result;
  result.text_ = open;
  if (line.find('\n') == std::string::npos &&
      (line.size() <= widest || line.find('"') == std::string::npos)) {
    result.text_ += line;
  } else {
    for (const std::string& part : parts) {
      result.text_ += &part == parts.data() ? "\n  " : ",\n  ";
      for (const char letter : part) result.text_.append(1, letter).append(letter == '\n' ? 2 : 0, ' ');
    }
    result.text_ += '\n';
  }
  result.text_ += close;
  return result;
}

}  // namespace poolwright
