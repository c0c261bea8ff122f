// The parts that result documents share.
#pragma once

#include <poolwright/decide.hpp>
#include <poolwright/error.hpp>
#include <poolwright/model/scenario.hpp>

#include "document/json_writer.hpp"

namespace poolwright {

/// Appends `file`, `line` and `column`, each null if unknown.
Json::Members with_place(Json::Members members, const Place& place);

/// Appends `autoscaler`, and `approximate`, which is true where its maker does not publish how it works.
Json::Members with_autoscaler(Json::Members members, Autoscaler autoscaler);

Json write_catalog(const Basis& basis);

/// Appends `catalog`, `assumptions` and `not_modelled`.
Json::Members with_basis(Json::Members members, const Basis& basis);

/// A document with schema `poolwright.diagnostics/v1`.
std::string to_json(const std::vector<Diagnostic>& diagnostics);

}  // namespace poolwright
