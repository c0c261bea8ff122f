#include "schedule/flavors.hpp"

#include <poolwright/error.hpp>

#include <algorithm>

#include "model/names.hpp"
#include "model/selectors.hpp"
#include "model/taints.hpp"
#include "schedule/pod_admission.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Each choice is a shape of pod, and they multiply from group to group.
constexpr std::size_t most_flavor_choices = 4096;

[[noreturn]] void refuse_choices(const ClusterQueue& queue, const Workload& workload) {
  throw InputError(Diagnostic{.code = "too-large",
                              .place = queue.origin.place,
                              .object = cat("ClusterQueue ", quote(queue.name)),
                              .field = "spec.resourceGroups",
                              .message = cat("the pods of ", workload.name, " could get more than ",
                                             most_flavor_choices, " combinations of flavors"),
                              .remedy = "leave out flavors that are not in use"});
}

/// What one pod takes of a resource.
Quantity need_of(const PodSpec& pod, std::string_view name) {
  if (name == resource::pods) return 1000;
  return Quantity{amount_of(pod.requests, name)} * (name == resource::cpu ? 1 : 1000);
}

void charge_pods(const Grant& grant, std::int64_t count) {
  for (QueueFlavor* flavor : grant.flavors) {
    for (auto& [name, account] : flavor->accounts) account.charge(need_of(grant.workload->pod, name) * count);
  }
}

/// Empty if the flavor has room. If not, it adds to `shortages`.
std::string why_short(const QueueFlavor& flavor, const Grant& grant, std::vector<Shortage>& shortages) {
  for (const auto& [name, account] : flavor.accounts) {
    const Quantity need = need_of(grant.workload->pod, name) * grant.count;
    if (need <= account.available()) continue;
    shortages.push_back({&account, need});
    const auto show = [notation = account.nominal.notation](Quantity value) {
      return to_string(ApiQuantity{value, notation});
    };
    return cat("insufficient quota for ", name, " in flavor ", flavor.spec.name, ": ", show(need),
               " needed for ", counted(grant.count, "pod"), ", ", show(account.available()),
               " available (nominal quota ", to_string(account.nominal), ')');
  }
  return "";
}

bool would_borrow(const QueueFlavor& flavor, const Grant& grant) {
  return std::ranges::any_of(flavor.accounts, [&](const auto& entry) {
    const Quantity need = need_of(grant.workload->pod, entry.first) * grant.count;
    return need > 0 && entry.second.used + need > entry.second.nominal.value;
  });
}

/// Narrows the pod to the nodes of any one of these sets of labels.
void select_nodes(PodSpec& pod, const std::set<Labels>& choices) {
  if (choices.size() == 1) pod.node_selector.insert(choices.begin()->begin(), choices.begin()->end());
  if (choices.size() <= 1 || choices.contains({})) return;
  std::vector<Term> terms;
  for (const Labels& labels : choices) {
    Term added;
    for (const auto& [key, value] : labels) added.push_back({key, Operator::in, {value}});
    if (pod.node_affinity.empty()) terms.push_back(added);
    for (Term term : pod.node_affinity) {
      if (!term.empty()) term.insert(term.end(), added.begin(), added.end());
      terms.push_back(std::move(term));
    }
  }
  pod.node_affinity = std::move(terms);
}

}  // namespace

std::size_t apply_flavors(PodSpec& pod, std::span<const FlavorChoice> choices) {
  std::set<Labels> distinct;
  for (const FlavorChoice& choice : choices) {
    Labels labels;
    for (const QueueFlavor* flavor : choice) {
      labels.insert(flavor->spec.node_labels.begin(), flavor->spec.node_labels.end());
      add_tolerations(pod, flavor->spec.tolerations);
    }
    distinct.insert(std::move(labels));
  }
  select_nodes(pod, distinct);
  return distinct.size();
}

Quantity FlavorAccount::available() const {
  Quantity room = std::max<Quantity>(kept - used, 0) + std::max<Quantity>(shared->lent - shared->taken, 0);
  if (borrowing_limit) room = std::min(room, nominal.value + *borrowing_limit - used);
  return std::max<Quantity>(room, 0);
}

void FlavorAccount::charge(Quantity amount) {
  shared->taken -= std::max<Quantity>(used - kept, 0);
  used += amount;
  shared->taken += std::max<Quantity>(used - kept, 0);
}

void Grant::charge() const { charge_pods(*this, count); }
void Grant::refund() const { charge_pods(*this, -count); }

std::int64_t Grant::room() const {
  Wide pods = INT64_MAX;
  for (const QueueFlavor* flavor : flavors) {
    for (const auto& [name, account] : flavor->accounts) {
      const Quantity need = need_of(workload->pod, name);
      const Quantity free = account.available();
      if (need > 0)
        pods = std::min(pods, (borrows ? free : std::min(free, account.nominal.value - account.used)) / need);
    }
  }
  return saturate(pods);
}

