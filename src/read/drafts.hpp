// Workloads while they are read: from an object's pod templates to drafts, which then take in the pods of a
// dump, get their final names and form gangs.
#pragma once

#include <poolwright/model/workload.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/field.hpp"
#include "read/index.hpp"

namespace poolwright {

struct Objects;

inline constexpr std::string_view queue_label = "kueue.x-k8s.io/queue-name";

/// What makes a workload part of a gang.
struct Membership {
  Identity gang;  ///< The job or pod group. Its members all give the same.
  bool declared = true;
  std::optional<std::int64_t> min_pods;
  Field source;  ///< Where `min_pods` is written, or else what declares the gang.
  Origin origin;
  std::string part{};                 ///< The role or task, which several workloads may share.
  std::int64_t min_pods_of_part = 0;  ///< The pods of that part which `min_pods` must include.
};

struct Draft {
  Workload workload;
  const Object* object = nullptr;  ///< Whose template it is.
  std::string role;                ///< In lower case, as its pods' labels give it.
  std::optional<Membership> membership;
  std::optional<Field> scheduler;  ///< Its `schedulerName`, unless that is the default.
};

/// A Pod that a cluster has created, as a dump shows it.
struct DumpedPod {
  const Object* object = nullptr;
  PodSpec pod;
  Ancestry ancestry;
  std::string node;  ///< Empty if it is not bound.
  bool finished = false;
};

/// A job of any kind that has finished, or that a cluster has created.
struct BatchObject {
  const Object* object = nullptr;
  std::vector<Workload> roles;  ///< As they are while it runs.
  bool finished = false;
  bool gang = false;
};

/// One pod template of an object.
struct Role {
  std::string name;
  Field pod;    ///< Holds `metadata` and `spec`.
  Field place;  ///< The block that sets out the role.
  std::int64_t replicas = 1;
  Labels labels{};         ///< What the controller adds to its pods.
  std::int64_t least = 0;  ///< Its pods that are needed even where the gang can do with fewer than all.
};

/// How the pods of an object depend on each other.
enum class Bond {
  none,         ///< Even Kueue admits them one by one.
  when_queued,  ///< Kueue admits them together.
  implied,      ///< They are one distributed job, though nothing but Kueue would enforce that.
  declared,     ///< A gang scheduler places them together.
};

struct JobRules {
  Bond bond = Bond::none;
  std::optional<std::int64_t> min_pods{};
  std::optional<Field> suspend{};
  bool finished = false;
  std::optional<Field> metadata{};  ///< That of the Jobs which the object makes, if Kueue reads it there.
  bool queued_by_group = false;     ///< Whether Kueue admits `min_pods` at a time, and not the whole object.
};

/// Adds a draft for each role, unless the object's owner is in the input and counts these pods already.
void add_roles(const Object& object, std::vector<Role> roles, const JobRules& rules, Objects& into);

/// The draft for one role, which is in a gang only if its template names a pod group.
Draft draft_of(const Object& object, const Role& role, const ObjectIndex& index);

/// Lists the annotations that ask for a placement which the model leaves out.
void note_topology(const Field& metadata);

/// Results key on names, so a Job and a Deployment that share one gain their kind.
void separate_namesakes(std::vector<Draft>& drafts);

/// A number of pods.
std::int64_t read_count(const Field& field, std::int64_t fallback = 1);

/// The condition in this `status` which says that the job has succeeded or failed. Absent if none does.
Field final_condition(const Field& status);
bool has_finished(const Field& status);

/// The pods that a Job with this `spec` runs at once, when so many have succeeded.
std::int64_t job_pods(const Field& spec, std::int64_t succeeded = 0);

/// The labels that a Job of this name gives its pods.
Labels job_labels(const std::string& name);

}  // namespace poolwright
