#include "select/wanted.hpp"

#include <algorithm>
#include <cmath>

#include "catalog/accelerators.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/validate.hpp"
#include "schedule/node_labels.hpp"
#include "schedule/pod_wishes.hpp"
#include "support/option_checks.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"

namespace poolwright {
namespace {

/// The one of `objects` with this name, which may leave out a namespace or a role.
template <class Named>
const Named& find_named(const std::vector<Named>& objects, const std::string& name, const char* noun) {
  std::vector<std::string> all;
  std::vector<const Named*> found;
  for (const Named& one : objects) {
    if (one.name == name) return one;
    all.push_back(one.name);
    if (cat('/', one.name, '/').find(cat('/', name, '/')) != std::string::npos) found.push_back(&one);
  }
  if (found.size() == 1) return *found[0];
  std::ranges::sort(all);
  refuse_option(
      noun, cat(found.empty() ? "there is no " : "there is more than one ", noun, " called ", quote(name)),
      all.empty() ? "give the files that define it" : cat("use one of ", join(all, 12)));
}

Workload workload_for(const std::vector<Workload>& workloads, const SelectOptions& options) {
  if (!options.workload.empty()) return find_named(workloads, options.workload, "workload");
  if (!options.requests.empty() || !options.gpus.empty()) return {.name = "pod", .replicas = 0};
  if (workloads.size() == 1) return workloads[0];
  std::vector<std::string> names;
  names.reserve(workloads.size());
  for (const Workload& one : workloads) names.push_back(one.name);
  std::ranges::sort(names);
  refuse_option("workload", "there is no one pod to select for",
                names.empty() ? "give its cpu, memory or gpus, or the manifest of a workload"
                              : cat("name one of ", join(names, 12)));
}

/// A catalog may have a model that the table lacks, and it has the parts of GPUs.
std::vector<std::string> models_named(const Scenario& scenario, const std::string& name, const char* field) {
  std::vector<std::string> models;
  for (const Accelerator* one : accelerators_named(name)) models.emplace_back(one->model);
  if (!models.empty()) return models;
  std::set<std::string> known;
  const auto add_known = [&](const Catalog& catalog) {
    for (const InstanceType& type : catalog.types) known.insert(accelerator_label(type.hardware));
  };
  add_known(scenario.catalog);
  std::ranges::for_each(scenario.other_catalogs, add_known);
  known.erase("");
  for (const std::string& model : known) {
    if (lowercase(model) == lowercase(name)) return {model};
  }
  for (const Accelerator& one : accelerators()) {
    const std::string_view family =
        one.model.ends_with("GB") ? one.model.substr(0, one.model.rfind('-')) : one.model;
    known.insert({std::string(one.model), std::string(family)});
  }
  const std::vector<std::string> choices(known.begin(), known.end());
  const auto meant = closest(name, choices);
  refuse_option(field, cat("there is no accelerator called ", quote(name)),
                meant ? cat("write ", quote(*meant)) : cat("use one of ", join(choices)));
}

/// Reads `8`, `A100` or `A100:8` into the pod's requests. Returns the models.
std::vector<std::string> take_gpus(const Scenario& scenario, const std::string& text,
                                   const std::set<std::string>& filter, PodSpec& pod) {
  const std::size_t colon = text.rfind(':');
  const bool bare =
      colon == std::string::npos && text.find_first_not_of("0123456789.+- ") == std::string::npos;
  std::optional<std::int64_t> count = 1;
  if (bare || colon != std::string::npos)
    count = parse_integer(trim(std::string_view(text).substr(colon + 1)));
  if (!count || *count < 0 || *count > most_pods)
    refuse_option("gpus", cat(quote(text), " has no whole number of GPUs"),
                  "write a count, a model, or both: A100:8");
  if (!bare && !filter.empty()) refuse_option("gpus", "the model is given twice", "give only a count here");
  std::vector<std::string> models(filter.begin(), filter.end());
  if (!bare) models = models_named(scenario, cat(trim(std::string_view(text).substr(0, colon))), "gpus");
  const Accelerator* const known =
      models.empty() ? nullptr : find_accelerator(models[0].substr(0, models[0].find("-1of")));
  std::erase_if(pod.requests, [](const auto& request) { return is_accelerator(request.first); });
  if (*count > 0) pod.requests[cat(known == nullptr ? resource::nvidia_gpu : known->resource)] = *count;
  return models;
}

std::string arch_named(const std::string& name) {
  std::string arch = kubernetes_arch(name);
  if (name.empty() || !arch.empty()) return arch;
  refuse_option("arch", cat(quote(name), " is not an architecture"), "write amd64 or arm64");
}

void check_ranges(const SelectOptions& options) {
  const auto within = [](const char* field, std::int64_t value, std::int64_t most) {
    if (value < 0 || value > most) refuse_option(field, "this is out of range", cat("use 0 to ", most));
  };
  within("replicas", options.replicas, most_pods);
  within("gpus_per_node", options.gpus_per_node, most_pods);
  within("gpu_memory_gb", options.gpu_memory_gb, most_pods);
  if (std::isnan(options.network_gbps) || options.network_gbps < 0 || options.network_gbps > 1e6)
    refuse_option("network_gbps", "this is out of range", "use 0 to 1000000");
  for (const auto& [name, amount] : options.requests) {
    if (amount < 0) refuse_option(name, "this is negative", "use zero or more");
    if (name == resource::memory && amount > 0 && amount < 1'000'000)
      refuse_option(name, cat("this is ", counted(amount, "byte")),
                    cat("add a suffix, as in ", amount, "Gi"));
  }
}

}  // namespace

std::int64_t advertised_memory_gb(const Hardware& hardware) {
  const Accelerator* const known =
      hardware.accelerator.empty() ? nullptr : find_accelerator(hardware.accelerator);
  if (known != nullptr && hardware.accelerator_parts == 1) return known->memory_gb;
  return saturate(divide_up(hardware.accelerator_memory_mib, 1024));
}

Wanted::Wanted(const Scenario& scenario, const std::vector<Workload>& workloads, const SelectOptions& asked)
    : options(asked), workload(workload_for(workloads, asked)), arch(arch_named(asked.arch)) {
  check_ranges(options);
  PodSpec& pod = workload.pod;
  if (options.replicas > 0) workload.replicas = options.replicas;
  workload.running.clear();
  for (const auto& [name, amount] : options.requests) pod.requests[name] = amount;
  for (const std::string& name : options.gpu_models) {
    for (const std::string& model : models_named(scenario, name, "gpu_models")) models.insert(model);
  }
  if (!options.gpus.empty()) {
    const std::vector<std::string> named = take_gpus(scenario, options.gpus, models, pod);
    models.insert(named.begin(), named.end());
  }
  if (!options.pool.empty()) pool = &find_named(scenario.pools, options.pool, "pool");

  capacity_types = options.capacity_types;
  if (scenario.spot == Spot::never && std::ranges::count(capacity_types, CapacityType::spot) > 0)
    refuse_option("capacity_types", "spot is both asked for and ruled out", "leave out one of the two");
  if (!capacity_types.empty()) return;
  capacity_types = {CapacityType::on_demand, CapacityType::reserved};
  if (scenario.spot == Spot::allowed ||
      (scenario.spot != Spot::never && (pool != nullptr || asks_for_spot(pod))))
    capacity_types.push_back(CapacityType::spot);
}

bool Wanted::passes(const InstanceType& type, Distance* distance) const {
  const Hardware& has = type.hardware;
  bool passed = true;
  const auto fail = [&](double by, const auto&... reason) {
    passed = false;
    if (distance != nullptr) distance->add(by, cat(reason...));
  };
  const auto share = [](std::int64_t got, std::int64_t wanted) {
    return std::abs(real(wanted - got)) / real(std::max(got, wanted));
  };
  if (!models.empty() && !models.contains(accelerator_label(has)))
    fail(has.accelerator.empty() ? 2 : 1, "it has ",
         has.accelerator.empty() ? "no accelerator" : accelerator_label(has));
  if (options.gpus_per_node > 0 && has.accelerator_count != options.gpus_per_node) {
    fail(share(has.accelerator_count, options.gpus_per_node), "it has ",
         counted(has.accelerator_count, "GPU"), ", not ", options.gpus_per_node);
  }
  if (const std::int64_t gb = options.gpu_memory_gb > 0 ? advertised_memory_gb(has) : 0;
      gb < options.gpu_memory_gb)
    fail(share(gb, options.gpu_memory_gb), "its GPUs have ", gb, " GB, not ", options.gpu_memory_gb);
  if (!arch.empty() && label_of(type, label::arch) != arch) fail(1, "it is not ", arch);
  if (const std::int64_t mbps = std::llround(options.network_gbps * 1000); has.network_mbps < mbps) {
    fail(share(has.network_mbps, mbps),
         has.network_mbps == 0 ? "the catalog does not give its bandwidth"
                               : cat("its network has ", has.network_mbps, " Mbit/s, not ", mbps));
  }
  if (options.efa && amount_of(type.allocatable, resource::efa) == 0) fail(1, "it has no EFA");
  return passed;
}

}  // namespace poolwright
