// Seeded draws whose integers are the same with every standard library, as its distributions are not.
#pragma once

#include <cmath>
#include <cstdint>

namespace poolwright {

/// SplitMix64. Streams of one seed are independent, so a draw for one purpose moves none for another.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(seed) {
    state_ = next() ^ stream;
    state_ = next();
  }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
  }

  /// From 0 to `count` - 1.
  std::uint64_t below(std::uint64_t count) { return next() % count; }

  /// With a mean of 1. Its last bit may differ between libraries, as that of `std::log` does.
  double exponential() { return -std::log(static_cast<double>((next() >> 11U) + 1) * 0x1p-53); }

 private:
  std::uint64_t state_;
};

}  // namespace poolwright
