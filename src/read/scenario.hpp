#pragma once

#include <poolwright/export.hpp>

#include <span>
#include <string_view>

#include "support/monitor.hpp"

namespace poolwright {

/// The jobs that `tune` measured on. In a folder they give way to any other table.
inline constexpr std::string_view replay_table_name = "replay-jobs.csv";

/// As read_scenario would read a folder of these files. With a catalog, it reads none.
Scenario read_exported(std::span<const ExportFile> files, ReadOptions options, const Catalog* known,
                       Monitor& monitor);

}  // namespace poolwright
