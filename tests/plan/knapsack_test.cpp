// The planner's pricing and the verifier's own search, each against trying every filling.
#include "plan/knapsack.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "support/random.hpp"
#include "verify/ceiling.hpp"

namespace poolwright {
namespace {

struct Puzzle {
  Packing packing;
  std::vector<std::int64_t> values;

  /// Values are close to linear in size, often tied, and some negative: hard for bounds and dominance.
  Puzzle(std::uint64_t seed, std::int64_t items, std::int64_t slots) {
    test::Random random(seed);
    Bin bin{.room = {random.between(9, 12) * slots, random.between(9, 12) * slots, slots},
            .takes = BitSet(items)};
    const std::int64_t noise = random.between(0, 3);
    for (std::int64_t i = 0; i < items; ++i) {
      const Item item{random.one_in(3) ? random.between(1, 2) : 50,
                      {random.between(0, 18), random.between(1, 18), 1}};
      packing.items.push_back(item);
      values.push_back(
          random.one_in(15) ? -5 : 20 + 7 * item.size[0] + 5 * item.size[1] + random.between(0, noise));
      bin.takes.insert(i);
    }
    packing.bins.push_back(bin);
  }

  /// By dynamic programming over all the room that a filling can use.
  [[nodiscard]] std::int64_t best() const {
    const auto& room = packing.bins[0].room;
    const auto index = [&](std::int64_t a, std::int64_t b, std::int64_t c) {
      return (a * (room[1] + 1) + b) * (room[2] + 1) + c;
    };
    std::vector<std::int64_t> table(index(room[0], room[1], room[2]) + 1);
    std::int64_t* const cells = table.data();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto& size = packing.items[i].size;
      const std::int64_t shift = index(size[0], size[1], 1);
      for (std::int64_t copy = std::min(packing.items[i].demand, room[2]); copy > 0; --copy) {
        for (std::int64_t a = room[0]; a >= size[0]; --a) {
          for (std::int64_t b = room[1]; b >= size[1]; --b) {
            const std::int64_t first = index(a, b, 0);
            for (std::int64_t at = first + room[2]; at > first; --at) {
              cells[at] = std::max(cells[at], cells[at - shift] + values[i]);
            }
          }
        }
      }
    }
    return table.back();
  }

  [[nodiscard]] Knapsack::Answer price(double wanted, std::int64_t work) const {
    const std::vector<double> real(values.begin(), values.end());
    std::vector<std::int64_t> demand;
    demand.reserve(packing.items.size());
    for (const Item& item : packing.items) demand.push_back(item.demand);
    Monitor monitor;
    return Knapsack(packing, 0).solve({real, demand, wanted, 0, work}, monitor);
  }

  /// Its value, or -1 if it breaks a rule.
  [[nodiscard]] std::int64_t value_of(const Pattern& pattern) const {
    std::int64_t value = 0;
    auto room = packing.bins[0].room;
    for (const auto& [item, count] : pattern.entries) {
      if (count > packing.items[item].demand) return -1;
      value += values[item] * count;
      for (std::size_t r = 0; r < room.size(); ++r) room[r] -= packing.items[item].size[r] * count;
    }
    return std::ranges::min(room) < 0 ? -1 : value;
  }
};

TEST_CASE("pricing and the verifier both agree with exhaustive search on the best filling") {
  for (int seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    const Puzzle puzzle(seed, 3 + seed % 22, 2 + seed % 5);
    const std::int64_t best = puzzle.best();
    const auto exact = static_cast<double>(best);

    const auto found = puzzle.price(exact - 0.5, 100'000'000);
    REQUIRE_FALSE(found.patterns.empty());
    CHECK(puzzle.value_of(found.patterns.back()) == best);
    const auto none = puzzle.price(exact + 0.5, 100'000'000);
    CHECK(none.patterns.empty());
    CHECK(none.ceiling == doctest::Approx(exact).epsilon(0.51 / exact));
    CHECK(puzzle.price(exact / 2, 1).ceiling >= exact - 1e-9);  // Cut short, it still bounds.

    Monitor monitor;
    const std::vector<Wide> values(puzzle.values.begin(), puzzle.values.end());
    CHECK(can_exceed(puzzle.packing, 0, values, best - 1, monitor));
    CHECK_FALSE(can_exceed(puzzle.packing, 0, values, best, monitor));
  }
}

}  // namespace
}  // namespace poolwright
