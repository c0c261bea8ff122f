#include "simulate/ledger.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <cmath>

#include "model/quantity.hpp"

namespace poolwright {
namespace {

constexpr GpuShare whole_gpu = 1'000'000;

/// EC2 and Compute Engine bill by the second after the first minute. Azure has no such minimum.
Time least_billed_on(Cloud cloud) { return cloud == Cloud::azure ? 0 : 60; }

/// A catalog made in code may give only what is allocatable.
GpuShare gpus_of_node(const InstanceType* type, const Resources& offered) {
  if (type != nullptr && type->hardware.accelerator_count > 0)
    return type->hardware.accelerator_count * whole_gpu / type->hardware.accelerator_parts;
  std::int64_t most = 0;
  for (const auto& [name, amount] : offered) most = std::max(most, is_accelerator(name) ? amount : 0);
  return saturate(Wide{most} * whole_gpu);
}

Money rounded_cost(Wide price_seconds) {
  constexpr std::int64_t trillion_dollars = 1'000'000'000'000'000'000;
  const Wide micros = (price_seconds + 1800) / 3600;
  if (micros <= trillion_dollars) return {saturate(micros)};
  throw InputError({.code = "too-large",
                    .message = "the run costs over a trillion dollars",
                    .remedy = "check the units of the prices, and of the jobs' times"});
}

/// Each is the rise in the rounded running total, so that the parts sum to the whole.
Money round_into(std::map<std::string, Money>& rounded, const std::map<std::string_view, Wide>& parts) {
  Wide total = 0;
  for (const auto& [name, part] : parts) {
    rounded.emplace(name, rounded_cost(total + part) - rounded_cost(total));
    total += part;
  }
  return rounded_cost(total);
}

std::string_view pool_name_of(const NodeOptions& options, const NodeOption& option) {
  return option.pool == no_pool ? std::string_view() : options.pools()[option.pool]->name;
}

}  // namespace

Ledger::Ledger(const Snapshot& cluster, Time start)
    : cluster_(cluster),
      options_(cluster.options()),
      start_(start),
      now_(start),
      least_billed_(least_billed_on(options_.scenario().catalog.cloud)),
      by_shape_(cluster.rules().pod_sets.size()) {
  for (std::size_t r = 0; r < options_.resources().size(); ++r) {
    if (is_accelerator(options_.resources()[r])) accelerators_.push_back(r);
  }
  for (const Limit& limit : options_.limits()) {
    if (limit.reservation == nullptr) continue;
    const InstanceType& type = *std::ranges::find(options_.scenario().catalog.types,
                                                  limit.reservation->instance_type, &InstanceType::name);
    price_ += Wide{limit.reservation->price_per_hour.micros} * limit.reservation->count;
    gpus_ += Wide{gpus_of_node(&type, type.allocatable)} * limit.reservation->count;
  }
}

void Ledger::advance(Time now, std::int64_t jobs_waiting) {
  const Time seconds = now - std::exchange(now_, now);
  if (seconds == 0) return;
  peak_nodes_ = std::max(peak_nodes_, nodes_);
  cost_ += price_ * seconds;
  paid_ += gpus_ * seconds;
  for (std::size_t use = 0; use < spent_.size(); ++use) spent_[use] += gpus_by_use_[use] * seconds;

  std::int64_t pending = 0;
  for (const auto& [shape, pods] : cluster_.pending()) pending += std::ssize(pods);
  const auto whole = [](Wide gpus) { return static_cast<double>(gpus) / whole_gpu; };
  series_.extend({real(nodes_), whole(gpus_), whole(gpus_by_use_[static_cast<int>(GpuUse::running)]),
                  real(pending), real(jobs_waiting), static_cast<double>(price_)},
                 seconds);
}

void Ledger::count(const NodeOption& option, GpuShare gpus, std::int64_t sign) {
  nodes_ += sign * option.hosts();
  price_ += Wide{sign} * option.price.micros;
  if (option.reservation == nullptr) gpus_ += Wide{sign} * gpus;
}

void Ledger::open(NodeId node) {
  const std::size_t index = cluster_.node(node).option;
  accounts_.resize(std::max(accounts_.size(), node + 1));
  accounts_[node] = {now_, now_};
  count(options_[index], gpus_of(index), 1);
  if (options_[index].node == nullptr) launched_ += options_[index].hosts();
}

void Ledger::accrue(NodeId node) {
  if (node >= accounts_.size() || accounts_[node].opened == never) return;
  const LiveNode& host = cluster_.node(node);
  const NodeOption& option = options_[host.option];
  const Time seconds = now_ - std::exchange(accounts_[node].accrued, now_);
  if (seconds > 0 && !host.crew.empty())
    charge_pods(host, Wide{(option.price + option.sunk).micros} * seconds);
}

// Pods share their node's whole price, each in proportion to the largest share that it has of any resource.
void Ledger::charge_pods(const LiveNode& node, Wide amount) {
  const auto weight_of = [&](std::size_t shape, std::int64_t pods) {
    const Amounts& request = cluster_.shape(shape).request;
    Wide most = 1;
    for (std::size_t r = 0; r < request.size(); ++r) {
      if (const std::int64_t room = options_.room().at(node.option, r); room > 0)
        most = std::max(most, Wide{std::min(request[r], room)} * 1'000'000 / room);
    }
    return most * pods;
  };
  Wide weights = 0;
  for (const auto& [shape, pods] : node.crew) weights += weight_of(shape, pods);
  for (const auto& [shape, pods] : node.crew) {
    const Wide weight = weight_of(shape, pods);
    const Wide part = amount * weight / weights;
    by_namespace_[cluster_.spec(shape).namespace_name] += part;
    by_shape_[shape] += part;
    amount -= part;
    weights -= weight;
  }
}

void Ledger::close(NodeId node) {
  if (node >= accounts_.size() || accounts_[node].opened == never) return;
  accrue(node);
  accounts_[node].closed = now_;
  const std::size_t index = cluster_.node(node).option;
  const NodeOption& option = options_[index];
  count(option, gpus_of(index), -1);

  const Time lived = now_ - accounts_[node].opened;
  const Time extra = option.node != nullptr ? 0 : std::max<Time>(least_billed_ - lived, 0);
  cost_ += Wide{option.price.micros} * extra;
  if (option.reservation == nullptr) paid_ += Wide{gpus_of(index)} * extra;
  by_pool_[pool_name_of(options_, option)] +=
      Wide{option.price.micros} * (lived + extra) + Wide{option.sunk.micros} * lived;
}

GpuShare Ledger::gpus_of(std::size_t option) const {
  const NodeOption& one = options_[option];
  const Resources& offered = one.node != nullptr ? one.node->allocatable : one.type->allocatable;
  return saturate(Wide{gpus_of_node(one.type, offered)} * one.hosts());
}

GpuShare Ledger::gpus_of(std::size_t shape, std::size_t option) const {
  const auto is_nvidia = [&](std::size_t r) { return options_.resources()[r].starts_with("nvidia.com/"); };
  const Wide of_node = gpus_of(option) / options_[option].hosts();
  Wide most = 0;
  for (const std::size_t r : accelerators_) {
    Wide offered = 0;  // MIG profiles are parts of the same GPUs.
    for (const std::size_t other : accelerators_) {
      if (other == r || (is_nvidia(r) && is_nvidia(other)))
        offered += options_.allocatable().at(option, other);
    }
    if (offered > 0)
      most = std::max(most, of_node * std::min<Wide>(cluster_.shape(shape).request[r], offered) / offered);
  }
  return saturate(most);
}

void Ledger::move(GpuShare gpus, GpuUse from, GpuUse to) {
  gpus_by_use_[static_cast<int>(from)] -= gpus;
  gpus_by_use_[static_cast<int>(to)] += gpus;
}

Money Ledger::cost_of(std::size_t shape) const { return rounded_cost(by_shape_[shape]); }

void Ledger::report_costs(Simulation& result) const {
  result.cost = rounded_cost(cost_);
  result.unused_reservation_cost = result.cost - round_into(result.cost_by_pool, by_pool_);
  result.idle_cost = result.cost - round_into(result.cost_by_namespace, by_namespace_);
}

void Ledger::report(Simulation& result) {
  for (const NodeId node : cluster_.nodes()) close(node);
  report_costs(result);
  const auto hours = [](Wide gpu_seconds) { return static_cast<double>(gpu_seconds) / whole_gpu / 3600; };
  const auto spent = [&](GpuUse use) { return spent_[static_cast<int>(use)]; };
  result.gpu_hours = {.paid = hours(paid_),
                      .used = hours(spent(GpuUse::running) - lost_),
                      .idle = hours(paid_ + spent(GpuUse::idle)),  // Whatever has a use was taken from idle.
                      .booting = hours(spent(GpuUse::booting)),
                      .lost = hours(lost_),
                      .held = hours(spent(GpuUse::held))};
  result.nodes_launched = launched_;
  result.peak_nodes = peak_nodes_;
  for (const auto& [seconds, mean] : series_.means())
    result.series.push_back(
        {seconds, mean[0], mean[1], mean[2], mean[3], mean[4], Money{std::llround(mean[5])}});
  if (!result.log) return;
  for (NodeId node = 0; node < accounts_.size(); ++node) {
    if (accounts_[node].opened == never) continue;
    const NodeOption& option = options_[cluster_.node(node).option];
    result.log->nodes.push_back(
        {.name = cluster_.name_of(node),
         .instance_type = option.type == nullptr ? "" : option.type->name,
         .pool = std::string(pool_name_of(options_, option)),
         .zone = std::string(option.zone == unnamed_value ? "" : option.zone),
         .capacity_type = option.reservation != nullptr ? CapacityType::reserved : option.capacity_type,
         .count = option.hosts(),
         .price_per_hour = option.price,
         .launch_seconds = accounts_[node].opened - start_,
         .end_seconds = accounts_[node].closed - start_});
  }
}

}  // namespace poolwright
