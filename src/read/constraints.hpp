// The selector, taint and toleration blocks that pods and pools share.
#pragma once

#include <poolwright/model/constraints.hpp>

#include "read/field.hpp"

namespace poolwright {

Requirement read_requirement(const Field& field);
Taint read_taint(const Field& field);
Toleration read_toleration(const Field& field);

}  // namespace poolwright
