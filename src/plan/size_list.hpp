// Finding, among many sizes, those that are no larger than another in every resource.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace poolwright {

inline bool no_larger(const double* a, const double* b, std::size_t resources) {
  const auto holds = [&](std::size_t r) { return static_cast<unsigned>(a[r] <= b[r]); };
  if (resources == 3) return (holds(0) & holds(1) & holds(2)) != 0;  // The usual case, without a branch.
  unsigned all = 1;
  for (std::size_t r = 0; r < resources; ++r) all &= holds(r);
  return all != 0;
}

/// Each size has a digest: four of its resources as 15-bit shares of the room, each under a guard bit. One
/// subtraction compares all four, and only sizes that pass are compared in full.
class SizeList {
 public:
  /// Empties it. No size may exceed `room`.
  void reset(std::span<const double> room) {
    scales_.clear();
    for (const double amount : room) scales_.push_back(32767 / std::max(amount, 1.0));
    digests_.clear();
    sizes_.clear();
  }

  void add(const double* size) {
    digests_.push_back(digest_of(size));
    sizes_.insert(sizes_.end(), size, size + scales_.size());
  }

  /// Calls `enough(position, its size)` for those that are no larger than `size`, newest first, and stops if
  /// it returns true. Adds the cost to `work`, in the units of Budget.
  bool any_no_larger(const double* size, std::int64_t& work, const auto& enough) const {
    constexpr std::uint64_t guards = 0x8000'8000'8000'8000;
    const std::uint64_t limit = digest_of(size) | guards;
    std::size_t at = digests_.size();
    bool found = false;
    while (at > 0 && !found) {
      if (((limit - digests_[--at]) & guards) != guards) continue;
      const double* const other = &sizes_[at * scales_.size()];
      found = no_larger(other, size, scales_.size()) && enough(at, other);
      ++work;
    }
    work += 1 + static_cast<std::int64_t>((digests_.size() - at) / 8);
    return found;
  }

 private:
  [[nodiscard]] std::uint64_t digest_of(const double* size) const {
    std::uint64_t digest = 0;  // The last four stay in it.
    for (std::size_t r = 0; r < scales_.size(); ++r)
      digest = digest << 16U | static_cast<std::uint16_t>(size[r] * scales_[r]);
    return digest;
  }

  std::vector<double> scales_;
  std::vector<std::uint64_t> digests_;
  std::vector<double> sizes_;
};

}  // namespace poolwright
