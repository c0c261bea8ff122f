#include "read/live_pods.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/kinds.hpp"
#include "model/requirements.hpp"
#include "read/pod_shapes.hpp"
#include "read/pod_topology.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using Pods = std::vector<const DumpedPod*>;

std::string role_of(const Labels& labels) {
  const auto value = [&](const char* key) {
    const auto found = labels.find(key);
    return found == labels.end() ? "" : lowercase(found->second);
  };
  if (value("ray.io/node-type") == "head") return "head";
  if (const std::string index = value("leaderworkerset.sigs.k8s.io/worker-index"); !index.empty()) {
    return index == "0" ? "leader" : "worker";
  }
  for (const char* key : {"jobset.sigs.k8s.io/replicatedjob-name", "training.kubeflow.org/replica-type",
                          "training.kubeflow.org/job-role", "replica-type", "mpi-job-role",
                          "volcano.sh/task-spec", "ray.io/group"}) {
    if (labels.contains(key)) return value(key);
  }
  return "";
}

Labels common_labels(const Pods& pods) {
  Labels common = pods.front()->pod.labels;
  for (const DumpedPod* const live : pods) {
    std::erase_if(common, [&](const auto& label) {
      const auto found = live->pod.labels.find(label.first);
      return found == live->pod.labels.end() || found->second != label.second;
    });
  }
  return common;
}

/// What admission gave the pods that exist, it will give the template's other pods.
void learn_from(const Pods& pods, PodSpec& pod) {
  const PodSpec& live = pods.front()->pod;
  if (pod.priority_class.empty()) pod.priority_class = live.priority_class;  // The cluster's default.
  if (live.priority_class == pod.priority_class) pod.priority = live.priority;
  for (const Toleration& one : live.tolerations) {
    // The ExtendedResourceToleration plugin tolerates the taint named after each device that is asked for.
    if (pod.requests.contains(one.key) &&
        std::ranges::count(pod.tolerations, one.key, &Toleration::key) == 0) {
      pod.tolerations.push_back(one);
    }
  }
  pod.preempts = pod.preempts && live.preempts;
  pod.local_storage = pod.local_storage || live.local_storage;
  if (pod.deletion_cost == 0) pod.deletion_cost = live.deletion_cost;
  pod.labels.merge(common_labels(pods));
}

/// Whether the selector or node affinity of `pod` may rule out a node that those of `other` allow.
bool selects_fewer(const PodSpec& pod, const PodSpec& other) {
  if (!std::ranges::includes(other.node_selector, pod.node_selector)) return true;
  if (pod.node_affinity.empty()) return false;
  const auto kept = [&](const Term& term) {
    return std::ranges::any_of(pod.node_affinity, [&](const Term& own) { return same_term(own, term); });
  };
  return other.node_affinity.empty() || !std::ranges::all_of(other.node_affinity, kept);
}

/// Whether `pod` may be kept from a node that `other` could go to.
bool is_narrower(const PodSpec& pod, const PodSpec& other) {
  const auto kept = [&](const Toleration& wanted) {
    return std::ranges::any_of(pod.tolerations, [&](const Toleration& one) {
      return (one.key.empty() || one.key == wanted.key) && (!one.value || one.value == wanted.value) &&
             (!one.effect || one.effect == wanted.effect);
    });
  };
  // The API server rewrites the selectors of a pod's rules on other pods, so only their number is compared.
  return selects_fewer(pod, other) || !std::ranges::all_of(other.tolerations, kept) ||
         pod.pod_affinity.size() > other.pod_affinity.size() ||
         pod.pod_anti_affinity.size() > other.pod_anti_affinity.size() ||
         pod.spread.size() > other.spread.size();
}

/// Whether a pod differs from its template because that was edited. Where the template is as it was, the
/// difference comes from admission, as with an injected sidecar, and new pods will have it too.
bool is_outdated(const DumpedPod& live, const PodSpec& before, const PodSpec& now) {
  return (now.requests != before.requests && now.requests != live.pod.requests) ||
         (selects_fewer(now, before) && selects_fewer(now, live.pod)) ||
         (live.node.empty() && is_narrower(before, now) && is_narrower(live.pod, now));
}

class Joiner {
 public:
  explicit Joiner(Objects& objects) : objects_(objects), drafts_(objects.drafts) {
    for (const ClusterNode& node : objects.nodes) nodes_.insert(node.name);
    for (std::size_t i = 0; i < drafts_.size(); ++i) {
      if (drafts_[i].object->kind != "Pod") templates_[drafts_[i].object].push_back(i);
      add_selected_keys(drafts_[i].workload.pod, selected_);
    }
    for (const DumpedPod& live : objects.live_pods) add_selected_keys(live.pod, selected_);
  }

