#include "read/pools.hpp"

#include <algorithm>

#include "document/locate.hpp"
#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::string_view how_to_reserve =
    "give its type, zone and count under `reservations` in an Overrides manifest";

void take_kubelet(const NodeClass& from, NodeClass& into) {
  into.max_pods = from.max_pods;
  into.pods_per_core = from.pods_per_core;
  into.kube_reserved = from.kube_reserved;
  into.system_reserved = from.system_reserved;
  into.memory_eviction = from.memory_eviction;
  into.storage_eviction = from.storage_eviction;
}

/// Notes a name that is not among the `known` reservations.
bool is_reserved(const Field& name, const std::vector<std::string>& known) {
  if (std::ranges::count(known, name.text()) > 0) return true;
  name.not_modelled(cat("the reservation ", quote(name.text()),
                        " is not in the input, so nodes are planned at list prices and in any number; ",
                        how_to_reserve));
  return false;
}

void require_reservations(PoolDraft& draft, const std::vector<std::string>& known) {
  std::vector<std::string> found;
  for (const Field& name : draft.reservations) {
    if (draft.reservations_must_exist && std::ranges::count(known, name.text()) == 0) {
      const auto meant = closest(name.text(), known);
      name.fail("bad-value", cat("there is no reservation called ", quote(name.text())),
                meant ? cat("write ", quote(*meant)) : cat(how_to_reserve));
    }
    if (is_reserved(name, known)) found.push_back(name.text());
  }
  if (!found.empty()) draft.pool.requirements.push_back({cat(label::reservation), Operator::in, found});
}

/// The reservations that an EC2NodeClass does not select.
std::vector<std::string> unselected(const std::vector<Field>& terms, const std::vector<std::string>& known) {
  std::vector<std::string> others = terms.empty() ? std::vector<std::string>{} : known;
  for (const Field& term : terms) {
    if (!term["id"]) {
      term.not_modelled(
          known.empty()
              ? cat("no reservation is in the input, so list prices are used; for each, ", how_to_reserve)
              : "tags and owners are not known, so this selects every reservation");
      others.clear();
    } else if (is_reserved(term["id"], known)) {
      std::erase(others, term["id"].text());
    }
  }
  return others;
}

void join_node_classes(PoolObjects& objects, const std::vector<std::string>& reservations,
                       std::vector<NotModelled>& notes) {
  std::map<const NodeClassDraft*, std::vector<std::string>> barred;
  for (const auto& [key, one] : objects.node_classes)
    barred[&one] = unselected(one.reservation_terms, reservations);
  for (PoolDraft& draft : objects.drafts) {
    NodePool& pool = draft.pool;
    const auto found = objects.node_classes.find({pool.node_class.kind, draft.node_class});
    if (found != objects.node_classes.end()) {
      pool.node_class = found->second.node_class;
      draft.boot_sharing = found->second.boot_sharing;
      if (const auto& names = barred[&found->second]; !names.empty()) {
        pool.requirements.push_back({cat(label::reservation), Operator::not_in, names});
      }
    } else if (!draft.node_class.empty()) {
      notes.push_back(draft.if_class_absent);
    }
    if (draft.kubelet) take_kubelet(*draft.kubelet, pool.node_class);
  }
}

void join_class_members(PoolObjects& objects) {
  std::ranges::stable_sort(objects.class_members, {}, &ClassMember::compute_class);
  for (const ClassMember& member : objects.class_members) {
    const auto found = std::ranges::find_if(objects.drafts, [&](const PoolDraft& draft) {
      return draft.pool.kind == PoolKind::managed_group && draft.pool.name == member.group.text();
    });
    if (found == objects.drafts.end()) {
      member.group.not_modelled(
          "this node pool is not in the input, so it is left out; give it as a NodeGroup");
      continue;
    }
    NodePool& pool = found->pool;
    const auto owner = pool.labels.find(label::gke_compute_class);
    if (owner != pool.labels.end() && owner->second != member.compute_class) {
      member.group.not_modelled(cat("this node pool belongs to the class ", quote(owner->second),
                                    ", so this class does not use it"));
      continue;
    }
    dedicate_to_class(pool, member.compute_class);
    pool.weight = std::max(pool.weight, member.weight);
    pool.settings.scale_down_utilization_threshold = member.settings.scale_down_utilization_threshold;
    pool.settings.scale_down_gpu_utilization_threshold = member.settings.scale_down_gpu_utilization_threshold;
    pool.settings.scale_down_unneeded_seconds = member.settings.scale_down_unneeded_seconds;
    pool.settings.active_migration = member.settings.active_migration;
  }
}

void note_absent_pools(Scenario& scenario) {
  std::vector<std::string> names;
  names.reserve(scenario.pools.size() + 1);
  for (const NodePool& pool : scenario.pools) names.push_back(pool.name);
  if (names.empty()) names.emplace_back("default");
  for (const Override& rule : scenario.overrides) {
    for (const std::string& name : rule.pools) {
      if (std::ranges::count(names, name) > 0) continue;
      const auto meant = closest(name, names);
      scenario.not_modelled.push_back(
          {locate(rule.origin, {{"pools"}}), "Overrides", "pools",
           cat("there is no pool called ", quote(name), ", so this name matches no node",
               meant ? cat("; did you mean ", quote(*meant), '?') : "")});
    }
  }
}

}  // namespace

void dedicate_to_class(NodePool& pool, const std::string& compute_class) {
  if (compute_class == "default") return;  // It serves the pods that select no class.
  const std::string key = cat(label::gke_compute_class);
  pool.labels[key] = compute_class;
  if (std::ranges::count(pool.taints, key, &Taint::key) == 0) pool.taints.push_back({key, compute_class});
}

void add_pools(PoolObjects objects, Scenario& scenario) {
  for (auto& [document, rule] : objects.overrides) scenario.overrides.push_back(std::move(rule));
  scenario.overlays = std::move(objects.overlays);
  scenario.reservations = std::move(objects.reservations);
  std::ranges::stable_sort(scenario.overlays, {}, &NodeOverlay::name);
  std::ranges::stable_sort(scenario.reservations, {}, &Reservation::name);
  std::vector<std::string> reservations;
  reservations.reserve(scenario.reservations.size());
  for (const Reservation& one : scenario.reservations) reservations.push_back(one.name);

  join_node_classes(objects, reservations, scenario.not_modelled);
  join_class_members(objects);
  std::map<std::string, int> uses;
  for (const PoolDraft& draft : objects.drafts) ++uses[draft.pool.name];
  for (PoolDraft& draft : objects.drafts) {
    NodePool& pool = draft.pool;
    require_reservations(draft, reservations);
    if (uses[pool.name] > 1 && !draft.alias.empty()) pool.name = draft.alias;
    if (draft.boot_sharing) share_as_booted(*draft.boot_sharing, pool);
    scenario.pools.push_back(std::move(pool));
  }
  join_gpu_sharing(objects.nvidia, scenario);
  note_absent_pools(scenario);
}

}  // namespace poolwright
