#include "document/text.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr char32_t byte_order_mark = 0xFEFF;
constexpr char32_t replacement = 0xFFFD;

char32_t byte_at(std::string_view bytes, std::size_t i) { return static_cast<unsigned char>(bytes[i]); }
bool is_surrogate(char32_t point) { return point >= 0xD800 && point <= 0xDFFF; }

void append_utf8(std::string& out, char32_t point) {
  if (point < 0x80) {
    out += static_cast<char>(point);
    return;
  }
  unsigned following = 1U + (point >= 0x800 ? 1U : 0U) + (point >= 0x10000 ? 1U : 0U);
  out += static_cast<char>((0xFF80U >> following) | (point >> (6 * following)));
  while (following-- > 0) out += static_cast<char>(0x80U | ((point >> (6 * following)) & 0x3FU));
}

char32_t next_utf16(std::string_view bytes, std::size_t& at, bool big_endian) {
  const auto unit = [&]() -> char32_t {
    at += 2;
    if (at > bytes.size()) return replacement;
    const char32_t first = byte_at(bytes, at - 2);
    const char32_t second = byte_at(bytes, at - 1);
    return big_endian ? (first << 8U) | second : (second << 8U) | first;
  };
  const char32_t high = unit();
  if (!is_surrogate(high)) return high;
  const char32_t low = unit();
  if (high >= 0xDC00 || low < 0xDC00 || !is_surrogate(low)) return replacement;
  return 0x10000 + ((high - 0xD800) << 10U) + (low - 0xDC00);
}

char32_t next_utf8(std::string_view bytes, std::size_t& at) {
  const char32_t lead = byte_at(bytes, at++);
  if (lead < 0x80) return lead;
  const unsigned following = (lead >= 0xC2 ? 1U : 0U) + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  bool valid = following > 0 && lead <= 0xF4 && at + following <= bytes.size();
  char32_t point = lead & (0x3FU >> following);
  for (unsigned i = 0; valid && i < following; ++i) {
    valid = (byte_at(bytes, at + i) & 0xC0U) == 0x80U;
    point = (point << 6U) | (byte_at(bytes, at + i) & 0x3FU);
  }
  constexpr std::array<char32_t, 4> least = {0, 0x80, 0x800, 0x10000};
  if (valid && point >= least.at(following) && point <= 0x10FFFF && !is_surrogate(point)) {
    at += following;
    return point;
  }
  // Latin-1, whose range 0x80 to 0x9F holds control codes that YAML forbids.
  return lead < 0xA0 ? replacement : lead;
}

[[noreturn]] void cannot_read(const std::string& path, int number) {
  const std::error_code error(number, std::generic_category());
  const bool missing = error == std::errc::no_such_file_or_directory;
  throw InputError({.code = missing ? "missing-file" : "unreadable-file",
                    .place = {path},
                    .message = missing ? "there is no such file or folder" : lowercase(error.message()),
                    .remedy = missing ? "check the path, which is relative to the working directory"
                                      : "give the path of a file that you may read"});
}

}  // namespace

void refuse_large_file(const std::string& path) {
  throw InputError({.code = "too-large",
                    .place = {path},
                    .message = "the file is larger than 1 GiB",
                    .remedy = "split it, or export only the objects that you need"});
}

void read_blocks(const std::string& path, const std::function<bool(std::string_view)>& take) {
  const auto close = [](std::FILE* open) { static_cast<void>(std::fclose(open)); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  if (!file) cannot_read(path, errno);
  std::string block(std::size_t{1} << 16U, '\0');
  while (std::feof(file.get()) == 0) {
    const std::size_t size = std::fread(block.data(), 1, block.size(), file.get());
    if (std::ferror(file.get()) != 0) cannot_read(path, errno);
    if (!take({block.data(), size})) return;
  }
}

std::string read_file(const std::string& path) {
  std::error_code no_size;  // As for a pipe, whose bytes are counted as they come.
  if (std::filesystem::file_size(path, no_size) > largest_file && !no_size) refuse_large_file(path);
  std::string bytes;
  read_blocks(path, [&](std::string_view block) {
    if (bytes.append(block).size() > largest_file) refuse_large_file(path);
    return true;
  });
  return bytes;
}

std::string decode_text(std::string_view bytes, const std::string& file) {
  if (bytes.size() > largest_file) refuse_large_file(file);
  // Without a byte order mark, UTF-16 shows in the zero half of its first, ASCII, character.
  const bool two = bytes.size() >= 2;
  const bool big_endian = bytes.starts_with("\xFE\xFF") || (two && bytes[0] == '\0');
  const bool utf16 = big_endian || bytes.starts_with("\xFF\xFE") || (two && bytes[1] == '\0');

  std::string text;
  text.reserve(bytes.size());
  char32_t previous = 0;
  for (std::size_t at = 0; at < bytes.size();) {
    const char32_t point = utf16 ? next_utf16(bytes, at, big_endian) : next_utf8(bytes, at);
    if (point == 0) {
      throw InputError({.code = "not-text",
                        .place = {file, static_cast<int>(std::ranges::count(text, '\n')) + 1},
                        .message = "this is binary data, not text",
                        .remedy = "unpack it, or save it as UTF-8 text"});
    }
    // Concatenated files leave byte order marks in the middle too.
    const bool skip = point == byte_order_mark || (point == '\n' && previous == '\r');
    if (!skip) append_utf8(text, point == '\r' ? U'\n' : point);
    previous = point;
  }
  return text;
}

bool looks_like_manifest(std::string_view text) {
  const auto has = [&](std::string_view word) { return text.find(word) != std::string_view::npos; };
  return has("kind") && (has("apiVersion") || has("metadata:"));
}

}  // namespace poolwright
