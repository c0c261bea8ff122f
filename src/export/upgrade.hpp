#pragma once

#include <poolwright/export.hpp>

#include "export/bundle.hpp"

namespace poolwright {

/// Turns Karpenter's older objects into those of v1 that do the same, and gives each NodePool what the API
/// server requires of it. The bundle is left settled.
void upgrade_karpenter(Bundle& bundle, Cloud cloud, const ExportOptions& options);

}  // namespace poolwright
