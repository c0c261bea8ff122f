#include "read/pod_resources.hpp"

#include <algorithm>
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
  check_resource_name(name, amount);
  if (is_extended(name) && amount.quantity() % 1000 != 0) {
    amount.fail("bad-quantity",
                cat(quote(amount.text()), " is not a whole number of devices (must be an integer)"),
                "round it up; sharing a GPU needs time-slicing or MIG");
  }
}

// The words in brackets are the API server's, so that a search for its message finds the same cause.
ResourceSpec read_resources(const Field& field) {
  field.note_unknown_keys("requests limits claims");
  for (const auto& [name, limit] : field["limits"].entries()) check_amount(name, limit);
  for (const auto& [name, request] : field["requests"].entries()) {
    check_amount(name, request);
    const Field limit = field["limits"][name];
    if (!may_overcommit(name) && (!limit || limit.quantity() != request.quantity())) {
      request.fail(
          "bad-resource",
          cat("Kubernetes refuses a request for this resource unless its limit is the same (",
              limit ? cat("must be equal to ", name, " limit of ", to_string(read_api_quantity(limit)))
                    : "Limit must be set for non overcommitable resources",
              ')'),
          cat("write `", name, ": ", request.text(), "` under limits"));
    }
    if (limit && limit.quantity() < request.quantity()) {
      request.fail("bad-resource",
                   cat("the request, ", request.text(), ", is above the limit, ", limit.text()),
                   "lower the request or raise the limit");
    }
  }
  return {read_api_quantities(field["requests"]), read_api_quantities(field["limits"])};
}

std::vector<DeclaredContainer> declared_containers(const Field& list, std::string_view unnamed) {
  std::vector<DeclaredContainer> containers;
  for (const Field& item : list.items()) {
    item.note_unknown_keys(container_keys);
    const Field name = item["name"];
    const bool named = name.has_content() && name.node()->children.empty();
    containers.push_back({named ? name.text() : cat(unnamed, '[', containers.size(), ']'),
                          read_resources(item["resources"]), item["restartPolicy"].word() == "Always"});
  }
  return containers;
}

void check_pod_level(const Field& resources, const ApiQuantities& containers) {
  for (const char* block : {"requests", "limits"}) {
    for (const auto& [name, amount] : resources[block].entries()) {
      if (name != resource::cpu && name != resource::memory && !is_hugepages(name)) {
        amount.fail("bad-resource",
                    R"(this cannot be set for a whole pod (supported values: "cpu", "hugepages-", "memory"))",
                    "move it to a container");
      }
      const auto total = containers.find(name);
      if (total != containers.end() && amount.quantity() < total->second.value) {
        amount.fail("bad-resource",
                    cat(amount.text(), " must be greater than or equal to aggregate container requests of ",
                        to_string(total->second)),
                    "raise it, or lower theirs");
      }
    }
  }
}

void check_within_pod_limits(const Field& spec) {
  for (const Field& container : spec["containers"].items()) {
    for (const auto& [name, most] : spec["resources"]["limits"].entries()) {
      const Field limit = container["resources"]["limits"][name];
      if (limit.quantity() <= most.quantity()) continue;
      limit.fail("bad-resource",
                 cat(limit.text(), " must be less than or equal to pod limits of ", most.text()),
                 "lower it, or raise the pod's");
    }
  }
}

bool crosses_namespaces(const Field& affinity) {
  const auto names_any = [](const Field& term) {
    return term["namespaces"].has_content() || static_cast<bool>(term["namespaceSelector"]);
  };
  return std::ranges::any_of(affinity["requiredDuringSchedulingIgnoredDuringExecution"].items(), names_any) ||
         std::ranges::any_of(affinity["preferredDuringSchedulingIgnoredDuringExecution"].items(),
                             [&](const Field& item) { return names_any(item["podAffinityTerm"]); });
}

DeclaredPod read_declared(const Field& spec) {
  DeclaredPod pod{declared_containers(spec["containers"].required(), "containers"),
                  declared_containers(spec["initContainers"], "initContainers")};
  default_requests(pod);
  if (const Field resources = spec["resources"]) {
    check_pod_level(resources, container_requests(pod));
    check_within_pod_limits(spec);
    pod.pod_level = read_resources(resources);
    default_requests(pod);
  }
  pod.overhead = read_api_quantities(spec["overhead"]);
  pod.has_priority = static_cast<bool>(spec["priority"]);
  pod.has_deadline = static_cast<bool>(spec["activeDeadlineSeconds"]);
  if (const Field affinity = spec["affinity"]) {
    pod.crosses_namespaces =
        crosses_namespaces(affinity["podAffinity"]) || crosses_namespaces(affinity["podAntiAffinity"]);
  }
  return pod;
}

}  // namespace

void read_pod_resources(const Field& spec, PodSpec& pod) {
  pod.declared = std::make_shared<const DeclaredPod>(read_declared(spec));
  pod.requests = effective_requests(*pod.declared);
  pod.priority_class = spec["priorityClassName"].word();
  pod.runtime_class = spec["runtimeClassName"].word();
  pod.priority = static_cast<std::int32_t>(spec["priority"].integer(0, INT32_MIN));
}

ApiQuantity read_api_quantity(const Field& field) {
  // kubectl sends an unquoted `1e3` as 1000.
  return {field.quantity(), field.is(Node::Kind::number) ? Notation::decimal : notation_of(field.text())};
}

ApiQuantities read_api_quantities(const Field& map) {
  ApiQuantities found;
  for (const auto& [name, value] : map.entries()) found[name] = read_api_quantity(value);
  return found;
}

void check_resource_name(const std::string& name, const Field& amount) {
  const std::array<std::string, 3> standard = {cat(resource::cpu), cat(resource::memory),
                                               cat(resource::storage)};
  if (name.find('/') != std::string::npos || is_hugepages(name) || std::ranges::count(standard, name) > 0)
    return;
  const auto meant = lowercase(name).starts_with("gpu") ? cat(resource::nvidia_gpu) : closest(name, standard);
  amount.fail(
      "bad-resource", cat(quote(name), " is not a resource that a pod can ask for"),
      meant ? cat("write ", quote(*meant)) : "use cpu, memory, ephemeral-storage or a name with a domain");
}

}  // namespace poolwright
