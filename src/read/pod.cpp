#include "read/pod.hpp"

#include <algorithm>
#include <array>

#include "document/field.hpp"
#include "model/names.hpp"
#include "model/validate.hpp"
#include "read/constraints.hpp"
#include "read/objects.hpp"
#include "read/patch.hpp"
#include "read/pod_resources.hpp"
#include "read/pod_topology.hpp"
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
    "volumes workloadRef schedulingGroup";

Term read_term(const Field& field) {
  field.note_unknown_keys("matchExpressions matchFields");
  Term term;
  for (const Field& expression : field["matchExpressions"].items())
    term.push_back(read_requirement(expression));
  for (const Field& expression : field["matchFields"].items()) {
    term.push_back(read_requirement(expression));
    if (term.back().key != label::node_name) {
      expression["key"].fail("bad-value", "the only field that can be matched is the node's name",
                             "write \"metadata.name\", or move this to matchExpressions");
    }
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

/// Labels are taken as written: a placeholder matters only in a selector, which refuses it.
Labels read_labels(const Field& field) {
  Labels labels;
  for (const auto& [key, value] : field.entries()) labels[key] = value.text();
  return labels;
}

void read_host_ports(const Field& container, const Field& host_network, PodSpec& pod) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> protocols = {
      {{"TCP", "TCP"}, {"UDP", "UDP"}, {"SCTP", "SCTP"}}};
  constexpr std::int64_t last_port = 65535;
  for (const Field& item : container["ports"].items()) {
    item.note_unknown_keys("name containerPort hostPort hostIP protocol");
    std::int64_t port = item["hostPort"].integer(0, 0, last_port);
    if (port == 0 && host_network.boolean()) port = item["containerPort"].integer(0, 0, last_port);
    if (port == 0) continue;
    HostPort taken{.port = static_cast<int>(port), .address = item["hostIP"].word()};
    if (item["protocol"].has_content()) taken.protocol = item["protocol"].choice(protocols);
    if (taken.address == "0.0.0.0") taken.address.clear();
    pod.host_ports.push_back(std::move(taken));
  }
}

void read_containers(const Field& spec, PodSpec& pod) {
  for (const std::string_view list : {"containers", "initContainers"}) {
    for (const Field& container : spec[list].items()) {
      const std::string image = container["image"].text();
      if (!image.empty() && std::ranges::count(pod.images, image) == 0) pod.images.push_back(image);
      // The scheduler holds no port for an init container that runs to its end.
      if (list == "containers" || container["restartPolicy"].text() == "Always") {
        read_host_ports(container, spec["hostNetwork"], pod);
      }
    }
  }
}

std::int64_t read_scratch_bytes(const Field& spec) {
  Wide bytes = 0;
  for (const Field& volume : spec["volumes"].items()) {
    const Field folder = volume["emptyDir"];
    if (folder["medium"].has_content() || folder["sizeLimit"].is_placeholder()) continue;
    bytes += divide_up(folder["sizeLimit"].quantity(), 1000);
  }
  return static_cast<std::int64_t>(std::min<Wide>(bytes, most_capacity));
}

bool has_local_storage(const Field& spec, const Field& annotations) {
  const std::string spared =
      cat(',', annotations["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"].text(), ',');
  return std::ranges::any_of(spec["volumes"].items(), [&](const Field& volume) {
    const bool is_spared = volume["name"].has_content() &&
                           spared.find(cat(',', volume["name"].text(), ',')) != std::string::npos;
    const bool on_disk = volume["emptyDir"].node() && volume["emptyDir"]["medium"].text() != "Memory";
    return (volume["hostPath"] || on_disk) && !is_spared;
  });
}

/// The controllers compare strings exactly, so a quoted `"True"` is neither.
std::optional<bool> read_mark(const Field& field) {
  const std::string text = field.is(Node::Kind::string) ? field.text() : lowercase(field.text());
  if (text == "true" || text == "false") return text == "true";
  note_if_given(field, R"(only "true" and "false" are modelled, so this protects no pod)");
  return std::nullopt;
}

void read_protection(const Field& annotations, const ObjectIndex& index, PodSpec& pod) {
  pod.do_not_disrupt = read_mark(annotations["karpenter.sh/do-not-disrupt"]).value_or(false);
  if (const Field old = annotations["karpenter.sh/do-not-evict"]; !pod.do_not_disrupt && old) {
    if (index.has_kind("karpenter.sh", "Provisioner")) {
      pod.do_not_disrupt = read_mark(old).value_or(false);
    } else {
      old.not_modelled("Karpenter v1 ignores this annotation, so it protects no pod; write do-not-disrupt");
    }
  }
  const Field safe = annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"];
  pod.safe_to_evict = safe.text() == "on-completion" ? false : read_mark(safe);
  const Field cost = annotations["controller.kubernetes.io/pod-deletion-cost"];
  const std::optional<std::int64_t> number = parse_integer(cost.text());
  if (number) {
    pod.deletion_cost = static_cast<std::int32_t>(std::clamp<std::int64_t>(*number, INT32_MIN, INT32_MAX));
  } else {
    note_if_given(cost, "this is not a whole number, so it is taken as 0");
  }
}

void pin_to_node(const std::string& name, const ObjectIndex& index, PodSpec& pod) {
  const Object* const node = index.find({"", "Node", name});
  const std::string host = node == nullptr ? "" : node->root["metadata"]["labels"][label::hostname].text();
  pod.node_selector[std::string(label::hostname)] = host.empty() ? name : host;
}

}  // namespace

