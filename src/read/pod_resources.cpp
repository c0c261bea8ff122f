#include "read/pod_resources.hpp"

#include <array>

#include "model/names.hpp"
#include "model/requests.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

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

}  // namespace

void read_pod_resources(const Field& spec, PodSpec& pod) {
  pod.requests = read_requests(spec);
  pod.priority_class = spec["priorityClassName"].text();
  pod.runtime_class = spec["runtimeClassName"].text();
  pod.priority = static_cast<std::int32_t>(spec["priority"].integer(0, INT32_MIN));
  if (spec["runtimeClassName"].has_content() && !spec["overhead"]) {
    spec["runtimeClassName"].not_modelled("the overhead and node selector of a RuntimeClass are not added");
  }
}

}  // namespace poolwright
