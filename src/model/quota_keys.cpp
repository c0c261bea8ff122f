#include "model/quota_keys.hpp"

#include <algorithm>
#include <vector>

#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/requirements.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::string_view requests = "requests.";
constexpr std::string_view limits = "limits.";

/// The keys without a domain that count something other than pods.
constexpr auto object_keys = std::to_array<std::string_view>(
    {"configmaps", "persistentvolumeclaims", "replicationcontrollers", "requests.storage", "resourcequotas",
     "secrets", "services", "services.loadbalancers", "services.nodeports"});

constexpr auto scope_names =
    std::to_array({scope::terminating, scope::not_terminating, scope::best_effort, scope::not_best_effort,
                   scope::priority_class, scope::cross_namespace, scope::volume_class});

std::string_view resource_of(std::string_view key) {
  for (const std::string_view prefix : {requests, limits}) {
    if (key.starts_with(prefix)) return key.substr(prefix.size());
  }
  return key;
}

bool scope_allows(std::string_view name, std::string_view key) {
  if (name == scope::volume_class) return key == "persistentvolumeclaims" || key == "requests.storage";
  return key == resource::pods || (name != scope::best_effort && is_compute_key(key));
}

std::string key_remedy(std::string_view key) {
  if (lowercase(resource_of(key)).starts_with("gpu"))
    return cat("write \"", requests, resource::nvidia_gpu, '"');
  std::vector<std::string> known(object_keys.begin(), object_keys.end());
  known.emplace_back(resource::pods);
  for (const std::string_view name : {resource::cpu, resource::memory, resource::storage}) {
    known.insert(known.end(), {cat(name), cat(requests, name), cat(limits, name)});
  }
  const auto meant = closest(key, known);
  return meant ? cat("write ", quote(*meant)) : "use a key such as requests.cpu, limits.memory or pods";
}

}  // namespace

std::optional<PodCharge> pod_charge(std::string_view key) {
  using enum PodCharge::Of;
  if (key == resource::pods) return PodCharge{live_pod};
  if (key == "count/pods") return PodCharge{any_pod};
  const std::string_view name = resource_of(key);
  const bool standard = name == resource::cpu || name == resource::memory || name == resource::storage;
  if (key.starts_with(limits)) return standard ? std::optional(PodCharge{limit, name}) : std::nullopt;
  if (standard || name.starts_with("hugepages-") || (key.starts_with(requests) && is_extended(name))) {
    return PodCharge{request, name};
  }
  return std::nullopt;
}

std::optional<std::string> working_quota_key(std::string_view key) {
  const std::string_view name = resource_of(key);
  const std::string_view domain = name.substr(0, name.find('/'));
  // These count objects, volumes, claimed devices and OpenShift's images.
  const bool other = domain == "count" || domain.ends_with(".k8s.io") || domain == "openshift.io";
  if (other || pod_charge(key) || !is_extended(name)) return std::nullopt;
  return cat(requests, name);
}

bool is_compute_key(std::string_view key) {
  return resource_of(key) == resource::cpu || resource_of(key) == resource::memory;
}

std::optional<QuotaFault> quota_key_fault(std::string_view key, std::span<const Requirement> scopes) {
  if (key.find('/') != std::string_view::npos) return std::nullopt;
  if (!pod_charge(key) && std::ranges::count(object_keys, key) == 0) {
    return QuotaFault{cat(quote(key), " must be a standard resource for quota, or have a domain"),
                      key_remedy(key)};
  }
  for (const Requirement& one : scopes) {
    if (scope_allows(one.key, key)) continue;
    return QuotaFault{
        cat("scope ", one.key, " cannot limit ", key, " (unsupported scope applied to resource)"),
        "move this key to a quota without that scope"};
  }
  return std::nullopt;
}

std::optional<QuotaFault> quota_scope_fault(const Requirement& one) {
  if (std::ranges::count(scope_names, one.key) == 0) {
    const std::vector<std::string> names(scope_names.begin(), scope_names.end());
    const auto meant = closest(one.key, names);
    return QuotaFault{cat(quote(one.key), " is not a scope"),
                      meant ? cat("write ", quote(*meant)) : cat("use one of ", join(names))};
  }
  if (one.op != Operator::exists && one.key != scope::priority_class && one.key != scope::volume_class) {
    return QuotaFault{cat("scope ", one.key, " takes no other operator than Exists"),
                      "write `operator: Exists`"};
  }
  if (one.op > Operator::does_not_exist) {
    return QuotaFault{"a scope cannot be compared with a number", "use In, NotIn, Exists or DoesNotExist"};
  }
  if (const auto fault = requirement_fault(one))
    return QuotaFault{*fault, "change the values or the operator"};
  return std::nullopt;
}

}  // namespace poolwright
