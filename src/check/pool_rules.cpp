// Pools that launch nothing, or whose GPU nodes will be paid for and not used.
#include <array>

#include "check/doubts.hpp"
#include "check/rules.hpp"
#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

void empty_pool(const Survey& survey, const Reporter& report) {
  for (const std::size_t index : survey.pools()) {
    const NodePool& pool = survey.pool(index);
    const auto is_void = [&](const Requirement& rule) {
      return survey.spelling.is_void(rule, Spelling::Of::pool);
    };
    if (!survey.options.of_pool(index).empty() || is_foreign(pool) ||
        std::ranges::any_of(label_rules(pool), is_void))
      continue;
    const std::string& reason = survey.options.why_empty(index);
    const bool sure = is_surely_empty(survey, index);
    Claim claim{sure ? Severity::error : Severity::warning,
                cat(sure ? "it can launch nothing: " : "it can launch no type in the catalog: ", reason),
                "widen that requirement, or remove the one that it contradicts"};
    for (const Requirement& rule : pool.requirements) {
      if (reason.find(to_string(rule)) != std::string::npos)
        claim.trails.push_back({"requirements", rule.key});
    }
    claim.trails.push_back({"requirements"});
    report(pool, claim);
  }
}

/// Whether each of the pool's types has a GPU or the like. Karpenter passes over such types in a mixed pool
/// unless a pod needs one.
bool is_gpu_pool(const Survey& survey, std::size_t pool) {
  const std::vector<std::size_t> members = survey.options.of_pool(pool).members();
  return !members.empty() && !is_foreign(survey.pool(pool)) &&
         std::ranges::all_of(members, [&](std::size_t option) {
           const InstanceType& type = *survey.options[option].type;
           return has_accelerator(type.allocatable) ||
                  type.labels.contains("karpenter.k8s.aws/instance-gpu-name");
         });
}

void untainted_gpu_pool(const Survey& survey, const Reporter& report) {
  for (const std::size_t index : survey.pools()) {
    const NodePool& pool = survey.pool(index);
    if (untolerated(pool.taints, {}) != nullptr || !is_gpu_pool(survey, index)) continue;
    std::string device(resource::nvidia_gpu);
    const Resources& first = survey.options[survey.options.of_pool(index).members()[0]].type->allocatable;
    if (first.contains(resource::neuron)) device = resource::neuron;
    report(pool, {Severity::warning,
                  "all its nodes have accelerators and none is tainted, so any pod can launch one, or keep "
                  "an idle one running",
                  cat("add the taint {key: ", device,
                      ", effect: NoSchedule}, and tolerate it in the pods that need the pool"),
                  {{"taints"}, {"requirements"}}});
  }
}

/// The resource that the DaemonSet advertises, if it is a device plugin that we know by its name or image.
std::string_view advertised_by(const DaemonSet& daemon) {
  const std::string words =
      lowercase(cat(daemon.name.substr(daemon.name.find('/') + 1), ' ', join(daemon.pod.images)));
  const auto has = [&](std::string_view word) { return words.find(word) != std::string::npos; };
  // NVIDIA's image also runs feature discovery and the MPS daemon.
  if (!has("device-plugin") || has("feature-discovery") || has("mps-control")) return "";
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> makers = {
      {{"nvidia", resource::nvidia_gpu},
       {"neuron", resource::neuron},
       {"efa-", resource::efa},
       {"rocm", resource::amd_gpu},
       {"amdgpu", resource::amd_gpu}}};
  for (const auto& [word, name] : makers) {
    if (has(word)) return name;
  }
  return "";
}

/// Bottlerocket and EKS Auto Mode bring their own plugins.
bool may_bring_own_plugin(const NodePool& pool) {
  return pool.node_class.ami_family == AmiFamily::bottlerocket || pool.node_class.kind == "NodeClass";
}

bool is_wanted(const Survey& survey, std::size_t pool, std::string_view device) {
  return std::ranges::any_of(survey.shapes, [&](const Shape& shape) {
    return amount_of(shape.pod->requests, device) > 0 && shape.homes.intersects(survey.options.of_pool(pool));
  });
}

