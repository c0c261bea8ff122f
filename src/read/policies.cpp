#include "read/objects.hpp"

namespace poolwright {

std::span<const Kind> policy_kinds() { return {}; }

}  // namespace poolwright
