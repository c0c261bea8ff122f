#pragma once

#include "problem/certificate.hpp"
#include "verify/audit.hpp"

namespace poolwright {

/// The bound that the parts prove on any packing of the lots. Throws Refuted if any step of them is wrong.
Score check_parts(const Audit& audit, std::span<const Lot> lots, std::span<const CertifiedPart> parts);

}  // namespace poolwright
