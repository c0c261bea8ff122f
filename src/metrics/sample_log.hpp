// One series' samples, packed. They are kept, not summed on arrival, as a later file may repeat them, fall
// between them or settle their unit.
//
// A sample is a tag byte. Its top bit says that the time step has changed, and the new one follows as a
// varint. The rest is a whole value up to 100, or says that the value is absent or follows in four bytes.
#pragma once

#include <cstdint>
#include <vector>

namespace poolwright {

class SampleLog {
 public:
  static constexpr std::int32_t one = 10'000'000;  ///< Values are in these parts, from 0 to 100 ones.
  static constexpr std::int32_t absent = -1;

  void push(std::int64_t time, std::int32_t value) {
    // Doubling would leave up to half of the largest thing that we hold unused.
    if (bytes_.size() + longest > bytes_.capacity()) bytes_.reserve(bytes_.size() * 5 / 4 + 2 * longest);
    const std::int64_t step = time - time_;
    unsigned tag = value % one == 0 ? static_cast<unsigned>(value / one) : fraction_tag;
    if (value == absent) tag = absent_tag;
    put(tag | (step == step_ ? 0U : more));
    if (step != step_) {
      auto folded = static_cast<std::uint64_t>(step < 0 ? -2 * step - 1 : 2 * step);
      for (; folded >= more; folded >>= 7U) put(folded | more);
      put(folded);
    }
    for (unsigned shift = 0; tag == fraction_tag && shift < 32; shift += 8)
      put(static_cast<std::uint32_t>(value) >> shift);
    time_ = time;
    step_ = step;
  }

  /// Calls `visit(time, value)` in the order of arrival.
  void replay(const auto& visit) const {
    std::int64_t time = 0;
    std::int64_t step = 0;
    for (auto at = bytes_.begin(); at != bytes_.end();) {
      const unsigned first = *at++;
      if ((first & more) != 0) {
        std::uint64_t folded = 0;
        for (unsigned shift = 0, byte = more; (byte & more) != 0; shift += 7) {
          byte = *at++;
          folded |= std::uint64_t{byte & ~more} << shift;
        }
        const auto half = static_cast<std::int64_t>(folded / 2);
        step = folded % 2 == 0 ? half : -half - 1;
      }
      const unsigned tag = first & ~more;
      std::uint32_t value = tag < fraction_tag ? tag * one : 0;
      for (unsigned shift = 0; tag == fraction_tag && shift < 32; shift += 8)
        value |= std::uint32_t{*at++} << shift;
      visit(time += step, tag == absent_tag ? absent : static_cast<std::int32_t>(value));
    }
  }

 private:
  static constexpr unsigned fraction_tag = 101;
  static constexpr unsigned absent_tag = 102;
  static constexpr unsigned more = 0x80;
  static constexpr std::size_t longest = 15;  ///< Bytes in a sample.

  void put(std::uint64_t byte) { bytes_.push_back(static_cast<std::uint8_t>(byte)); }

  std::vector<std::uint8_t> bytes_;
  std::int64_t time_ = 0;
  std::int64_t step_ = 0;
};

}  // namespace poolwright
