// The forms in which the API server refuses a pod.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace poolwright {

struct Refusal {
  int code = 0;  ///< The HTTP status.
  std::string message;
};

/// `owner` is the name of a workload or DaemonSet. It stands in for the name that its controller would make
/// up.
Refusal forbidden(std::string_view owner, std::string_view cause);
Refusal invalid(std::string_view owner, std::string_view cause);

/// The message of either, for a pod of another owner.
std::string readdressed(std::string message, std::string_view owner);

/// One cause as it is; several in brackets, each once. Empty for none.
std::string aggregate(std::span<const std::string> causes);

}  // namespace poolwright
