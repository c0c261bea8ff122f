#include "problem/classes.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace poolwright {
namespace {

PodClass class_of(const Rules& rules, const Lot& lot) {
  PodClass alike{Amounts(rules.options.resources().size()), lot.priority, lot.where,
                 presence_of(rules, lot.crew, &Cohort::host_rules)};
  for (const auto& [c, pods] : lot.crew) {  // The unit fits a node, so its requests do not overflow.
    const Cohort& cohort = rules.cohorts[c];
    for (std::size_t r = 0; r < alike.request.size(); ++r) alike.request[r] += cohort.request[r] * pods;
    for (const auto& [quota, amount] : cohort.charges)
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
    for (const std::size_t lot : added.lots) added.count += lots[lot].count;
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
  for (const auto& [rule, items] : members) add_host_rule(rule, items);
}

void Layout::add_host_rule(std::size_t index, std::span<const std::size_t> members) {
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
    if (unit.carriers > 0 && unit.counted > 0) per_bin = std::min(per_bin, rule.most / unit.counted);
  }
  const auto partly_used = [&](const auto& entry) { return carried.contains(entry.first); };
  if (!shared && std::ranges::none_of(rule.running, partly_used)) return;

  slots_.push_back({&rule, gated});
  const std::size_t first = packing_.items.front().size.size();
  if (gated) packing_.gates.push_back({first + 1, first});
  for (Item& item : packing_.items) item.size.resize(first + (gated ? 2 : 1));
  for (const std::size_t item : members) {
    const Presence& unit = classes_[item]->host_rules.at(index);
    packing_.items[item].size[first] = unit.counted;
    if (gated) packing_.items[item].size[first + 1] = unit.carriers;
  }
}

Bin Layout::bin_of(std::size_t option) const {
  Bin bin{rules_.options[option].price.micros, rules_.options.room().row(option), BitSet(classes_.size())};
  for (const auto& [rule, gated] : slots_) {
    const std::int64_t room = std::clamp<std::int64_t>(rule->room_on(option), 0, gate_weight);
    bin.room.push_back(gated ? gate_weight + room : room);
    if (gated) bin.room.push_back(gate_weight);
  }
  for (std::size_t item = 0; item < classes_.size(); ++item) {
    if (classes_[item]->fits.contains(option)) bin.takes.insert(item);
  }
  return bin;
}

}  // namespace poolwright
