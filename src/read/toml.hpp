// As much of TOML as Bottlerocket's user data needs.
#pragma once

#include "document/field.hpp"

namespace poolwright {

/// The tables and single values that a string holds, all as text, with the string's place. Arrays are
/// null. Absent if the string is not TOML.
Field embedded_toml(const Field& field);

}  // namespace poolwright
