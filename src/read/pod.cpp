#include "read/pod.hpp"

#include <array>

#include "model/names.hpp"
#include "model/requests.hpp"
#include "read/constraints.hpp"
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

constexpr std::string_view container_keys =
    "args command env envFrom image imagePullPolicy lifecycle livenessProbe name ports readinessProbe "
    "resizePolicy resources restartPolicy restartPolicyRules securityContext startupProbe stdin stdinOnce "
    "terminationMessagePath terminationMessagePolicy tty volumeDevices volumeMounts workingDir";

bool is_hugepages(std::string_view name) { return name.starts_with("hugepages-"); }

void check_amount(const std::string& name, const Field& amount) {
  const std::array<std::string, 3> standard = {cat(resource::cpu), cat(resource::memory),
                                               cat(resource::storage)};
  if (name.find('/') == std::string::npos && !is_hugepages(name) && std::ranges::count(standard, name) == 0) {
    const auto meant =
        lowercase(name).starts_with("gpu") ? cat(resource::nvidia_gpu) : closest(name, standard);
    amount.fail(
        "bad-resource", cat(quote(name), " is not a resource that a pod can ask for"),
        meant ? cat("write ", quote(*meant)) : "use cpu, memory, ephemeral-storage or a name with a domain");
  }
  if (is_extended(name) && amount.quantity() % 1000 != 0) {
    amount.fail("bad-quantity", cat(quote(amount.text()), " is not a whole number of devices"),
                "round it up; sharing a GPU needs time-slicing or MIG");
  }
}

ResourceSpec read_resources(const Field& field) {
  field.note_unknown_keys("requests limits claims");
  for (const auto& [name, limit] : field["limits"].entries()) check_amount(name, limit);
  for (const auto& [name, request] : field["requests"].entries()) {
    check_amount(name, request);
    const Field limit = field["limits"][name];
    if ((is_extended(name) || is_hugepages(name)) && (!limit || limit.quantity() != request.quantity())) {
      request.fail("bad-resource",
                   "Kubernetes refuses a request for this resource unless its limit is the same",
                   cat("write `", name, ": ", request.text(), "` under limits"));
    }
    if (limit && limit.quantity() < request.quantity()) {
      request.fail("bad-resource",
                   cat("the request, ", request.text(), ", is above the limit, ", limit.text()),
                   "lower the request or raise the limit");
    }
  }
  return {field["requests"].quantities(), field["limits"].quantities()};
}

ResourceSpec read_container(const Field& container) {
  container.note_unknown_keys(container_keys);
  return read_resources(container["resources"]);
}

void check_pod_level(const Field& resources, const Quantities& containers) {
  for (const char* block : {"requests", "limits"}) {
    for (const auto& [name, amount] : resources[block].entries()) {
      if (name != resource::cpu && name != resource::memory && !is_hugepages(name)) {
        amount.fail("bad-resource", "only cpu, memory and hugepages can be set for a whole pod",
                    "move it to a container");
      }
      const auto total = containers.find(name);
      if (total != containers.end() && amount.quantity() < total->second) {
        amount.fail("bad-resource",
                    cat(amount.text(), " is less than the ",
                        format_amount(name, to_resources(containers)[name]), " that the containers request"),
                    "raise it, or lower theirs");
      }
    }
  }
}

Resources read_requests(const Field& spec) {
  PodResources pod;
  for (const Field& container : spec["containers"].required().items()) {
    pod.containers.push_back(read_container(container));
  }
  for (const Field& init : spec["initContainers"].items()) {
    const bool sidecar = init["restartPolicy"].word() == "Always";
    pod.init_containers.push_back({read_container(init), sidecar});
  }
  check_pod_level(spec["resources"], container_requests(pod));
  pod.pod_level = read_resources(spec["resources"]);
  pod.overhead = spec["overhead"].quantities();
  return effective_requests(pod);
}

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
  pod.requests = read_requests(spec);
  pod.node_selector = spec["nodeSelector"].labels();
  spec["affinity"].note_unknown_keys("nodeAffinity podAffinity podAntiAffinity");
  read_node_affinity(spec["affinity"]["nodeAffinity"], pod);
  for (const Field& item : spec["tolerations"].items()) pod.tolerations.push_back(read_toleration(item));
  pod.priority = static_cast<std::int32_t>(spec["priority"].integer(0, INT32_MIN));
  if (spec["runtimeClassName"].has_content() && !spec["overhead"]) {
    spec["runtimeClassName"].not_modelled("the overhead and node selector of a RuntimeClass are not added");
  }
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
