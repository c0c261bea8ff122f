#pragma once

#include <poolwright/model/policies.hpp>

namespace poolwright {

/// Throws InputError unless the policies hold what admission relies on. The reader gives better messages for
/// these faults; this covers policies built in code.
void validate(const Policies& policies);

}  // namespace poolwright
