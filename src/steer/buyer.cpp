#include "steer/buyer.hpp"

#include <algorithm>

#include "model/names.hpp"
#include "plan/packer.hpp"
#include "support/strings.hpp"

namespace poolwright::steer {
namespace {

/// A twentieth of `plan`'s search settles the few pods that arrive together, and comes within 1% for many.
constexpr double buying_effort = 0.05;
constexpr std::size_t most_answers_kept = 20'000;

}  // namespace

Buyer::Buyer(const PolicySetting& setting)
    : rules_(setting.rules),
      options_(setting.rules.options),
      workers_(setting.workers),
      by_price_((options_.all() - options_.existing()).members()),
      rationing_(setting) {
  std::ranges::stable_sort(by_price_, {}, [&](std::size_t option) {
    return std::pair(options_[option].price, options_[option].sunk);
  });
}

const BitSet& Buyer::holding(const PodCounts& crew) {
  const auto [entry, fresh] = holding_.try_emplace(crew);
  if (!fresh) return entry->second;
  BitSet among = options_.all();
  for (const auto& [shape, pods] : crew) among &= rules_.pod_sets[shape].alone;
  return entry->second = fitting(rules_, crew, std::move(among));
}

BitSet Buyer::on_sale(const Headroom& headroom) const {
  BitSet open = options_.all() - options_.existing() - rationing_.sold_out();
  for (std::size_t limit = 0; limit < headroom.size(); ++limit) open -= options_.over(limit, headroom[limit]);
  return open;
}

std::optional<std::size_t> Buyer::cheapest_of(const BitSet& options) const {
  const auto found = std::ranges::find_if(by_price_, [&](std::size_t one) { return options.contains(one); });
  return found == by_price_.end() ? std::nullopt : std::optional(*found);
}

// Limits seldom bind, and an answer that ignores them can be used again whatever their headroom.
Basket Buyer::basket_for(std::span<const Lot> lots, const Headroom& headroom) {
  if (lots.empty()) return {};
  if (lots.size() == 1 && lots[0].count == 1) return {{cheapest_of(lots[0].where).value(), 1, {{0, 1}}}};
  if (answers_.size() > most_answers_kept) answers_.clear();
  const Basket& unlimited = ask_planner(lots, nullptr);
  return affords(unlimited, headroom) ? unlimited : ask_planner(lots, &headroom);
}

const Basket& Buyer::ask_planner(std::span<const Lot> lots, const Headroom* headroom) {
  Question question;
  BitSet wanted(options_.size());
  for (const Lot& lot : lots) {
    question.first.emplace_back(lot.crew, lot.count, lot.where);
    wanted |= lot.where;
  }
  const std::size_t count = options_.limits().size();
  if (headroom != nullptr) {
    for (std::size_t limit = 0; limit < count; ++limit) {
      if (options_.limits()[limit].options.intersects(wanted))
        question.second.emplace_back(limit, std::max<std::int64_t>((*headroom)[limit], 0));
    }
    for (const auto& [option, most] : rationing_.shortages()) {
      if (wanted.contains(option))
        question.second.emplace_back(count + option, most * options_[option].hosts());
    }
  }
  if (const auto known = answers_.find(question); known != answers_.end()) return known->second;

  std::vector<Limit> limits;
  for (const auto& [index, left] : question.second) {
    if (index < count) {
      limits.push_back(options_.limits()[index]);
    } else {
      limits.push_back(
          {.name = "stock:", .resource = cat(resource::nodes), .options = BitSet(options_.size())});
      limits.back().options.insert(index - count);
    }
    limits.back().headroom = left;
  }
  Basket basket = Packer(rules_, limits, workers_).pack(lots, {.effort = buying_effort}).batches;
  if (headroom == nullptr) basket = unshared_where_free(basket, lots);
  return answers_[std::move(question)] = std::move(basket);
}

/// At the same price a node for each unit is better, as each can go when its pods do.
Basket Buyer::unshared_where_free(const Basket& basket, std::span<const Lot> lots) const {
  Basket result;
  for (const Outcome::Batch& batch : basket) {
    Basket apart;
    Money price;
    for (const auto& [lot, units] : batch.units) {
      apart.push_back({cheapest_of(lots[lot].where).value(), units * batch.count, {{lot, 1}}});
      price += options_[apart.back().option].price * units;
    }
    const Money shared = options_[batch.option].price;
    if (price > shared || shared == Money{}) apart = {batch};
    result.insert(result.end(), apart.begin(), apart.end());
  }
  return result;
}

Headroom Buyer::use_by(const Basket& basket) const {
  Headroom used;
  for (const Limit& limit : options_.limits()) {
    Wide sum = 0;
    for (const Outcome::Batch& batch : basket) sum += Wide{options_.use(limit, batch.option)} * batch.count;
    used.push_back(saturate(sum));
  }
  return used;
}

bool Buyer::affords(const Basket& basket, const Headroom& headroom) const {
  std::map<std::size_t, std::int64_t> counts;
  for (const Outcome::Batch& batch : basket) {
    counts[batch.option] += batch.count;
    if (counts[batch.option] > rationing_.most_of(batch.option)) return false;
  }
  const auto within = [](std::int64_t used, std::int64_t left) { return used == 0 || used <= left; };
  return std::ranges::equal(use_by(basket), headroom, within);
}

}  // namespace poolwright::steer
