#include "fuzz.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>

#include "read/scenario.hpp"

namespace poolwright::fuzz {
namespace {

Catalog few_of(const char* cloud) {
  constexpr std::array kept{"m6i.large",     "m6i.8xlarge",   "g5.xlarge",
                            "g5.12xlarge",   "p4d.24xlarge",  "e2-standard-4",
                            "g2-standard-8", "a2-highgpu-2g", "ct5lp-hightpu-4t"};
  Catalog catalog = builtin_catalog(cloud);
  std::erase_if(catalog.types,
                [&](const InstanceType& type) { return std::ranges::count(kept, type.name) == 0; });
  return catalog;
}

}  // namespace

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

Scenario read_small(const std::string& name, std::string_view bytes, const Control* control) {
  static const Catalog aws = few_of("aws");
  static const Catalog gcp = few_of("gcp");
  const std::array<ExportFile, 1> files{{{name, std::string(bytes)}}};
  Monitor monitor(control);
  return read_exported(files, {}, bytes.find("google") == std::string_view::npos ? &aws : &gcp, monitor);
}

std::string ask_a_verb(const Scenario& scenario, std::string_view bytes, const Control* control) {
  constexpr std::array autoscalers{Autoscaler::karpenter, Autoscaler::cluster_autoscaler, Autoscaler::gke,
                                   Autoscaler::poolwright};
  const std::size_t sum = std::accumulate(bytes.begin(), bytes.end(), std::size_t{0});
  const Autoscaler autoscaler = autoscalers.at(sum / 7 % autoscalers.size());
  switch (sum % 7) {
    case 0:
      return to_json(inspect(scenario));
    case 1:
      return to_json(check(scenario, {}, control));
    case 2:
      return to_json(select(scenario, {}, control));
    case 3:
      return to_json(decide(scenario, {.now_seconds = 1'800'000'000}, control));
    case 4:
    case 5:
      return to_json(simulate(scenario, {.autoscalers = {autoscaler}, .threads = 1}, control));
    default:
      const std::string saved = to_json(plan(scenario, {.effort = 0.05, .threads = 1}, control));
      require(verify(scenario, read_plan({"plan", saved}), control).valid(), "a plan does not verify");
      return saved;
  }
}

}  // namespace poolwright::fuzz
