// libFuzzer's entry points. Changing bytes at random seldom leaves a file that parses, so half of the changes
// are to whole numbers and lines.
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <span>

#include "fuzz.hpp"

namespace {

constexpr std::array extremes{"0",
                              "-1",
                              "1",
                              "3",
                              "0.0001",
                              "999",
                              "99999",
                              "1e308",
                              "1e-99",
                              "NaN",
                              "2147483647",
                              "4294967296",
                              "7Ei",
                              "1099511627775",
                              "1e12",
                              "1e15",
                              "16777217",
                              "9007199254740992",
                              "9223372036854775807"};

void replace_number(std::string& text, std::size_t from, const char* with) {
  const std::size_t start = text.find_first_of("0123456789", from);
  if (start == std::string::npos) return;
  text.replace(start, text.find_first_not_of("0123456789.", start) - start, with);
}

/// The line around `at`, as a start and a length.
std::pair<std::size_t, std::size_t> line_at(const std::string& text, std::size_t at) {
  const std::size_t start = text.rfind('\n', at) + 1;
  return {start, std::min(text.find('\n', start), text.size()) + 1 - start};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  std::mt19937 random(seed);
  const auto change = random() % 8;
  if (size == 0 || change >= 4) return LLVMFuzzerMutate(data, size, most);
  const std::span bytes(data, size);
  std::string text(bytes.begin(), bytes.end());
  const std::size_t at = random() % size;
  const auto [start, length] = line_at(text, random() % size);
  if (change == 0) {
    text.erase(start, length);
  } else if (change == 1) {
    text.insert(line_at(text, at).first, text.substr(start, length));
  } else {
    replace_number(text, at, extremes.at(random() % extremes.size()));
  }
  text.resize(std::min(text.size(), most));
  std::ranges::copy(text, data);
  return text.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  poolwright::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
