#include "read/index.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// The controllers whose pods are made by an object of another kind. Other owners only have an object deleted
/// with them, and do not count its pods. No kind is above itself here, so every climb ends.
constexpr auto delegations = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ReplicaSet", "Deployment"},
    {"StatefulSet", "LeaderWorkerSet"},
    {"Job", "CronJob"},
    {"Job", "JobSet"},
    {"Job", "MPIJob"},
    {"Job", "RayJob"},
    {"JobSet", "TrainJob"},
    {"RayCluster", "RayJob"},
    {"RayCluster", "RayService"},
});

std::optional<Identity> controller_of(const Object& object) {
  const std::vector<Field> owners = object.root["metadata"]["ownerReferences"].items();
  if (owners.empty()) return std::nullopt;
  const auto flagged =
      std::ranges::find_if(owners, [](const Field& one) { return one["controller"].boolean(); });
  const Field& owner = flagged == owners.end() ? owners.front() : *flagged;
  return identity_of(owner["apiVersion"].text(), owner["kind"].required().text(),
                     cat(namespace_in(object.name), '/', owner["name"].required().text()));
}

/// An owner that a dump does not name, as the object between is left out.
struct Hint {
  Identity owner;
  bool certain;  ///< If not, it holds only if that owner is in the input.
};

/// `labels` are those of something below `child`.
std::vector<Hint> hints_for(const Identity& child, const Field& labels) {
  std::vector<Hint> hints;
  const auto labelled = [&](const char* key, const char* group, const char* kind, bool certain) {
    if (!labels[key].has_content()) return;
    hints.push_back({{group, kind, cat(namespace_in(child.name), '/', labels[key].text())}, certain});
  };
  const std::size_t dash = child.name.rfind('-');
  const std::string suffix = dash == std::string::npos ? "" : child.name.substr(dash + 1);
  std::string stem = child.name.substr(0, dash);
  if (child.kind == "ReplicaSet" && !suffix.empty() && suffix == labels["pod-template-hash"].text()) {
    hints.push_back({{"apps", "Deployment", stem}, true});
  } else if (child.kind == "StatefulSet") {
    labelled("leaderworkerset.sigs.k8s.io/name", "leaderworkerset.x-k8s.io", "LeaderWorkerSet", true);
  } else if (child.kind == "Job" && child.group != "batch.volcano.sh") {
    labelled("jobset.sigs.k8s.io/jobset-name", "jobset.x-k8s.io", "JobSet", true);
    labelled("training.kubeflow.org/job-name", "kubeflow.org", "MPIJob", true);
    // A CronJob ends its Jobs' names with the minutes since 1970, and a RayJob gives its submitter its own.
    if (suffix.size() == 8 && parse_integer(suffix)) hints.push_back({{"batch", "CronJob", stem}, false});
    hints.push_back({{"ray.io", "RayJob", child.name}, false});
  } else if (child.kind == "JobSet") {
    hints.push_back({{"trainer.kubeflow.org", "TrainJob", child.name}, false});
  } else if (child.kind == "RayCluster") {
    if (stem.ends_with("-raycluster")) stem.resize(stem.rfind('-'));
    hints.push_back({{"ray.io", "RayJob", stem}, false});
    hints.push_back({{"ray.io", "RayService", stem}, false});
  }
  return hints;
}

std::optional<Identity> parent_of(const Identity& child, const Field& labels, const ObjectIndex& index) {
  if (const Object* const object = index.find(child)) {
    auto owner = controller_of(*object);
    if (!owner) return std::nullopt;
    const std::pair<std::string_view, std::string_view> link(child.kind, owner->kind);
    if (std::ranges::count(delegations, link) > 0) return owner;
    // The workers of a LeaderWorkerSet belong to their leader's pod, so only a label leads further.
    if (child.kind != "StatefulSet" || owner->kind != "Pod") return std::nullopt;
  }
  for (const Hint& hint : hints_for(child, labels)) {
    if (hint.certain || index.find(hint.owner) != nullptr) return hint.owner;
  }
  return std::nullopt;
}

}  // namespace

Identity identity_of(std::string_view api_version, std::string kind, std::string name) {
  const std::size_t slash = api_version.find('/');
  const std::string_view group = slash == std::string_view::npos ? "" : api_version.substr(0, slash);
  return {std::string(group == "extensions" ? "apps" : group), std::move(kind), std::move(name)};
}

Identity identity_of(const Object& object) {
  return identity_of(object.api_version, object.kind, object.name);
}

void ObjectIndex::add(const Object& object) {
  const Identity identity = identity_of(object);
  objects_[identity] = &object;
  objects_.try_emplace({"", identity.kind, identity.name}, &object);  // For a reference without a version.
  if (object.kind == "Namespace" || object.name.find('/') != std::string::npos) {
    namespaces_.insert(namespace_in(object.name));
  }
}

const Object* ObjectIndex::find(const Identity& identity) const {
  const auto found = objects_.find(identity);
  return found == objects_.end() ? nullptr : found->second;
}

bool ObjectIndex::has_kind(const std::string& group, const std::string& kind) const {
  const auto found = objects_.lower_bound({group, kind, ""});
  return found != objects_.end() && found->first.group == group && found->first.kind == kind;
}

Ancestry ancestry_of(const Object& object, const ObjectIndex& index) {
  const Field labels = object.root["metadata"]["labels"];
  Ancestry ancestry;
  auto next = object.kind == "Pod" ? controller_of(object) : parent_of(identity_of(object), labels, index);
  ancestry.nearest = next;
  for (; next; next = parent_of(*next, labels, index)) {
    ancestry.named = next;
    if (const Object* const found = index.find(*next)) ancestry.present = found;
  }
  return ancestry;
}

}  // namespace poolwright
