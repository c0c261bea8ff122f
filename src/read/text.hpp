// Bytes as people save them, to UTF-8 text.
#pragma once

#include <string>
#include <string_view>

namespace poolwright {

/// The bytes of a file. Throws InputError if it cannot be read.
std::string read_file(const std::string& path);

/// Valid UTF-8 with `\n` line ends and no byte order marks, from UTF-8, UTF-16 or (failing those) Latin-1.
/// Throws InputError, naming `file`, for binary data.
std::string decode_text(std::string_view bytes, const std::string& file);

}  // namespace poolwright
