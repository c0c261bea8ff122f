// Pools that launch nothing, or whose GPU nodes will be paid for and not used.
#include <array>

#include "check/doubts.hpp"
#include "check/rules.hpp"
#include "model/names.hpp"
#include "schedule/pool_words.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

std::string how_to_fill(const NodePool& pool, const std::string& reason) {
  if (reason.find("MIG") != std::string::npos) return "choose MIG profiles that its GPU has, or another GPU";
  if (pool.kind == PoolKind::karpenter)
    return "widen that requirement, or remove the one that it contradicts";
  return "choose a machine type, accelerator, count and topology that go together, and suit any reservation";
}

void empty_pool(const Survey& survey, const Reporter& report) {
  for (const std::size_t index : survey.pools()) {
    const NodePool& pool = survey.pool(index);
    const auto is_void = [&](const Requirement& rule) {
      return survey.spelling.is_void(rule, Spelling::Of::pool);
    };
    if (!survey.options.of_pool(index).empty() || survey.is_foreign(pool) ||
        std::ranges::any_of(label_rules(pool), is_void))
      continue;
    const std::string& reason = survey.options.why_empty(index);
    const bool sure = is_surely_empty(survey, index);
    Claim claim{sure ? Severity::error : Severity::warning,
                cat(sure ? "it can launch nothing: " : "it can launch no type in the catalog: ", reason),
                how_to_fill(pool, reason)};
    for (const Requirement& rule : pool.requirements) {
      if (reason.find(to_string(rule)) != std::string::npos)
        claim.trails.push_back({"requirements", rule.key});
    }
    for (const std::string_view field :
         {"requirements", "accelerator", "tpuTopology", "gpu", "tpu", "instanceType"})
      claim.trails.push_back({field});
    report(pool, claim);
  }
}

bool is_gke_gpu_group(const Survey& survey, std::size_t pool) {
  return survey.cloud() == Cloud::gcp && is_group(survey.pool(pool)) && survey.is_gpu_pool(pool) &&
         survey.options[survey.options.of_pool(pool).first()].type->allocatable.contains(
             resource::nvidia_gpu);
}

void untainted_gpu_pool(const Survey& survey, const Reporter& report) {
  for (const std::size_t index : survey.pools()) {
    const NodePool& pool = survey.written_pool(index);
    // No pod changes what a group of one size costs.
    if (!survey.is_gpu_pool(index) || is_gke_gpu_group(survey, index) ||
        (is_group(pool) && has_fixed_size(pool)))
      continue;
    const BitSet open = survey.options.tolerated_by({}) & survey.options.of_pool(index);
    if (open.empty()) continue;
    const Resources& first = survey.options[open.first()].type->allocatable;
    const auto device =
        std::ranges::find_if(first, [](const auto& one) { return is_accelerator(one.first); });
    report(pool,
           {Severity::warning,
            "all its nodes have accelerators and none is tainted, so any pod can launch one, or keep "
            "an idle one running",
            cat("add the taint {key: ", device == first.end() ? cat(resource::nvidia_gpu) : device->first,
                ", effect: NoSchedule}, and tolerate it in the pods that need the pool"),
            {{"taints"}, {"requirements"}}});
  }
}

void gke_gpu_taint(const Survey& survey, const Reporter& report) {
  const NodeOptions& options = survey.options;
  const auto has_it = [&](std::size_t option) {
    return std::ranges::count(options.taints_of(option), resource::nvidia_gpu, &Taint::key) > 0;
  };
  for (const std::size_t index : survey.pools()) {
    const auto shows_it = [&](std::size_t node) { return options[node].pool == index && has_it(node); };
    if (!is_gke_gpu_group(survey, index) || untolerated(survey.pool(index).taints, {}) != nullptr ||
        std::ranges::any_of(options.existing().members(), shows_it))
      continue;
    const bool has_plain_pool = has_it(options.of_pool(index).first());
    report(survey.pool(index),
           {Severity::warning,
            cat("GKE taints a GPU pool only if a pool without GPUs exists when it is created, ",
                has_plain_pool ? "so that depends on the order of creation" : "and the input has none",
                ". Without the taint, any pod can launch a GPU node, or keep an idle one running"),
            cat("add the taint ", resource::nvidia_gpu, "=present:NoSchedule yourself",
                has_plain_pool ? "" : ", and keep a pool without GPUs for the system's pods"),
            {{"taints"}, {"accelerator"}, {"instanceType"}}});
  }
}

/// The resource that the DaemonSet advertises, if it is a device plugin that we know by its name or image.
std::string_view advertised_by(const DaemonSet& daemon) {
  const std::string words = lowercase(cat(short_name_in(daemon.name), ' ', join(daemon.pod.images)));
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

/// GKE, eksctl, Bottlerocket and EKS Auto Mode bring their own plugins.
bool may_bring_own_plugin(const Survey& survey, const NodePool& pool) {
  return survey.cloud() == Cloud::gcp || form_of(pool) == PoolForm::eksctl_group ||
         pool.node_class.ami_family == AmiFamily::bottlerocket || pool.node_class.kind == "NodeClass";
}

bool is_wanted(const Survey& survey, std::size_t pool, std::string_view device) {
  return std::ranges::any_of(survey.shapes, [&](const Shape& shape) {
    const auto needs_it = [&](const auto& request) {
      const bool share = device == resource::nvidia_gpu && request.first.starts_with("nvidia.com/");
      return request.second > 0 && (request.first == device || share);
    };
    return std::ranges::any_of(shape.pod->requests, needs_it) &&
           shape.homes.intersects(survey.options.of_pool(pool));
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
  if (survey.is_foreign(pool) || may_bring_own_plugin(survey, pool)) return;
  const BitSet served =
      nodes_with(survey, index, device) & survey.options.selected_by(without_late_labels(plugin.pod));
  const Taint* taint = served.empty()
                           ? nullptr
                           : untolerated(survey.options.taints_of(served.first()), plugin.pod.tolerations);
  if (taint == nullptr) return;

  const bool another_serves = std::ranges::any_of(survey.scenario.daemon_sets, [&](const DaemonSet& other) {
    return advertised_by(other) == device &&
           survey.options.admitting(without_late_labels(other.pod)).intersects(served);
  });
  const bool wanted = is_wanted(survey, index, device);
  if (another_serves || !(wanted || (device != resource::efa && survey.is_gpu_pool(index)))) return;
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
      if (nodes.empty() || !survey.is_gpu_pool(index) || may_bring_own_plugin(survey, pool) ||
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
      {"gke-gpu-taint", "A GKE GPU pool counts on a taint that GKE may not add", gke_gpu_taint},
      {"device-plugin-taint", "A device plugin does not tolerate a pool's taint", device_plugin_taint},
      {"device-plugin-selector", "No device plugin selects the nodes of a GPU pool", device_plugin_selector},
  });
  return rules;
}

}  // namespace poolwright
