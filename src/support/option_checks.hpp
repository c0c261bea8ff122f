// Refusing the options of a verb.
#pragma once

#include <poolwright/error.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace poolwright {

/// Throws the InputError for an option, which has no place in a file.
[[noreturn]] inline void refuse_option(std::string field, std::string message, std::string remedy) {
  throw InputError({.code = "bad-option",
                    .field = std::move(field),
                    .message = std::move(message),
                    .remedy = std::move(remedy)});
}

/// Throws InputError unless the option is in its range.
inline void require_option(bool holds, const char* field, const char* remedy) {
  if (!holds) refuse_option(field, "this is out of range", remedy);
}

inline void require_threads(std::int64_t threads) {
  require_option(threads >= 0 && threads <= 256, "threads", "use 1 to 256, or 0 for one on each core");
}

}  // namespace poolwright
