#include "model/taints.hpp"

#include <algorithm>

#include "support/strings.hpp"

namespace poolwright {
namespace {

bool tolerates(const Toleration& toleration, const Taint& taint) {
  return (toleration.key.empty() || toleration.key == taint.key) &&
         (!toleration.effect || *toleration.effect == taint.effect) &&
         (!toleration.value || *toleration.value == taint.value);
}

}  // namespace

const Taint* untolerated(std::span<const Taint> taints, std::span<const Toleration> tolerations,
                         SoftTaints soft) {
  for (const Taint& taint : taints) {
    if (taint.effect == Effect::prefer_no_schedule && soft == SoftTaints::ignore) continue;
    if (std::ranges::none_of(tolerations, [&](const Toleration& one) { return tolerates(one, taint); })) {
      return &taint;
    }
  }
  return nullptr;
}

std::string to_string(const Taint& taint) {
  return cat(taint.key, taint.value.empty() ? "" : "=", taint.value, ':',
             name_in(effect_names, taint.effect));
}

}  // namespace poolwright
