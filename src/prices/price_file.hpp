// What one price file says, whatever its format: machine types and parts, by cloud and region.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "catalog/price_list.hpp"

namespace poolwright {

inline constexpr Money highest_listed_price{100'000'000'000};
inline constexpr std::int64_t highest_listed_count = 1'000'000;
inline constexpr std::int64_t highest_listed_mib = std::int64_t{1} << 30U;

/// A machine type, or a part, as far as a file describes it. An on-demand offering with a zone says that the
/// type is sold there, even without a price.
struct Listing {
  Machine machine{};
  std::vector<std::int64_t Machine::*> lacks{};  ///< Counts that are stated to be zero, not just unknown.
  std::array<std::string, 2> dates{};            ///< Of its oldest on-demand and spot prices, if known.

  /// Adds one without a price if there is none.
  Offering& offering(CapacityType capacity_type, std::string_view zone);
  /// Of two prices for one offering, keeps the lower. False if they differ.
  bool offer(CapacityType capacity_type, std::string_view zone, Money price);
  /// Keeps the oldest. An empty date changes nothing.
  void date(CapacityType capacity_type, const std::string& day);
  [[nodiscard]] bool has_price() const;
};

/// Listings by name in any letter case, in the order of their first mention. References stay valid.
class Listings {
 public:
  /// Adds it if it is new.
  Listing& operator[](std::string_view name);
  [[nodiscard]] const Listing* find(std::string_view name) const;

  [[nodiscard]] auto begin() { return all_.begin(); }
  [[nodiscard]] auto end() { return all_.end(); }
  [[nodiscard]] auto begin() const { return all_.begin(); }
  [[nodiscard]] auto end() const { return all_.end(); }

 private:
  std::deque<Listing> all_;
  std::unordered_map<std::string, std::size_t> index_;
};

struct PriceSheet {
  Cloud cloud = Cloud::aws;
  std::string region{};  ///< Empty if the file does not say.
  Listings machines{};
  Listings parts{};  ///< By model, and priced by the piece, as PricedPart is.

  [[nodiscard]] bool has_price() const;
};

struct PriceFile {
  std::string name{};
  std::deque<PriceSheet> sheets{};
  std::vector<std::string> notes{};
  std::vector<std::pair<std::string_view, std::int64_t>> passed_over{};  ///< How many entries, by reason.

  /// Adds it if it is new.
  PriceSheet& sheet(Cloud cloud, std::string_view region);
  /// `reason` is a literal that can follow a count: `Windows`, `without a price`.
  void pass_over(std::string_view reason);
  /// `3 Windows, 1 reservation`.
  [[nodiscard]] std::string passed_over_counts() const;
};

/// A built-in table, as if it had been read.
PriceFile builtin_price_file(Cloud cloud);

/// Whether a GCP or Azure type belongs to a family that comes with GPUs or other chips.
bool comes_with_accelerator(Cloud cloud, std::string_view name);

/// Sets a machine's GPUs from a count such as 8 or 0.167, in thousandths. False if it is neither whole nor
/// one of a few equal parts.
bool set_gpu_count(Machine& machine, std::int64_t thousandths);

/// What a row of GCP's accelerators prices.
struct PartCount {
  std::string_view model;
  std::int64_t pieces = 1;

  [[nodiscard]] Money each(Money price) const { return {(price.micros + pieces / 2) / pieces}; }
};

/// `T4` twice is two GPUs; `tpu-v5p-8` once is four chips. Unset if the table of accelerators lacks it.
std::optional<PartCount> parts_named(std::string_view name, std::int64_t count);

/// As Karpenter spells EC2's words: `Radeon Pro V520` becomes `radeon-pro-v520`.
std::string label_spelling(std::string_view text);

}  // namespace poolwright
