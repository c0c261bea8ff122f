#include <poolwright/decide.hpp>

#include <algorithm>
#include <chrono>
#include <tuple>

#include "autoscale/orders.hpp"
#include "autoscale/policy.hpp"
#include "model/autoscalers.hpp"
#include "model/validate.hpp"
#include "simulate/job_gate.hpp"
#include "simulate/policies.hpp"
#include "support/option_checks.hpp"
#include "support/strings.hpp"
#include "verbs/conditions.hpp"
#include "verbs/decide_pods.hpp"

namespace poolwright {
namespace {

/// An autoscaler that has just started is followed for this long. What it does later, such as expiring nodes,
/// is no answer to the cluster as it is now.
constexpr Time longest_follow = Time{24} * 3600;

Time system_seconds() {
  using std::chrono::seconds;
  return std::chrono::duration_cast<seconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// Creates the pods that workloads still lack, as far as they are admitted. Returns the rest.
std::vector<Unplaced> create_missing_pods(const LiveModel& model, Snapshot& cluster, Time now) {
  JobGate gate(model);
  const std::vector<Submission>& all = model.submissions();
  const std::size_t workloads = std::ranges::count(all, nullptr, &Submission::job);
  for (JobId job = 0; job < workloads; ++job) gate.submit(job);
  for (const auto& [job, shape, pods] : gate.admit()) {
    for (std::int64_t k = 0; k < pods; ++k) cluster.add_pod(job, shape, now);
  }
  std::vector<Unplaced> refused;
  for (JobId job = 0; job < workloads; ++job) {
    const std::int64_t missing = cluster.job(job).size - std::ssize(cluster.job(job).pods);
    if (missing > 0) refused.push_back({std::string(all[job].name), missing, gate.why_waiting(job)});
  }
  return refused;
}

void report_stock_outs(const NodeOptions& options, std::span<const NewNodes> refused, Policy& policy,
                       Time now) {
  for (const NewNodes& nodes : refused) {
    bool known = false;
    for (const std::size_t option : (options.all() - options.existing()).members()) {
      if (!describes(nodes, options, option)) continue;
      policy.out_of_stock(option, now);
      known = true;
    }
    if (known) continue;
    refuse_option("out_of_stock",
                  cat("no pool launches ", quote(nodes.instance_type), " as it is described here"),
                  "give entries of the last decision's `launch` as they were");
  }
}

constexpr std::string_view owner_prefix = "of/";

void require_own_state(const AutoscalerState& state, Autoscaler autoscaler) {
  const auto mark = state.lower_bound(cat(owner_prefix));
  if (mark == state.end() || !mark->first.starts_with(owner_prefix)) return;
  const std::string owner = mark->first.substr(owner_prefix.size());
  if (owner == to_string(autoscaler)) return;
  refuse_option("state", cat("this is a state of ", quote(owner), ", not of ", to_string(autoscaler)),
                "name the same autoscaler in every step, or start afresh without a state");
}

/// Puts a Turn in the words of a Decision. Nothing can be done with a node that is yet to appear.
class Telling {
 public:
  Telling(const LiveModel& model, const Snapshot& cluster, const OpenOrders& orders)
      : model_(model), cluster_(cluster), orders_(orders) {}

  void tell(const Turn& turn, Decision& decision) const {
    for (const Command& command : turn.commands) {
      Action action = action_of(command);
      const auto is_present = [&](const Move& move) { return !orders_.is_awaited(move.node); };
      if (action.launch.empty() && action.remove.empty() && std::ranges::none_of(command.moves, is_present))
        continue;
      decision.actions.push_back(std::move(action));
      decision.change_per_hour += decision.actions.back().change_per_hour;
    }
    for (const Kept& kept : turn.kept) {
      if (orders_.is_awaited(kept.node)) continue;
      decision.kept.push_back(
          {cluster_.name_of(kept.node), kept.reason, moves_of(kept.moves, {}), price_of(kept.node)});
    }
    std::ranges::sort(decision.kept, {}, &KeptNode::node);
    std::map<std::pair<std::string, std::string>, std::int64_t> unserved;
    for (const Unserved& some : turn.unserved) {
      for (const PodId pod : some.pods) ++unserved[{workload_of(pod), some.reason}];
    }
    for (const auto& [key, count] : unserved) decision.unserved.push_back({key.first, count, key.second});
  }

 private:
  [[nodiscard]] Money price_of(NodeId node) const {
    return cluster_.options()[cluster_.node(node).option].price;
  }

  [[nodiscard]] std::string workload_of(PodId pod) const {
    const Submission& submission = model_.submissions()[cluster_.pod(pod).job];
    const auto role = std::ranges::find(submission.roles, cluster_.pod(pod).shape, &Submission::Role::shape);
    return role == submission.roles.end() ? std::string(submission.name) : role->workload->name;
  }

  [[nodiscard]] Action action_of(const Command& command) const {
    const NodeOptions& options = cluster_.options();
    Action action{.kind = command.reason,
                  .message = command.message,
                  .pods = moves_of(command.moves, command.launches)};
    std::map<std::size_t, std::int64_t> launched;
    for (const Launch& launch : command.launches) ++launched[launch.options.front()];
    for (const auto& [option, count] : launched) {
      const Purchase node = options.describe(option);
      action.launch.push_back({node.instance_type, node.pool, node.zone, node.capacity_type,
                               count * node.hosts_per_slice, node.price_per_hour});
      action.change_per_hour += options[option].price * count;
    }
    for (const NodeId node : command.removals) {
      if (orders_.is_awaited(node)) continue;
      action.remove.push_back(cluster_.name_of(node));
      action.change_per_hour = action.change_per_hour - price_of(node);
    }
    return action;
  }

  [[nodiscard]] std::vector<PodMove> moves_of(std::span<const Move> moves,
                                              std::span<const Launch> launches) const {
    std::map<std::tuple<std::string, std::string, std::string, std::string>, std::int64_t> counts;
    const auto name_of = [&](NodeId node) {
      if (orders_.is_awaited(node))
        return cat("new ", cluster_.options()[cluster_.node(node).option].type->name);
      return node == no_node ? "" : cluster_.name_of(node);
    };
    for (const Move& move : moves) {
      std::string to = name_of(move.node);
      if (move.launch < launches.size())
        to = cat("new ", cluster_.options()[launches[move.launch].options.front()].type->name);
      if (move.launch != no_launch && to.empty()) to = "new node";
      ++counts[{workload_of(move.pod), name_of(cluster_.pod(move.pod).node), std::move(to), move.why_not}];
    }
    std::vector<PodMove> grouped;
    for (const auto& [key, count] : counts) {
      const auto& [workload, from, to, why_not] = key;
      grouped.push_back({workload, count, from, to, why_not});
    }
    return grouped;
  }

  const LiveModel& model_;
  const Snapshot& cluster_;
  const OpenOrders& orders_;
};

Autoscaler autoscaler_to_ask(const Scenario& scenario, const DecideOptions& options) {
  const bool only_pods = !scenario.scalers.empty() && scenario.pools.empty() && scenario.nodes.empty();
  const Autoscaler autoscaler = options.autoscaler.value_or(
      only_pods || !options.metrics.empty() ? Autoscaler::hpa : usual_autoscaler(scenario));
  if (autoscaler == Autoscaler::hpa || options.metrics.empty()) return autoscaler;
  refuse_option("metrics", cat(to_string(autoscaler), " reads no metrics"),
                "leave them out, or name the autoscaler hpa");
}

Decision decide_nodes(const Scenario& scenario, const DecideOptions& options, Autoscaler autoscaler, Time now,
                      Monitor& monitor) {
  Workers workers(0, monitor);
  const LiveModel model(scenario, monitor);
  Snapshot cluster = model.snapshot(options.conditions, now);

  Decision decision{.autoscaler = autoscaler};
  decision.unserved = create_missing_pods(model, cluster, now);
  const PolicySetting setting{model.rules(), options.conditions, options.seed, workers, true};
  const std::unique_ptr<Policy> policy = make_policy(decision.autoscaler, setting);
  OpenOrders orders(cluster);
  if (options.state) {
    orders.await(*options.state, options.out_of_stock, now);
    if (policy->binds_pods()) orders.seat_pending();
    policy->load(cluster, *options.state);
  }
  report_stock_outs(cluster.options(), options.out_of_stock, *policy, now);

  Time then = now;
  Turn turn = policy->step(cluster, then);
  while (!options.state && turn.commands.empty() && turn.wake - now <= longest_follow) {
    monitor.poll();
    cluster.forget_touched();
    apply_soft_taints(cluster, turn);
    then = std::max(turn.wake, then + 1);
    turn = policy->step(cluster, then);
  }
  policy->explain(cluster, then, turn);

  Telling(model, cluster, orders).tell(turn, decision);
  decision.after_seconds = then - now;
  if (turn.wake != never) decision.again_in_seconds = turn.wake - then;
  decision.state = policy->save(cluster);
  if (!policy->remembers_launches()) orders.save(turn, then, decision.state);
  decision.basis = basis_of(model, {&decision.autoscaler, 1});
  if (!scenario.scalers.empty())
    decision.basis.assumptions.emplace_back(
        "Workloads keep their replicas. The autoscaler hpa says what their HPAs do.");
  if (!scenario.jobs.empty())
    decision.basis.assumptions.push_back(
        cat("The ", counted(std::ssize(scenario.jobs), "job"),
            " with a start and an end are left out: `simulate` replays them."));
  return decision;
}

}  // namespace

Decision decide(const Scenario& scenario, const DecideOptions& options, const Control* control) {
  validate(options.conditions);
  const Time now = options.now_seconds.value_or(system_seconds());
  require_option(now >= 0 && now < Time{1} << 37U, "now_seconds",
                 "give seconds since 1970, not milliseconds");
  validate(scenario);
  Monitor monitor(control);
  monitor.set_stage("deciding");
  monitor.poll();
  const Autoscaler autoscaler = autoscaler_to_ask(scenario, options);
  if (options.state) require_own_state(*options.state, autoscaler);
  Decision decision = autoscaler == Autoscaler::hpa
                          ? decide_pods(scenario, options, now, monitor)
                          : decide_nodes(scenario, options, autoscaler, now, monitor);
  decision.state[cat(owner_prefix, to_string(autoscaler))] = 1;
  return decision;
}

}  // namespace poolwright
