// Packings with too many items for an exact master, and the comparison of sizes that they lean on.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>

#include "plan/minimise.hpp"
#include "plan/size_list.hpp"
#include "support/random.hpp"

namespace poolwright {
namespace {

/// Cuts `kinds` fillings of a $1 bin into three pods each, and asks for four of every pod. So 4 x `kinds`
/// bins hold them all, with a twentieth of their room to spare.
Packing cut_from_bins(std::uint64_t seed, std::size_t kinds) {
  test::Random random(seed);
  Packing packing{.bins = {{.price = 1'000'000, .room = {10'500, 10'500}, .takes = BitSet(3 * kinds)}}};
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    std::vector<std::int64_t> left{10'000, 10'000};
    for (int piece = 0; piece < 2; ++piece) {
      const std::vector<std::int64_t> size{random.between(2000, 4500), random.between(2000, 4500)};
      packing.items.push_back({4, size});
      left = {left[0] - size[0], left[1] - size[1]};
    }
    packing.items.push_back({4, left});
  }
  for (std::size_t item = 0; item < packing.items.size(); ++item) packing.bins[0].takes.insert(item);
  return packing;
}

bool holds_every_pod(const Packing& packing, const Fleet& fleet) {
  std::vector<std::int64_t> placed(packing.items.size());
  for (const auto& [pattern, count] : fleet) {
    std::vector<std::int64_t> room = packing.bins[pattern.bin].room;
    for (const auto& [item, each] : pattern.entries) {
      placed[item] += each * count;
      for (std::size_t r = 0; r < room.size(); ++r) room[r] -= each * packing.items[item].size[r];
    }
    if (std::ranges::min(room) < 0) return false;
  }
  return std::ranges::equal(placed, packing.items, {}, {}, &Item::demand);
}

TEST_CASE("450 shapes are packed no worse than they were cut, and alike on one thread and two") {
  const Packing packing = cut_from_bins(1, 150);
  Monitor monitor;
  Workers one(1, monitor);
  Workers two(2, monitor);
  const Minimum found = minimise(packing, std::nullopt, Aim::near_enough, 0.3, one);
  REQUIRE(found.fleet);
  CHECK(holds_every_pod(packing, *found.fleet));
  CHECK(cost_of(packing, *found.fleet) <= 600'000'000);
  CHECK(found.lower_bound >= 560'000'000);  // The pods' volume alone needs 600 / 1.05 = 571.4 bins.
  CHECK(found.lower_bound <= cost_of(packing, *found.fleet));

  const Minimum again = minimise(packing, std::nullopt, Aim::near_enough, 0.3, two);
  CHECK(again.fleet == found.fleet);
  CHECK(again.lower_bound == found.lower_bound);
}

TEST_CASE("a list of sizes finds just those that are no larger, though their digests tie") {
  for (std::size_t resources = 1; resources <= 6; ++resources) {
    CAPTURE(resources);
    test::Random random(resources);
    constexpr std::array amounts{0.0, 1.0, 0x1p40 - 1, 0x1p40, 0x1p40 + 1, 0x1p41 - 1, 0x1p41};
    std::vector<std::vector<double>> sizes(60);
    SizeList list;
    list.reset(std::vector(resources, amounts.back()));
    for (std::vector<double>& size : sizes) {
      while (size.size() < resources) size.push_back(amounts.at(random.between(0, 6)));
      list.add(size.data());
    }
    for (const std::vector<double>& size : sizes) {
      std::vector<std::size_t> expected;
      for (std::size_t at = sizes.size(); at-- > 0;) {
        if (std::ranges::equal(sizes[at], size, std::less_equal<>{})) expected.push_back(at);
      }
      std::vector<std::size_t> seen;
      std::int64_t work = 0;
      list.any_no_larger(size.data(), work, [&](std::size_t at, const double*) {
        seen.push_back(at);
        return false;
      });
      CHECK(seen == expected);
    }
  }
}

}  // namespace
}  // namespace poolwright
