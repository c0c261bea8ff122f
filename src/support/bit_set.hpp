#pragma once

#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace poolwright {

/// A set of small indices. Sets that meet in one operation have the same size.
class BitSet {
 public:
  BitSet() = default;
  explicit BitSet(std::size_t size) : words_((size + 63) / 64) {}

  void insert(std::size_t index) { words_[index / 64] |= bit(index); }
  void erase(std::size_t index) { words_[index / 64] &= ~bit(index); }
  void clear() { words_.assign(words_.size(), 0); }
  [[nodiscard]] bool contains(std::size_t index) const { return (words_[index / 64] & bit(index)) != 0; }

  [[nodiscard]] bool empty() const { return !intersects(*this); }

  [[nodiscard]] bool intersects(const BitSet& other) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      if ((words_[i] & other.words_[i]) != 0) return true;
    }
    return false;
  }

  [[nodiscard]] bool includes(const BitSet& other) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      if ((other.words_[i] & ~words_[i]) != 0) return false;
    }
    return true;
  }

  BitSet& operator&=(const BitSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
    return *this;
  }

  BitSet& operator|=(const BitSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }

  BitSet& operator-=(const BitSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
    return *this;
  }

  friend BitSet operator-(BitSet a, const BitSet& b) { return a -= b; }
  friend BitSet operator&(BitSet a, const BitSet& b) { return a &= b; }
  friend auto operator<=>(const BitSet&, const BitSet&) = default;

  /// The least member. The set is not empty.
  [[nodiscard]] std::size_t first() const {
    std::size_t i = 0;
    while (words_[i] == 0) ++i;
    return i * 64 + std::countr_zero(words_[i]);
  }

  /// In rising order.
  [[nodiscard]] std::vector<std::size_t> members() const {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (std::uint64_t word = words_[i]; word != 0; word &= word - 1) {
        found.push_back(i * 64 + std::countr_zero(word));
      }
    }
    return found;
  }

 private:
  static std::uint64_t bit(std::size_t index) { return std::uint64_t{1} << (index % 64); }

  std::vector<std::uint64_t> words_;
};

}  // namespace poolwright
