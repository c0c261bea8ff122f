#pragma once

#include <poolwright/model/scenario.hpp>

#include "schedule/node_options.hpp"

namespace poolwright {

/// The catalog, assumptions and omissions that every result about this scenario states.
Basis basis_of(const NodeOptions& options);

}  // namespace poolwright
