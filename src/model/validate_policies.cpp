#include "model/validate_policies.hpp"

#include <poolwright/error.hpp>

#include <set>

#include "model/quantity.hpp"
#include "model/quota_keys.hpp"
#include "model/requirements.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Checks the fields of one policy.
struct PolicyChecker {
  std::string object;
  Place place;

  [[noreturn]] void fail(std::string code, std::string field, std::string message, std::string remedy) const {
    throw InputError(
        {std::move(code), place, object, std::move(field), std::move(message), std::move(remedy)});
  }

  void quantities(std::string_view field, const QuantityTexts& texts) const {
    for (const auto& [name, text] : texts) {
      if (parse_quantity(text).value_or(-1) >= 0) continue;
      fail("bad-quantity", cat(field, '.', name),
           cat(quote(text), " is not a Kubernetes quantity of zero or more"), quantity_remedy(text));
    }
  }

  void operator()(const ResourceQuota& quota) const {
    quantities("hard", quota.hard);
    quantities("used", quota.used);
    for (const Requirement& one : quota.scopes) {
      if (const auto fault = quota_scope_fault(one))
        fail("bad-value", "scopes", fault->message, fault->remedy);
    }
    for (const auto& [key, text] : quota.hard) {
      if (const auto fault = quota_key_fault(key, quota.scopes)) {
        fail("bad-resource", cat("hard.", key), fault->message, fault->remedy);
      }
    }
  }

  void operator()(const LimitRange& range) const {
    quantities("default_limits", range.default_limits);
    quantities("default_requests", range.default_requests);
    for (const auto& [field, bounds] :
         {std::pair("container", &range.container), std::pair("pod", &range.pod)}) {
      quantities(cat(field, ".min"), bounds->min);
      quantities(cat(field, ".max"), bounds->max);
      quantities(cat(field, ".max_limit_request_ratio"), bounds->max_limit_request_ratio);
    }
  }

  void operator()(const RuntimeClass& runtime) const { quantities("overhead", runtime.overhead); }

  void operator()(const ClusterQueue& queue) const {
    for (const auto& group : queue.resource_groups) {
      for (const FlavorQuota& quota : group) {
        quantities(cat(quota.flavor, ".nominal"), quota.nominal);
        quantities(cat(quota.flavor, ".borrowing_limit"), quota.borrowing_limit);
        quantities(cat(quota.flavor, ".lending_limit"), quota.lending_limit);
      }
    }
    for (const Requirement& one : queue.namespace_selector.value_or(Term{})) {
      if (const auto fault = requirement_fault(one)) {
        fail("bad-value", "namespace_selector", *fault, "change the values or the operator");
      }
    }
  }
};

std::string identity_of(const auto& policy) {
  if constexpr (requires { policy.namespace_name; }) return cat(policy.namespace_name, '/', policy.name);
  return policy.name;
}

template <class Policy>
void validate_each(std::string_view kind, const std::vector<Policy>& policies) {
  std::set<std::string> taken;
  for (const Policy& policy : policies) {
    const PolicyChecker check{cat(kind, ' ', quote(policy.name)), policy.origin.place};
    if (policy.name.empty()) check.fail("bad-value", "name", "it is empty", "give each a name of its own");
    if (!taken.insert(identity_of(policy)).second)
      check.fail("duplicate-name", "name", "another has this name", "rename one");
    if constexpr (requires { check(policy); }) check(policy);
  }
}

}  // namespace

void validate(const Policies& policies) {
  validate_each("ResourceQuota", policies.quotas);
  validate_each("LimitRange", policies.limit_ranges);
  validate_each("PriorityClass", policies.priority_classes);
  validate_each("RuntimeClass", policies.runtime_classes);
  validate_each("ClusterQueue", policies.cluster_queues);
  validate_each("LocalQueue", policies.local_queues);
  validate_each("ResourceFlavor", policies.resource_flavors);
  validate_each("WorkloadPriorityClass", policies.workload_priority_classes);
}

}  // namespace poolwright
