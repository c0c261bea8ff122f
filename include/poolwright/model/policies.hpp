// The objects by which a cluster changes or refuses a pod before any scheduler sees it.
#pragma once

namespace poolwright {

struct Policies {};

}  // namespace poolwright
