// Cluster Autoscaler's flags and priorities, and Karpenter's environment.
#include <poolwright/error.hpp>

#include <algorithm>
#include <array>
#include <ranges>

#include "document/field.hpp"
#include "model/names.hpp"
#include "read/controllers.hpp"
#include "read/flags.hpp"
#include "support/name_pattern.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using FixedFlag = std::pair<std::string_view, std::string_view>;

/// Flags that change nothing that is bought or removed. `*` stands for any text.
constexpr auto idle_autoscaler_flags = std::to_array<std::string_view>({"address",
                                                                        "aws-use-static-instance-list",
                                                                        "c",
                                                                        "cloud-config",
                                                                        "cloud-provider",
                                                                        "cluster-name",
                                                                        "cordon-node-before-terminating",
                                                                        "daemonset-eviction-*",
                                                                        "debugging-snapshot-enabled",
                                                                        "emit-per-nodegroup-metrics",
                                                                        "*stderr*",
                                                                        "kube*",
                                                                        "leader-elect*",
                                                                        "log*",
                                                                        "max-failing-time",
                                                                        "max-inactivity",
                                                                        "max-startup-time",
                                                                        "namespace",
                                                                        "node-group-auto-discovery",
                                                                        "profiling",
                                                                        "record-duplicated-events",
                                                                        "regional",
                                                                        "status-config-map-name",
                                                                        "user-agent",
                                                                        "v",
                                                                        "vmodule",
                                                                        "write-status-configmap"});

/// Flags that are modelled at their default only.
constexpr auto fixed_autoscaler_flags = std::to_array<FixedFlag>({
    {"cores-total", "0:320000"},
    {"enforce-node-group-min-size", "false"},
    {"estimator", "binpacking"},
    {"expendable-pods-priority-cutoff", "-10"},
    {"ignore-mirror-pods-utilization", "false"},
    {"initial-node-group-backoff-duration", "5m"},
    {"max-drain-parallelism", "1"},
    {"max-graceful-termination-sec", "600"},
    {"max-node-group-backoff-duration", "30m"},
    {"max-node-provision-time", "15m"},
    {"max-nodes-per-scaleup", "1000"},
    {"max-scale-down-parallelism", "10"},
    {"max-total-unready-percentage", "45"},
    {"memory-total", "0:6400000"},
    {"node-group-backoff-reset-timeout", "3h"},
    {"ok-total-unready-count", "3"},
    {"scale-down-delay-after-failure", "3m"},
    {"scale-up-from-zero", "true"},
    {"scan-interval", "10s"},
    {"skip-nodes-with-custom-controller-pods", "true"},
    {"unremovable-node-recheck-timeout", "5m"},
});

/// Karpenter's other settings say only how to reach the cloud, and what to log.
constexpr auto fixed_karpenter_flags = std::to_array<FixedFlag>({
    {"capacity-buffer", "false"},
    {"ignore-dra-requests", "true"},
    {"min-values-policy", "Strict"},
    {"preference-policy", "Respect"},
    {"reserved-capacity", "true"},
    {"reserved-enis", "0"},
    {"vm-memory-overhead-percent", "0.075"},
});

/// Returns whether the flag is one of them.
bool note_if_changed(const GivenFlag& flag, std::span<const FixedFlag> fixed) {
  const auto found = std::ranges::find(fixed, flag.name, &FixedFlag::first);
  if (found == fixed.end()) return false;
  if (!flag_says(flag, found->second))
    flag.field.not_modelled(cat(flag.name, " is modelled only at its default, ", found->second));
  return true;
}

/// `controller` for `public.ecr.aws/karpenter/controller:1.6.3@sha256:...`.
std::string program_in(std::string_view path) {
  path = path.substr(path.rfind('/') + 1);
  return std::string(path.substr(0, path.find_first_of(":@")));
}

/// The default was `random` before release 1.33.
bool is_random_by_default(const std::string& image) {
  const std::size_t tag = image.find(":v1.");
  if (tag == std::string::npos) return false;
  const std::string_view rest = std::string_view(image).substr(tag + 4);
  return parse_integer(rest.substr(0, rest.find('.'))).value_or(INT64_MAX) < 33;
}

void read_priority_map(const Field& data, ClusterAutoscalerSettings& settings) {
  std::string fault = "it is not a map from numbers to lists";
  try {
    if (const Field map = embedded_yaml(data["priorities"]); map.is(Node::Kind::map)) {
      read_group_priorities(map, settings);
      return;
    }
  } catch (const InputError& error) {
    fault = error.diagnostics().front().message;
  }
  data["priorities"].not_modelled(cat("these priorities cannot be used, so no group is preferred: ", fault));
}

bool runs_karpenter(const Field& container) {
  const std::string image = container["image"].text();
  const std::string program = program_in(image);
  const auto names_service = [](const Field& variable) {
    return variable["name"].text() == "KARPENTER_SERVICE";
  };
  return program == "karpenter" ||
         (program == "controller" && image.find("karpenter") != std::string::npos) ||
         std::ranges::any_of(container["env"].items(), names_service);
}

