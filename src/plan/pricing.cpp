#include "plan/pricing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/wide.hpp"

namespace poolwright {
namespace {

/// A gain below this share of a bin's charge, or of a dollar, is rounding error in the master's duals.
constexpr double least_gain = 1e-12;
/// Dollars. A larger dual would not fit a certificate; only penalties bring one about.
constexpr double largest_dual = 9e6;
/// A round cheaper than this is over before another thread has woken.
constexpr std::int64_t least_parallel_work = 10'000;
constexpr std::size_t patterns_per_bin = 3;

std::int64_t picos_down(double dollars) { return std::llround(std::floor(dollars * 1e12)); }

double price_of(const Packing& packing, const Prices& prices, std::span<const Use> uses) {
  double price = 0;
  for (const Use& use : uses) price += prices.limits[use.limit] * share_of(packing, use);
  return price;
}

/// The limits that items use. Their duals are part of what pods are worth, not of what bins are charged.
BitSet limits_on_items(const Packing& packing) {
  BitSet limits(packing.limits.size());
  for (const Item& item : packing.items) {
    for (const Use& use : item.uses) limits.insert(use.limit);
  }
  return limits;
}

/// A bin's price, after what limits and branches on bins add to it or take off.
double charge_of(const Packing& packing, const Master& master, const Prices& prices, std::size_t bin) {
  double charge =
      Money{packing.bins[bin].price}.dollars() + price_of(packing, prices, packing.bins[bin].uses);
  for (std::size_t k = 0; k < prices.branches.size(); ++k) {
    const Measure& measure = master.path()[k].split.measure;
    if (!measure.item) charge -= prices.branches[k] * real(measure.weights[bin]);
  }
  return charge;
}

double worth_of_pods(const Packing& packing, const Master& master, const Prices& prices) {
  const Remainder& remainder = master.remainder();
  double pods_worth = 0;
  for (std::size_t i = 0; i < prices.items.size(); ++i)
    pods_worth += prices.items[i] * real(remainder.demand[i]);
  for (std::size_t k = 0; k < prices.branches.size(); ++k) {
    if (master.path()[k].split.measure.item)
      pods_worth += prices.branches[k] * real(master.path()[k].bound());
  }
  for (const std::size_t l : limits_on_items(packing).members())
    pods_worth -= prices.limits[l] * share_of(packing, {l, remainder.headroom[l]});
  return pods_worth;
}

struct Priced {
  double charge = 0;
  Knapsack::Answer answer;
};

/// Turns prices at which some bins may still be worth filling into true duals. There are two repairs: scaling
/// down what pods are worth (Farley's bound), and granting every bin a slack. It takes the best blend.
Bound bound_from(const Packing& packing, const Master& master, const Prices& prices,
                 std::span<const Priced> bins) {
  const Remainder& remainder = master.remainder();
  const std::int64_t pods =
      std::accumulate(remainder.demand.begin(), remainder.demand.end(), std::int64_t{0});
  const double pods_worth = worth_of_pods(packing, master, prices);

  std::vector<std::pair<double, double>> suspects;  // Ceiling and charge, with room for rounding error.
  for (const auto& [charge, answer] : bins) {
    const double ceiling = answer.ceiling * (1 + 1e-13);
    const double safe_charge = charge - std::abs(charge) * 1e-13;
    if (ceiling > safe_charge) suspects.emplace_back(ceiling, safe_charge);
  }
  const auto slack_at = [&](double scale) {
    double slack = 0;
    for (const auto& [ceiling, charge] : suspects) slack = std::max(slack, scale * ceiling - charge);
    return slack;
  };
  double scale = 1;
  double best = pods_worth - real(pods) * slack_at(1);
  for (const auto& [ceiling, charge] : suspects) {
    if (charge <= 0) continue;
    const double other = charge / ceiling;
    if (const double value = other * pods_worth - real(pods) * slack_at(other); value > best) {
      best = value;
      scale = other;
    }
  }

  const auto too_large = [](double dual) { return std::abs(dual) > largest_dual; };
  for (const std::vector<double>* duals : {&prices.items, &prices.limits, &prices.branches}) {
    if (std::ranges::any_of(*duals, too_large) || too_large(slack_at(scale))) return {};
  }

  // Every rounding goes the way that makes bins less worth filling; the slack and the margins cover floors.
  Duals duals{.slack = -picos_down(-slack_at(scale)) + 1 + std::ssize(packing.limits)};
  Wide total = -Wide{duals.slack} * pods;
  for (std::size_t i = 0; i < prices.items.size(); ++i) {
    const std::int64_t picos = picos_down(scale * prices.items[i]);
    const std::int64_t margin = std::ssize(packing.items[i].uses) * (2 + picos / 10'000'000'000'000);
    duals.items.push_back(std::max<std::int64_t>(picos - margin, 0));
    total += Wide{duals.items.back()} * remainder.demand[i];
  }
  const BitSet on_items = limits_on_items(packing);
  for (std::size_t l = 0; l < prices.limits.size(); ++l) {
    duals.limits.push_back(-picos_down(-prices.limits[l] * (on_items.contains(l) ? scale : 1)));
    const std::int64_t most = packing.limits[l];
    total -= most > 0 ? Wide{duals.limits.back()} * remainder.headroom[l] / most : duals.limits.back();
  }
  for (std::size_t k = 0; k < prices.branches.size(); ++k) {
    const Branch& branch = master.path()[k];
    duals.branches.push_back(picos_down(prices.branches[k] * (branch.split.measure.item ? scale : 1)));
    total += Wide{duals.branches.back()} * branch.bound();
  }
  return {total, std::move(duals)};
}

}  // namespace

double gain_of(const Packing& packing, const Master& master, const Prices& prices, const Pattern& pattern) {
  double worth = 0;
  for (const auto& [item, count] : pattern.entries) {
    const double use =
        packing.bins[pattern.bin].real ? price_of(packing, prices, packing.items[item].uses) : 0;
    worth += (prices.items[item] - use) * real(count);
  }
  for (std::size_t k = 0; k < prices.branches.size(); ++k) {
    const Measure& measure = master.path()[k].split.measure;
    if (measure.item) worth += prices.branches[k] * real(measure_of(measure, pattern));
  }
  return worth - charge_of(packing, master, prices, pattern.bin);
}

Pricing::Pricing(const Packing& packing, Budget& budget) : packing_(packing), budget_(budget) {
  for (std::size_t bin = 0; bin < packing.bins.size(); ++bin) knapsacks_.emplace_back(packing, bin);
  budget.charge(std::ssize(packing.bins) * (std::ssize(packing.items) + 20));
}

Pricing::Round Pricing::run(const Master& master, const Prices& prices, double loss, std::int64_t bin_work) {
  const double tolerance = loss / std::max(worth_of_pods(packing_, master, prices), 10 * loss + 1e-9);
  std::vector<double> in_real_bins = prices.items;
  for (std::size_t i = 0; i < in_real_bins.size(); ++i)
    in_real_bins[i] -= price_of(packing_, prices, packing_.items[i].uses);
  std::vector<Priced> bins(packing_.bins.size());
  const auto price = [&](std::size_t index) {
    const std::size_t bin = bins.size() - 1 - index;  // Dear bins are the slow ones, so they start first.
    if (packing_.bins[bin].takes.empty() || !master.remainder().affords(packing_.bins[bin].uses)) return;
    const std::vector<double>& values = packing_.bins[bin].real ? in_real_bins : prices.items;
    std::vector<double> adjusted;
    for (std::size_t k = 0; k < prices.branches.size(); ++k) {
      const Measure& measure = master.path()[k].split.measure;
      if (!measure.item || measure.weights[bin] == 0) continue;
      if (adjusted.empty()) adjusted = values;
      adjusted[*measure.item] += prices.branches[k] * real(measure.weights[bin]);
    }
    const double charge = charge_of(packing_, master, prices, bin);
    const Knapsack::Query query{adjusted.empty() ? values : adjusted, master.remainder().demand,
                                charge + least_gain * std::max(1.0, std::abs(charge)),
                                tolerance * std::abs(charge), bin_work};
    bins[bin] = {charge, knapsacks_[bin].solve(query, budget_.monitor())};
    if (query.wanted < 0)
      bins[bin].answer.patterns.push_back({.bin = bin});  // A branch pays for an empty bin.
  };
  if (last_work_ >= least_parallel_work) {
    budget_.workers().for_each(bins.size(), price);
  } else {
    for (std::size_t index = 0; index < bins.size(); ++index) price(index);
  }

  Round round{.bound = bound_from(packing_, master, prices, bins)};
  last_work_ = 0;
  for (auto& [charge, answer] : bins) {
    last_work_ += answer.work;
    round.finished = round.finished && answer.finished;
    const auto taken = static_cast<std::ptrdiff_t>(std::min(answer.patterns.size(), patterns_per_bin));
    std::move(answer.patterns.end() - taken, answer.patterns.end(), std::back_inserter(round.patterns));
  }
  budget_.charge(last_work_);
  return round;
}

}  // namespace poolwright
