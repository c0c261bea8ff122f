#include "groups/registry.hpp"

#include <algorithm>

#include "model/names.hpp"
#include "schedule/group_template.hpp"
#include "schedule/pool_words.hpp"
#include "support/sets.hpp"
#include "support/strings.hpp"

namespace poolwright::groups {
namespace {

constexpr Time first_backoff = 300;
constexpr Time longest_backoff = 1800;
constexpr Time backoff_memory = 3 * Time{3600};
/// Our estimate. Reports on GKE give 30 to 45 s for an empty node pool.
constexpr Time pool_creation = 45;

}  // namespace

std::int64_t saved(const AutoscalerState& state, const std::string& key, std::int64_t fallback) {
  const auto found = state.find(key);
  return found == state.end() ? fallback : std::clamp(found->second, long_ago, -long_ago);
}

GroupRegistry::GroupRegistry(const Rules& rules)
    : options_(rules.options), groups_(rules.options), templates_(rules), counts_(groups_.size()) {}

void GroupRegistry::observe(const Snapshot& cluster, NodeId id) {
  const LiveNode& node = cluster.node(id);
  const std::size_t group = groups_.of_option(node.option);
  const bool stays = !node.gone && !node.state.leaving;
  const bool fails = stays && node.state.phase == Phase::failed;
  set_member(upcoming_, id, stays && is_awaited(node));
  set_member(failed_, id, fails);
  set_member(leaving_, id, !node.gone && node.state.leaving);

  const std::int64_t hosts = node.gone ? 0 : options_[node.option].hosts();
  const Count before = std::exchange(counted_[id], {hosts, fails ? hosts : 0});
  if (node.gone) counted_.erase(id);
  const auto recount = [&](Count& count) {
    count.nodes += hosts - before.nodes;
    count.unready += (fails ? hosts : 0) - before.unready;
  };
  recount(total_);
  if (group == no_group) return;
  recount(counts_[group]);
  set_member(unhealthy_, group, !is_healthy(group));
  if (stays && node.state.phase == Phase::ready)
    templates_.see_ready(groups_[group].pool, node.times.phase_since);
}

// Without its cloud's GPU label, a node whose device plugin is late looks ready, and like one with no GPUs.
// GKE and AKS set that label themselves.
bool GroupRegistry::is_awaited(const LiveNode& node) const {
  if (node.state.phase != Phase::starting) return node.state.phase == Phase::booting;
  const NodeOption& option = options_[node.option];
  return option.pool == no_pool || options_.scenario().catalog.cloud != Cloud::aws ||
         !is_group(*options_.pools()[option.pool]) || options_.label_of(option, label::eks_gpu).has_value();
}

void GroupRegistry::settle(Time now) {
  templates_.learn(now);
  std::erase_if(requests_, [&](const auto& entry) {
    const auto& [group, request] = entry;
    if (size(group) >= request.target) return true;
    const bool fails = request.refused || now - request.time >= longest_boot;
    if (fails) back_off(group, now);
    return fails || request.registering == 0;
  });
  std::erase_if(backoffs_, [&](const auto& entry) { return now - entry.second.failed > backoff_memory; });
}

Time GroupRegistry::failed_since(const Snapshot& cluster, NodeId id) const {
  const auto before = failed_before_.find(id);
  return std::min(cluster.node(id).times.phase_since,
                  before == failed_before_.end() ? never : before->second);
}

std::map<std::size_t, std::int64_t> GroupRegistry::unregistered() const {
  std::map<std::size_t, std::int64_t> missing;
  for (const auto& [group, request] : requests_) {
    if (request.registering > 0) missing[group] = request.registering;
  }
  return missing;
}

std::int64_t GroupRegistry::family_size(std::size_t family) const {
  std::int64_t nodes = 0;
  for (const std::size_t group : groups_.families()[family].groups) nodes += size(group);
  return nodes;
}

Time GroupRegistry::backed_off_until(std::size_t group) const {
  const auto found = backoffs_.find(group);
  return found == backoffs_.end() ? long_ago : found->second.until;
}

Time GroupRegistry::next_release(Time now) const {
  Time first = never;
  for (const auto& [group, backoff] : backoffs_) {
    if (backoff.until > now) first = std::min(first, backoff.until);
  }
  for (const auto& [group, request] : requests_) {
    if (request.registering > 0) first = std::min(first, request.time + longest_boot);
  }
  return first;
}

BitSet GroupRegistry::growable(const Snapshot& cluster, Time now) const {
  BitSet open = cluster.within_limits();
  for (const std::size_t group : groups_.with_fallbacks()) {
    bool led = false;
    for (const std::size_t option : groups_[group].options) {
      if (led) open.erase(option);
      led = led || open.contains(option);
    }
  }
  const auto close = [&](std::size_t group) {
    for (const std::size_t option : groups_[group].options) open.erase(option);
  };
  for (const auto& [group, backoff] : backoffs_) {
    if (backoff.until > now) close(group);
  }
  std::ranges::for_each(unhealthy_, close);
  return open;
}

void GroupRegistry::request(std::size_t group, std::int64_t nodes, Time now) {
  Request& made = requests_.try_emplace(group, Request{.target = size(group)}).first->second;
  made.target += nodes;
  made.time = now;
}

Time GroupRegistry::creation_delay(std::size_t family, Time now) {
  if (!groups_.families()[family].created) return 0;
  Time& created = created_.try_emplace(family, now).first->second;
  if (family_size(family) == 0 && created <= now) created = now + pool_creation;
  return std::max<Time>(created - now, 0);
}

void GroupRegistry::refuse(std::size_t option, Time now) {
  const std::size_t group = groups_.of_option(option);
  if (const auto made = requests_.find(group); made != requests_.end()) {
    made->second.refused = true;
  } else if (group != no_group && option == groups_[group].options.back()) {
    back_off(group, now);
  }
}

void GroupRegistry::back_off(std::size_t group, Time now) {
  const auto [entry, fresh] = backoffs_.try_emplace(group, Backoff{.length = first_backoff});
  Backoff& backoff = entry->second;
  if (!fresh && backoff.until <= now) backoff.length = std::min(2 * backoff.length, longest_backoff);
  backoff.until = now + backoff.length;
  backoff.failed = now;
}

void GroupRegistry::save(const Snapshot& cluster, AutoscalerState& state) const {
  for (const auto& [group, backoff] : backoffs_) {
    state["failed/" + groups_.key(group)] = backoff.failed;
    state["backoff/" + groups_.key(group)] = backoff.length;
  }
  for (const auto& [group, request] : requests_) {
    state["target/" + groups_.key(group)] = request.target;
    state["asked/" + groups_.key(group)] = request.time;
  }
  for (const NodeId node : failed_) state["unready/" + cluster.name_of(node)] = failed_since(cluster, node);
  for (std::size_t pool = 0; pool < options_.pools().size(); ++pool) {
    const NodePool& one = *options_.pools()[pool];
    if (options_.scenario().catalog.cloud == Cloud::aws && is_group(one) && !templates_.is_supposed(pool))
      state["template/" + one.name] = 1;
  }
}

void GroupRegistry::load(const Snapshot& cluster, const AutoscalerState& state) {
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    const Time length = std::min(saved(state, "backoff/" + groups_.key(group), 0), longest_backoff);
    const Time failure = saved(state, "failed/" + groups_.key(group), 0);
    if (length > 0) backoffs_[group] = {failure + length, length, failure};
  }
  constexpr std::string_view target = "target/";
  for (const auto& [key, value] : state) {
    if (!key.starts_with(target)) continue;
    const std::string group = key.substr(target.size());
    load_request(group, saved(state, key, 0), saved(state, "asked/" + group, 0));
  }
  for (const NodeId node : failed_)
    failed_before_[node] = saved(state, "unready/" + cluster.name_of(node), never);
  for (std::size_t pool = 0; pool < options_.pools().size(); ++pool) {
    if (state.contains("template/" + options_.pools()[pool]->name)) templates_.set_known(pool);
  }
}

// Zones that were listed as one may be told apart now that there are nodes in them.
void GroupRegistry::load_request(const std::string& key, std::int64_t target, Time time) {
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    const bool exact = key == groups_.key(group);
    if (!exact && key != cat(groups_.family_of(group).name, '/', unnamed_value)) continue;
    const std::int64_t missing = target - (exact ? size(group) : family_size(groups_[group].family));
    if (missing > 0)
      requests_[group] = {.target = size(group) + missing, .time = time, .registering = missing};
    return;
  }
}

}  // namespace poolwright::groups
