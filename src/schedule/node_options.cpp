#include "schedule/node_options.hpp"

#include <poolwright/error.hpp>

#include <set>
#include <tuple>

#include "catalog/accelerators.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "schedule/gpu_sharing.hpp"
#include "schedule/pod_wishes.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::size_t most_options = 1'000'000;

[[noreturn]] void refuse_size(const NodePool& pool, const std::string& key) {
  throw InputError({"too-large", pool.origin.place, cat("NodePool ", quote(pool.name)), key,
                    cat("the pools' types and label values make over ", most_options, " different nodes"),
                    "allow fewer instance types, or plan the workloads in parts"});
}

std::vector<const NodePool*> pools_or(const Scenario& scenario, const NodePool& fallback) {
  return scenario.pools.empty() ? std::vector{&fallback} : by_name(scenario.pools);
}

}  // namespace

NodePool default_pool(const Scenario& scenario) {
  // Negative, so that a catalog without these labels is not ruled out.
  NodePool pool{.name = "default",
                .requirements = {{.key = cat(label::capacity_type), .values = {"on-demand"}},
                                 {.key = cat(label::arch), .op = Operator::not_in, .values = {"arm64"}},
                                 {.key = cat(label::burstable), .op = Operator::does_not_exist}},
                .kind = PoolKind::any};
  const auto wants_spot = [](const Workload& one) { return asks_for_spot(one.pod); };
  if (scenario.spot == Spot::allowed ||
      (scenario.spot == Spot::as_pools_say && std::ranges::any_of(scenario.workloads, wants_spot)))
    pool.requirements[0].values.emplace_back("spot");
  if (std::ranges::any_of(scenario.workloads, [](const Workload& one) { return asks_for_arm(one.pod); }))
    pool.requirements.erase(pool.requirements.begin() + 1);
  return pool;
}

NodeOptions::NodeOptions(const Scenario& scenario, Existing existing, Zones zones)
    : scenario_(scenario),
      open_labels_(scenario, zones),
      default_pool_(default_pool(scenario)),
      pools_(pools_or(scenario, default_pool_)),
      labels_(scenario, pools_),
      market_(scenario),
      offers_(scenario, pools_, open_labels_, labels_, market_),
      why_empty_(pools_.size()) {
  for (std::size_t pool = 0; pool < pools_.size(); ++pool) add_pool(pool);
  std::vector<NodeFacts> nodes = facts_of_nodes(scenario);
  if (existing != Existing::live) add_minimums(nodes, existing);

  all_ = existing_ = kept_ = slices_ = BitSet(size() + nodes.size());
  of_pool_.assign(pools_.size(), all_);
  for (std::size_t option = 0; option < size(); ++option) {
    of_pool_[options_[option].pool].insert(option);
    if (options_[option].hosts() > 1) slices_.insert(option);
  }
  for (NodeFacts& facts : nodes) add_node(std::move(facts), existing);
  for (std::size_t option = 0; option < size(); ++option) all_.insert(option);
  sort_by_taints();
  measure();
  measure_use();
  list_limits();
  list_closable();
}

void NodeOptions::add_node(NodeFacts facts, Existing existing) {
  const Labels& labels = settlements_.emplace_back(std::move(facts.labels));
  const auto pool = std::ranges::find(pools_, facts.pool, &NodePool::name);
  const auto zone = labels.find(label::zone);
  NodeOption option{.pool = pool == pools_.end() ? no_pool : static_cast<std::size_t>(pool - pools_.begin()),
                    .type = facts.type,
                    .capacity_type = facts.capacity_type,
                    .zone = zone == labels.end() ? unnamed_value : zone->second,
                    .settled = &labels,
                    .node = facts.node,
                    .reservation = facts.reservation};
  if (existing == Existing::live) {
    if (facts.reservation != nullptr) option.sunk = facts.reservation->price_per_hour;
    option.price = facts.price.value_or(option.sunk) - option.sunk;
  } else if (existing == Existing::kept || facts.stays()) {
    if (existing == Existing::optional) committed_ += option.sunk = facts.price.value_or(Money{});
    kept_.insert(size());
  } else {
    option.price = facts.price.value_or(Money{});
    join_minimum(option);
  }
  existing_.insert(size());
  by_node_name_[facts.node->name] = size();
  options_.push_back(option);
}

