// Foresees the next period of a series that repeats.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace poolwright {

/// The next `period` values after `past`, which holds two or more whole periods. None is negative.
std::vector<double> foresee(std::span<const double> past, std::size_t period);

}  // namespace poolwright
