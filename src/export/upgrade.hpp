#pragma once

#include <poolwright/export.hpp>

#include "export/bundle.hpp"

namespace poolwright {

/// Turns Karpenter's older objects into those of v1 that do the same, and gives pools and workloads what the
/// API server requires of them. The bundle is left settled.
void upgrade(Bundle& bundle, Cloud cloud, const ExportOptions& options);

/// In stand_ins.cpp.
void complete_workloads(Bundle& bundle);

}  // namespace poolwright
