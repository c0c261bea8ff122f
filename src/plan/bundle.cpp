#include "plan/bundle.hpp"

#include <algorithm>
#include <utility>

namespace poolwright {
namespace {

/// One unit of `host` with as many of `guest` as fit, up to `most`; and how many those are.
std::pair<Lot, std::int64_t> crowd(const Rules& rules, Lot host, const Lot& guest, std::int64_t most) {
  std::int64_t guests = 0;
  for (; guests < most; ++guests) {
    Lot more = joined(rules, host, guest);
    if (more.where.empty()) break;
    host = std::move(more);
  }
  return {std::move(host), guests};
}

void gather(const Rules& rules, const HostAffinity& rule, std::vector<Lot>& lots) {
  std::vector<Lot*> carriers;
  for (Lot& lot : lots) {
    if (lot.count > 0 && has_any(lot.crew, rule.carriers)) carriers.push_back(&lot);
  }
  if (carriers.empty()) return;
  std::ranges::stable_sort(carriers, std::greater<>{}, &Lot::priority);
  Lot all = *carriers.front();
  --carriers.front()->count;
  for (Lot* lot : carriers) all = crowd(rules, std::move(all), *lot, std::exchange(lot->count, 0)).first;
  all.count = 1;
  lots.push_back(std::move(all));
}

/// Moves a lot's units onto supporters, as far as they fit. Each new lot is a supporter in its turn.
void attach(const Rules& rules, const HostAffinity& rule, std::size_t guest, Bundling bundling,
            std::vector<Lot>& lots) {
  std::int64_t hosts = 0;
  for (const Lot& lot : lots) hosts += has_any(lot.crew, rule.supporters) ? lot.count : 0;
  for (std::size_t k = 0; k < lots.size() && lots[guest].count > 0; ++k) {
    while (lots[k].count > 0 && lots[guest].count > 0 && has_any(lots[k].crew, rule.supporters)) {
      const std::int64_t left = lots[guest].count;
      const std::int64_t share =
          bundling == Bundling::even ? saturate(divide_up(left, std::max<Wide>(hosts, 1))) : left;
      auto [both, guests] = crowd(rules, lots[k], lots[guest], share);
      if (guests == 0) break;
      both.count = std::min(lots[k].count, left / guests);
      hosts -= both.count;
      lots[k].count -= both.count;
      lots[guest].count -= both.count * guests;
      lots.push_back(std::move(both));
    }
  }
}

}  // namespace

std::vector<Lot> bundled(const Rules& rules, std::vector<Lot> lots, std::span<const Filled> guide,
                         Bundling bundling) {
  for (const HostAffinity& rule : rules.host_affinities) {
    if (rule.together) {
      gather(rules, rule, lots);
      continue;
    }
    for (std::size_t k = 0, known = lots.size(); k < known; ++k) {
      if (lots[k].count == 0 || !lacks_support(rule, lots[k])) continue;
      std::int64_t served = 0;
      for (const Filled& node : guide) {
        const auto pods = node.pods.find(lots[k].crew.begin()->first);
        if (pods != node.pods.end() && rule.served.contains(node.option)) served += pods->second * node.count;
      }
      served = std::min(served, lots[k].count);
      lots[k].count -= served;
      attach(rules, rule, k, bundling, lots);
      lots[k].count += served;
      lots[k].where &= rule.served;
    }
  }
  std::erase_if(lots, [](const Lot& lot) { return lot.count == 0 || lot.where.empty(); });
  return lots;
}

}  // namespace poolwright
