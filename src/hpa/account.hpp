// A sync in the words of a Decision.
#pragma once

#include <poolwright/decide.hpp>

#include "hpa/controller.hpp"

namespace poolwright::hpa {

ScalerStep account_of(const PodScaler& scaler, const Scale& scale, const Sync& sync);
/// For one whose target is not in the input, or cannot be scaled.
ScalerStep account_without_target(const PodScaler& scaler);

/// Why it did what it did, in a sentence.
std::string reason_of(const PodScaler& scaler, const Scale& scale, const Sync& sync);

}  // namespace poolwright::hpa
