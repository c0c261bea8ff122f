// The selector, taint and toleration blocks that pods and pools share.
#pragma once

#include <poolwright/model/constraints.hpp>

#include "document/field.hpp"

namespace poolwright {

Requirement read_requirement(const Field& field);
/// A `labelSelector`. All of its requirements must hold.
std::vector<Requirement> read_label_selector(const Field& field);
Taint read_taint(const Field& field);
Toleration read_toleration(const Field& field);

/// `NoSchedule` in any case, or `NO_SCHEDULE` as the clouds' APIs have it.
std::optional<Effect> effect_spelled(std::string_view text);

}  // namespace poolwright
