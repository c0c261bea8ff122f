#include "check/survey.hpp"

#include <array>
#include <numeric>
#include <tuple>

#include "catalog/home.hpp"
#include "document/locate.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/validate.hpp"
#include "schedule/gpu_sharing.hpp"
#include "schedule/pod_wishes.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// A reservation that is not in the input launches the same nodes as on demand does.
void assume_reservations(NodePool& pool) {
  std::erase_if(pool.requirements, [](const Requirement& rule) { return names_reservation(rule.key); });
  for (Requirement& rule : pool.requirements) {
    if (rule.key == label::capacity_type && rule.op == Operator::in &&
        std::ranges::count(rule.values, "reserved") > 0)
      rule.values.emplace_back("on-demand");
  }
}

/// Options measure only what some pod asks for, but rules and fixes need more: the disk, shares of GPUs, and
/// the resource that a mistyped one stands for. This asks for none of each, and runs nowhere.
DaemonSet measuring_probe(const Scenario& scenario, const Spelling& spelling) {
  Resources names = {{cat(resource::storage), 0}, {cat(resource::nvidia_gpu), 0}};
  for (const Workload& workload : scenario.workloads) {
    for (const auto& [name, amount] : workload.pod.requests) {
      if (const auto meant = spelling.meant_resource(name)) names[*meant] = 0;
    }
  }
  for (const NodePool& pool : scenario.pools) {
    Resources shares = {{cat(resource::nvidia_gpu), 1}};
    share_gpus({}, pool.gpu_sharing, shares);
    for (const auto& [name, amount] : shares) names[name] = 0;
  }
  return {.pod = {.requests = std::move(names), .node_affinity = {Term()}}};
}

Scenario with_everything_on_sale(const NodeOptions& priced, const Spelling& spelling) {
  Scenario scenario = priced.scenario();
  scenario.catalog.region.clear();
  scenario.other_catalogs.clear();
  for (InstanceType& type : scenario.catalog.types) {
    const Money price = ordering_price(type);
    type.offerings = {{price, CapacityType::on_demand}, {price, CapacityType::spot}};
    type.retired.clear();
  }
  for (Override& rule : scenario.overrides) rule.unavailable = false;
  if (scenario.spot == Spot::never) scenario.spot = Spot::as_pools_say;
  for (NodePool& pool : scenario.pools) {
    const auto index = std::ranges::find(priced.pools(), pool.name, &NodePool::name) - priced.pools().begin();
    if (priced.of_pool(static_cast<std::size_t>(index)).empty()) assume_reservations(pool);
    pool.min_nodes = 0;
  }
  scenario.daemon_sets.push_back(measuring_probe(scenario, spelling));
  return scenario;
}

bool is_foreign_to(Cloud cloud, const NodePool& pool) {
  constexpr auto known_classes = std::to_array<std::string_view>(
      {"EC2NodeClass", "AWSNodeTemplate", "NodeClass", "AKSNodeClass", "GCENodeClass"});
  const ValueSet systems = value_sets(pool)[cat(label::os)];
  return std::ranges::count(known_classes, pool.node_class.kind) == 0 ||
         (systems.admits("windows") && !systems.admits("linux")) ||
         home_of({.pools = {pool}}).cloud.value_or(cloud) != cloud;
}

auto shape_key(const PodSpec& pod) {
  std::string rules;
  for (const Term& term : pod.node_affinity) {
    for (const Requirement& rule : term)
      rules += cat(rule.key, ' ', static_cast<int>(rule.op), join(rule.values), '\n');
    rules += '|';
  }
  for (const Toleration& one : pod.tolerations) {
    rules += cat(one.key, ' ', one.value.value_or("\t"), ' ', one.effect ? static_cast<int>(*one.effect) : -1,
                 '\n');
  }
  return std::tuple(pod.requests, pod.node_selector, rules);
}

}  // namespace