  void join() {
    std::map<std::size_t, Pods> by_template;
    std::map<Identity, std::map<std::string, Pods>> by_owner;
    for (const DumpedPod& live : objects_.live_pods) {
      if (const auto draft = template_of(live)) {
        by_template[*draft].push_back(&live);
      } else if (live.ancestry.named) {
        by_owner[*live.ancestry.named][role_of(live.pod.labels)].push_back(&live);
      } else {
        drafts_.push_back(draft_from({&live}));
      }
    }
    for (const auto& [draft, pods] : by_template) join_template(draft, pods);
    for (const auto& [owner, roles] : by_owner) {
      for (const auto& [role, pods] : roles) {
        // A pod's own pods, such as Spark's executors, cannot have its name.
        const std::string suffix = owner.kind == "Pod" ? "owned" : role;
        add_unowned(owner,
                    (roles.size() > 1 || owner.kind == "Pod") && !suffix.empty()
                        ? cat(owner.name, '/', suffix)
                        : owner.name,
                    pods);
      }
    }
    note_absent_nodes();
  }

 private:
  [[nodiscard]] std::optional<std::size_t> template_of(const DumpedPod& live) const {
    const auto found = templates_.find(live.ancestry.present);
    if (found == templates_.end()) return std::nullopt;
    const std::vector<std::size_t>& candidates = found->second;
    if (candidates.size() == 1) return candidates.front();
    const std::string role = role_of(live.pod.labels);
    // A RayJob's submitter has no label for its role. Any other pod without one goes by its size.
    const bool submitter = role.empty() && live.ancestry.present->kind == "RayJob";
    for (const std::size_t i : candidates) {
      if (drafts_[i].role == (submitter ? "submitter" : role)) return i;
    }
    if (!role.empty()) return std::nullopt;
    const auto alike = std::ranges::find_if(
        candidates, [&](std::size_t i) { return drafts_[i].workload.pod.requests == live.pod.requests; });
    return alike == candidates.end() ? candidates.back() : *alike;
  }

  /// Returns how many of them have not finished.
  std::int64_t count(const Pods& pods, Workload& workload) const {
    for (const DumpedPod* const live : pods) {
      if (live->finished) {
        ++workload.finished;
      } else if (nodes_.contains(live->node)) {
        ++workload.running[live->node];
      } else {
        ++workload.waiting;
      }
    }
    return std::ranges::count(pods, false, &DumpedPod::finished);
  }

  /// The first pod speaks for the rest, in its notes too.
  [[nodiscard]] Draft draft_from(const Pods& pods, bool muted = false) const {
    const Object& object = *pods.front()->object;
    const Field root = muted || pods.front()->finished ? object.root.muted() : object.root;
    Draft draft = draft_of(object, {"", root, root}, objects_.index);
    draft.workload.pod.labels = common_labels(pods);
    draft.workload.replicas = count(pods, draft.workload);
    return draft;
  }

  /// Groups of pods that are alike, the largest first. Within each they are in order of name.
  [[nodiscard]] std::vector<Pods> by_shape(const Pods& pods) const {
    std::map<std::string, Pods> shapes;
    for (const DumpedPod* const live : pods) shapes[shape_of(live->pod, selected_)].push_back(live);
    std::vector<Pods> groups;
    groups.reserve(shapes.size());
    for (auto& [shape, group] : shapes) groups.push_back(sorted(std::move(group)));
    std::ranges::stable_sort(groups, std::greater{}, &Pods::size);
    return groups;
  }

  static Pods sorted(Pods pods) {
    std::ranges::sort(pods, {},
                      [](const DumpedPod* live) -> const std::string& { return live->object->name; });
    return pods;
  }

  /// The template as a dump had it, or null if no later definition replaced it.
  [[nodiscard]] const PodSpec* earlier_template(const Draft& draft) const {
    const auto object = objects_.replaced.find(identity_of(*draft.object));
    if (object == objects_.replaced.end()) return nullptr;
    const auto role = object->second.find(draft.role);
    return role == object->second.end() ? nullptr : &role->second;
  }

  /// A pod's own requests are what it takes on its node, and until it has one its own rules say where it
  /// goes. People protect single pods with `kubectl annotate`.
  [[nodiscard]] bool is_like(const DumpedPod& live, const PodSpec& pod) const {
    return live.pod.requests == pod.requests && live.pod.do_not_disrupt == pod.do_not_disrupt &&
           live.pod.safe_to_evict == pod.safe_to_evict &&
           (nodes_.contains(live.node) || !is_narrower(live.pod, pod));
  }

