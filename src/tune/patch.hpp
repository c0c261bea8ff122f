// Writes a design into the input's files.
#pragma once

#include <span>

#include "tune/design.hpp"
#include "tune/knobs.hpp"
#include "tune/study.hpp"

namespace poolwright::tuning {

/// The input with the design applied, and a table of the period's jobs.
Bundle patched_input(const Study& study, std::span<const Knob> knobs, const Design& design,
                     const Period& period);

}  // namespace poolwright::tuning
