// The jobs of Kubeflow's training operator and MPI operator, which list their roles in one map.
#include <algorithm>
#include <array>

#include "model/names.hpp"
#include "read/objects.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

// Early versions had the run policy's keys in the spec itself.
constexpr std::string_view policy_keys =
    "activeDeadlineSeconds backoffLimit cleanPodPolicy managedBy schedulingPolicy suspend "
    "ttlSecondsAfterFinished";

Role read_role(const Object& object, const std::string& written, const Field& block) {
  block.note_unknown_keys("replicas restartPolicy template");
  const std::string name = lowercase(written);
  const bool mpi = object.kind == "MPIJob";
  // A pod that has succeeded is not made again.
  const std::int64_t done = object.root["status"]["replicaStatuses"][written]["succeeded"].integer(0);
  const std::int64_t replicas = read_count(block["replicas"], mpi && name == "worker" ? 0 : 1);
  Role role{name, block["template"].required(), block, std::max<std::int64_t>(replicas - done, 0)};
  const bool leads = name == "master" || name == "chief" || name == "launcher";
  if (leads) role.least = role.replicas;
  const bool own_operator = object.api_version == "kubeflow.org/v2beta1";
  role.labels = {{"training.kubeflow.org/job-name", short_name_in(object.name)},
                 {"training.kubeflow.org/replica-type", name},
                 {"training.kubeflow.org/operator-name",
                  own_operator ? "mpi-operator" : cat(lowercase(object.kind), "-controller")}};
  if (own_operator) {
    role.labels["training.kubeflow.org/job-role"] = name;
  } else if (leads) {
    role.labels["training.kubeflow.org/job-role"] = "master";
  }
  return role;
}

/// The fewest pods that an elastic job runs with: its least workers, and all its other pods. Each role is
/// told its share.
std::optional<std::int64_t> read_elastic_policy(const Field& policy, std::vector<Role>& roles) {
  policy.note_unknown_keys(
      "minReplicas maxReplicas maxRestarts metrics nProcPerNode rdzvBackend rdzvConf rdzvHost rdzvId "
      "rdzvPort "
      "standalone");
  const Field bound = policy[policy["minReplicas"] ? "minReplicas" : "maxReplicas"];
  if (!bound) return std::nullopt;
  if (policy["metrics"].has_content()) {
    policy["metrics"].not_modelled("scaling on metrics is not modelled: the workers' `replicas` are planned");
  }
  std::int64_t least = 0;
  for (Role& role : roles) {
    role.least = role.name == "worker" ? std::min(role.replicas, read_count(bound)) : role.replicas;
    least += role.least;
  }
  return std::max<std::int64_t>(least, 1);
}

/// `roles_key` holds the roles, and `keys` are the others that only this kind has.
void read_replicas(const Object& object, std::string_view roles_key, std::string_view keys, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys(cat(roles_key, " runPolicy ", policy_keys, ' ', keys));
  spec["runPolicy"].note_unknown_keys(policy_keys);
  std::vector<Role> roles;
  for (const auto& [name, block] : spec[roles_key].required().entries()) {
    if (block) roles.push_back(read_role(object, name, block));
  }
  JobRules rules{.bond = Bond::implied,
                 .min_pods = read_elastic_policy(spec["elasticPolicy"], roles),
                 .suspend = spec["runPolicy"]["suspend"],
                 .finished = has_finished(object.root["status"])};
  const Field policy =
      spec["schedulingPolicy"] ? spec["schedulingPolicy"] : spec["runPolicy"]["schedulingPolicy"];
  policy.note_unknown_keys("minAvailable minResources priorityClass queue scheduleTimeoutSeconds");
  if (policy) {
    rules.bond = Bond::declared;
    rules.min_pods.reset();
    if (policy["minAvailable"].integer(0) > 0) rules.min_pods = read_count(policy["minAvailable"]);
  }
  add_roles(object, std::move(roles), rules, into);
}

void read_pytorch(const Object& object, Objects& into) {
  read_replicas(object, "pytorchReplicaSpecs", "elasticPolicy nprocPerNode", into);
}
void read_tensorflow(const Object& object, Objects& into) {
  read_replicas(object, "tfReplicaSpecs", "enableDynamicWorker successPolicy", into);
}
void read_xgboost(const Object& object, Objects& into) { read_replicas(object, "xgbReplicaSpecs", "", into); }
void read_paddle(const Object& object, Objects& into) {
  read_replicas(object, "paddleReplicaSpecs", "elasticPolicy", into);
}
void read_jax(const Object& object, Objects& into) { read_replicas(object, "jaxReplicaSpecs", "", into); }
void read_mxnet(const Object& object, Objects& into) {
  read_replicas(object, "mxReplicaSpecs", "jobMode", into);
}
void read_mpi(const Object& object, Objects& into) {
  read_replicas(object, "mpiReplicaSpecs",
                "slotsPerWorker mainContainer mpiImplementation mpiDistribution launcherCreationPolicy "
                "runLauncherAsWorker sshAuthMountPath",
                into);
}

}  // namespace

std::span<const KindReader> kubeflow_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {"kubeflow.org/v1", "PyTorchJob", true, read_pytorch},
      {"kubeflow.org/v1", "TFJob", true, read_tensorflow},
      {"kubeflow.org/v1", "XGBoostJob", true, read_xgboost},
      {"kubeflow.org/v1", "PaddleJob", true, read_paddle},
      {"kubeflow.org/v1", "JAXJob", true, read_jax},
      {"kubeflow.org/v1", "MXJob", true, read_mxnet},
      {"kubeflow.org/v2beta1", "MPIJob", true, read_mpi},
      {"kubeflow.org/v1", "MPIJob", true, read_mpi},
      {"kubeflow.org/v1alpha2", "MPIJob", true, read_mpi},
  });
  return kinds;
}

}  // namespace poolwright
