#include "metrics/gauges.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include "document/csv.hpp"
#include "support/strings.hpp"
#include "support/words.hpp"

namespace poolwright {
namespace {

bool key_has(std::string_view key, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return key.find(part) != std::string_view::npos; });
}

bool is_memory_in_use(std::string_view name, const NameWords& words) {
  if (unit_in_name(name) != UtilizationUnit::unstated) return false;
  constexpr auto allowed = std::to_array<std::string_view>(
      {"gpu", "nvidia", "smi", "dcgm", "fi", "dev", "fb", "mem", "memory", "vram", "used", "usage", "peak"});
  const bool plain = std::ranges::all_of(words, [&](const std::string& word) {
    return std::ranges::count(allowed, word) > 0 || mib_in_unit(word);
  });
  // A bare `memory` may be the host's, and `usage` without a unit a share.
  return plain && has_name_word(words, {"fb", "mem", "memory", "vram"}) &&
         (has_name_word(words, {"used"}) || mib_in_unit(name));
}

}  // namespace

UtilizationUnit unit_in_name(std::string_view name) {
  const NameWords words = words_of_name(name);
  if (has_name_word(words, {"%", "percent", "percentage", "pct", "perc"})) return UtilizationUnit::percent;
  return has_name_word(words, {"ratio", "fraction"}) ? UtilizationUnit::ratio : UtilizationUnit::unstated;
}

std::optional<double> mib_in_unit(std::string_view text) {
  // GPU tools write MB and GB for the binary units, and the larger reading is the safe one.
  constexpr double byte = 1.0 / (1U << 20U);
  constexpr auto units = std::to_array<std::pair<std::string_view, double>>({{"b", byte},
                                                                             {"bytes", byte},
                                                                             {"kb", 1024 * byte},
                                                                             {"kib", 1024 * byte},
                                                                             {"mb", 1},
                                                                             {"mi", 1},
                                                                             {"mib", 1},
                                                                             {"gb", 1024},
                                                                             {"gi", 1024},
                                                                             {"gib", 1024}});
  if (text == "MiB") return 1;  // On every row of a log.
  const NameWords words = words_of_name(text);
  for (const auto& [unit, mib] : units) {
    if (!words.empty() && words.back() == unit) return mib;
  }
  return std::nullopt;
}

bool names_other_quantity(std::string_view name) {
  return key_has(column_key(name), {"mem", "vram", "temp", "power", "watt", "energy", "clock", "cpu", "pcie",
                                    "nvlink", "encod", "decod", "tensor", "count", "request", "limit"}) ||
         has_name_word(words_of_name(name), {"enc", "dec", "fb", "fan", "jpeg", "ofa", "dram", "ram", "disk",
                                             "total", "sum", "seconds", "hours", "mhz", "w", "c", "errors"});
}

std::optional<Gauge> gauge_named(std::string_view name) {
  if (name.empty()) return Gauge{};
  const std::string key = column_key(name);
  const auto gauge = [&](Signal signal, UtilizationUnit usual) {
    const UtilizationUnit said = unit_in_name(name);
    return Gauge{cat(name), signal, said == UtilizationUnit::unstated ? usual : said};
  };
  if (key == "dcgmfidevgpuutil" || key == "dcgmgpuutilization" || key == "utilizationgpu")
    return gauge(Signal::gpu_util, UtilizationUnit::percent);
  if (key == "dcgmfiprofgrengineactive") return gauge(Signal::engine_active, UtilizationUnit::ratio);
  const NameWords words = words_of_name(name);
  if (is_memory_in_use(name, words))
    return Gauge{.name = cat(name), .signal = Signal::memory_used, .mib = mib_in_unit(name).value_or(1)};
  if (names_other_quantity(name)) return std::nullopt;
  if (key_has(key, {"grengineactive"})) return gauge(Signal::engine_active, UtilizationUnit::unstated);

  const bool busy = key_has(key, {"util", "dutycycle", "busy"});
  const bool of_gpu = key_has(key, {"gpu", "accelerator"});
  constexpr auto bare = std::to_array<std::string_view>(
      {"util", "utilization", "utilisation", "duty", "cycle", "busy", "usage", "mean", "avg", "average"});
  const bool only_bare = std::ranges::all_of(words, [&](const std::string& word) {
    return std::ranges::count(bare, word) > 0 || unit_in_name(word) != UtilizationUnit::unstated;
  });
  const bool used = has_name_word(words, {"usage", "load"});
  if ((busy || used) && (of_gpu || only_bare))
    return gauge(Signal::other_utilization, UtilizationUnit::unstated);
  return std::nullopt;
}

}  // namespace poolwright
