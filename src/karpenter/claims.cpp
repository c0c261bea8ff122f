#include "karpenter/claims.hpp"

#include <algorithm>

#include "model/names.hpp"
#include "support/seeded_random.hpp"

namespace poolwright::karpenter {
namespace {

/// Whether only Karpenter keeps to the limit. A cloud keeps to the others, whatever Karpenter counts.
bool is_own_limit(const NodeOptions& options, const Limit& limit, std::size_t pool) {
  return limit.kind == Limit::Kind::pool && pool != no_pool &&
         options.pools()[pool]->kind == PoolKind::karpenter && options.pools()[pool]->name == limit.name;
}

}  // namespace

std::vector<std::int64_t> headroom_for_pass(const Scene& scene, std::span<const Share> moved) {
  const NodeOptions& options = scene.cluster.options();
  std::vector<std::int64_t> headroom = scene.cluster.headroom();
  for (std::size_t l = 0; l < headroom.size(); ++l) {
    const Limit& limit = options.limits()[l];
    const auto release = [&](const EquivalenceGroup& peers, std::int64_t nodes) {
      if (is_own_limit(options, limit, peers.pool))
        headroom[l] = saturate(headroom[l] + Wide{options.use(limit, peers.option())} * nodes);
    };
    for (const EquivalenceGroup* peers : scene.census.leaving()) release(*peers, std::ssize(peers->nodes));
    for (const Share& share : moved) release(*share.peers, share.nodes);
  }
  return headroom;
}

Claims::Claims(const Scene& scene, std::span<const Share> moved)
    : scene_(scene),
      options_(scene.cluster.options()),
      waits_for_reservations_(moved.empty()),
      remaining_(headroom_for_pass(scene, moved)) {}

Answer Claims::open(const Ask& ask) {
  for (const std::size_t pool : scene_.menu.pool_order()) {
    if (!options_.of_pool(pool).intersects(ask.allowed)) continue;
    Claim claim{options_.of_pool(pool) & scene_.in_stock, pool, Amounts(options_.resources().size())};
    keep_within_limits(claim);
    const Answer answer = admit(claim, ask);
    if (answer == Answer::no) continue;
    if (answer == Answer::yes) {
      charge(claim);
      claims_.push_back(std::move(claim));
    }
    return answer;
  }
  return Answer::no;
}

Answer Claims::admit(Claim& claim, const Ask& ask) {
  const Menu& menu = scene_.menu;
  const Amounts& request = scene_.cluster.shape(ask.shape).request;
  load_ = claim.load;
  for (std::size_t r = 0; r < load_.size(); ++r) load_[r] = saturate(Wide{load_[r]} + request[r]);
  narrowed_ = claim.options;
  narrowed_ &= ask.allowed;
  menu.keep_holding(narrowed_, load_);
  if (narrowed_.empty()) return Answer::no;
  if (menu.facts(ask.shape).by_host &&
      !may_join_crew(scene_.cluster.rules(), claim.crew, narrowed_.first(), ask.shape, ask.bound))
    return Answer::no;
  if (ask.first_of != untied) settle_zone(ask.first_of);
  if (!menu.meets_min_values(narrowed_, claim.pool)) return Answer::no;
  if (!hold_reservations(claim)) return waits_for_reservations_ ? Answer::later : Answer::no;
  claim.options = narrowed_;
  claim.load = load_;
  ++claim.pods;
  ++claim.crew[ask.shape];
  return Answer::yes;
}

// Upstream takes any zone. This draws one of those that have the type that would be launched, because a type
// is listed in only one zone unless something tells zones apart.
void Claims::settle_zone(JobId job) {
  const std::vector<std::size_t> order = scene_.menu.launches_for(narrowed_);
  std::vector<std::size_t> zones;
  for (const std::size_t option : order) {
    const std::size_t zone = scene_.cluster.zone_of_option(option);
    if (options_[option].type == options_[order[0]].type && zone != no_domain) zones.push_back(zone);
  }
  if (zones.empty()) return;
  std::ranges::sort(zones);
  narrowed_ &= scene_.cluster.zones().options[zones[Random(scene_.seed, job).below(zones.size())]];
}

// A claim holds a place in every reservation that it might use, and gives it up when it no longer might.
bool Claims::hold_reservations(Claim& claim) {
  if (claim.held.empty() && !narrowed_.intersects(scene_.menu.reserved())) return true;
  const BitSet reserved = narrowed_ & scene_.menu.reserved();
  std::vector<std::size_t> held;
  for (std::size_t l = 0; l < remaining_.size(); ++l) {
    const Limit& limit = options_.limits()[l];
    if (limit.kind != Limit::Kind::reservation || !limit.options.intersects(reserved)) continue;
    if (remaining_[l] > 0 || std::ranges::count(claim.held, l) > 0) {
      held.push_back(l);
    } else {
      narrowed_ -= limit.options;
    }
  }
  if (held.empty() && (waits_for_reservations_ || narrowed_.empty())) return false;
  const auto places = [&](std::size_t l) { return options_[options_.limits()[l].options.first()].hosts(); };
  for (const std::size_t l : claim.held) remaining_[l] += places(l);
  for (const std::size_t l : held) remaining_[l] -= places(l);
  claim.held = std::move(held);
  return true;
}

void Claims::keep_within_limits(Claim& claim) const {
  for (std::size_t l = 0; l < remaining_.size(); ++l) {
    const Limit& limit = options_.limits()[l];
    if (!limit.options.intersects(claim.options)) continue;
    if (limit.kind == Limit::Kind::reservation) {
      // One that only this pass has filled still counts as on offer.
      claim.options -= options_.over(l, scene_.cluster.headroom()[l]);
      claim.options -= options_.over(l, remaining_[l]) - scene_.menu.reserved();
    } else if (remaining_[l] < 0 && is_own_limit(options_, limit, claim.pool)) {
      claim.options -= limit.options;
    } else {
      claim.options -= options_.over(l, remaining_[l]);
    }
  }
}

// Limits are charged for the largest type that the claim might become, and not refunded within the pass.
// The limit on nodes is only tested, so one pass can overshoot it.
void Claims::charge(const Claim& claim) {
  for (std::size_t l = 0; l < remaining_.size(); ++l) {
    const Limit& limit = options_.limits()[l];
    const bool only_tested = limit.resource == resource::nodes && is_own_limit(options_, limit, claim.pool);
    if (!only_tested && limit.options.intersects(claim.options) && std::ranges::count(claim.held, l) == 0)
      remaining_[l] -= scene_.menu.largest_use(l, claim.options);
  }
}

}  // namespace poolwright::karpenter
