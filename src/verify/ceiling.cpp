// An exhaustive search in integers, with two ways to cut it short.
//
// At any resource prices, a filling is worth at most the room at those prices plus every item's surplus over
// its resources. The prices come from floating point, but they are only a hint: bad ones make the search
// slower, never wrong.
//
// If some of an item is left over, no item that is at least as large and worth no more is needed.
#include "verify/ceiling.hpp"

#include <algorithm>
#include <numeric>

#include "support/resource_prices.hpp"
#include "verify/audit.hpp"

namespace poolwright {
namespace {

constexpr std::int64_t most_work = 2'000'000'000;

struct Choice {
  const Amounts* size;
  const double* rough_size;
  Wide value;
  std::int64_t copies;
  Wide surplus = 0;
};

class Search {
 public:
  /// `everything` is the worth of all the choices together, which is more than the charge.
  Search(const Packing& packing, const Amounts& whole, Wide everything, Monitor& monitor)
      : gates_(packing.gates),
        whole_(whole),
        scale_((Wide{1} << 110) / std::max<Wide>(everything, 1)),
        monitor_(monitor) {}

  bool exceeds(std::vector<Choice> choices, const Amounts& room, Wide charge, std::vector<Wide> prices) {
    if (charge < 0) return true;
    for (Choice& choice : choices) {
      for (std::size_t r = 0; r < room.size(); ++r) {
        const std::int64_t size = (*choice.size)[r];
        if (Wide{size} * choice.copies > room[r]) choice.copies = room[r] / size;
      }
    }
    std::erase_if(choices, [](const Choice& choice) { return choice.copies == 0; });
    while (!choices.empty()) {
      count_work(choices.size());
      if (slots(choices, room) * std::ranges::max(choices, {}, &Choice::value).value <= charge) return false;
      if (!narrow(choices, room, charge, prices)) return false;
      prices = hint(choices, room);
      if (!narrow(choices, room, charge, prices)) return false;

      const auto next = std::ranges::max_element(choices, {}, [this](const Choice& choice) {
        return std::pair(choice.surplus > -choice.value * (scale_ >> 24U), choice.value);
      });
      const Choice taken = *next;
      choices.erase(next);
      for (std::int64_t count = taken.copies; count > 0; --count) {
        const Amounts left = room_after(room, *taken.size, count);
        if (std::ranges::min(left) >= 0 && exceeds(choices, left, charge - count * taken.value, prices))
          return true;
        if (count < taken.copies) continue;
        std::erase_if(choices, [&](const Choice& other) {
          return other.value <= taken.value &&
                 std::ranges::equal(*taken.size, *other.size, std::less_equal<>{});
        });
      }
    }
    return false;
  }

 private:
  [[nodiscard]] Amounts room_after(Amounts room, const Amounts& size, std::int64_t count) const {
    for (const auto& [trigger, counted] : gates_) {
      if (size[trigger] > 0 && room[trigger] == whole_[trigger]) room[counted] -= gate_weight;
    }
    for (std::size_t r = 0; r < room.size(); ++r) room[r] -= count * size[r];
    return room;
  }

  void count_work(std::size_t choices) {
    monitor_.poll();
    work_ += static_cast<std::int64_t>(choices) + 10;
    if (work_ > most_work)
      throw Refuted{"the check ran out of work, so the bound is neither proven nor disproven"};
  }

  static Wide slots(const std::vector<Choice>& choices, const Amounts& room) {
    std::int64_t most = 0;
    for (const Choice& choice : choices) most += choice.copies;
    for (std::size_t r = 0; r < room.size(); ++r) {
      std::int64_t least = INT64_MAX;
      for (const Choice& choice : choices) least = std::min(least, (*choice.size)[r]);
      if (least > 0) most = std::min(most, room[r] / least);
    }
    return most;
  }

