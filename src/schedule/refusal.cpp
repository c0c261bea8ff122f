#include "schedule/refusal.hpp"

#include <algorithm>
#include <vector>

#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

std::string pod_name(std::string_view owner) {
  std::string name = short_name_in(owner);
  std::ranges::replace(name, '/', '-');
  return name;
}

}  // namespace

Refusal forbidden(std::string_view owner, std::string_view cause) {
  return {403, cat("pods \"", pod_name(owner), "\" is forbidden: ", cause)};
}

Refusal invalid(std::string_view owner, std::string_view cause) {
  return {422, cat("Pod \"", pod_name(owner), "\" is invalid: ", cause)};
}

std::string readdressed(std::string message, std::string_view owner) {
  const std::size_t start = message.find('"') + 1;
  return message.replace(start, message.find("\" is ", start) - start, pod_name(owner));
}

std::string aggregate(std::span<const std::string> causes) {
  std::vector<std::string> distinct;
  for (const std::string& cause : causes) {
    if (std::ranges::count(distinct, cause) == 0) distinct.push_back(cause);
  }
  return distinct.size() > 1 ? cat('[', join(distinct), ']') : join(distinct);
}

}  // namespace poolwright
