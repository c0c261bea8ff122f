#include "model/requests.hpp"

#include <algorithm>

#include "model/names.hpp"

namespace poolwright {
namespace {

void add(ApiQuantities& total, const ApiQuantities& more) {
  for (const auto& [name, quantity] : more) total[name] += quantity;
}

void raise(ApiQuantities& peak, const ApiQuantities& other) {
  for (const auto& [name, quantity] : other) {
    ApiQuantity& highest = peak.try_emplace(name, quantity).first->second;
    if (quantity.value > highest.value) highest = quantity;
  }
}

// Terms are added in Kubernetes' order, which decides the notation of the sum.
ApiQuantities peak_of(const DeclaredPod& pod, ApiQuantities ResourceSpec::* block) {
  ApiQuantities steady;
  for (const DeclaredContainer& container : pod.containers) add(steady, container.resources.*block);
  ApiQuantities sidecars;
  ApiQuantities starting;
  for (const DeclaredContainer& init : pod.init_containers) {
    const ApiQuantities& own = init.resources.*block;
    if (init.sidecar) {
      add(steady, own);
      add(sidecars, own);
    } else {
      ApiQuantities with_sidecars = own;
      add(with_sidecars, sidecars);
      raise(starting, with_sidecars);
    }
  }
  raise(steady, starting);
  return steady;
}

ApiQuantities total_of(const DeclaredPod& pod, ApiQuantities ResourceSpec::* block) {
  ApiQuantities total = pod.pod_level.*block;
  total.merge(peak_of(pod, block));  // This keeps what is there.
  return total;
}

Quantity value_in(const ApiQuantities& quantities, std::string_view name) {
  const auto found = quantities.find(name);
  return found == quantities.end() ? 0 : found->second.value;
}

}  // namespace

void default_requests(DeclaredPod& pod) {
  const auto from_limits = [](ResourceSpec& spec) {
    spec.requests.insert(spec.limits.begin(), spec.limits.end());
  };
  for (DeclaredContainer& container : pod.containers) from_limits(container.resources);
  for (DeclaredContainer& container : pod.init_containers) from_limits(container.resources);
  if (pod.pod_level.limits.empty()) return;
  for (const auto& entry : container_requests(pod)) {
    if (entry.first == resource::cpu || entry.first == resource::memory) pod.pod_level.requests.insert(entry);
  }
  from_limits(pod.pod_level);
}

ApiQuantities container_requests(const DeclaredPod& pod) { return peak_of(pod, &ResourceSpec::requests); }

ResourceSpec totals_before_overhead(const DeclaredPod& pod) {
  return {total_of(pod, &ResourceSpec::requests), total_of(pod, &ResourceSpec::limits)};
}

ResourceSpec totals(const DeclaredPod& pod) {
  ResourceSpec total = totals_before_overhead(pod);
  add(total.requests, pod.overhead);
  for (const auto& [name, quantity] : pod.overhead) {
    if (value_in(total.limits, name) > 0) total.limits[name] += quantity;
  }
  return total;
}

Resources effective_requests(const DeclaredPod& pod) {
  ApiQuantities total = total_of(pod, &ResourceSpec::requests);
  add(total, pod.overhead);
  return to_resources(total);
}

std::string_view qos_class(const DeclaredPod& pod) {
  bool asks = false;
  bool guaranteed = true;
  const auto weigh = [&](const ResourceSpec& spec) {
    for (const std::string_view name : {resource::cpu, resource::memory}) {
      const Quantity request = value_in(spec.requests, name);
      const Quantity limit = value_in(spec.limits, name);
      asks = asks || request > 0 || limit > 0;
      guaranteed = guaranteed && limit > 0 && request == limit;
    }
  };
  if (pod.pod_level.requests.empty()) {
    for (const DeclaredContainer& container : pod.containers) weigh(container.resources);
    for (const DeclaredContainer& container : pod.init_containers) weigh(container.resources);
  } else {
    weigh(pod.pod_level);
  }
  if (!asks) return "BestEffort";
  return guaranteed ? "Guaranteed" : "Burstable";
}

std::shared_ptr<const DeclaredPod> declared_of(const PodSpec& pod) {
  if (pod.declared && effective_requests(*pod.declared) == pod.requests) return pod.declared;
  QuantityTexts texts;
  for (const auto& [name, amount] : pod.requests) texts[name] = format_amount(name, amount);
  const ApiQuantities amounts = parse_quantities(texts);
  DeclaredPod made{.containers = {{"main", {amounts, amounts}}}};
  const auto names_namespaces = [](const PodAffinityTerm& term) { return term.namespaces.has_value(); };
  made.crosses_namespaces = std::ranges::any_of(pod.pod_affinity, names_namespaces) ||
                            std::ranges::any_of(pod.pod_anti_affinity, names_namespaces);
  made.has_deadline = pod.declared && pod.declared->has_deadline;
  return std::make_shared<const DeclaredPod>(std::move(made));
}

bool may_overcommit(std::string_view resource) {
  return !is_extended(resource) && !resource.starts_with("hugepages-");
}

}  // namespace poolwright
