#pragma once

#include <poolwright/control.hpp>
#include <poolwright/model/scenario.hpp>
#include <poolwright/plan.hpp>

#include <optional>
#include <string>
#include <vector>

namespace poolwright {

/// YAML or JSON to read.
struct Source {
  std::string name{};                 ///< A file or folder; with `text`, only what messages call it.
  std::optional<std::string> text{};  ///< The bytes themselves: UTF-8 or UTF-16.
};

struct ReadOptions {
  std::string catalog = "aws";  ///< A built-in catalog, or the path of a CSV file.
};

/// Reads manifests into a scenario. Throws InputError, with a diagnostic for each object at fault.
Scenario read_scenario(const std::vector<Source>& sources, const ReadOptions& options = {},
                       const Control* control = nullptr);

/// Reads a plan that to_json wrote. Throws InputError.
Plan read_plan(const Source& source);

}  // namespace poolwright
