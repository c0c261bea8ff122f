// A revised dual simplex with bound flipping. Offers with a surplus are taken in full, and prices move until
// the resources suffice. The program has one row for each resource, usually three, and is solved at every
// node of every pricing search, a pivot or two from the last. Setting up Clp would take a hundred times
// longer.
#include "support/resource_prices.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace poolwright {

ResourcePricer::Basis::Basis(std::size_t resources) : inverse(resources * resources), prices(resources) {
  for (std::size_t r = 0; r < resources; ++r) {
    members.push_back({.resource = r});
    inverse[r * resources + r] = 1;
  }
}

/// `Rows` is the number of resources, which unrolls the loops over them, or 0 for any number.
template <std::size_t Rows>
class ResourcePricer::Simplex {
 public:
  Simplex(ResourcePricer& scratch, std::span<const double> room, std::span<Offer> offers, Basis& basis)
      : own_(scratch), room_(room), offers_(offers), basis_(basis) {
    const std::size_t width = offers.size() + rows();
    if (own_.side_.size() <= width) {
      own_.side_.resize(width + 1);
      own_.row_.resize(width);
      own_.crossings_.resize(width + 1);
    }
    own_.left_.assign(room.begin(), room.end());
    own_.column_.resize(rows());
    own_.variables_.assign(rows(), width);
    for (std::size_t j = 0; j < offers.size(); ++j) {
      own_.side_[j] = offers[j].surplus > 0 ? 1 : -1;
      for (std::size_t i = 0; i < rows(); ++i) {
        if (basis.members[i].size == offers[j].size) own_.side_[own_.variables_[i] = j] = 0;
      }
      take(j, own_.side_[j] > 0 ? 1 : 0);
    }
    for (std::size_t r = 0; r < rows(); ++r) own_.side_[offers.size() + r] = -1;
    for (std::size_t i = 0; i < rows(); ++i) {
      if (basis.members[i].size == nullptr)
        own_.side_[own_.variables_[i] = offers.size() + basis.members[i].resource] = 0;
    }
  }

  int run() {
    constexpr int most_pivots = 40;
    int pivots = 0;
    while (pivots < most_pivots && step()) ++pivots;
    if (pivots == 0) return 0;
    for (double& price : basis_.prices) price = std::max(price, 0.0);
    for (Offer& offer : offers_) offer.surplus = offer.value - dot(basis_.prices.data(), offer.size);
    return pivots;
  }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  [[nodiscard]] std::size_t rows() const { return Rows == 0 ? room_.size() : Rows; }
  [[nodiscard]] double* inverse(std::size_t row) const { return &basis_.inverse[row * rows()]; }
  /// Slacks are measured in shares of the room, so that one tolerance suits bytes and GPUs.
  [[nodiscard]] double unit(std::size_t resource) const { return std::max(room_[resource], 1.0); }

  [[nodiscard]] double dot(const double* a, const double* b) const {
    double sum = 0;
    const std::size_t count = rows();
#pragma GCC unroll 4
    for (std::size_t r = 0; r < count; ++r) sum += a[r] * b[r];
    return sum;
  }

  [[nodiscard]] double most(std::size_t variable) const {
    if (variable < offers_.size()) return offers_[variable].copies;
    return variable < offers_.size() + rows() ? infinity : 0;
  }

  void take(std::size_t offer, double share) {
    const double copies = share * offers_[offer].copies;
    const std::size_t count = rows();
#pragma GCC unroll 4
    for (std::size_t r = 0; r < count; ++r) own_.left_[r] -= copies * offers_[offer].size[r];
  }

  /// Mends the member that is furthest outside its bounds. False if none is.
  bool step() {
    std::size_t row = 0;
    double worst = 0;
    double scale = 0;  // Of the row, and positive if its member is too high.
    for (std::size_t i = 0; i < rows(); ++i) {
      const Basis::Member& member = basis_.members[i];
      const double per_unit = member.size == nullptr ? 1 / unit(member.resource) : 1;
      const double level = dot(inverse(i), own_.left_.data());
      if (const double outside = per_unit * std::max(-level, level - most(own_.variables_[i]));
          outside > worst) {
        worst = outside;
        row = i;
        scale = level > 0 ? per_unit : -per_unit;
      }
    }
    if (worst < 1e-9) return false;
    const std::optional<std::size_t> entering =
        flip_until_mended(list_crossings(row, scale), worst / std::abs(scale));
    if (entering) pivot(row, *entering, scale > 0);
    return entering.has_value();
  }

