// Least squares on a trend, a constant and the first K harmonics of the period:
//   y(t) = a t + b + sum_{k <= K} c_k cos(2 pi k t) + s_k sin(2 pi k t),  with t in periods.
// More harmonics follow sharper edges, and more of the noise. So K, and whether there is a trend, are those
// that best foresee the last period from the ones before it. Every candidate's normal equations are a block
// of one Gram matrix, which is well conditioned, as harmonics are orthogonal over whole periods.
// Harmonics ring at a step, so the last candidate has a term for each place in the period: its mean.
#include "forecast/seasonal.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace poolwright {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Older periods say little about the next.
constexpr Index most_periods = 8;
/// A larger model is taken only if its squared error is under this share of the best so far.
constexpr double earns_its_place = 0.99;

/// The columns that a candidate uses.
struct Terms {
  Index first = 1;  ///< 0 takes in the trend.
  Index count = 1;
};

MatrixXd design_of(Index rows, Index period, Index harmonics) {
  MatrixXd design(rows, 2 + 2 * harmonics);
  const auto length = static_cast<double>(period);
  for (Index row = 0; row < rows; ++row) {
    design(row, 0) = static_cast<double>(row) / length;
    design(row, 1) = 1;
    for (Index k = 1; k <= harmonics; ++k) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(k * row % period) / length;
      design(row, 2 * k) = std::cos(angle);
      design(row, 2 * k + 1) = std::sin(angle);
    }
  }
  return design;
}

/// Fits the first rows of a design, and foresees the period after them.
class Fit {
 public:
  Fit(const MatrixXd& design, const VectorXd& values, Index period)
      : gram_(design.topRows(values.size()).transpose() * design.topRows(values.size())),
        moments_(design.topRows(values.size()).transpose() * values),
        next_(design.middleRows(values.size(), period)) {}

  [[nodiscard]] VectorXd next_period(Terms terms) const {
    const MatrixXd block = gram_.block(terms.first, terms.first, terms.count, terms.count);
    const VectorXd weights = block.llt().solve(moments_.segment(terms.first, terms.count));
    return (next_.middleCols(terms.first, terms.count) * weights).cwiseMax(0.0);
  }

 private:
  MatrixXd gram_;
  VectorXd moments_;
  MatrixXd next_;
};

VectorXd mean_period(const VectorXd& values, Index period) {
  return values.reshaped(period, values.size() / period).rowwise().mean();
}

}  // namespace

std::vector<double> foresee(std::span<const double> past, std::size_t period) {
  past = past.last(std::min(past.size(), most_periods * period));
  const auto width = static_cast<Index>(period);
  const VectorXd values = Eigen::Map<const VectorXd>(past.data(), std::ssize(past));
  const Index harmonics = width / 6;
  const MatrixXd design = design_of(values.size() + width, width, harmonics);

  const VectorXd earlier = values.head(values.size() - width);
  const Fit trial(design, earlier, width);
  const bool shows_trend = values.size() >= 3 * width;  // Within one period, a trend is just more harmonics.
  Terms best;
  double least = std::numeric_limits<double>::infinity();
  for (Index k = 0;; k = std::min(harmonics, std::max(k + 1, k * 3 / 2))) {
    for (Index first = 1; first >= (shows_trend ? 0 : 1); --first) {
      const Terms terms{first, 2 + 2 * k - first};
      const double error = (trial.next_period(terms) - values.tail(width)).squaredNorm();
      if (error >= earns_its_place * least) continue;
      least = error;
      best = terms;
    }
    if (k == harmonics) break;
  }
  const bool by_means =
      (mean_period(earlier, width) - values.tail(width)).squaredNorm() < earns_its_place * least;
  const VectorXd next = by_means ? mean_period(values, width) : Fit(design, values, width).next_period(best);
  return {next.data(), next.data() + next.size()};
}

}  // namespace poolwright
