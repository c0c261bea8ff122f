// Pricing: the most valuable way to fill one bin.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "plan/size_list.hpp"
#include "problem/packing.hpp"
#include "support/monitor.hpp"
#include "support/resource_prices.hpp"

namespace poolwright {

class Knapsack {
 public:
  struct Query {
    std::span<const double> values;        ///< Of one of each item.
    std::span<const std::int64_t> demand;  ///< The most of each item to take.
    double wanted = 0;                     ///< Fillings worth more than this are returned.
    double tolerance = 0;                  ///< One worth under `wanted + tolerance` may be missed.
    std::int64_t work = 0;                 ///< The search gives up after this much.
  };

  struct Answer {
    std::vector<Pattern> patterns;  ///< The best last.
    double ceiling = 0;             ///< No filling is worth more, whether or not the search finished.
    bool finished = true;
    std::int64_t work = 0;
  };

  Knapsack(const Packing& packing, std::size_t bin);

  Answer solve(Query query, Monitor& monitor);

 private:
  using Offer = ResourcePricer::Offer;

  /// One node of the search.
  struct Level {
    std::vector<Offer> offers;  ///< Those that may still be added. Each fits.
    std::vector<double> room;
    ResourcePricer::Basis basis;  ///< It has the prices that the offers' surpluses are at.
    double value = 0;             ///< Of what is taken.
  };

  Answer solve_in_steps(const Query& query, Monitor& monitor);
  [[nodiscard]] std::size_t index_of(const Offer& offer) const {
    return (offer.size - sizes_.data()) / dimensions_;
  }
  [[nodiscard]] bool no_larger(const double* a, const double* b) const {
    return poolwright::no_larger(a, b, dimensions_);
  }
  [[nodiscard]] double worth(const double* size, const Level& level) const;
  [[nodiscard]] double copies_in(const Offer& offer, const std::vector<double>& room) const;
  bool pass_gates(const double* size, std::vector<double>& room) const;
  [[nodiscard]] double slots_in(const Level& level) const;
  [[nodiscard]] double ceiling_of(const Level& level) const;
  double reprice(Level& level);
  void drop_dominated(Level& level);
  void find_clashes(const Level& level);
  void fill_greedily(const Level& level);
  void search(std::size_t depth, bool priced);
  void descend(std::size_t depth, const Offer& offer, double count, bool priced);
  void record(double value);

  std::size_t bin_;
  std::vector<std::size_t> items_;  ///< Those that the bin takes.
  std::vector<double> copies_;      ///< The most of each that fits.
  // Only the resources that can run out. Amounts are at most 2^53, so doubles hold them exactly.
  std::size_t dimensions_ = 0;
  std::vector<double> sizes_;  ///< Item by item.
  std::vector<Gate> gates_;    ///< Those that can bind, in these dimensions. Bounds leave them out.

  // The state of one query. The root's prices last until the next.
  std::deque<Level> levels_;
  ResourcePricer pricer_;
  SizeList front_;
  std::vector<BitSet> clashes_;  ///< By item: those that no best filling needs beside it. May be empty.
  std::vector<Pattern::Entry> taken_;
  Answer answer_;
  double best_ = 0;
  double floor_ = 0;  ///< Nothing at or below this is sought.
  std::int64_t work_limit_ = 0;
  std::int64_t next_poll_ = 0;
  Monitor* monitor_ = nullptr;
};

}  // namespace poolwright