  /// The variables that could mend the row, each with how far prices must move for it to change sides.
  std::span<std::pair<double, std::size_t>> list_crossings(std::size_t row, double scale) {
    constexpr double least_help = 1e-10;
    std::size_t count = 0;
    const auto list = [&](std::size_t j, double cell, double surplus, double per_unit) {
      own_.row_[j] = cell;
      const double help = -own_.side_[j] * cell * scale;
      own_.crossings_[count] = {std::abs(surplus / cell), j};
      count += help * per_unit > least_help ? 1 : 0;
    };
    for (std::size_t j = 0; j < offers_.size(); ++j)
      list(j, dot(inverse(row), offers_[j].size), offers_[j].surplus, 1);
    for (std::size_t r = 0; r < rows(); ++r)
      list(offers_.size() + r, inverse(row)[r], basis_.prices[r], unit(r));
    return std::span(own_.crossings_).first(count);
  }

  /// Variables flip in order of crossing. Returns the first that need not flip all the way.
  std::optional<std::size_t> flip_until_mended(std::span<std::pair<double, std::size_t>> crossings,
                                               double excess) {
    constexpr int scans_before_heap = 6;  // From a near basis, few flip.
    for (int flips = 0; !crossings.empty(); ++flips) {
      if (flips < scans_before_heap) {
        std::size_t first = 0;
        double least = infinity;
        for (std::size_t k = 0; k < crossings.size(); ++k) {
          first = crossings[k].first < least ? k : first;
          least = std::min(least, crossings[k].first);
        }
        std::swap(crossings[first], crossings.back());
      } else {
        if (flips == scans_before_heap) std::ranges::make_heap(crossings, std::greater<>{});
        std::ranges::pop_heap(crossings, std::greater<>{});
      }
      const std::size_t j = crossings.back().second;
      crossings = crossings.first(crossings.size() - 1);
      excess -= std::abs(own_.row_[j]) * most(j);
      if (excess <= 0 || crossings.empty()) return j;
      own_.side_[j] *= -1;
      take(j, own_.side_[j]);
    }
    return std::nullopt;
  }

  void pivot(std::size_t row, std::size_t entering, bool leaves_at_most) {
    const bool is_offer = entering < offers_.size();
    const std::size_t resource = is_offer ? 0 : entering - offers_.size();
    const double step =
        (is_offer ? offers_[entering].surplus : -basis_.prices[resource]) / own_.row_[entering];
    for (std::size_t r = 0; r < rows(); ++r) basis_.prices[r] += step * inverse(row)[r];
    for (std::size_t j = 0; j < offers_.size(); ++j) offers_[j].surplus -= step * own_.row_[j];

    if (is_offer && own_.side_[entering] > 0) take(entering, -1);
    const std::size_t leaving = std::exchange(own_.variables_[row], entering);
    if (leaves_at_most && leaving < offers_.size()) take(leaving, 1);
    own_.side_[leaving] = leaves_at_most ? 1 : -1;
    own_.side_[entering] = 0;
    basis_.members[row] = {is_offer ? offers_[entering].size : nullptr, resource};

    for (std::size_t i = 0; i < rows(); ++i)
      own_.column_[i] = is_offer ? dot(inverse(i), offers_[entering].size) : inverse(i)[resource];
    const double reciprocal = 1 / own_.column_[row];
    for (std::size_t r = 0; r < rows(); ++r) inverse(row)[r] *= reciprocal;
    for (std::size_t i = 0; i < rows(); ++i) {
      if (i == row) continue;
      for (std::size_t r = 0; r < rows(); ++r) inverse(i)[r] -= own_.column_[i] * inverse(row)[r];
    }
  }

  ResourcePricer& own_;
  std::span<const double> room_;
  std::span<Offer> offers_;
  Basis& basis_;
};

int ResourcePricer::solve(std::span<const double> room, std::span<Offer> offers, Basis& basis) {
  switch (room.size()) {
    case 2:
      return Simplex<2>(*this, room, offers, basis).run();
    case 3:
      return Simplex<3>(*this, room, offers, basis).run();
    case 4:
      return Simplex<4>(*this, room, offers, basis).run();
    default:
      return Simplex<0>(*this, room, offers, basis).run();
  }
}

}  // namespace poolwright
