#include "simulate/nodes.hpp"

#include <algorithm>
#include <cmath>

#include "autoscale/reasons.hpp"
#include "support/seeded_random.hpp"

namespace poolwright {
namespace {

constexpr std::size_t no_option = SIZE_MAX;

/// Admission gives every pod this toleration of a node that is not Ready.
constexpr Time not_ready_toleration = 300;

/// No run lasts so long, and times stay far from overflow.
constexpr double most_mishap_seconds = 1e15;

}  // namespace

NodeRunner::NodeRunner(World& world, PodRunner& pods, Policy& policy, std::uint64_t seed)
    : world_(world), cluster_(world.cluster), pods_(pods), policy_(policy), seed_(seed), stock_(cluster_) {
  const NodeOptions& options = cluster_.options();
  for (std::size_t pool = 0; pool < options.pools().size(); ++pool) {
    if (options.pools()[pool]->min_nodes == 0) continue;
    Minimum& minimum = minimums_.emplace_back(Minimum{pool, options.of_pool(pool).members()});
    std::ranges::stable_sort(minimum.options, {}, [&](std::size_t option) { return options[option].price; });
  }
}

void NodeRunner::begin() {
  for (const NodeId node : cluster_.nodes()) {
    const LiveNode& found = cluster_.node(node);
    stock_.take(found.option, 1);
    pods_.ordered(node);
    take_over(node);
    if (found.state.phase == Phase::failed)
      world_.agenda.add({world_.now + not_ready_toleration, Due::failed_node_sheds_pods, node});
  }
  for (std::size_t stock = 0; stock < stock_.size(); ++stock) schedule_stock(stock);
  for (Minimum& minimum : minimums_) fill(minimum, Phase::ready);
}

void NodeRunner::fill(Minimum& minimum, Phase phase) {
  const auto is_short = [&] {
    return cluster_.nodes_in(minimum.pool) < cluster_.options().pools()[minimum.pool]->min_nodes;
  };
  for (const std::size_t option : minimum.options) {
    if (!is_short()) break;
    while (is_short() && stock_.has(option) && cluster_.launchable(option) > 0)
      add(option, phase, 0, "minimum");
  }
  if (minimum.short_since != never) minimum.seconds_short += world_.now - minimum.short_since;
  minimum.short_since = is_short() ? world_.now : never;
}

void NodeRunner::keep_minimums() {
  for (Minimum& minimum : minimums_) fill(minimum, Phase::booting);
}

std::vector<Time> NodeRunner::seconds_short() const {
  std::vector<Time> seconds(cluster_.options().pools().size());
  for (const Minimum& minimum : minimums_)
    seconds[minimum.pool] = minimum.seconds_short + (world_.now - std::min(minimum.short_since, world_.now));
  return seconds;
}

Wide NodeRunner::price_seconds_failed(NodeId node) const {
  const LiveNode& one = cluster_.node(node);
  if (one.state.phase != Phase::failed) return 0;
  return Wide{cluster_.options()[one.option].price.micros} * (world_.now - one.times.phase_since);
}

Money NodeRunner::cost_while_failed() const {
  Wide sum = failed_price_seconds_;
  for (const NodeId node : cluster_.nodes()) sum += price_seconds_failed(node);
  return {saturate(sum / 3600)};
}

bool NodeRunner::is_reserved_out(std::size_t option) const {
  const NodeOptions& options = cluster_.options();
  if (options[option].reservation == nullptr) return false;
  const auto limit = std::ranges::find(options.limits(), options[option].reservation, &Limit::reservation);
  return cluster_.headroom()[limit - options.limits().begin()] < options[option].hosts();
}

/// Changes nothing, but tells the policy of each option that the cloud refuses.
std::vector<std::size_t> NodeRunner::choose_options(const Command& command) {
  std::vector<std::size_t> chosen;
  std::set<std::size_t> refused;
  {
    const Snapshot::Trial trial(cluster_);
    for (const Launch& launch : command.launches) {
      const auto is_available = [&](std::size_t option) {
        return stock_.has(option) && !is_reserved_out(option);
      };
      const auto found = std::ranges::find_if(launch.options, is_available);
      // Passing over a reservation that is in use is no stock-out, unless nothing else would do.
      std::copy_if(launch.options.begin(), found, std::inserter(refused, refused.end()),
                   [&](std::size_t option) { return found == launch.options.end() || !stock_.has(option); });
      chosen.push_back(found == launch.options.end() ? no_option : *found);
      if (found == launch.options.end()) continue;
      stock_.take(*found, 1);
      if (cluster_.options()[*found].reservation != nullptr) cluster_.add_node(*found, {});
    }
  }
  for (const std::size_t option : chosen) {
    if (option != no_option) stock_.take(option, -1);
  }
  for (const std::size_t option : refused) {
    world_.note("stock-out", cluster_.options().pools()[cluster_.options()[option].pool]->name,
                OptionWords{cluster_.options(), option});
    policy_.out_of_stock(option, world_.now);
  }
  if (std::ranges::count(chosen, no_option) > 0 && command.atomic) std::ranges::fill(chosen, no_option);
  for (const std::size_t option : chosen) {
    if (option != no_option) world_.waits.launched(option);
  }
  for (const std::size_t option : refused) world_.waits.refused(option);
  return chosen;
}

std::vector<NodeId> NodeRunner::launch(const Command& command) {
  std::vector<NodeId> nodes;
  for (const std::size_t option : choose_options(command)) {
    const Time delay = command.launches[nodes.size()].delay;
    nodes.push_back(option == no_option ? no_node : add(option, Phase::booting, delay, command.reason));
  }
  return nodes;
}

NodeId NodeRunner::add(std::size_t option, Phase phase, Time delay, const std::string& reason) {
  const Time launched = world_.now + delay;
  const NodeId node = cluster_.add_node(option, {.phase = phase}, {launched, launched, launched});
  stock_.take(option, 1);
  pods_.ordered(node);
  world_.note("launch", world_.named(node), OptionWords{cluster_.options(), option}, ": ", reason);
  if (delay > 0) {
    world_.agenda.add({launched, Due::node_starts_booting, node});
  } else {
    take_over(node);
  }
  return node;
}

void NodeRunner::take_over(NodeId node) {
  const LiveNode& one = cluster_.node(node);
  world_.ledger.open(node);
  if (cluster_.options()[one.option].capacity_type == CapacityType::spot)
    schedule_mishap(node, Due::node_is_reclaimed, world_.conditions.spot_interruptions_per_hour);
  if (one.state.phase == Phase::ready)
    schedule_mishap(node, Due::node_fails, world_.conditions.node_failures_per_hour);
  if (one.state.phase != Phase::booting) return;
  count_booting(node, true);
  world_.agenda.add(
      {std::max(one.times.launched + world_.conditions.boot_seconds, world_.now), Due::node_is_ready, node});
}

void NodeRunner::count_booting(NodeId node, bool booting) {
  counted_booting_.resize(std::max(counted_booting_.size(), node + 1));
  if (counted_booting_[node] == booting) return;
  counted_booting_[node] = booting;
  const GpuShare gpus = world_.ledger.gpus_of(cluster_.node(node).option);
  world_.ledger.move(booting ? gpus : -gpus, GpuUse::idle, GpuUse::booting);
}

/// Each node draws from streams of its own, so one kind of mishap does not move another.
void NodeRunner::schedule_mishap(NodeId node, Due what, double per_hour) {
  if (per_hour <= 0) return;
  Random random(seed_, node << 8U | static_cast<std::uint64_t>(what));
  const double hosts = real(cluster_.options()[cluster_.node(node).option].hosts());
  const double seconds = std::ceil(random.exponential() * 3600 / (per_hour * hosts));
  if (seconds < most_mishap_seconds)
    world_.agenda.add({world_.now + std::max<Time>(static_cast<Time>(seconds), 1), what, node});
}

void NodeRunner::set_phase(NodeId node, Phase phase) {
  NodeState state = cluster_.node(node).state;
  state.phase = phase;
  cluster_.set_state(node, state);
  cluster_.times_of(node).phase_since = world_.now;
  if (phase == Phase::starting) {
    world_.agenda.add(
        {world_.now + world_.conditions.device_plugin_seconds, Due::node_reports_devices, node});
  } else if (phase == Phase::ready) {
    world_.note("ready", world_.named(node));
    cluster_.times_of(node).last_pod_event = world_.now;
    count_booting(node, false);
    schedule_mishap(node, Due::node_fails, world_.conditions.node_failures_per_hour);
  } else {
    world_.note("fail", world_.named(node));
    world_.agenda.add({world_.now + not_ready_toleration, Due::failed_node_sheds_pods, node});
  }
  pods_.follow(node);
}

void NodeRunner::remove(NodeId node, const std::string& cause) {
  for (const PodId pod : std::vector(cluster_.node(node).pods)) pods_.evict(pod, cause);
  world_.note("delete", world_.named(node), cause);
  count_booting(node, false);
  failed_price_seconds_ += price_seconds_failed(node);
  world_.ledger.close(node);
  stock_.take(cluster_.node(node).option, -1);
  pods_.forget(node);
  cluster_.remove_node(node);
}

void NodeRunner::schedule_stock(std::size_t stock) {
  if (const Time next = stock_.next_change(stock); next != never)
    world_.agenda.add({world_.start + next, Due::stock_changes, stock});
}

void NodeRunner::change_stock(std::size_t stock) {
  stock_.change(stock);
  schedule_stock(stock);
  for (const NodeId node : stock_.above_level(stock)) remove(node, "spot");
}

void NodeRunner::attend(const Appointment& appointment) {
  if (appointment.what == Due::stock_changes) {
    change_stock(appointment.id);
    return;
  }
  const NodeId node = appointment.id;
  if (cluster_.node(node).gone) return;
  const bool late_devices =
      world_.conditions.device_plugin_seconds > 0 && world_.ledger.gpus_of(cluster_.node(node).option) > 0;
  switch (appointment.what) {
    case Due::node_is_reclaimed:
      remove(node, "spot");
      break;
    case Due::node_fails:
      set_phase(node, Phase::failed);
      break;
    case Due::failed_node_sheds_pods:
      for (const PodId pod : std::vector(cluster_.node(node).pods)) pods_.evict(pod, "failure");
      break;
    case Due::node_starts_booting:
      take_over(node);
      break;
    case Due::node_is_ready:
      set_phase(node, late_devices ? Phase::starting : Phase::ready);
      break;
    default:
      set_phase(node, Phase::ready);
  }
}

}  // namespace poolwright
