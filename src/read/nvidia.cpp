// The objects that set up NVIDIA's device plugin and MIG manager. gpu_sharing.cpp ties them to pools.
#include <algorithm>
#include <array>
#include <set>

#include "document/field.hpp"
#include "model/names.hpp"
#include "model/validate.hpp"
#include "read/objects.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr auto mig_strategy_names = std::to_array<std::pair<std::string_view, MigStrategy>>(
    {{"none", MigStrategy::none}, {"single", MigStrategy::single}, {"mixed", MigStrategy::mixed}});

bool mentions_sharing(const Node& entry) {
  const std::string text = lowercase(entry.text);
  const auto has = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  return (has("sharing") && (has("timeslicing") || has("mps"))) || has("mig-devices") || has("migstrategy");
}

void read_plugin_config(const Field& root, PluginConfig& config) {
  root.note_unknown_keys("version flags resources sharing imex health");
  if (const Field strategy = root["flags"]["migStrategy"])
    config.mig_strategy = strategy.choice(mig_strategy_names);
  root["sharing"].note_unknown_keys("timeSlicing mps");
  const bool mps = root["sharing"]["mps"]["resources"].has_content();
  const Field block = root["sharing"][mps ? "mps" : "timeSlicing"];
  block.note_unknown_keys("renameByDefault failRequestsGreaterThanOne resources");
  for (const Field& item : block["resources"].items()) {
    item.note_unknown_keys("name replicas rename devices");
    for (const char* key : {"rename", "devices"}) {
      if (item[key].is(Node::Kind::string) && item[key].text() == "all") continue;
      note_if_given(item[key], "this is not modelled: every GPU is shared, under its usual name");
    }
    const std::string name = item["name"].required().word();
    config.replicas[name.find('/') == std::string::npos ? cat("nvidia.com/", name) : name] =
        item["replicas"].required().integer(1, 1, most_gpu_shares);
  }
  if (config.replicas.empty()) return;
  config.sharing = {.strategy = mps ? GpuSharing::Strategy::mps : GpuSharing::Strategy::time_slicing,
                    .renamed = block["renameByDefault"].boolean(),
                    .one_per_pod = mps || block["failRequestsGreaterThanOne"].boolean()};
}

/// Each part says what some of a node's GPUs, or some models, get.
std::optional<MigLayout> read_mig_parts(const Field& parts) {
  std::set<MigLayout> layouts;
  bool listed = false;
  for (const Field& part : parts.items()) {
    listed = listed || part["devices"].is(Node::Kind::list);
    MigLayout layout;
    for (const auto& [profile, count] : part["mig-devices"].entries()) {
      if (part["mig-enabled"].boolean() && count.integer(0, 0, 7) > 0) layout[profile] = count.integer(0);
    }
    layouts.insert(std::move(layout));
  }
  // A list of GPUs may leave others out.
  return layouts.size() == 1 && !listed ? std::optional(*layouts.begin()) : std::nullopt;
}

void read_gpu_config_map(const Object& object, Objects& into) {
  NvidiaObjects& nvidia = into.pools.nvidia;
  const std::string name = short_name_in(object.name);
  for (const auto& [key, entry] : object.root["data"].entries()) {
    const Field root = embedded_yaml(entry);
    if (root["mig-configs"].is(Node::Kind::map)) {
      MigConfigs configs{entry, name};
      for (const auto& [layout, parts] : root["mig-configs"].entries())
        configs.layouts[layout] = read_mig_parts(parts);
      nvidia.mig_configs.push_back(std::move(configs));
    } else if (root["sharing"] || root["flags"].is(Node::Kind::map) ||
               root["version"].is(Node::Kind::string)) {
      PluginConfig config{entry, name, key};
      read_plugin_config(root, config);
      nvidia.plugin_configs.push_back(std::move(config));
    } else if (mentions_sharing(*entry.node())) {
      entry.not_modelled(
          "this speaks of GPU sharing, but is not YAML as NVIDIA's device plugin takes it, so it shares no "
          "GPU");
    }
  }
}

void read_operator_policy(const Object& object, Objects& into) {
  const Field spec = object.root["spec"];
  const Field config = spec["devicePlugin"]["config"];
  const Field strategy = spec["mig"]["strategy"];
  if (into.pools.nvidia.policy) {
    object.root.fail("duplicate-name", "a cluster has one ClusterPolicy, and this is a second", "remove one");
  }
  into.pools.nvidia.policy = {config["name"].word(), config["default"].word(),
                              spec["migManager"]["config"]["name"].word(),
                              strategy ? strategy.choice(mig_strategy_names) : MigStrategy::single};
  const auto holds = [&](const std::string& space) {
    return into.index.find({"", "ConfigMap", cat(space, '/', config["name"].text())}) != nullptr;
  };
  if (config["name"].has_content() && std::ranges::none_of(into.index.namespaces(), holds)) {
    config["name"].not_modelled("no ConfigMap of this name in the input shares GPUs, so each serves one pod");
  }
  const Field layout = spec["migManager"]["config"]["default"];
  if (layout.text() != "all-disabled") {
    note_if_given(layout,
                  "a default layout is not modelled; give each pool the label `nvidia.com/mig.config`");
  }
}

}  // namespace

bool configures_gpus(const Field& config_map) {
  return config_map["data"].is(Node::Kind::map) &&
         std::ranges::any_of(config_map["data"].node()->children,
                             [](const Node::Child& entry) { return mentions_sharing(*entry.node); });
}

std::span<const KindReader> nvidia_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {"v1", "ConfigMap", true, read_gpu_config_map},
      {"nvidia.com/v1", "ClusterPolicy", false, read_operator_policy},
  });
  return kinds;
}

}  // namespace poolwright
