#include "forecast/seasonal.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/random.hpp"

namespace poolwright::test {
namespace {

constexpr std::size_t period = 96;

std::vector<double> sampled(std::size_t periods, const auto& function) {
  std::vector<double> values;
  values.reserve(periods * period);
  for (std::size_t i = 0; i < periods * period; ++i)
    values.push_back(function(static_cast<double>(i) / period));
  return values;
}

double wave(double time) {
  return 10 + 4 * std::sin(2 * std::numbers::pi * time) + std::cos(6 * std::numbers::pi * time);
}

/// Of the last period of `truth`.
double error_of(std::span<const double> guess, std::span<const double> truth) {
  double sum = 0;
  for (std::size_t i = 0; i < period; ++i) sum += std::abs(guess[i] - truth.last(period)[i]);
  return sum / period;
}

TEST_CASE("waves on a trend are continued exactly") {
  const std::vector<double> all = sampled(5, [](double time) { return wave(time) + 2 * time; });
  CHECK(error_of(foresee(std::span(all).first(4 * period), period), all) < 1e-9);
}

TEST_CASE("noise is averaged out, where the last period would repeat it") {
  Random random(1);
  const std::vector<double> past = sampled(
      6, [&](double time) { return wave(time) + static_cast<double>(random.between(-200, 200)) / 100; });
  const std::vector<double> truth = sampled(1, wave);
  // Noise that is uniform within 2 has a mean size of 1. Seven terms from 576 points keep about a ninth.
  CHECK(error_of(std::span(past).last(period), truth) > 0.8);
  CHECK(error_of(foresee(past, period), truth) < 0.25);
}

TEST_CASE("a step is foreseen without an overshoot") {
  const std::vector<double> all = sampled(4, [](double time) { return std::fmod(time, 1) < 0.5 ? 1 : 5; });
  CHECK(error_of(foresee(std::span(all).first(3 * period), period), all) < 1e-9);
}

TEST_CASE("a falling load is never foreseen below zero, and none at all stays none") {
  const std::vector<double> falling = foresee(sampled(4, [](double time) { return 4.5 - time; }), period);
  CHECK(falling.front() == doctest::Approx(0.5));
  CHECK(falling.back() == 0);
  CHECK(std::ranges::max(foresee(std::vector<double>(2 * period), period)) == 0);
}

}  // namespace
}  // namespace poolwright::test