PodSpec read_pod(const Object& object, const Role& role, const ObjectIndex& index) {
  const bool is_template = object.kind != "Pod";
  const Field metadata = role.pod["metadata"];
  if (is_template) {
    // A selector or toleration that is indented too little lands here, where it would go unnoticed.
    role.pod.note_unknown_keys("metadata spec");
    metadata.note_unknown_keys(metadata_keys);
  }
  const Field spec = role.pod["spec"].required();
  spec.note_unknown_keys(pod_keys);
  PodSpec pod{.namespace_name = namespace_in(object.name), .labels = role.labels};
  pod.labels.merge(read_labels(metadata["labels"]));
  read_protection(metadata["annotations"], index, pod);
  pod.preempts = spec["preemptionPolicy"].text() != "Never";
  pod.local_storage = has_local_storage(spec, metadata["annotations"]);
  // The API server checks the templates of its own kinds. It takes a custom resource, and refuses only its
  // pods.
  const bool custom = identity_of(object).group.find('.') != std::string::npos;
  read_pod_resources(custom ? with_device_limits(spec) : spec, pod);
  read_containers(spec, pod);
  pod.scratch_bytes = read_scratch_bytes(spec);
  pod.node_selector = spec["nodeSelector"].labels();
  if (is_template && spec["nodeName"].has_content()) pin_to_node(spec["nodeName"].word(), index, pod);
  spec["affinity"].note_unknown_keys("nodeAffinity podAffinity podAntiAffinity");
  read_node_affinity(spec["affinity"]["nodeAffinity"], pod);
  for (const Field& item : spec["tolerations"].items()) pod.tolerations.push_back(read_toleration(item));
  read_pod_topology(object, role, index, pod);
  return pod;
}

void note_placement_rules(const Field& spec) {
  const auto note = [](const Field& field, const char* message) {
    if (field.has_content()) field.not_modelled(message);
  };
  note(spec["resourceClaims"], "devices asked for through resource claims are not counted");
  for (const char* key : {"workloadRef", "schedulingGroup"}) {
    note(spec[key], "Kubernetes' own gang scheduling is not read: these pods are no gang");
  }
  for (const Field& gate : spec["schedulingGates"].items()) {
    if (!gate["name"].text().starts_with("kueue.x-k8s.io/"))
      note(gate, "scheduling gates are taken to be lifted");
  }
  for (const Field& volume : spec["volumes"].items()) {
    for (const char* kind : {"persistentVolumeClaim", "ephemeral"}) note(volume[kind], volumes_not_modelled);
  }
}

}  // namespace poolwright
