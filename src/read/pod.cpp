#include "read/pod.hpp"

#include "model/names.hpp"
#include "read/constraints.hpp"
#include "read/pod_resources.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::string_view pod_keys =
    "activeDeadlineSeconds affinity automountServiceAccountToken containers dnsConfig dnsPolicy "
    "enableServiceLinks ephemeralContainers hostAliases hostIPC hostNetwork hostPID hostUsers hostname "
    "hostnameOverride imagePullSecrets initContainers nodeName nodeSelector os overhead preemptionPolicy "
    "priority priorityClassName readinessGates resourceClaims resources restartPolicy runtimeClassName "
    "schedulerName schedulingGates securityContext serviceAccount serviceAccountName setHostnameAsFQDN "
    "shareProcessNamespace subdomain terminationGracePeriodSeconds tolerations topologySpreadConstraints "
    "volumes";

Term read_term(const Field& field) {
  field.note_unknown_keys("matchExpressions matchFields");
  Term term;
  for (const Field& expression : field["matchExpressions"].items())
    term.push_back(read_requirement(expression));
  // The one field that can be matched is the node's name, which a new node shares with its host name.
  for (const Field& expression : field["matchFields"].items()) {
    term.push_back(read_requirement(expression));
    term.back().key = label::hostname;
  }
  return term;
}

void read_node_affinity(const Field& affinity, PodSpec& pod) {
  constexpr std::string_view required = "requiredDuringSchedulingIgnoredDuringExecution";
  constexpr std::string_view preferred = "preferredDuringSchedulingIgnoredDuringExecution";
  affinity.note_unknown_keys(cat(required, ' ', preferred));
  if (affinity[required]) {
    affinity[required].note_unknown_keys("nodeSelectorTerms");
    for (const Field& term : affinity[required]["nodeSelectorTerms"].required().items()) {
      pod.node_affinity.push_back(read_term(term));
    }
  }
  for (const Field& item : affinity[preferred].items()) {
    item.note_unknown_keys("weight preference");
    const auto weight = static_cast<int>(item["weight"].integer(1, 1, 100));
    pod.preferred_node_affinity.push_back({weight, read_term(item["preference"])});
  }
}

void note_host_ports(const Field& spec) {
  for (const char* list : {"containers", "initContainers"}) {
    for (const Field& container : spec[list].items()) {
      for (const Field& port : container["ports"].items()) {
        const bool on_host = port["hostPort"] && port["hostPort"].text() != "0";
        if (on_host || spec["hostNetwork"].boolean()) {
          port.not_modelled(
              "host ports are not modelled: pods that need the same one may be planned together");
          return;
        }
      }
    }
  }
}

}  // namespace

PodSpec read_pod_spec(const Field& spec) {
  spec.required().note_unknown_keys(pod_keys);
  PodSpec pod;
  read_pod_resources(spec, pod);
  pod.node_selector = spec["nodeSelector"].labels();
  spec["affinity"].note_unknown_keys("nodeAffinity podAffinity podAntiAffinity");
  read_node_affinity(spec["affinity"]["nodeAffinity"], pod);
  for (const Field& item : spec["tolerations"].items()) pod.tolerations.push_back(read_toleration(item));
  return pod;
}

void note_placement_rules(const Field& spec) {
  const auto note = [](const Field& field, const char* message) {
    if (field.has_content()) field.not_modelled(message);
  };
  note(spec["affinity"]["podAffinity"], "pod affinity is not modelled: these pods may be planned apart");
  note(spec["affinity"]["podAntiAffinity"],
       "pod anti-affinity is not modelled: these pods may be planned together");
  note(spec["topologySpreadConstraints"],
       "topology spread is not modelled: these pods may be planned together");
  note(spec["resourceClaims"], "devices asked for through resource claims are not counted");
  note(spec["nodeName"], "existing nodes are not modelled: this pod is planned onto a new one");
  note(spec["schedulingGates"], "scheduling gates are taken to be lifted");
  if (!spec["priority"])
    note(spec["priorityClassName"], "priority classes are not read: the priority is taken as 0");
  if (spec["schedulerName"].text() != "default-scheduler") {
    note(spec["schedulerName"], "other schedulers are not modelled: the default one's rules are used");
  }
  for (const Field& volume : spec["volumes"].items()) {
    for (const char* kind : {"persistentVolumeClaim", "ephemeral"}) note(volume[kind], volumes_not_modelled);
  }
  note_host_ports(spec);
}

}  // namespace poolwright
