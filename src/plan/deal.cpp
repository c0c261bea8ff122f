#include "plan/deal.hpp"

#include <algorithm>
#include <utility>

namespace poolwright {
namespace {

/// Deals out one class's places, lot by lot.
class Dealer {
 public:
  Dealer(const Rules& rules, std::span<const Lot> lots, const PodClass& pods, std::int64_t places) {
    // If the places fall short, they go to whole gangs, then to pods that no rule ties to others, and only
    // then to lots that may be of no use in part.
    const auto pod_set_of = [&](std::size_t lot) -> const PodSet& {
      return rules.pod_sets[lots[lot].crew.begin()->first];
    };
    std::vector<std::size_t> order = pods.lots;
    if (places < pods.count) {
      const auto rank = [&](std::size_t lot) {
        const PodSet& pod_set = pod_set_of(lot);
        return pod_set.gang || !pod_set.domain_rules.empty() ? lots[lot].count : 0;
      };
      std::ranges::stable_sort(order, std::greater<>{}, rank);
      std::vector<std::size_t> last;
      for (const std::size_t lot : std::exchange(order, {})) {
        const bool served = rank(lot) <= places;
        (served ? order : last).push_back(lot);
        if (served) places -= std::min(places, lots[lot].count);
      }
      order.insert(order.end(), last.begin(), last.end());
    }
    std::ranges::reverse(order);
    for (const std::size_t lot : order) queue_.emplace_back(lot, lots[lot].count);
  }

  /// How many nodes in a row, with `each` units apiece, would get the same lots. At least 1.
  [[nodiscard]] std::int64_t run_length(std::int64_t each) const {
    return std::max<std::int64_t>(1, queue_.back().second / each);
  }

  /// Deals to that many nodes, and adds what one of them gets to `node`.
  void deal(std::int64_t each, std::int64_t nodes, std::map<std::size_t, std::int64_t>& node) {
    while (each > 0) {
      auto& [lot, left] = queue_.back();
      const std::int64_t taken = std::min(each, left);
      node[lot] += taken;
      each -= taken;
      left -= taken * nodes;
      if (left == 0) queue_.pop_back();
    }
  }

 private:
  std::vector<std::pair<std::size_t, std::int64_t>> queue_;  ///< Lots and their units left; the next is last.
};

}  // namespace

std::vector<Outcome::Batch> deal(const Rules& rules, std::span<const Lot> lots,
                                 std::span<const PodClass> classes, const Part& part, const Fleet& fleet) {
  std::vector<std::int64_t> places(part.classes.size());
  for (const auto& [pattern, count] : fleet) {
    for (const auto& [item, each] : pattern.entries) places[item] += each * count;
  }
  std::vector<Dealer> dealers;
  dealers.reserve(places.size());
  for (std::size_t item = 0; item < places.size(); ++item)
    dealers.emplace_back(rules, lots, classes[part.classes[item]], places[item]);

  std::vector<Outcome::Batch> batches;
  std::vector<std::size_t> nodes_used(part.options.size());
  for (const auto& [pattern, count] : fleet) {
    const std::vector<std::size_t>& options = part.options[pattern.bin];
    const bool existing = rules.options[options.front()].node != nullptr;
    for (std::int64_t left = count; left > 0; left -= batches.back().count) {
      Outcome::Batch& batch = batches.emplace_back();
      batch.option = options.at(existing ? nodes_used[pattern.bin]++ : 0);
      batch.count = existing ? 1 : left;
      for (const auto& [item, each] : pattern.entries)
        batch.count = std::min(batch.count, dealers[item].run_length(each));
      for (const auto& [item, each] : pattern.entries) dealers[item].deal(each, batch.count, batch.units);
    }
  }
  return batches;
}

}  // namespace poolwright