std::optional<std::size_t> NodeOptions::option_of_node(std::string_view name) const {
  const auto found = by_node_name_.find(name);
  return found == by_node_name_.end() ? std::nullopt : std::optional(found->second);
}

void NodeOptions::add_pool(std::size_t pool) {
  const ValueSets allowed = allowed_by(*pools_[pool]);
  const std::vector<NodeOption> fixed = offers_.of_pool(pool, allowed, why_empty_[pool]);
  if (fixed.empty()) return;
  if (size() + fixed.size() > most_options) refuse_size(*pools_[pool], "requirements");
  const auto settled = settlements(pool, allowed, fixed.size());
  const std::size_t first = size();
  for (NodeOption option : fixed) {
    for (const Labels* labels : settled) {
      option.settled = labels;
      options_.push_back(option);
    }
  }
  if (provides_variants(*pools_[pool], scenario_.catalog.cloud)) add_variants(first);
}

/// Adds the options from `first` on again, for each set of labels that some pod would have GKE give them.
void NodeOptions::add_variants(std::size_t first) {
  std::set<Labels> variants;
  for (const Workload& workload : scenario_.workloads) variants.insert(variant_for(workload.pod));
  variants.erase(Labels());
  const std::size_t end = size();
  for (const Labels& asked : variants) {
    const Labels* const variant = &settlements_.emplace_back(asked);
    const bool shares =
        std::ranges::any_of(asked, [](const auto& one) { return is_gke_sharing_label(one.first); });
    std::map<const Labels*, const Labels*> joined;
    for (std::size_t index = first; index < end; ++index) {
      NodeOption option = options_[index];
      if ((shares && !option.type->allocatable.contains(resource::nvidia_gpu)) ||
          !can_share(*option.type, sharing_of(*pools_[option.pool], variant)))
        continue;
      const Labels*& both = joined[option.settled];
      if (both == nullptr) {
        Labels& labels = settlements_.emplace_back(*option.settled);
        labels.insert(asked.begin(), asked.end());
        both = &labels;
      }
      if (both->size() == option.settled->size()) continue;  // The pool sets them all itself.
      option.settled = both;
      option.variant = variant;
      options_.push_back(option);
    }
    if (size() > most_options) refuse_size(*pools_[options_[first].pool], asked.begin()->first);
  }
}

/// Each way to settle the pool's open labels.
std::vector<const Labels*> NodeOptions::settlements(std::size_t pool, const ValueSets& allowed,
                                                    std::size_t per_settlement) {
  std::vector<Labels> ways(1);
  for (const std::string& key : open_labels_.keys_of(allowed)) {
    const auto values = open_labels_.choices(key, allowed.contains(key) ? allowed.at(key) : ValueSet());
    if (values.empty()) why_empty_[pool] = cat("no value meets ", describe_rule(*pools_[pool], key));
    if (size() + ways.size() * values.size() * per_settlement > most_options) refuse_size(*pools_[pool], key);
    std::vector<Labels> longer;
    for (const Labels& way : ways) {
      for (const auto& value : values) {
        longer.push_back(way);
        if (value) longer.back()[key] = *value;
      }
    }
    ways = std::move(longer);
  }
  std::vector<const Labels*> kept;
  kept.reserve(ways.size());
  for (Labels& way : ways) kept.push_back(&settlements_.emplace_back(std::move(way)));
  return kept;
}

void NodeOptions::sort_by_taints() {
  const auto is_plain = [](const Resources& amounts) {
    return amount_of(amounts, resource::nvidia_gpu) == 0;
  };
  const bool has_plain_pool = std::ranges::any_of(options_, [&](const NodeOption& one) {
    return is_plain(one.node != nullptr ? one.node->capacity : one.type->allocatable) &&
           (one.node == nullptr || !one.settled->contains(label::gke_accelerator));
  });
  std::map<std::pair<std::size_t, std::string>, std::size_t> known;
  for (const std::size_t option : (all_ - existing_).members()) {
    const std::vector<Taint> added = labels_.automatic_taints(options_[option], has_plain_pool);
    std::string text;
    for (const Taint& taint : added) text += to_string(taint);
    const auto [entry, fresh] = known.try_emplace({options_[option].pool, std::move(text)}, tainted_.size());
    if (fresh) {
      std::vector<Taint> taints = pools_[options_[option].pool]->taints;
      for (const Taint& taint : added) {  // A node has one taint of each key and effect.
        const auto same = [&](const Taint& own) {
          return own.key == taint.key && own.effect == taint.effect;
        };
        if (std::ranges::none_of(taints, same)) taints.push_back(taint);
      }
      tainted_.push_back({std::move(taints), BitSet(size())});
    }
    tainted_[entry->second].options.insert(option);
  }
}

