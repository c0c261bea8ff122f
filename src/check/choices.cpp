#include "check/choices.hpp"

#include "catalog/accelerators.hpp"
#include "model/names.hpp"
#include "schedule/explain.hpp"
#include "schedule/pod_wishes.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// The pod's rules, as one pool for each way to meet them.
std::vector<NodePool> as_pools(const PodSpec& pod) {
  std::vector<NodePool> ways(std::max<std::size_t>(pod.node_affinity.size(), 1),
                             {.requirements = label_rules(PodSpec{.node_selector = pod.node_selector})});
  for (std::size_t i = 0; i < ways.size(); ++i) {
    Term& rules = ways[i].requirements;
    if (!pod.node_affinity.empty())
      rules.insert(rules.end(), pod.node_affinity[i].begin(), pod.node_affinity[i].end());
    for (Requirement& rule : rules) {
      if (rule.key == label::gpu_product) rule.key = label::accelerator;
    }
  }
  return ways;
}

/// The catalog's types with the labels and the accelerators that the pod asks for, whether or not a pool has
/// them.
std::vector<const InstanceType*> chosen_types(const Survey& survey, const PodSpec& pod) {
  const std::vector<NodePool> ways = as_pools(pod);
  std::vector<const InstanceType*> found;
  for (const InstanceType& type : survey.scenario.catalog.types) {
    const auto is_short = [&](const auto& request) {
      return is_accelerator(request.first) && amount_of(type.allocatable, request.first) < request.second;
    };
    const auto allows = [&](const NodePool& way) { return ruling_out(survey.options, way, type).empty(); };
    if (std::ranges::none_of(pod.requests, is_short) && std::ranges::any_of(ways, allows))
      found.push_back(&type);
  }
  return found;
}

}  // namespace

const InstanceType* retired_choice(const Survey& survey, const Shape& shape) {
  if (!survey.retired.includes(shape.homes) || label_rules(*shape.pod).empty()) return nullptr;
  const std::vector<const InstanceType*> types = chosen_types(survey, *shape.pod);
  const auto is_sold = [](const InstanceType* type) { return type->retired.empty(); };
  return types.empty() || std::ranges::any_of(types, is_sold) ? nullptr : types[0];
}

const InstanceType* choice_without_limit(const Survey& survey, const Shape& shape) {
  const std::vector<NodePool>& pools = survey.scenario.pools;
  const auto pool = std::ranges::find_if(pools, is_cluster_wide);
  const auto selects_class = [](const Requirement& rule) { return rule.key == label::gke_compute_class; };
  if (!shape.homes.empty() || pool == pools.end() || survey.is_foreign(*pool) ||
      std::ranges::any_of(label_rules(*shape.pod), selects_class))
    return nullptr;
  std::vector<const InstanceType*> types = chosen_types(survey, *shape.pod);
  std::erase_if(types, [](const InstanceType* type) { return !type->retired.empty(); });
  const auto is_provisioned = [&](const InstanceType* type) {
    const std::string& model = type->hardware.accelerator;
    return model.empty() || std::ranges::any_of(pool->cluster_limits, [&](const auto& limit) {
             return std::ranges::count(accelerators_named(limit.first), model, &Accelerator::model) > 0;
           });
  };
  if (types.empty() || std::ranges::any_of(types, is_provisioned)) return nullptr;
  return std::ranges::min(types, {}, [](const InstanceType* type) {
    return std::pair(type->hardware.accelerator_count * type->hosts_per_slice, ordering_price(*type));
  });
}

std::optional<std::int64_t> chips_to_take(const Survey& survey, const Shape& shape) {
  const std::int64_t asked = amount_of(shape.pod->requests, resource::tpu);
  if (asked == 0 || !shape.homes.empty()) return std::nullopt;
  const PodSpec pod = with_device_tolerations(*shape.pod);
  std::optional<std::int64_t> fewest;
  for (const std::size_t option : survey.options.admitting(pod).members()) {
    const std::int64_t chips = survey.allocatable(option, resource::tpu);
    if (chips == asked) return std::nullopt;
    if (chips > asked) fewest = std::min(chips, fewest.value_or(chips));
  }
  return fewest;
}

}  // namespace poolwright
