#include "schedule/pod_wishes.hpp"

#include <algorithm>
#include <utility>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "schedule/gpu_sharing.hpp"
#include "schedule/pod_admission.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Calls `visit(key, value)` for each value that a selector or a required `In` names.
void for_each_wish(const PodSpec& pod, const auto& visit) {
  for (const auto& [key, value] : pod.node_selector) visit(key, value);
  for (const Term& term : pod.node_affinity) {
    for (const Requirement& rule : term) {
      if (rule.op != Operator::in) continue;
      for (const std::string& value : rule.values) visit(rule.key, value);
    }
  }
}

}  // namespace

bool is_users_own(std::string_view key) {
  const std::string_view domain = key.substr(0, key.find('/'));
  return !domain.ends_with("kubernetes.io") && !domain.ends_with("google.com") &&
         !domain.ends_with("amazonaws.com") && !domain.ends_with("azure.com") && domain != "nvidia.com" &&
         domain != "poolwright" && !domain.starts_with("karpenter.");
}

bool accepts_part_of_gpu(const PodSpec& pod) {
  bool found = false;
  for_each_wish(pod, [&](const std::string& key, const std::string& value) {
    found = found || canonical_key(key) == label::instance_type ||
            (key == label::accelerator && value.find("-1of") != std::string::npos);
  });
  return found;
}

bool marks_spot(std::string_view key, std::string_view value) {
  if (key == label::gke_spot || key == "cloud.google.com/gke-preemptible") return value == "true";
  if (key == label::eks_capacity_type) return value == "SPOT";
  return value == "spot" && (key == label::capacity_type || key == label::gke_provisioning ||
                             key == label::aks_priority || key == "node-lifecycle");
}

bool asks_for_spot(const PodSpec& pod) {
  bool asks = std::ranges::any_of(pod.tolerations, [](const Toleration& one) {
    return (one.key == label::gke_spot || one.key == label::aks_priority) &&
           (!one.value || marks_spot(one.key, *one.value));
  });
  for_each_wish(
      pod, [&](const std::string& key, const std::string& value) { asks = asks || marks_spot(key, value); });
  return asks;
}

bool asks_for_arm(const PodSpec& pod) {
  bool asks = false;
  for_each_wish(pod, [&](const std::string& key, const std::string& value) {
    asks = asks || (value == "arm64" && canonical_key(key) == label::arch);
  });
  return asks;
}

Labels variant_for(const PodSpec& pod) {
  Labels labels;
  for_each_wish(pod, [&](const std::string& key, const std::string& value) {
    const bool tolerated = std::ranges::any_of(pod.tolerations, [&](const Toleration& one) {
      return one.key == key && one.value.value_or(value) == value;
    });
    if (is_gke_sharing_label(key) || (tolerated && is_users_own(key))) labels.try_emplace(key, value);
  });
  return labels;
}

bool provides_variants(const NodePool& pool, Cloud cloud) {
  return cloud == Cloud::gcp && (pool.kind == PoolKind::auto_provisioned || pool.kind == PoolKind::any);
}

PodSpec with_device_tolerations(PodSpec pod) {
  std::vector<Toleration> added;
  for (const auto& [name, amount] : pod.requests) {
    if (amount > 0 && is_extended(name)) added.push_back({.key = name, .effect = Effect::no_schedule});
  }
  add_tolerations(pod, added);
  return pod;
}

void add_gke_tolerations(PodSpec& pod) {
  pod = with_device_tolerations(std::move(pod));
  std::vector<Toleration> added;
  for_each_wish(pod, [&](const std::string& key, const std::string& value) {
    if (key == label::gke_compute_class || (key == label::arch && value == "arm64"))
      added.push_back({key, value, Effect::no_schedule});
  });
  add_tolerations(pod, added);
}

}  // namespace poolwright