const std::vector<Taint>& NodeOptions::taints_of(std::size_t option) const {
  if (options_[option].node != nullptr) return options_[option].node->taints;
  return std::ranges::find_if(tainted_, [&](const Tainted& one) { return one.options.contains(option); })
      ->taints;
}

Purchase NodeOptions::describe(std::size_t option) const {
  const NodeOption& node = options_[option];
  return {.instance_type = node.type->name,
          .pool = pools_[node.pool]->name,
          .zone = std::string(node.zone == unnamed_value ? "" : node.zone),
          .capacity_type = node.reservation == nullptr ? node.capacity_type : CapacityType::reserved,
          .labels = *node.settled,
          .price_per_hour = {(node.price + node.sunk).micros / node.hosts()},
          .price_estimated = node.estimated,
          .reservation = node.reservation == nullptr ? "" : node.reservation->name,
          .minimum = node.minimum,
          .hosts_per_slice = node.hosts(),
          .accelerator = accelerator_label(node.type->hardware),
          .accelerator_count = node.type->hardware.accelerator_count};
}

std::size_t NodeOptions::column_of(std::string_view name) const {
  return static_cast<std::size_t>(std::ranges::find(resources_, name) - resources_.begin());
}

std::int64_t NodeOptions::allocatable_of(std::size_t option, std::string_view name) const {
  const std::size_t column = column_of(name);
  return column < resources_.size() ? allocatable_.at(option, column) : 0;
}

Amounts NodeOptions::request_of(const PodSpec& pod) const {
  Amounts amounts;
  amounts.reserve(resources_.size());
  for (const std::string& name : resources_) {
    amounts.push_back(name == resource::pods ? 1 : amount_of(pod.requests, name));
  }
  return amounts;
}

const BitSet& NodeOptions::matching(const Requirement& requirement) const {
  const auto [entry, fresh] =
      matching_.try_emplace({canonical_key(requirement.key), ValueSet(with_models(requirement))});
  if (fresh) {
    const auto& [key, values] = entry->first;
    entry->second = BitSet(size());
    for (std::size_t option = 0; option < size(); ++option) {
      if (values.admits(label_of(options_[option], key))) entry->second.insert(option);
    }
  }
  return entry->second;
}

BitSet NodeOptions::matching(const Term& term) const {
  BitSet found = term.empty() ? BitSet(size()) : all_;
  for (const Requirement& requirement : term) found &= matching(requirement);
  return found;
}

BitSet NodeOptions::matching(const Labels& selector) const {
  BitSet found = all_;
  for (const auto& [key, value] : selector) found &= matching(Requirement{.key = key, .values = {value}});
  return found;
}

BitSet NodeOptions::tolerated_by(const PodSpec& pod, SoftTaints soft) const {
  BitSet found(size());
  for (const auto& [taints, options] : tainted_) {
    if (untolerated(taints, pod.tolerations, soft) == nullptr) found |= options;
  }
  for (const auto& [name, option] : by_node_name_) {
    if (untolerated(options_[option].node->taints, pod.tolerations, soft) == nullptr) found.insert(option);
  }
  return found;
}

BitSet NodeOptions::running(const DaemonSet& daemon) const {
  BitSet found = admitting(daemon.pod);
  for (const auto& [name, option] : by_node_name_) {
    if (std::ranges::count(options_[option].node->daemon_sets, daemon.name) > 0) found.insert(option);
  }
  return found;
}

BitSet NodeOptions::fitting(const PodSpec& pod) const {
  BitSet found = admitting(pod) & node_room_.covering(request_of(pod));
  for (const Closure& closure : closures(pod)) found -= closure.options;
  return found;
}

BitSet NodeOptions::selected_by(const PodSpec& pod) const {
  BitSet found = pod.node_affinity.empty() ? all_ : BitSet(size());
  for (const Term& term : pod.node_affinity) found |= matching(term);
  return found & matching(pod.node_selector);
}

}  // namespace poolwright
