#include "metrics/json_stream.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <climits>
#include <utility>

#include "document/document.hpp"
#include "document/text.hpp"
#include "support/strings.hpp"

namespace poolwright {

const Place& JsonStream::place() {
  place_.column = column_ < INT_MAX ? static_cast<int>(column_) : 0;
  return place_;
}

void JsonStream::refuse(std::string code, std::string message, std::string remedy) {
  throw InputError({std::move(code), place(), "", "", std::move(message), std::move(remedy)});
}

void JsonStream::expect(bool holds, std::string_view found) {
  if (!holds)
    refuse("bad-json", cat(quote(found), " cannot come here in JSON"), "save the server's reply unchanged");
}

void JsonStream::take(std::string_view bytes) {
  constexpr std::size_t longest_token = std::size_t{1} << 20U;
  if (partial_.empty()) {
    partial_ = bytes.substr(take_tokens(bytes));
  } else {
    partial_.erase(0, take_tokens(partial_.append(bytes)));
  }
  if (partial_.size() > longest_token)
    refuse("bad-json", "this value is longer than 1 MiB", "look for a quote that is not closed");
}

void JsonStream::finish() {
  take(" ");
  if (!open_.empty() || !partial_.empty())
    refuse("bad-json", "the reply is cut short here", "fetch it again, perhaps over a shorter range");
}

std::size_t JsonStream::take_tokens(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size()) {
    std::size_t length = 1;
    if (text[at] == '\n') {
      place_.line = std::min(place_.line, INT_MAX - 1) + 1;
      column_ = 0;
    } else if (text[at] != ' ' && text[at] != '\t' && text[at] != '\r') {
      length = take_token(text.substr(at));
    }
    if (length == 0) break;
    at += length;
    column_ += static_cast<std::int64_t>(length);
  }
  return at;
}

std::size_t JsonStream::take_token(std::string_view text) {
  const std::string_view mark = text.substr(0, 1);
  switch (text[0]) {
    case '"':
      return take_string(text);
    case '[':
    case '{':
      expect(wants_value(), mark);
      if (const std::size_t length = mark == "[" && open_.ends_with('[') ? take_items(text) : 0) {
        end_value();
        return length;
      }
      if (open_.size() == deepest_nesting) nested_too_deep(place());
      open_ += mark;
      next_ = mark == "[" ? Next::value_or_close : Next::key_or_close;
      on_open(text[0]);
      return 1;
    case ']':
    case '}':
      take_closing(text[0]);
      return 1;
    case ',':
      expect(next_ == Next::comma_or_close, mark);
      next_ = open_.back() == '[' ? Next::value : Next::key;
      return 1;
    case ':':
      expect(next_ == Next::colon, mark);
      next_ = Next::value;
      return 1;
    default:
      return take_word(text);
  }
}

void JsonStream::take_closing(char bracket) {
  const bool list = bracket == ']';
  expect(open_.ends_with(list ? '[' : '{') &&
             (next_ == Next::comma_or_close || next_ == (list ? Next::value_or_close : Next::key_or_close)),
         {&bracket, 1});
  open_.pop_back();
  end_value();
  on_close();
}

std::size_t JsonStream::take_string(std::string_view text) {
  std::size_t end = 1;
  bool escaped = false;
  for (; end < text.size() && text[end] != '"'; ++end) {
    if (text[end] != '\\') continue;
    escaped = true;
    ++end;
  }
  if (end >= text.size()) return 0;
  std::string_view content = text.substr(1, end - 1);
  std::string unescaped;
  if (escaped) {
    try {
      content = unescaped = parse_json(text.substr(0, end + 1), place_.file).at(0)->text;
    } catch (const InputError&) {
      expect(false, content);
    }
  }
  if (next_ == Next::key || next_ == Next::key_or_close) {
    next_ = Next::colon;
    on_key(content);
  } else {
    expect(wants_value(), content);
    end_value();
    on_scalar(content);
  }
  return end + 1;
}

std::size_t JsonStream::take_word(std::string_view text) {
  const std::size_t end = text.find_first_of(",]}[{:\" \t\r\n");
  if (end == std::string_view::npos) return 0;
  const std::string_view word = text.substr(0, end);
  if (open_.empty() && word == utf8_mark) return end;
  const bool known = parse_sample_value(word) || word == "null" || word == "true" || word == "false";
  expect(known && wants_value() && !open_.empty(), word);
  end_value();
  on_scalar(word);
  return end;
}

}  // namespace poolwright
