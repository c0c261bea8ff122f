// Kueue's queues and flavors.
#include <array>
#include <set>

#include "read/constraints.hpp"
#include "read/pod_resources.hpp"
#include "read/policy_objects.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using Switch = std::pair<std::string_view, bool>;

bool chosen(const Field& field, std::initializer_list<Switch> choices) {
  return field.has_content() && field.choice(choices);
}

bool is_stopped(const Field& spec) {
  return chosen(spec["stopPolicy"], {{"None", false}, {"Hold", true}, {"HoldAndDrain", true}});
}

FlavorQuota read_flavor_quota(const Field& field, const std::set<std::string>& covered) {
  field.note_unknown_keys("name resources");
  FlavorQuota quota{field["name"].required().word()};
  for (const Field& item : field["resources"].required().items()) {
    item.note_unknown_keys("name nominalQuota borrowingLimit lendingLimit");
    const std::string name = item["name"].required().word();
    if (!covered.contains(name)) {
      item["name"].fail("bad-value", cat(quote(name), " is not among the group's coveredResources"),
                        "add it there");
    }
    quota.nominal[name] = to_string(read_api_quantity(item["nominalQuota"].required()));
    if (const Field limit = item["borrowingLimit"])
      quota.borrowing_limit[name] = to_string(read_api_quantity(limit));
    if (const Field limit = item["lendingLimit"])
      quota.lending_limit[name] = to_string(read_api_quantity(limit));
  }
  for (const std::string& name : covered) {
    if (quota.nominal.contains(name)) continue;
    field["resources"].fail("missing-field",
                            cat("the group covers ", name, ", but this flavor has no quota for it"),
                            "add one, with `nominalQuota: 0` if it has none");
  }
  return quota;
}

std::vector<std::vector<FlavorQuota>> read_resource_groups(const Field& list) {
  std::vector<std::vector<FlavorQuota>> groups;
  std::set<std::string> in_any_group;
  for (const Field& group : list.items()) {
    group.note_unknown_keys("coveredResources flavors");
    std::set<std::string> covered;
    for (const Field& item : group["coveredResources"].required().items()) {
      covered.insert(item.word());
      if (!in_any_group.insert(item.word()).second) {
        item.fail("bad-value", cat(quote(item.word()), " is covered twice"), "keep it in one resource group");
      }
    }
    groups.emplace_back();
    for (const Field& flavor : group["flavors"].required().items()) {
      groups.back().push_back(read_flavor_quota(flavor, covered));
    }
  }
  return groups;
}

std::optional<std::vector<Requirement>> read_namespace_selector(const Field& field) {
  return field ? std::optional(read_label_selector(field)) : std::nullopt;
}

void note_queue_settings(const Field& spec) {
  const Field preemption = spec["preemption"];
  for (const Field& policy : {preemption["withinClusterQueue"], preemption["reclaimWithinCohort"]}) {
    if (!policy.has_content() || policy.text() == "Never") continue;
    policy.not_modelled("preemption is not modelled: workloads that run keep their quota");
  }
  for (const Field& checks : {spec["admissionChecks"], spec["admissionChecksStrategy"]}) {
    if (checks.has_content()) checks.not_modelled("admission checks are taken to pass");
  }
  for (const Field& sharing : {spec["fairSharing"], spec["admissionScope"]}) {
    if (sharing.has_content()) sharing.not_modelled("fair sharing is not modelled: priority sets the order");
  }
}

}  // namespace

void read_cluster_queue(const Object& object, Objects& into) {
  const Field spec = object.root["spec"];
  spec.note_unknown_keys(
      "resourceGroups cohort cohortName queueingStrategy namespaceSelector flavorFungibility preemption "
      "admissionChecks admissionChecksStrategy stopPolicy fairSharing admissionScope");
  note_queue_settings(spec);
  into.policies.cluster_queues.push_back(
      {.name = object.name,
       .resource_groups = read_resource_groups(spec["resourceGroups"]),
       .cohort = spec[spec["cohortName"] ? "cohortName" : "cohort"].word(),
       .namespace_selector = read_namespace_selector(spec["namespaceSelector"]),
       .strict_fifo = chosen(spec["queueingStrategy"], {{"BestEffortFIFO", false}, {"StrictFIFO", true}}),
       .borrows_last = chosen(spec["flavorFungibility"]["whenCanBorrow"],
                              {{"MayStopSearch", false}, {"Borrow", false}, {"TryNextFlavor", true}}),
       .stopped = is_stopped(spec),
       .origin = object.root.origin()});
}

// A cohort's own quota acts as a member that admits nothing and lends everything.
void read_cohort(const Object& object, Objects& into) {
  const Field spec = object.root["spec"];
  spec.note_unknown_keys("parentName resourceGroups fairSharing");
  note_queue_settings(spec);
  if (spec["parentName"].has_content()) {
    spec["parentName"].not_modelled("nested cohorts are not modelled: its queues borrow only within it");
  }
  ClusterQueue lender{.name = cat("cohort/", object.name),
                      .resource_groups = read_resource_groups(spec["resourceGroups"]),
                      .cohort = object.name,
                      .namespace_selector = std::nullopt,
                      .origin = object.root.origin()};
  for (auto& group : lender.resource_groups) {
    for (FlavorQuota& quota : group) quota.lending_limit.clear();  // It bounds only what a parent may take.
  }
  into.policies.cluster_queues.push_back(std::move(lender));
}

void read_local_queue(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys("clusterQueue stopPolicy fairSharing");
  note_queue_settings(spec);
  auto queue = namespaced_policy<LocalQueue>(object);
  queue.cluster_queue = spec["clusterQueue"].required().word();
  queue.stopped = is_stopped(spec);
  into.policies.local_queues.push_back(std::move(queue));
}

void read_resource_flavor(const Object& object, Objects& into) {
  const Field spec = object.root["spec"];
  spec.note_unknown_keys("nodeLabels nodeTaints tolerations topologyName");
  if (spec["topologyName"].has_content()) {
    spec["topologyName"].not_modelled(
        "topology-aware scheduling is not modelled: quota alone admits a workload");
  }
  ResourceFlavor flavor{
      .name = object.name, .node_labels = spec["nodeLabels"].labels(), .origin = object.root.origin()};
  for (const Field& item : spec["nodeTaints"].items()) flavor.node_taints.push_back(read_taint(item));
  for (const Field& item : spec["tolerations"].items()) flavor.tolerations.push_back(read_toleration(item));
  into.policies.resource_flavors.push_back(std::move(flavor));
}

}  // namespace poolwright
