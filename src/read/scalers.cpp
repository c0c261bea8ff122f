#include "read/scalers.hpp"

#include <algorithm>

#include "model/kinds.hpp"
#include "model/names.hpp"
#include "model/scaling.hpp"
#include "model/selectors.hpp"
#include "read/constraints.hpp"
#include "read/objects.hpp"
#include "read/pod_shapes.hpp"
#include "read/times.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

detail::ScaledPod scaled_pod_of(const DumpedPod& live) {
  using Phase = detail::ScaledPod::Phase;
  const Field& root = live.object->root;
  const std::string phase = root["status"]["phase"].text();
  detail::ScaledPod pod{.name = live.object->name,
                        .spec = live.pod,
                        .deleting = root["metadata"]["deletionTimestamp"].has_content(),
                        .ready = detail::ScaledPod::Ready::unreported,
                        .started_seconds = read_instant(root["status"]["startTime"])};
  if (phase.empty() || phase == "Pending") pod.phase = Phase::pending;
  if (live.finished) pod.phase = phase == "Failed" ? Phase::failed : Phase::succeeded;
  for (const Field& condition : root["status"]["conditions"].items()) {
    if (condition["type"].text() != "Ready") continue;
    const std::string status = lowercase(condition["status"].text());
    pod.ready = status == "false" ? detail::ScaledPod::Ready::no : detail::ScaledPod::Ready::unknown;
    if (status == "true") pod.ready = detail::ScaledPod::Ready::yes;
    pod.ready_changed_seconds = read_instant(condition["lastTransitionTime"]).value_or(0);
  }
  return pod;
}

/// That of its `scale` subresource. Empty if it has none.
std::vector<Requirement> scale_selector_of(const Object& target) {
  const Field spec = target.root["spec"].muted();
  Labels labels;
  if (target.kind == "LeaderWorkerSet") {
    labels = {{"leaderworkerset.sigs.k8s.io/name", short_name_in(target.name)},
              {"leaderworkerset.sigs.k8s.io/worker-index", "0"}};
  } else if (spec["selector"]["matchLabels"] || spec["selector"]["matchExpressions"]) {
    return read_label_selector(spec["selector"]);
  } else {
    labels =
        (spec["selector"].has_content() ? spec["selector"] : spec["template"]["metadata"]["labels"]).labels();
  }
  std::vector<Requirement> selector;
  selector.reserve(labels.size());
  for (const auto& [key, value] : labels) selector.push_back({key, Operator::in, {value}});
  return selector;
}

void find_scaled_pods(const Objects& objects, const Object* object, ScaleTarget& target) {
  const std::vector<Requirement> selector =
      object == nullptr ? std::vector<Requirement>() : scale_selector_of(*object);
  for (const DumpedPod& live : objects.live_pods) {
    const std::optional<Identity>& owner = live.ancestry.named;
    const bool picked = selector.empty() ? owner && owner->kind == target.kind && owner->name == target.name
                                         : live.pod.namespace_name == namespace_in(target.name) &&
                                               selects(selector, live.pod.labels);
    if (picked) target.pods.push_back(scaled_pod_of(live));
  }
  std::ranges::sort(target.pods, {}, &detail::ScaledPod::name);
}

std::int64_t pods_in_a_replica(const Draft& draft) {
  if (draft.object->kind != "LeaderWorkerSet" || draft.role != "worker") return 1;
  const Field group = draft.object->root["spec"]["leaderWorkerTemplate"];
  return group["size"].integer(1, 1) - (group["leaderTemplate"].has_content() ? 1 : 0);
}

/// The pods of a dump that differ from their template are workloads apart, which nothing scales.
void find_scaled_workloads(const Objects& objects, const Object* object, ScaleTarget& target) {
  for (const Draft& draft : objects.drafts) {
    const std::string& name = draft.workload.name;
    const bool is_its = object != nullptr ? draft.object == object
                                          : draft.workload.kind == target.kind && name == target.name;
    const std::string_view last = std::string_view(name).substr(name.rfind('/') + 1);
    if (!is_its || (name != target.name && (last == "live" || last.starts_with("live-")))) continue;
    if (const std::int64_t pods = pods_in_a_replica(draft); pods > 0) target.workloads[name] = pods;
  }
}

/// A manifest that leaves its replicas to the autoscaler starts at the minimum.
void read_scale(const Object& object, std::int64_t least, ScaleTarget& target) {
  const Field replicas = object.root["spec"]["replicas"];
  const Field status = object.root["status"];
  target.replicas = replicas.integer(is_from_cluster(object.root) ? 1 : std::max<std::int64_t>(least, 1));
  if (status.has_content()) {
    target.status_replicas = status["replicas"].integer(0);
    target.ready_replicas = status["readyReplicas"].integer(0);
  }
  if (replicas && !is_from_cluster(object.root)) target.fixed_at = replicas.place();
}

}  // namespace

ScalerDraft scaler_draft_of(const Object& object, const Field& reference, std::string_view usual_kind) {
  reference.required().note_unknown_keys("apiVersion kind name envSourceContainerName");
  const bool usual = !usual_kind.empty() && !reference["kind"].has_content();
  return {{.name = object.name,
           .target = {.kind = usual ? std::string(usual_kind) : reference["kind"].required().text(),
                      .name = cat(namespace_in(object.name), '/', reference["name"].required().text())},
           .metrics = {},
           .origin = object.root.origin()},
          reference};
}

std::vector<PodScaler> link_scalers(const Objects& objects, std::span<const Object> all) {
  std::vector<PodScaler> scalers;
  scalers.reserve(objects.scalers.size());
  for (ScalerDraft draft : objects.scalers) {
    ScaleTarget& target = draft.scaler.target;
    const auto found = std::ranges::find_if(
        all, [&](const Object& one) { return one.name == target.name && one.kind == target.kind; });
    const Object* const object = found == all.end() ? nullptr : &*found;
    find_scaled_workloads(objects, object, target);
    const bool has_replicas = object != nullptr && is_lasting_kind(target.kind) && may_be_scaled(target.kind);
    if (has_replicas) read_scale(*object, draft.scaler.min_replicas, target);
    if (has_replicas || object == nullptr) find_scaled_pods(objects, object, target);
    if (target.workloads.empty() && may_be_scaled(target.kind)) {
      draft.reference.not_modelled(cat("the input has no pods of ", target.kind, ' ', quote(target.name),
                                       ", so there is nothing to scale; add it"));
    } else if (object != nullptr && !has_replicas && may_be_scaled(target.kind)) {
      draft.reference.not_modelled(
          cat("how a ", target.kind, " scales is not modelled, so it is left as it is"));
      continue;
    }
    scalers.push_back(std::move(draft.scaler));
  }
  return scalers;
}

bool is_from_cluster(const Field& root) {
  return root["metadata"]["uid"].has_content() || root["metadata"]["resourceVersion"].has_content() ||
         root["status"].has_content();
}

}  // namespace poolwright
