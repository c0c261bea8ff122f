#include "document/json_writer.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "model/money.hpp"

namespace poolwright {
namespace {

/// Nearly all text needs no escape, and setting up the library's serialiser would cost more than the rest.
void append_quoted(std::string& out, std::string_view text) {
  const auto is_plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
}

void append_indented(std::string& out, std::string_view text) {
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    out.append(text.substr(0, end)).append("\n  ");
    text.remove_prefix(end + 1);
  }
  out += text;
}

// What is short, or only numbers, stays on one line. The rest takes a line for each part, so plans diff well.
template <class Parts>
std::string enclosed(char open, const Parts& parts, char close, const auto& append_part) {
  constexpr std::size_t widest = 100;
  std::string text(1, open);
  bool quoted = false;
  const bool one_line = std::ranges::all_of(parts, [&](const auto& part) {
    if (text.size() > 1) text += ", ";
    const std::size_t start = text.size();
    append_part(text, part);
    quoted = quoted || text.find('"', start) != std::string::npos;
    return text.find('\n', start) == std::string::npos && (!quoted || text.size() <= widest + 1);
  });
  if (!one_line) {
    text.resize(1);
    for (const auto& part : parts) append_part(text += text.size() > 1 ? ",\n  " : "\n  ", part);
    text += '\n';
  }
  text += close;
  return text;
}

}  // namespace

Json::Json(std::string_view text) { append_quoted(text_, text); }

Json::Json(double value) : text_(nlohmann::json(value).dump()) {}

Json::Json(Money money) : text_(format_dollars(money)) { std::erase(text_, '$'); }

Json Json::object(const Members& members) {
  Json result;
  result.text_ = enclosed('{', members, '}', [](std::string& out, const Members::value_type& member) {
    append_quoted(out, member.first);
    append_indented(out += ": ", member.second.text_);
  });
  return result;
}

Json Json::array(const std::vector<Json>& items) {
  Json result;
  result.text_ =
      enclosed('[', items, ']', [](std::string& out, const Json& item) { append_indented(out, item.text_); });
  return result;
}

}  // namespace poolwright