  /// Drops the choices that the bound at `prices` rules out. Returns whether any are left.
  bool narrow(std::vector<Choice>& choices, const Amounts& room, Wide charge,
              const std::vector<Wide>& prices) const {
    const auto worth = [&](const Amounts& amounts) {
      Wide total = 0;
      for (std::size_t r = 0; r < amounts.size(); ++r) total += prices[r] * amounts[r];
      return total;
    };
    Wide spare = worth(room) - (charge + 1) * scale_;
    for (Choice& choice : choices) {
      choice.surplus = choice.value * scale_ - worth(*choice.size);
      if (choice.surplus > 0) spare += choice.surplus * choice.copies;
    }
    std::erase_if(choices,
                  [&](const Choice& choice) { return spare + std::min<Wide>(choice.surplus, 0) < 0; });
    return !choices.empty();
  }

  std::vector<Wide> hint(const std::vector<Choice>& choices, const Amounts& room) {
    offers_.clear();
    for (const Choice& choice : choices) {
      const auto value = static_cast<double>(static_cast<std::int64_t>(choice.value));
      offers_.push_back({choice.rough_size, value, static_cast<double>(choice.copies)});
    }
    const std::vector<double> rough_room(room.begin(), room.end());
    std::vector<double> rough(room.size());
    pricer_.solve(rough_room, offers_, rough);
    std::vector<Wide> prices(room.size());
    for (std::size_t r = 0; r < room.size(); ++r) {
      const double scaled = rough[r] * static_cast<double>(scale_);
      if (scaled > 0 && scaled * std::max(rough_room[r], 1.0) < 0x1p112)
        prices[r] = static_cast<Wide>(scaled);
    }
    return prices;
  }

  const std::vector<Gate>& gates_;
  const Amounts& whole_;  ///< The room of the empty bin.
  Wide scale_;  ///< Resource prices are multiplied by this: as much as fits, as a byte is worth very little.
  Monitor& monitor_;
  std::int64_t work_ = 0;
  ResourcePricer pricer_;
  std::vector<ResourcePricer::Offer> offers_;
};

/// Every filling uses a multiple of the sizes' greatest common divisor, but for a gate's weight.
Amounts in_whole_grains(const Packing& packing, std::span<const std::size_t> items, Amounts room) {
  Amounts grain(room.size());
  for (const Gate& gate : packing.gates) grain[gate.counted] = 1;
  for (std::size_t r = 0; r < room.size(); ++r) {
    for (const std::size_t item : items) grain[r] = std::gcd(grain[r], packing.items[item].size[r]);
    if (grain[r] > 0) room[r] -= room[r] % grain[r];
  }
  return room;
}

}  // namespace

bool can_exceed(const Packing& packing, std::size_t bin, std::span<const Wide> values, Wide charge,
                Monitor& monitor) {
  const Amounts& room = packing.bins[bin].room;
  std::vector<std::size_t> items = packing.bins[bin].takes.members();
  std::erase_if(items, [&](std::size_t item) { return values[item] <= 0; });
  if (!packing.bins[bin].real)
    return charge < 0 || std::ranges::any_of(items, [&](std::size_t i) { return values[i] > charge; });

  Wide everything = 0;
  for (const std::size_t item : items) everything += values[item] * packing.items[item].demand;
  if (everything <= charge) return false;

  std::vector<double> rough_sizes;
  rough_sizes.reserve(items.size() * room.size());  // Choices point into it.
  std::vector<Choice> choices;
  for (const std::size_t item : items) {
    const Amounts& size = packing.items[item].size;
    const auto rough = rough_sizes.insert(rough_sizes.end(), size.begin(), size.end());
    choices.push_back(
        {&size, &*rough, values[item], std::min(packing.items[item].demand, packing.items[item].per_bin)});
  }
  const Amounts usable = in_whole_grains(packing, items, room);
  return Search(packing, usable, everything, monitor)
      .exceeds(std::move(choices), usable, charge, std::vector<Wide>(room.size()));
}

}  // namespace poolwright
