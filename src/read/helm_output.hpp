// What Helm prints around the manifests that it renders.
#pragma once

#include <string>

namespace poolwright {

/// Drops the lines about a pulled chart, and the head and notes of a dry run. The rest keep their line
/// numbers.
std::string without_helm_messages(std::string text);

}  // namespace poolwright
