#include "read/controllers.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "model/names.hpp"
#include "read/flags.hpp"
#include "read/objects.hpp"
#include "read/pool_fields.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

void read_own_settings(const Field& block, const std::vector<FlagSlot>& slots, std::string keys = "") {
  for (const FlagSlot& slot : slots) keys += cat(keys.empty() ? "" : " ", key_of_flag(slot.flag));
  block.refuse_unknown_keys(keys);
  for (const FlagSlot& slot : slots) {
    const Field field = block[key_of_flag(slot.flag)];
    if (!field) continue;
    std::string text;
    if (std::holds_alternative<bool*>(slot.value)) {
      text = field.boolean() ? "true" : "false";
    } else {
      for (const Field& item : one_or_many(field)) text += cat(text.empty() ? "" : ",", item.word());
    }
    if (const std::optional<std::string> remedy = fill_slot(slot, text))
      field.fail("bad-value", cat(quote(text), " is not a value of this setting"), *remedy);
  }
}

/// Read once every object is in, as each is laid over what the others say.
void read_later(const Object& /*object*/, Objects& /*into*/) {}

}  // namespace

bool configures_controllers(const Field& config_map) {
  const auto mentions_scheduler = [](const Node::Child& entry) {
    return entry.node->text.find(scheduler_config_kind) != std::string::npos;
  };
  return config_map["metadata"]["name"].text() == priority_config_map ||
         (config_map["data"].is(Node::Kind::map) &&
          std::ranges::any_of(config_map["data"].node()->children, mentions_scheduler));
}

std::optional<Field> controller_container(std::span<const Object> objects, bool (*is_it)(const Field&)) {
  for (const std::string_view kind : {"Deployment", "Pod"}) {
    std::map<std::string_view, Field> found;
    for (const Object& object : objects) {
      if (object.kind != kind) continue;
      const Field spec = kind == "Pod" ? object.root["spec"] : object.root["spec"]["template"]["spec"];
      for (const Field& container : spec["containers"].items()) {
        if (is_it(container)) found.try_emplace(object.name, container);
      }
    }
    if (found.empty()) continue;
    const auto& [name, container] = *found.begin();
    for (const auto& [other, unread] : found) {
      if (other != name && kind != "Pod")
        unread.not_modelled(cat("only one of this autoscaler is modelled, with the settings of ", name));
    }
    return container;
  }
  return std::nullopt;
}

Controllers read_controllers(std::span<const Object> objects) {
  Controllers controllers;
  ClusterAutoscalerSettings& autoscaler = controllers.cluster_autoscaler;
  read_cluster_autoscaler(objects, autoscaler);
  read_karpenter_settings(objects, controllers.karpenter);
  read_scheduler_settings(objects, controllers.scheduler);
  std::map<std::string_view, const Object*> own;
  std::optional<Field> list;
  for (const Object& object : objects) {
    if (object.kind == "Controllers") own[object.name] = &object;
    if (object.kind == "ConfigMap" && short_name_in(object.name) == priority_config_map) list = object.root;
  }
  std::optional<Field> chain;
  for (const auto& [name, object] : own) {
    const Field spec = own_spec(object->root, "karpenter clusterAutoscaler scheduler");
    const Field block = spec["clusterAutoscaler"];
    read_own_settings(spec["karpenter"], slots_of(controllers.karpenter));
    read_own_settings(block, slots_of(autoscaler), "priorities");
    read_own_settings(spec["scheduler"], slots_of(controllers.scheduler));
    if (block["expander"]) chain = block["expander"];
    if (block["priorities"]) read_group_priorities(list.emplace(block["priorities"]), autoscaler);
  }
  const bool by_priority = std::ranges::count(autoscaler.expanders, Expander::priority) > 0;
  if (list && !by_priority)
    list->not_modelled("no expander is `priority`, so these priorities have no effect; add it to `expander`");
  if (by_priority && !list) {
    if (!chain) chain = controller_container(objects, runs_cluster_autoscaler);
    if (chain) {
      chain->not_modelled(
          cat("the input has no priorities, so that expander prefers no group; add ConfigMap ",
              priority_config_map));
    }
  }
  return controllers;
}

std::span<const KindReader> controller_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {own_api_version, "Controllers", false, read_later},
      {"kubescheduler.config.k8s.io/v1", scheduler_config_kind, false, read_later},
      {"kubescheduler.config.k8s.io/v1beta3", scheduler_config_kind, false, read_later},
  });
  return kinds;
}

}  // namespace poolwright
