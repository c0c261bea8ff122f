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

struct Piece {
  const Amounts* size;
  const double* rough_size;
  Wide value;
  std::int64_t copies;
  Wide surplus = 0;
};

class Search {
 public:
  /// `everything` is the worth of all the pieces together, which is more than the charge.
  Search(const Packing& packing, const Amounts& whole, Wide everything, Monitor& monitor)
      : gates_(packing.gates),
        whole_(whole),
        scale_((Wide{1} << 110) / std::max<Wide>(everything, 1)),
        monitor_(monitor) {}

  bool exceeds(std::vector<Piece> pieces, const Amounts& room, Wide charge, std::vector<Wide> prices) {
    if (charge < 0) return true;
    for (Piece& piece : pieces) {
      for (std::size_t r = 0; r < room.size(); ++r) {
        const std::int64_t size = (*piece.size)[r];
        if (Wide{size} * piece.copies > room[r]) piece.copies = room[r] / size;
      }
    }
    std::erase_if(pieces, [](const Piece& piece) { return piece.copies == 0; });
    while (!pieces.empty()) {
      count_work(pieces.size());
      if (slots(pieces, room) * std::ranges::max(pieces, {}, &Piece::value).value <= charge) return false;
      if (!narrow(pieces, room, charge, prices)) return false;
      prices = hint(pieces, room);
      if (!narrow(pieces, room, charge, prices)) return false;

      const auto next = std::ranges::max_element(pieces, {}, [this](const Piece& piece) {
        return std::pair(piece.surplus > -piece.value * (scale_ >> 24U), piece.value);
      });
      const Piece taken = *next;
      pieces.erase(next);
      for (std::int64_t count = taken.copies; count > 0; --count) {
        const Amounts left = room_after(room, *taken.size, count);
        if (std::ranges::min(left) >= 0 && exceeds(pieces, left, charge - count * taken.value, prices))
          return true;
        if (count < taken.copies) continue;
        std::erase_if(pieces, [&](const Piece& other) {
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

  void count_work(std::size_t pieces) {
    monitor_.poll();
    work_ += static_cast<std::int64_t>(pieces) + 10;
    if (work_ > most_work)
      throw Refuted{"the check ran out of work, so the bound is neither proven nor disproven"};
  }

  static Wide slots(const std::vector<Piece>& pieces, const Amounts& room) {
    std::int64_t most = 0;
    for (const Piece& piece : pieces) most += piece.copies;
    for (std::size_t r = 0; r < room.size(); ++r) {
      std::int64_t least = INT64_MAX;
      for (const Piece& piece : pieces) least = std::min(least, (*piece.size)[r]);
      if (least > 0) most = std::min(most, room[r] / least);
    }
    return most;
  }

  /// Drops the pieces that the bound at `prices` rules out. Returns whether any are left.
  bool narrow(std::vector<Piece>& pieces, const Amounts& room, Wide charge,
              const std::vector<Wide>& prices) const {
    const auto worth = [&](const Amounts& amounts) {
      Wide total = 0;
      for (std::size_t r = 0; r < amounts.size(); ++r) total += prices[r] * amounts[r];
      return total;
    };
    Wide spare = worth(room) - (charge + 1) * scale_;
    for (Piece& piece : pieces) {
      piece.surplus = piece.value * scale_ - worth(*piece.size);
      if (piece.surplus > 0) spare += piece.surplus * piece.copies;
    }
    std::erase_if(pieces, [&](const Piece& piece) { return spare + std::min<Wide>(piece.surplus, 0) < 0; });
    return !pieces.empty();
  }

  std::vector<Wide> hint(const std::vector<Piece>& pieces, const Amounts& room) {
    offers_.clear();
    for (const Piece& piece : pieces) {
      const auto value = static_cast<double>(static_cast<std::int64_t>(piece.value));
      offers_.push_back({piece.rough_size, value, static_cast<double>(piece.copies), value});
    }
    const std::vector<double> rough_room(room.begin(), room.end());
    ResourcePricer::Basis basis(room.size());
    pricer_.solve(rough_room, offers_, basis);
    std::vector<Wide> prices(room.size());
    for (std::size_t r = 0; r < room.size(); ++r) {
      const double scaled = basis.prices[r] * static_cast<double>(scale_);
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
  std::vector<Piece> pieces;
  for (const std::size_t item : items) {
    const Amounts& size = packing.items[item].size;
    const auto rough = rough_sizes.insert(rough_sizes.end(), size.begin(), size.end());
    pieces.push_back(
        {&size, &*rough, values[item], std::min(packing.items[item].demand, packing.items[item].per_bin)});
  }
  const Amounts usable = in_whole_grains(packing, items, room);
  return Search(packing, usable, everything, monitor)
      .exceeds(std::move(pieces), usable, charge, std::vector<Wide>(room.size()));
}

}  // namespace poolwright
