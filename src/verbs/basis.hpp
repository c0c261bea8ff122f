#pragma once

#include <poolwright/model/scenario.hpp>

#include <string>

#include "schedule/rules.hpp"

namespace poolwright {

/// Whether a result is a placement of all pods at once, or follows an autoscaler.
enum class Outlook { at_once, over_time };

/// The catalog, assumptions and omissions that every result about this scenario states.
Basis basis_of(const NodeOptions& options, Outlook outlook = Outlook::at_once);
/// The same, and what a placement under these rules cannot promise.
Basis basis_of(const Rules& rules);

void sort_by_place(std::vector<NotModelled>& notes);

// In price_basis.cpp.

/// Names the catalog, and adds its notes and whether its prices are old.
void describe_catalog(const Catalog& catalog, const std::string& today, Basis& basis);
void note_idle_overrides(const Scenario& scenario, Basis& basis);

}  // namespace poolwright
