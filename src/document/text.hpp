// Bytes as people save them, to UTF-8 text.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace poolwright {

inline constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";  ///< The byte order mark.

inline constexpr std::size_t largest_file = std::size_t{1} << 30U;  ///< Of those that are held whole.
[[noreturn]] void refuse_large_file(const std::string& path);

/// Gives `take` a file's bytes piece by piece, until it returns false. Throws InputError if it cannot be
/// read.
void read_blocks(const std::string& path, const std::function<bool(std::string_view)>& take);

/// The bytes of a file. Throws InputError if it cannot be read.
std::string read_file(const std::string& path);

/// Valid UTF-8 with `\n` line ends and no byte order marks, from UTF-8, UTF-16 or (failing those) Latin-1.
/// Throws InputError, naming `file`, for binary data.
std::string decode_text(std::string_view bytes, const std::string& file);

/// Whether it has the keys that every manifest has, however malformed it is.
bool looks_like_manifest(std::string_view text);

}  // namespace poolwright
