// How kube-scheduler is set to score nodes.
#include <algorithm>
#include <set>

#include "document/field.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "read/controllers.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

Scoring read_scoring(const Field& strategy) {
  const std::string type = strategy["type"].text();
  const bool packs = type == "MostAllocated";
  if (!packs && !type.empty() && type != "LeastAllocated") {
    strategy["type"].not_modelled("only LeastAllocated and MostAllocated are modelled, so the first is used");
    return Scoring::spread;
  }
  std::set<std::string, std::less<>> names;
  std::set<std::int64_t> weights;
  for (const Field& item : strategy["resources"].items()) {
    names.insert(item["name"].text());
    weights.insert(item["weight"].integer(1));
  }
  const bool both = names.empty() || (names.contains(resource::cpu) && names.contains(resource::memory));
  const bool devices = std::ranges::any_of(names, [](const std::string& name) { return is_extended(name); });
  if (!both || weights.size() > 1 || devices != packs) {
    strategy["resources"].not_modelled(
        packs ? "MostAllocated is modelled on CPU, memory and accelerators with equal weights, whatever is "
                "listed"
              : "LeastAllocated is modelled on CPU and memory with equal weights, whatever is listed");
  }
  return packs ? Scoring::pack : Scoring::spread;
}

void read_scheduler_profiles(const Field& root, SchedulerSettings& settings) {
  note_if_given(root["extenders"], "the scheduler's extenders are not modelled");
  for (const Field& profile : root["profiles"].items()) {
    const Field name = profile["schedulerName"];
    if (name.has_content() && name.text() != "default-scheduler") {
      name.not_modelled(
          "only the profile of default-scheduler is read; to pack every pod, give `scheduler: {scoring: "
          "pack}` "
          "in a Controllers manifest");
      continue;
    }
    note_if_given(profile["plugins"], "the default plugins and weights are used");
    for (const Field& config : profile["pluginConfig"].items()) {
      if (config["name"].text() != "NodeResourcesFit") {
        config.not_modelled("this plugin's settings are not modelled");
        continue;
      }
      settings.scoring = read_scoring(config["args"]["scoringStrategy"]);
      for (const char* key : {"ignoredResources", "ignoredResourceGroups"})
        note_if_given(config["args"][key], "this is not modelled: a pod must fit in every resource");
    }
  }
}

}  // namespace

void read_scheduler_settings(std::span<const Object> objects, SchedulerSettings& settings) {
  for (const Object& object : objects) {
    if (object.kind == scheduler_config_kind) read_scheduler_profiles(object.root, settings);
    if (object.kind != "ConfigMap") continue;
    for (const auto& [key, entry] : object.root["data"].entries()) {
      const Field root = embedded_yaml(entry);
      if (root["kind"].is(Node::Kind::string) && root["kind"].text() == scheduler_config_kind)
        read_scheduler_profiles(root, settings);
    }
  }
}

}  // namespace poolwright
