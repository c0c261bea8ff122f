// The options of `tune` and `export` in the C ABI, under the rules of options.hpp.
#pragma once

#include <poolwright/tune.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace poolwright {

TuneOptions parse_tune_options(std::string_view json);

struct ExportRequest {
  ExportOptions options;
  std::optional<std::string> folder;
};
ExportRequest parse_export_options(std::string_view json);

}  // namespace poolwright
