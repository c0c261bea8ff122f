// Our own Load manifest, and the tables that need none.
#pragma once

#include <poolwright/model/scaling.hpp>

#include <vector>

#include "read/load_series.hpp"

namespace poolwright {

/// Adds the loads of a file that no manifest takes. Throws InputError if it was named and says too little.
void add_unclaimed_loads(const SeriesFile& file, std::vector<LoadSeries>& loads,
                         std::vector<NotModelled>& notes);

}  // namespace poolwright
