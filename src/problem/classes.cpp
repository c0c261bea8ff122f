#include "problem/classes.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

namespace poolwright {
namespace {

constexpr std::ptrdiff_t most_slots_of_one_pod_set = 2;

PodClass class_of(const Rules& rules, const Lot& lot) {
  PodClass alike{Amounts(rules.options.resources().size()), lot.priority, lot.where,
                 presence_of(rules, lot.crew, &PodSet::host_rules)};
  for (const auto& [c, pods] : lot.crew) {  // The unit fits a node, so its requests do not overflow.
    const PodSet& pod_set = rules.pod_sets[c];
    for (std::size_t r = 0; r < alike.request.size(); ++r) alike.request[r] += pod_set.request[r] * pods;
    for (const auto& [quota, amount] : pod_set.charges)
      alike.charges[quota] = saturate(alike.charges[quota] + Wide{amount} * pods);
  }
  return alike;
}

}  // namespace

std::vector<PodClass> classify(const Rules& rules, std::span<const Lot> lots) {
  const auto before = [](const PodClass& a, const PodClass& b) {
    return std::tie(a.request, a.priority, a.fits, a.host_rules, a.charges) <
           std::tie(b.request, b.priority, b.fits, b.host_rules, b.charges);
  };
  std::map<PodClass, std::vector<std::size_t>, decltype(before)> groups;
  for (std::size_t lot = 0; lot < lots.size(); ++lot) groups[class_of(rules, lots[lot])].push_back(lot);
  std::vector<PodClass> classes;
  for (auto& [alike, members] : groups) {
    PodClass& added = classes.emplace_back(alike);
    added.lots = std::move(members);
    const PodCounts one_pod{{lots[added.lots.front()].crew.begin()->first, 1}};
    added.pod_set = one_pod.begin()->first;
    for (const std::size_t lot : added.lots) {
      added.count += lots[lot].count;
      if (lots[lot].crew != one_pod) added.pod_set.reset();
    }
  }
  return classes;
}

Layout::Layout(const Rules& rules, std::vector<const PodClass*> classes, std::span<const std::size_t> quotas)
    : rules_(rules), classes_(std::move(classes)) {
  for (const std::size_t quota : quotas) packing_.limits.push_back(rules.quotas[quota].room);
  std::map<std::size_t, std::vector<std::size_t>> members;
  for (const PodClass* pods : classes_) {
    for (const auto& [rule, presence] : pods->host_rules) members[rule].push_back(packing_.items.size());
    Item& item = packing_.items.emplace_back(Item{pods->count, pods->request});
    for (std::size_t l = 0; l < quotas.size(); ++l) {
      if (const auto charge = pods->charges.find(quotas[l]); charge != pods->charges.end())
        item.uses.push_back({l, charge->second});
    }
  }
  std::vector<Slots> needed;
  for (const auto& [rule, items] : members) {
    if (const auto slots = cap(rule, items)) needed.push_back(*slots);
  }
  if (std::ranges::count_if(needed, &Slots::of_one_pod_set) > most_slots_of_one_pod_set)
    std::erase_if(needed, std::mem_fn(&Slots::of_one_pod_set));
  for (const Slots& slots : needed) add_slots(slots, members[slots.rule]);
}

std::optional<Layout::Slots> Layout::cap(std::size_t index, std::span<const std::size_t> members) {
  const HostRule& rule = rules_.host_rules[index];
  BitSet carried(rules_.options.size());
  BitSet counted = carried;
  bool shared = false;  // Whether one item can change how many of another a node holds.
  bool gated = false;
  for (const std::size_t item : members) {
    const Presence& unit = classes_[item]->host_rules.at(index);
    const BitSet& fits = classes_[item]->fits;
    shared = shared || (unit.carriers > 0 && fits.intersects(counted)) ||
             (unit.counted > 0 && fits.intersects(carried));
    if (unit.carriers > 0) carried |= fits;
    if (unit.counted > 0) counted |= fits;
    gated = gated || unit.carriers == 0;
    std::int64_t& per_bin = packing_.items[item].per_bin;
    const bool one_to_a_node = fits.intersects(rules_.options.slices());
    if (unit.carriers > 0 && unit.counted > 0 && !one_to_a_node)
      per_bin = std::min(per_bin, rule.most / unit.counted);
  }
  const auto partly_used = [&](const auto& entry) { return carried.contains(entry.first); };
  if (std::ranges::any_of(rule.running, partly_used)) return Slots{index, gated};
  if (!shared) return std::nullopt;
  const std::optional<std::size_t> pod_set = classes_[members.front()]->pod_set;
  const auto of_it = [&](std::size_t item) { return pod_set && classes_[item]->pod_set == pod_set; };
  return Slots{index, gated, std::ranges::all_of(members, of_it)};
}

void Layout::add_slots(const Slots& slots, std::span<const std::size_t> members) {
  slots_.push_back(slots);
  const bool gated = slots.gated;
  const std::size_t first = packing_.items.front().size.size();
  if (gated) packing_.gates.push_back({first + 1, first});
  for (Item& item : packing_.items) item.size.resize(first + (gated ? 2 : 1));
  for (const std::size_t item : members) {
    const Presence& unit = classes_[item]->host_rules.at(slots.rule);
    packing_.items[item].size[first] = unit.counted;
    if (gated) packing_.items[item].size[first + 1] = unit.carriers;
  }
}

Bin Layout::bin_of(std::size_t option) const {
  Bin bin{rules_.options[option].price.micros, rules_.options.room().row(option), BitSet(classes_.size())};
  for (const Slots& slots : slots_) {
    const std::int64_t room =
        std::clamp<std::int64_t>(rules_.host_rules[slots.rule].room_on(option), 0, gate_weight);
    bin.room.push_back(slots.gated ? gate_weight + room : room);
    if (slots.gated) bin.room.push_back(gate_weight);
  }
  for (std::size_t item = 0; item < classes_.size(); ++item) {
    if (classes_[item]->fits.contains(option)) bin.takes.insert(item);
  }
  return bin;
}

}  // namespace poolwright