  void join_template(std::size_t index, const Pods& pods) {
    Pods alike;
    Pods unlike;
    Pods outdated;
    Pods finished;
    const PodSpec* const before = earlier_template(drafts_[index]);
    for (const DumpedPod* const live : pods) {
      const PodSpec& now = drafts_[index].workload.pod;
      if (live->finished) {
        finished.push_back(live);
      } else if (before != nullptr && is_outdated(*live, *before, now)) {
        outdated.push_back(live);
      } else {
        (is_like(*live, now) ? alike : unlike).push_back(live);
      }
    }
    Workload& owner = drafts_[index].workload;
    count(finished, owner);
    owner.replicas = std::max(owner.replicas - std::ssize(unlike), count(alike, owner));
    if (!alike.empty()) learn_from(sorted(alike), owner.pod);

    const Draft original = drafts_[index];
    int number = 0;
    for (const Pods& group : by_shape(unlike)) {
      Draft draft = variant_of(original, group);
      if (drafts_[index].workload.replicas == 0) {
        draft.workload.finished = original.workload.finished;
        drafts_[index] = std::move(draft);
        continue;
      }
      add_variant(std::move(draft), ++number);
    }
    if (!outdated.empty()) add_outdated(original, std::move(outdated), number);
  }

  void add_variant(Draft draft, int number) {
    draft.workload.name += number == 1 ? "/live" : cat("/live-", number);
    draft.scheduler.reset();
    drafts_.push_back(std::move(draft));
  }

  /// As in a rollout, old pods keep their room beside the new ones. Those with no node have none to keep.
  void add_outdated(const Draft& original, Pods pods, int number) {
    const auto unbound = std::erase_if(pods, [](const DumpedPod* live) { return live->node.empty(); });
    std::string message = cat("the template of ", original.workload.name,
                              " differs from the one in the dump, so it is planned anew");
    if (!pods.empty()) {
      message += cat("; as during a rollout, room is also kept for ", counted(std::ssize(pods), "old pod"));
    }
    if (unbound > 0) {
      message += cat("; none is planned for ", counted(static_cast<std::int64_t>(unbound), "old pod"),
                     " with no node");
    }
    original.object->root["spec"].not_modelled(std::move(message));
    for (const Pods& group : by_shape(pods)) {
      add_variant(variant_of(original, group), ++number);
      drafts_.back().membership.reset();  // The new pods need not share the old ones' zone or GPU model.
    }
  }

  [[nodiscard]] Draft variant_of(const Draft& original, const Pods& pods) const {
    Draft draft = original;
    Workload live = draft_from(pods, true).workload;
    const PodSpec& pod = original.workload.pod;
    live.pod.labels.insert(pod.labels.begin(), pod.labels.end());
    // Rules on the template's own revision must go on seeing all of its pods.
    for (const std::string_view key : revision_labels) {
      const auto own = pod.labels.find(key);
      if (own == pod.labels.end() || !selected_.contains(key)) continue;
      live.pod.labels[own->first] = own->second;
      live.pod.pod_affinity = pod.pod_affinity;
      live.pod.pod_anti_affinity = pod.pod_anti_affinity;
      live.pod.spread = pod.spread;
    }
    draft.workload.pod = std::move(live.pod);
    draft.workload.replicas = live.replicas;
    draft.workload.running = std::move(live.running);
    draft.workload.waiting = live.waiting;
    draft.workload.finished = 0;
    return draft;
  }

  void add_unowned(const Identity& owner, const std::string& name, const Pods& pods) {
    Pods finished;
    Pods unfinished;
    for (const DumpedPod* const live : pods) (live->finished ? finished : unfinished).push_back(live);
    std::vector<Pods> groups = by_shape(unfinished);
    if (groups.empty()) groups.push_back(sorted(std::exchange(finished, {})));
    for (std::size_t i = 0; i < groups.size(); ++i) {
      Draft draft = draft_from(groups[i], i > 0);
      draft.workload.name = i == 0 ? name : cat(name, "/live-", i + 1);
      draft.workload.kind = owner.kind;
      if (i == 0) count(finished, draft.workload);
      if (!draft.membership && is_distributed_kind(owner.kind)) {
        draft.membership = Membership{owner, false, std::nullopt, draft.object->root, draft.workload.origin};
      }
      drafts_.push_back(std::move(draft));
    }
  }

  void note_absent_nodes() const {
    Pods strays;
    std::set<std::string> names;
    for (const DumpedPod& live : objects_.live_pods) {
      if (live.finished || live.node.empty() || nodes_.contains(live.node)) continue;
      strays.push_back(&live);
      names.insert(live.node);
    }
    if (strays.empty()) return;
    sorted(strays).front()->object->root["spec"]["nodeName"].not_modelled(
        cat("the input lacks ", counted(std::ssize(names), "node"), " (",
            poolwright::join(std::vector(names.begin(), names.end()), 3), ") with ",
            counted(std::ssize(strays), "bound pod"),
            ", for which room is planned anew; add `kubectl get nodes -o json`"));
  }

  Objects& objects_;
  std::vector<Draft>& drafts_;
  std::set<std::string, std::less<>> nodes_;
  LabelKeys selected_;  ///< The label keys that some pod's rules look at.
  std::map<const Object*, std::vector<std::size_t>> templates_;
};

}  // namespace

void join_live_pods(Objects& objects) {
  join_node_pods(objects);
  Joiner(objects).join();
}

}  // namespace poolwright
