#include "model/requests.hpp"

#include <algorithm>

namespace poolwright {
namespace {

Quantities defaulted(const ResourceSpec& spec) {
  Quantities requests = spec.requests;
  requests.insert(spec.limits.begin(), spec.limits.end());
  return requests;
}

void add(Quantities& total, const Quantities& more) {
  for (const auto& [name, quantity] : more) total[name] += quantity;
}

void raise(Quantities& peak, const Quantities& other) {
  for (const auto& [name, quantity] : other) peak[name] = std::max(peak[name], quantity);
}

}  // namespace

Quantities container_requests(const PodResources& pod) {
  Quantities running;
  Quantities peak;
  for (const InitContainer& init : pod.init_containers) {
    Quantities with_this = running;
    add(with_this, defaulted(init.resources));
    raise(peak, with_this);
    if (init.sidecar) running = with_this;
  }
  for (const ResourceSpec& container : pod.containers) add(running, defaulted(container));
  raise(peak, running);
  return peak;
}

Resources effective_requests(const PodResources& pod) {
  // Insertion keeps what is there: a pod-level request, else the containers' total, else a pod-level limit.
  Quantities total = pod.pod_level.requests;
  total.merge(container_requests(pod));
  total.insert(pod.pod_level.limits.begin(), pod.pod_level.limits.end());
  add(total, pod.overhead);
  std::erase_if(total, [](const auto& entry) { return entry.second == 0; });
  return to_resources(total);
}

}  // namespace poolwright
