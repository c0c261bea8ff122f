#include "catalog/home.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "catalog/price_list.hpp"
#include "document/locate.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Counts votes. A tie goes to the least, so the order of the input changes nothing.
template <class Choice>
class Ballot {
 public:
  void add(const std::optional<Choice>& choice) {
    if (choice) ++votes_[*choice];
  }

  [[nodiscard]] std::optional<Choice> winner() const {
    if (votes_.empty()) return std::nullopt;
    return std::ranges::max_element(votes_, {}, [](const auto& entry) { return entry.second; })->first;
  }

 private:
  std::map<Choice, std::int64_t> votes_;
};

/// By the domain of a label or a resource.
std::optional<Cloud> cloud_of_domain(std::string_view key) {
  constexpr auto domains = std::to_array<std::pair<std::string_view, Cloud>>({
      {"k8s.aws", Cloud::aws},
      {"amazonaws.com", Cloud::aws},
      {"aws.amazon.com", Cloud::aws},
      {"eksctl.io", Cloud::aws},
      {"google.com", Cloud::gcp},
      {"gke.io", Cloud::gcp},
      {"k8s.gcp", Cloud::gcp},
      {"azure.com", Cloud::azure},
  });
  if (key == "agentpool") return Cloud::azure;
  const std::size_t slash = key.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  for (const auto& [domain, cloud] : domains) {
    if (key.substr(0, slash).ends_with(domain)) return cloud;
  }
  return std::nullopt;
}

struct ZoneName {
  Cloud cloud;
  std::string region;
};

/// `us-east-1a` and `us-west-2-lax-1a` are AWS's, `us-central1-a` is GCP's and `eastus-1` is Azure's.
std::optional<ZoneName> parse_zone_name(std::string_view zone) {
  if (zone.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string_view::npos)
    return std::nullopt;
  const std::size_t digit = zone.find_first_of("0123456789");
  const std::size_t dash = zone.rfind('-');
  if (digit == std::string_view::npos || digit == 0 || dash == std::string_view::npos) return std::nullopt;
  const std::string_view last = zone.substr(dash + 1);
  if (zone.find('-') == dash) {
    return parse_integer(last) && !zone.starts_with("zone")
               ? std::optional(ZoneName{Cloud::azure, cat(zone.substr(0, dash))})
               : std::nullopt;
  }
  if (is_digit(zone.back())) return std::nullopt;
  if (zone[digit - 1] == '-') return ZoneName{Cloud::aws, cat(zone.substr(0, digit + 1))};
  return last.size() == 1 ? std::optional(ZoneName{Cloud::gcp, cat(zone.substr(0, dash))}) : std::nullopt;
}

/// What one part of the input says.
struct Testimony {
  Ballot<Cloud> cloud;
  Ballot<std::string> region;

  void hear_zone(std::string_view zone) {
    if (const auto name = parse_zone_name(zone)) {
      cloud.add(name->cloud);
      region.add(name->region);
    }
  }

  void hear_label(std::string_view written, const std::string& value) {
    const std::string key = canonical_key(written);
    cloud.add(cloud_of_domain(written));
    if (key == label::instance_type) cloud.add(cloud_of_type(value));
    if (key == label::zone) hear_zone(value);
    if (key == label::region && !value.empty()) region.add(value);
  }

  void hear_labels(const Labels& labels) {
    for (const auto& [key, value] : labels) hear_label(key, value);
  }

  void hear_term(const Term& term) {
    for (const Requirement& one : term) {
      // Portable manifests keep away from other clouds' nodes, such as Fargate's, wherever they run.
      if (one.op == Operator::not_in || one.op == Operator::does_not_exist) continue;
      hear_label(one.key, one.op == Operator::in && !one.values.empty() ? one.values.front() : "");
    }
  }
};

std::optional<Cloud> cloud_of_pool_kind(const NodePool& pool) {
  if (pool.kind == PoolKind::auto_provisioned) return Cloud::gcp;
  if (pool.kind == PoolKind::self_managed_group) return Cloud::aws;
  const NodeClass& node_class = pool.node_class;
  if (node_class.kind == "GCENodeClass") return Cloud::gcp;
  if (node_class.kind == "AKSNodeClass") return Cloud::azure;
  // `EC2NodeClass` is also the kind of a pool that names no class.
  const bool named = node_class.kind != "EC2NodeClass" || !node_class.name.empty() ||
                     !find_written(pool.origin, {"nodeClassRef", "EC2NodeClass"}).empty();
  return pool.kind == PoolKind::karpenter && named ? std::optional(Cloud::aws) : std::nullopt;
}

Testimony ask_pools(const Scenario& scenario) {
  Testimony all;
  for (const NodePool& pool : scenario.pools) {
    Testimony one;
    one.hear_term(pool.requirements);
    one.hear_labels(pool.labels);
    const std::optional<Cloud> certain = cloud_of_pool_kind(pool);
    all.cloud.add(certain ? certain : one.cloud.winner());
    all.region.add(pool.settings.region.empty() ? one.region.winner() : pool.settings.region);
  }
  return all;
}

Testimony ask_nodes(const Scenario& scenario) {
  Testimony all;
  for (const ClusterNode& node : scenario.nodes) all.hear_labels(node.labels);
  return all;
}

Testimony ask_overrides(const Scenario& scenario) {
  Testimony all;
  for (const Override& rule : scenario.overrides) {
    all.cloud.add(rule.cloud);
    if (rule.cloud) continue;
    for (const std::string& type : rule.instance_types) all.cloud.add(cloud_of_type(type));
  }
  for (const Reservation& reservation : scenario.reservations) {
    all.cloud.add(cloud_of_type(reservation.instance_type));
    all.hear_zone(reservation.zone);
  }
  return all;
}

Testimony ask_pods(const Scenario& scenario) {
  Testimony all;
  for (const Workload& workload : scenario.workloads) {
    all.hear_labels(workload.pod.node_selector);
    for (const Term& term : workload.pod.node_affinity) all.hear_term(term);
    for (const auto& [name, amount] : workload.pod.requests) {
      if (amount > 0) all.cloud.add(cloud_of_domain(name));
    }
  }
  return all;
}

}  // namespace

std::string region_of_zone(std::string_view zone) {
  const auto name = parse_zone_name(zone);
  return name ? name->region : "";
}

Home home_of(const Scenario& scenario) {
  const Testimony pools = ask_pools(scenario);
  const Testimony nodes = ask_nodes(scenario);
  const Testimony overrides = ask_overrides(scenario);
  const Testimony pods = ask_pods(scenario);
  Home home;
  for (const Testimony* witness : {&pools, &nodes, &overrides, &pods}) {
    if (!home.cloud) home.cloud = witness->cloud.winner();
  }
  const auto is_karpenter = [](const NodePool& pool) { return pool.kind == PoolKind::karpenter; };
  if (!home.cloud && std::ranges::any_of(scenario.pools, is_karpenter)) home.cloud = Cloud::aws;

  // Nodes know their region best.
  for (const Testimony* witness : {&nodes, &pools, &overrides, &pods}) {
    const std::optional<Cloud> cloud = witness->cloud.winner();
    if (home.region.empty() && (!cloud || cloud == home.cloud))
      home.region = witness->region.winner().value_or("");
  }
  return home;
}

}  // namespace poolwright
