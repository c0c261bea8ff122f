#include "schedule/pod_admission.hpp"

#include <algorithm>
#include <tuple>

#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Adds the class's overhead, selector and tolerations. The result is why the pod is refused, if it is.
std::string join_runtime(const RuntimeClass& runtime, DeclaredPod& declared, PodSpec& pod) {
  std::string conflict;
  for (const auto& [key, value] : runtime.node_selector) {
    const std::string& own = pod.node_selector.try_emplace(key, value).first->second;
    if (own == value) continue;
    conflict = cat("conflict: runtimeClass.scheduling.nodeSelector[", key, "] = ", value,
                   "; pod.spec.nodeSelector[", key, "] = ", own);
  }
  add_tolerations(pod, runtime.tolerations);
  const ApiQuantities overhead = parse_quantities(runtime.overhead);
  if (declared.overhead.empty()) declared.overhead = overhead;
  if (to_resources(declared.overhead) == to_resources(overhead)) return conflict;
  return overhead.empty()
             ? "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead"
             : "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead";
}

bool disagree(const ApiQuantities& one, const ApiQuantities& other) {
  return std::ranges::any_of(one, [&](const auto& entry) {
    const auto found = other.find(entry.first);
    return found != other.end() && found->second.value != entry.second.value;
  });
}

}  // namespace

NotModelled note_on(const PodOwner& owner, std::string field, std::string message) {
  const std::string name = short_name_in(owner.name);
  return {owner.origin.place, cat(owner.kind, ' ', quote(name.substr(0, name.find('/')))), std::move(field),
          std::move(message)};
}

void add_tolerations(PodSpec& pod, std::span<const Toleration> more) {
  for (const Toleration& one : more) {
    const auto same = [&](const Toleration& own) {
      return std::tie(own.key, own.value, own.effect) == std::tie(one.key, one.value, one.effect);
    };
    if (std::ranges::none_of(pod.tolerations, same)) pod.tolerations.push_back(one);
  }
}

PodAdmission::PodAdmission(const Policies& policies, std::vector<NotModelled>& notes)
    : priorities_{{"system-cluster-critical", 2'000'000'000}, {"system-node-critical", 2'000'001'000}},
      notes_(&notes) {
  for (const PriorityClass& one : policies.priority_classes) {
    priorities_[one.name] = one.value;
    if (!one.preempts) never_preempting_.insert(one.name);
    // Of several defaults, Kubernetes takes the lowest.
    if (one.global_default &&
        (default_priority_ == nullptr ||
         std::tie(one.value, one.name) < std::tie(default_priority_->value, default_priority_->name))) {
      default_priority_ = &one;
    }
  }
  for (const RuntimeClass& one : policies.runtime_classes) runtimes_[one.name] = &one;
  for (const LimitRange& one : policies.limit_ranges) ranges_[one.namespace_name].emplace_back(one);
  for (auto& [space, ranges] : ranges_) {
    std::ranges::sort(ranges, {}, [](const LimitRules& rules) { return rules.range().name; });
    note_rival_defaults(ranges);
  }
}

std::optional<Refusal> PodAdmission::apply(const PodOwner& owner, PodSpec& pod) {
  // A pod from a dump has been through admission, under the policies of its day.
  if (owner.all_exist && pod.declared && pod.declared->has_priority) return std::nullopt;
  set_priority(owner, pod);
  const RuntimeClass* runtime = runtime_of(owner, pod);
  const auto found = ranges_.find(pod.namespace_name);
  const auto ranges = found == ranges_.end() ? std::span<const LimitRules>() : found->second;
  if (runtime == nullptr && ranges.empty()) return std::nullopt;

  DeclaredPod declared = *declared_of(pod);
  for (const LimitRules& rules : ranges) rules.fill_defaults(declared);
  const std::string conflict = runtime == nullptr ? "" : join_runtime(*runtime, declared, pod);
  pod.requests = effective_requests(declared);
  pod.declared = std::make_shared<const DeclaredPod>(std::move(declared));

  // In the API server's order: the plugins that change a pod, validation, then the plugins that check it.
  if (!conflict.empty()) return forbidden(owner.name, conflict);
  if (const std::string cause = why_invalid(*pod.declared); !cause.empty()) return invalid(owner.name, cause);
  for (const LimitRules& rules : ranges) {
    if (const std::string cause = rules.breaches(*pod.declared); !cause.empty())
      return forbidden(owner.name, cause);
  }
  return std::nullopt;
}

void PodAdmission::set_priority(const PodOwner& owner, PodSpec& pod) {
  if (pod.declared && pod.declared->has_priority) return;
  if (pod.priority_class.empty()) {
    if (default_priority_ == nullptr || pod.priority != 0) return;
    pod.priority_class = default_priority_->name;
  }
  if (const auto found = priorities_.find(pod.priority_class); found != priorities_.end()) {
    pod.priority = found->second;
    pod.preempts = pod.preempts && !never_preempting_.contains(pod.priority_class);
  } else if (pod.priority == 0) {
    note_once(owner, "priorityClassName",
              cat("PriorityClass ", quote(pod.priority_class),
                  " is not in the input, so the pods that name it are given priority 0"));
  }
}

const RuntimeClass* PodAdmission::runtime_of(const PodOwner& owner, const PodSpec& pod) {
  if (pod.runtime_class.empty()) return nullptr;
  if (const auto found = runtimes_.find(pod.runtime_class); found != runtimes_.end()) return found->second;
  if (!pod.declared || pod.declared->overhead.empty()) {
    note_once(owner, "runtimeClassName",
              cat("RuntimeClass ", quote(pod.runtime_class),
                  " is not in the input, so the pods that name it get no overhead, selector or tolerations "
                  "from it"));
  }
  return nullptr;
}

void PodAdmission::note_once(const PodOwner& owner, const char* field, const std::string& message) {
  if (noted_.insert(message).second) notes_->push_back(note_on(owner, field, message));
}

void PodAdmission::note_rival_defaults(const std::vector<LimitRules>& ranges) {
  for (auto later = ranges.begin(); later != ranges.end(); ++later) {
    const auto first = std::find_if(ranges.begin(), later, [&](const LimitRules& earlier) {
      return disagree(earlier.defaults().requests, later->defaults().requests) ||
             disagree(earlier.defaults().limits, later->defaults().limits);
    });
    if (first == later) continue;
    notes_->push_back({later->range().origin.place, cat("LimitRange ", quote(later->range().name)), "",
                       cat("its defaults differ from those of ", quote(first->range().name),
                           ", which are the ones used here; Kubernetes may use either")});
  }
}

}  // namespace poolwright
