#include "read/pod_shapes.hpp"

#include <algorithm>

#include "support/strings.hpp"

namespace poolwright {

void add_selected_keys(const PodSpec& pod, LabelKeys& keys) {
  const auto add = [&](const auto& rules) {
    for (const auto& rule : rules) {
      for (const Requirement& one : rule.selector) keys.insert(one.key);
    }
  };
  add(pod.pod_affinity);
  add(pod.pod_anti_affinity);
  add(pod.spread);
}

std::string shape_of(const PodSpec& pod, const LabelKeys& selected) {
  std::string shape;
  const auto add = [&](const auto&... parts) { ((shape += cat(parts, '\n')), ...); };
  const auto add_term = [&](const Term& term) {
    add('(');
    for (const Requirement& one : term) add(one.key, static_cast<int>(one.op), join(one.values));
  };
  for (const auto& [name, amount] : pod.requests) add(name, amount);
  add(pod.priority, pod.priority_class, pod.safe_to_evict ? static_cast<int>(*pod.safe_to_evict) : -1);
  add(static_cast<int>(pod.do_not_disrupt), static_cast<int>(pod.local_storage),
      static_cast<int>(pod.preempts));
  add("selector");
  for (const auto& [key, value] : pod.node_selector) add(key, value);
  std::ranges::for_each(pod.node_affinity, add_term);
  for (const Toleration& one : pod.tolerations) {
    add(one.key, one.value.value_or("*"), one.effect ? static_cast<int>(*one.effect) : -1);
  }
  for (const auto* terms : {&pod.pod_affinity, &pod.pod_anti_affinity}) {
    add("terms");
    for (const PodAffinityTerm& term : *terms) {
      add(term.topology_key);
      add_term(term.selector);
      if (term.namespaces) add_term(*term.namespaces);
    }
  }
  for (const TopologySpread& one : pod.spread) {
    add(one.topology_key, one.max_skew, one.min_domains, static_cast<int>(one.honor_node_affinity),
        static_cast<int>(one.honor_taints));
    add_term(one.selector);
  }
  for (const HostPort& port : pod.host_ports) add(port.port, port.protocol, port.address);
  for (const auto& [key, value] : pod.labels) {
    if (selected.contains(key) || key.find("pod-group") != std::string::npos) add(key, value);
  }
  return shape;
}

}  // namespace poolwright
