// Kubeflow Trainer: a TrainJob has no pod template, but sizes and patches the JobSet of a runtime.
#include <algorithm>
#include <array>

#include "model/names.hpp"
#include "read/jobset.hpp"
#include "read/objects.hpp"
#include "read/patch.hpp"
#include "read/pod.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// As far as it bears on placement, this is the stock runtime `torch-distributed`.
constexpr std::string_view plain_runtime =
    "template: {spec: {replicatedJobs: [{name: node, template: {spec: {template: {spec: {containers: [{name: "
    "node}]}}}}}]}}";

/// It runs nothing itself. This reports its faults and typing mistakes where they are written.
void read_runtime(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys("mlPolicy podGroupPolicy template");
  spec["mlPolicy"].note_unknown_keys("numNodes torch mpi flux jax xgboost");
  spec["template"].required().note_unknown_keys("metadata spec");
  for (const Role& role : replicated_jobs(spec["template"]["spec"].required(), "")) {
    static_cast<void>(read_pod(object, role, into.index));
  }
}

/// The `spec` of the job's runtime.
Field runtime_of(const Object& job, const Field& reference, const ObjectIndex& index) {
  reference.note_unknown_keys("name kind apiGroup");
  const std::string name = reference["name"].required().word();
  constexpr std::array<std::pair<std::string_view, bool>, 2> namespaced = {
      {{"ClusterTrainingRuntime", false}, {"TrainingRuntime", true}}};
  const Identity identity =
      reference["kind"].has_content() && reference["kind"].choice(namespaced)
          ? Identity{"trainer.kubeflow.org", "TrainingRuntime", cat(namespace_in(job.name), '/', name)}
          : Identity{"trainer.kubeflow.org", "ClusterTrainingRuntime", name};
  if (const Object* const runtime = index.find(identity)) {
    static_cast<void>(runtime->root["spec"]["template"]["spec"].required());
    return reference.holding(borrow(runtime->root["spec"].node(), reference));
  }
  if (identity.name != "torch-distributed") {
    reference.not_modelled(
        cat(identity.kind, ' ', quote(name),
            " is not in the input, so its requests, placement rules and other jobs are left out"));
  }
  return reference.holding(built_in(plain_runtime, reference));
}

bool is_trainer(const Role& role) {
  return role.place["template"]["metadata"]["labels"]["trainer.kubeflow.org/trainjob-ancestor-step"].text() ==
         "trainer";
}

void size_trainer(const Field& trainer, const Field& policy, std::vector<Role>& roles) {
  trainer.note_unknown_keys("numNodes resourcesPerNode numProcPerNode image command args env");
  const Field resources = trainer["resourcesPerNode"];
  // Read here first, so that a fault names this field and not the container that it is merged into.
  for (const char* block : {"requests", "limits"}) static_cast<void>(resources[block].quantities());
  const std::int64_t nodes = read_count(trainer["numNodes"], read_count(policy["numNodes"]));
  const bool labelled = std::ranges::any_of(roles, is_trainer);
  const Field mpi = policy["mpi"];
  for (Role& role : roles) {
    if (!is_trainer(role) && (role.name != "node" || (labelled && !mpi))) continue;
    if (!mpi) {
      role.replicas = nodes;
    } else if (role.name == "node") {
      role.replicas = mpi["runLauncherAsNode"].boolean() ? std::max<std::int64_t>(nodes - 1, 1) : nodes;
    }
    role.pod = with_container(role.pod, "node", "resources", resources.node());
    role.pod = with_container(role.pod, "node", "image", trainer["image"].node());
  }
}

bool targets(const Field& change, const Role& role) {
  return std::ranges::any_of(change["targetJobs"].items(),
                             [&](const Field& job) { return job["name"].text() == role.name; });
}

/// What releases before `runtimePatches` had in its place.
void apply_overrides(const Field& spec, Role& role) {
  for (const Field& change : spec["podTemplateOverrides"].items()) {
    if (!targets(change, role)) continue;
    for (const char* key : {"metadata", "spec"}) role.pod = patched(role.pod, {key}, change[key].node());
  }
  for (const Field& change : spec["podSpecOverrides"].items()) {
    if (!targets(change, role)) continue;
    for (const char* key : {"nodeSelector", "affinity", "tolerations", "volumes", "schedulingGates"}) {
      role.pod = patched(role.pod, {"spec", key}, change[key].node());
    }
  }
}

std::vector<Role> roles_from_runtime(const Object& object, const Field& runtime) {
  const Field spec = object.root["spec"];
  Field job_set = runtime["template"];
  for (const Field& patch : spec["runtimePatches"].items()) {
    job_set = patched(job_set, {}, patch["trainingRuntimeSpec"]["template"].node());
  }
  note_topology(job_set["metadata"]);
  std::vector<Role> roles = replicated_jobs(job_set["spec"], short_name_in(object.name));
  size_trainer(spec["trainer"], runtime["mlPolicy"], roles);
  for (Role& role : roles) apply_overrides(spec, role);
  return roles;
}

void read_train_job(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys(
      "runtimeRef trainer initializer runtimePatches podTemplateOverrides podSpecOverrides labels "
      "annotations "
      "suspend managedBy activeDeadlineSeconds");
  // A dump seldom has the runtime, but may have the JobSet that was made from it. That JobSet
  // knows nothing of a later definition of the job.
  const Object* const made = into.index.find({"jobset.x-k8s.io", "JobSet", object.name});
  const bool has_job_set = made != nullptr && ancestry_of(*made, into.index).present == &object &&
                           !into.replaced.contains(identity_of(object));
  const Field reference = spec["runtimeRef"].required();
  const Field runtime = runtime_of(object, has_job_set ? reference.muted() : reference, into.index);
  std::vector<Role> roles;
  if (has_job_set) {
    const NodePtr job_set = borrow(made->root["spec"].required().node(), reference);
    roles = replicated_jobs(reference.holding(job_set), short_name_in(object.name));
  } else {
    roles = roles_from_runtime(object, runtime);
  }
  const bool finished = has_finished(object.root["status"]);
  if (!finished) {
    drop_succeeded_jobs(object.root["status"]["jobsStatus"], roles);
    keep_largest_stage(roles);
  }
  add_roles(object, std::move(roles),
            {.bond = runtime["podGroupPolicy"].has_content() ? Bond::declared : Bond::implied,
             .suspend = spec["suspend"],
             .finished = finished},
            into);
}

}  // namespace

std::span<const KindReader> trainer_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {"trainer.kubeflow.org/v1alpha1", "TrainJob", true, read_train_job},
      {"trainer.kubeflow.org/v1alpha1", "ClusterTrainingRuntime", false, read_runtime},
      {"trainer.kubeflow.org/v1alpha1", "TrainingRuntime", true, read_runtime},
  });
  return kinds;
}

}  // namespace poolwright