Survey::Survey(const Scenario& input, Monitor& call)
    : monitor(call),
      given(input),
      admission(admit(given)),
      scenario(admission.scenario),
      spelling(scenario),
      priced(scenario),
      launchable(with_everything_on_sale(priced, spelling)),
      options(launchable),
      retired(options.size()) {
  for (const NodePool& one : scenario.pools) {
    if (is_foreign_to(cloud(), one)) foreign_.insert(one.name);
  }
  for (const std::size_t option : (options.all() - options.existing()).members()) {
    if (!listed_type(option).retired.empty()) retired.insert(option);
  }
  std::map<decltype(shape_key({})), std::size_t> known;
  for (const Workload* one : by_name(launchable.workloads)) {
    monitor.poll();
    const auto [entry, fresh] = known.try_emplace(shape_key(one->pod), shapes.size());
    if (fresh) {
      shapes.push_back(
          {&one->pod, {}, options.fitting(one->pod), options.fitting(with_device_tolerations(one->pod))});
    }
    shapes[entry->second].workloads.push_back(one);
    shape_of_[one->name] = entry->second;
    workloads_[one->name] = one;
  }
  for (const Gang& gang : scenario.gangs) in_gang_.insert(gang.workloads.begin(), gang.workloads.end());
}

std::vector<const Workload*> Survey::members_of(const Gang& gang) const {
  std::vector<const Workload*> members;
  for (const std::string& name : gang.workloads) {
    if (const Workload* member = workload(name)) members.push_back(member);
  }
  std::ranges::sort(members, {}, [](const Workload* one) { return std::pair(-one->replicas, one->name); });
  return members;
}

const Workload* Survey::workload(const std::string& name) const {
  const auto found = workloads_.find(name);
  return found == workloads_.end() ? nullptr : found->second;
}

std::vector<std::size_t> Survey::pools() const {
  std::vector<std::size_t> indices(scenario.pools.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

std::vector<std::size_t> Survey::existing(const BitSet& some) const {
  return (some & options.existing()).members();
}

bool Survey::is_gpu_pool(std::size_t index) const {
  const std::vector<std::size_t> members = options.of_pool(index).members();
  return !members.empty() && !is_foreign(pool(index)) &&
         std::ranges::all_of(members, [&](std::size_t option) {
           const InstanceType& type = *options[option].type;
           return has_accelerator(type.allocatable) || !type.hardware.accelerator.empty();
         });
}

const InstanceType& Survey::listed_type(std::size_t option) const {
  return scenario.catalog
      .types[static_cast<std::size_t>(options[option].type - launchable.catalog.types.data())];
}

std::int64_t Survey::allocatable(std::size_t option, std::string_view resource) const {
  return options.allocatable_of(option, resource);
}

bool Survey::offers(const BitSet& some, std::string_view resource) const {
  return std::ranges::any_of(some.members(), [&](std::size_t one) { return allocatable(one, resource) > 0; });
}

Money ordering_price(const InstanceType& type) {
  Money price = highest_price;
  for (const Offering& offering : type.offerings) {
    if (offering.capacity_type == CapacityType::on_demand)
      price = std::min(price, offering.price_per_hour.value_or(price));
  }
  return price;
}

std::size_t cheapest(const NodeOptions& options, const BitSet& some) {
  return std::ranges::min(some.members(), {}, [&](std::size_t option) { return options[option].price; });
}

bool has_fixed_size(const NodePool& pool) {
  const auto most = pool.limits.find(resource::nodes);
  return most != pool.limits.end() && most->second == pool.min_nodes;
}

bool disk_is_known(const NodePool& pool) {
  const NodeClass& node_class = pool.node_class;
  if (!find_written(pool.origin, {"launchTemplate"}).empty()) return false;
  const bool given = !node_class.name.empty() || node_class.origin.document;
  return node_class.disk_bytes || (given && node_class.ami_family != AmiFamily::custom);
}

std::int64_t unbound_pods(const Workload& workload) {
  std::int64_t left = workload.replicas;
  for (const auto& [node, count] : workload.running) left -= count;
  return left;
}

bool is_settled(const Workload& workload) {
  return unbound_pods(workload) <= 0 && (workload.replicas > 0 || workload.finished > 0);
}

}  // namespace poolwright
