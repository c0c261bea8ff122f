#pragma once

#include <poolwright/model/scenario.hpp>

#include "schedule/rules.hpp"

namespace poolwright {

/// The catalog, assumptions and omissions that every result about this scenario states.
Basis basis_of(const NodeOptions& options);
/// The same, and what a placement under these rules cannot promise.
Basis basis_of(const Rules& rules);

}  // namespace poolwright