/// `node-repair` for `NODE_REPAIR` or `NodeRepair`.
std::string flag_spelling(std::string_view name) {
  const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  std::string flag;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && is_upper(name[i]) && is_lower(name[i - 1])) flag += '-';
    flag += name[i] == '_' ? '-' : name[i];
  }
  return lowercase(flag);
}

/// Variables, then the arguments that override them. Each feature gate is a flag of its own.
std::vector<GivenFlag> karpenter_flags_of(const Field& container) {
  std::vector<GivenFlag> given;
  for (const Field& variable : container["env"].items()) {
    const std::string value = variable["valueFrom"] ? "valueFrom" : variable["value"].text();
    if (!value.empty()) given.push_back({flag_spelling(variable["name"].text()), value, "", variable});
  }
  std::ranges::move(flags_of(container), std::back_inserter(given));
  std::vector<GivenFlag> flags;
  std::optional<GivenFlag> gates;
  for (GivenFlag& flag : given) {
    if (flag.name == "feature-gates") {
      gates = std::move(flag);
    } else {
      flags.push_back(std::move(flag));
    }
  }
  if (!gates) return flags;
  const std::string list = gates->text();
  for (const auto part : std::views::split(list, ',')) {
    const std::string gate(part.begin(), part.end());
    if (const std::size_t mark = gate.find('='); mark != std::string::npos) {
      flags.push_back(
          {flag_spelling(trim(gate.substr(0, mark))), cat(trim(gate.substr(mark + 1))), "", gates->field});
    } else if (!trim(gate).empty()) {
      gates->field.not_modelled("these feature gates are not written out, so each keeps its default");
    }
  }
  return flags;
}

}  // namespace

bool is_cluster_autoscaler(std::string_view image, std::string_view program) {
  return program_in(image).starts_with("cluster-autoscaler") || program_in(program) == "cluster-autoscaler";
}

bool runs_cluster_autoscaler(const Field& container) {
  const std::vector<Field> command = container["command"].items();
  return is_cluster_autoscaler(container["image"].text(), command.empty() ? "" : command.front().text());
}

void read_group_priorities(const Field& map, ClusterAutoscalerSettings& settings) {
  std::map<std::int64_t, std::vector<std::string>> priorities;
  for (const auto& [key, list] : map.entries()) {
    const std::optional<std::int64_t> priority = parse_integer(key);
    if (!priority) list.fail("bad-value", cat(quote(key), " is not a priority"), "write a whole number");
    for (const Field& item : one_or_many(list)) {
      const std::string pattern = item.required().text();
      if (!compile_name_pattern(pattern)) {
        item.fail("bad-value", cat(quote(pattern), " is not a regular expression that can be read"),
                  "write `.*` for any text, with no flags such as `(?i)`, in at most 1000 characters");
      }
      priorities[*priority].push_back(pattern);
    }
  }
  settings.priorities = std::move(priorities);
}

void read_cluster_autoscaler(std::span<const Object> objects, ClusterAutoscalerSettings& settings) {
  for (const Object& object : objects) {
    if (object.kind == "ConfigMap" && short_name_in(object.name) == priority_config_map)
      read_priority_map(object.root["data"], settings);
  }
  const std::optional<Field> container = controller_container(objects, runs_cluster_autoscaler);
  if (!container) return;
  if (is_random_by_default((*container)["image"].text())) settings.expanders = {Expander::random};
  const std::vector<FlagSlot> slots = slots_of(settings);
  for (const GivenFlag& flag : flags_of(*container)) {
    const auto names_it = [&](std::string_view pattern) { return matches_glob(pattern, flag.name); };
    if (apply_flag(flag, slots) || note_if_changed(flag, fixed_autoscaler_flags) ||
        std::ranges::any_of(idle_autoscaler_flags, names_it))
      continue;
    flag.field.not_modelled(flag.name == "nodes"
                                ? "--nodes is not read: groups and their sizes come from their own manifests"
                                : cat("Cluster Autoscaler is modelled without the flag ", quote(flag.name)));
  }
}

void read_karpenter_settings(std::span<const Object> objects, KarpenterSettings& settings) {
  const std::optional<Field> container = controller_container(objects, runs_karpenter);
  if (!container) return;
  note_if_given((*container)["envFrom"],
                "these variables are not read, so their settings keep their defaults");
  const std::vector<FlagSlot> slots = slots_of(settings);
  bool overlays = false;
  for (const GivenFlag& flag : karpenter_flags_of(*container)) {
    if (flag.name == "node-overlay") overlays = flag_says(flag, "true");
    if (!apply_flag(flag, slots)) note_if_changed(flag, fixed_karpenter_flags);
  }
  if (!overlays && std::ranges::count(objects, "NodeOverlay", &Object::kind) > 0) {
    (*container)["env"].not_modelled(
        "the NodeOverlay gate is off, so Karpenter ignores the overlays that are applied here");
  }
}

}  // namespace poolwright