QueueQuota::QueueQuota(const ClusterQueue& queue,
                       const std::map<std::string_view, const ResourceFlavor*>& flavors, Shares& shares)
    : queue_(&queue) {
  for (const auto& quotas : queue.resource_groups) {
    Group group;
    for (const FlavorQuota& quota : quotas) {
      for (const auto& [name, text] : quota.nominal) group.resources.insert(name);
    }
    for (const FlavorQuota& quota : quotas) {
      const auto known = flavors.find(quota.flavor);
      QueueFlavor flavor{known == flavors.end() ? ResourceFlavor{quota.flavor} : *known->second, {}};
      for (const auto& [key, value] : flavor.spec.node_labels) group.label_keys.insert(key);
      ApiQuantities nominal = parse_quantities(quota.nominal);
      ApiQuantities borrowing = parse_quantities(quota.borrowing_limit);
      ApiQuantities lending = parse_quantities(quota.lending_limit);
      for (const std::string& name : group.resources) {
        FlavorAccount& account = flavor.accounts[name];
        account.nominal = nominal[name];
        if (lending.contains(name))
          account.kept = std::max<Quantity>(nominal[name].value - lending[name].value, 0);
        if (borrowing.contains(name)) account.borrowing_limit = borrowing[name].value;
        account.shared = &shares[{queue.cohort, queue.cohort.empty() ? queue.name : "", quota.flavor, name}];
        account.shared->lent += account.nominal.value - account.kept;
      }
      group.flavors.push_back(std::move(flavor));
    }
    groups_.push_back(std::move(group));
  }
}

bool QueueQuota::Group::serves(const Resources& requests) const {
  return std::ranges::any_of(resources, [&](const std::string& name) {
    return name == resource::pods || amount_of(requests, name) > 0;
  });
}

std::string QueueQuota::Group::why_unsuited(const ResourceFlavor& flavor, const PodSpec& pod) const {
  std::vector<Toleration> tolerations = pod.tolerations;
  tolerations.insert(tolerations.end(), flavor.tolerations.begin(), flavor.tolerations.end());
  if (const Taint* taint = untolerated(flavor.node_taints, tolerations)) {
    return cat("untolerated taint ", to_string(*taint), " in flavor ", flavor.name);
  }
  const auto holds = [&](const Requirement& one) {
    return !label_keys.contains(one.key) || selects(std::span(&one, 1), flavor.node_labels);
  };
  const bool selected = std::ranges::all_of(pod.node_selector, [&](const auto& entry) {
    return holds({entry.first, Operator::in, {entry.second}});
  });
  const bool affine = pod.node_affinity.empty() ||
                      std::ranges::any_of(pod.node_affinity,
                                          [&](const Term& term) { return std::ranges::all_of(term, holds); });
  return selected && affine ? "" : cat("flavor ", flavor.name, " doesn't match node affinity");
}

void QueueQuota::choose(Group& group, Grant& grant) const {
  QueueFlavor* chosen = nullptr;
  std::string reasons;
  std::vector<Shortage> shortages;
  for (QueueFlavor& flavor : group.flavors) {
    std::string reason = group.why_unsuited(flavor.spec, grant.workload->pod);
    if (reason.empty()) reason = why_short(flavor, grant, shortages);
    if (!reason.empty()) {
      reasons += cat(reasons.empty() ? "" : "; ", reason);
    } else if (!queue_->borrows_last || !would_borrow(flavor, grant)) {
      chosen = &flavor;
      break;
    } else if (chosen == nullptr) {
      chosen = &flavor;
    }
  }
  if (chosen == nullptr) {
    grant.why_not = reasons;
    grant.shortages = std::move(shortages);
    return;
  }
  grant.borrows = grant.borrows || would_borrow(*chosen, grant);
  grant.flavors.push_back(chosen);
}

Grant QueueQuota::assign(const Workload& workload, std::int64_t count) {
  Grant grant{&workload, count};
  for (const auto& [name, amount] : workload.pod.requests) {
    const auto covers = [&wanted = name](const Group& group) { return group.resources.contains(wanted); };
    if (amount == 0 || std::ranges::any_of(groups_, covers)) continue;
    grant.why_not = cat("resource ", name, " unavailable in ClusterQueue: each pod requests ",
                        format_amount(name, amount), ", and no resource group covers it");
    return grant;
  }
  for (Group& group : groups_) {
    if (grant.why_not.empty() && group.serves(workload.pod.requests)) choose(group, grant);
  }
  return grant;
}

Grant QueueQuota::infer(const Workload& workload, std::int64_t count, const Labels* node) {
  Grant grant{&workload, count};
  for (Group& group : groups_) {
    if (!group.serves(workload.pod.requests)) continue;
    QueueFlavor* likeliest = nullptr;
    for (QueueFlavor& flavor : group.flavors) {
      if (node != nullptr && !std::ranges::includes(*node, flavor.spec.node_labels)) continue;
      if (!group.why_unsuited(flavor.spec, workload.pod).empty()) continue;
      const bool has_room = why_short(flavor, grant, grant.shortages).empty();
      if (has_room || likeliest == nullptr) likeliest = &flavor;
      if (has_room) break;
    }
    if (likeliest != nullptr) grant.flavors.push_back(likeliest);
  }
  return grant;
}

std::vector<FlavorChoice> QueueQuota::choices(const Workload& workload) {
  std::vector<FlavorChoice> all(1);
  for (Group& group : groups_) {
    if (!group.serves(workload.pod.requests)) continue;
    std::vector<FlavorChoice> longer;
    for (QueueFlavor& flavor : group.flavors) {
      if (!group.why_unsuited(flavor.spec, workload.pod).empty()) continue;
      for (const FlavorChoice& start : all) longer.emplace_back(start).push_back(&flavor);
    }
    if (longer.size() > most_flavor_choices) refuse_choices(*queue_, workload);
    all = std::move(longer);
  }
  return all;
}

}  // namespace poolwright