BitSet nodes_with(const Survey& survey, std::size_t pool, std::string_view device) {
  BitSet nodes = survey.options.of_pool(pool);
  for (const std::size_t option : nodes.members()) {
    if (amount_of(survey.options[option].type->allocatable, device) == 0) nodes.erase(option);
  }
  return nodes;
}

void report_plugin(const Survey& survey, const DaemonSet& plugin, std::size_t index, const Reporter& report) {
  const NodePool& pool = survey.pool(index);
  const std::string_view device = advertised_by(plugin);
  const Taint* taint = untolerated(pool.taints, plugin.pod.tolerations);
  if (taint == nullptr || is_foreign(pool) || may_bring_own_plugin(pool)) return;

  const BitSet served =
      nodes_with(survey, index, device) & survey.options.selected_by(without_late_labels(plugin.pod));
  const bool another_serves = std::ranges::any_of(survey.scenario.daemon_sets, [&](const DaemonSet& other) {
    return advertised_by(other) == device &&
           survey.options.admitting(without_late_labels(other.pod)).intersects(served);
  });
  const bool wanted = is_wanted(survey, index, device);
  if (served.empty() || another_serves ||
      !(wanted || (device != resource::efa && is_gpu_pool(survey, index))))
    return;
  report(plugin, {wanted ? Severity::error : Severity::warning,
                  cat("it does not tolerate the taint ", to_string(*taint), " of pool ", quote(pool.name),
                      ", so those nodes are paid for but advertise 0 ", device),
                  cat("add the toleration {key: ", taint->key, ", operator: Exists}"),
                  {{"tolerations"}},
                  &pool.origin});
}

void device_plugin_taint(const Survey& survey, const Reporter& report) {
  for (const DaemonSet& daemon : survey.scenario.daemon_sets) {
    if (advertised_by(daemon).empty()) continue;
    for (const std::size_t pool : survey.pools()) report_plugin(survey, daemon, pool, report);
  }
}

/// Whether the plugin's selectors let it onto some of the pool's nodes with its device, or may come to.
bool may_select(const Survey& survey, const DaemonSet& plugin, std::size_t pool, const BitSet& nodes) {
  const auto is_late = [](const Requirement& rule) { return is_added_after_launch(rule.key); };
  const BitSet selected = survey.options.selected_by(plugin.pod);
  // An existing node shows the labels that the pool's nodes come by in other ways.
  const auto is_of_pool = [&](std::size_t node) { return survey.options[node].pool == pool; };
  return selected.intersects(nodes) || std::ranges::any_of(label_rules(plugin.pod), is_late) ||
         std::ranges::any_of(survey.existing(selected), is_of_pool);
}

void device_plugin_selector(const Survey& survey, const Reporter& report) {
  for (const DaemonSet& plugin : survey.scenario.daemon_sets) {
    const std::string_view device = advertised_by(plugin);
    if (!is_accelerator(device)) continue;
    for (const std::size_t index : survey.pools()) {
      const NodePool& pool = survey.pool(index);
      const BitSet nodes = nodes_with(survey, index, device);
      const auto serves = [&](const DaemonSet& one) {
        return advertised_by(one) == device && may_select(survey, one, index, nodes);
      };
      if (nodes.empty() || !is_gpu_pool(survey, index) || may_bring_own_plugin(pool) ||
          std::ranges::any_of(survey.scenario.daemon_sets, serves))
        continue;
      report(plugin, {Severity::warning,
                      cat("it selects no node of pool ", quote(pool.name),
                          ", so unless another plugin runs there they are paid for but advertise 0 ", device),
                      "widen its nodeSelector or affinity, or give the pool the labels that it selects",
                      {{"nodeSelector"}, {"nodeAffinity"}},
                      &pool.origin});
    }
  }
}

}  // namespace

std::span<const Rule> pool_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"empty-pool", "A pool's requirements leave no instance type", empty_pool},
      {"untainted-gpu-pool", "A pool of GPU nodes has no taint", untainted_gpu_pool},
      {"device-plugin-taint", "A device plugin does not tolerate a pool's taint", device_plugin_taint},
      {"device-plugin-selector", "No device plugin selects the nodes of a GPU pool", device_plugin_selector},
  });
  return rules;
}

}  // namespace poolwright
