#include "schedule/limit_range.hpp"

#include <array>
#include <charconv>

#include "schedule/refusal.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using Causes = std::vector<std::string>;

const ApiQuantity* find(const ApiQuantities& quantities, const std::string& name) {
  const auto found = quantities.find(name);
  return found == quantities.end() ? nullptr : &found->second;
}

void fill(ApiQuantities& into, const ApiQuantities& from) { into.insert(from.begin(), from.end()); }

std::string six_decimals(double value) {
  std::array<char, 64> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed, 6).ptr};
}

// Each of these three gives the end of a message, or nothing if the bound holds.

std::string below(Quantity least, const ApiQuantity* request, const ApiQuantity* limit) {
  if (request == nullptr) return ".  No request is specified";
  if (request->value < least) return cat(", but request is ", to_string(*request));
  return limit != nullptr && limit->value < least ? cat(", but limit is ", to_string(*limit)) : "";
}

std::string above(Quantity most, const ApiQuantity* request, const ApiQuantity* limit) {
  if (limit == nullptr) return ".  No limit is specified";
  if (limit->value > most) return cat(", but limit is ", to_string(*limit));
  return request != nullptr && request->value > most ? cat(", but request is ", to_string(*request)) : "";
}

std::string too_far_apart(Quantity most, const ApiQuantity* request, const ApiQuantity* limit) {
  if (request == nullptr || request->value == 0) return ", but no request is specified or request is 0";
  if (limit == nullptr || limit->value == 0) return ", but no limit is specified or limit is 0";
  // In doubles, as Kubernetes 1.34 has it: rounding can refuse a ratio that is exactly at the bound.
  const double ratio = static_cast<double>(limit->value) / static_cast<double>(request->value);
  return ratio * 1000 > static_cast<double>(most) ? cat(", but provided ratio is ", six_decimals(ratio)) : "";
}

std::string invalid_value(std::string_view path, const ApiQuantity& value, std::string_view rule) {
  return cat(path, ": Invalid value: \"", to_string(value), "\": ", rule);
}

void validate_container(const std::string& path, const ResourceSpec& spec, Causes& causes) {
  const auto whole = [&](std::string_view block, const std::string& name, const ApiQuantity& amount) {
    if (!is_extended(name) || amount.value % 1000 == 0) return;
    causes.push_back(invalid_value(cat(path, block, '[', name, ']'), amount, "must be an integer"));
  };
  for (const auto& [name, limit] : spec.limits) whole(".limits", name, limit);
  for (const auto& [name, request] : spec.requests) {
    whole(".requests", name, request);
    const ApiQuantity* limit = find(spec.limits, name);
    const bool exact = !may_overcommit(name);
    if (limit == nullptr) {
      if (!exact) continue;
      causes.push_back(
          cat(path, ".limits: Required value: Limit must be set for non overcommitable resources"));
    } else if (exact ? request.value != limit->value : request.value > limit->value) {
      causes.push_back(invalid_value(
          cat(path, ".requests"), request,
          cat("must be ", exact ? "" : "less than or ", "equal to ", name, " limit of ", to_string(*limit))));
    }
  }
}

void validate_pod_level(const DeclaredPod& pod, Causes& causes) {
  if (pod.pod_level.requests.empty()) return;
  for (const auto& [name, total] : container_requests(pod)) {
    const ApiQuantity* request = find(pod.pod_level.requests, name);
    if (request == nullptr || request->value >= total.value) continue;
    causes.push_back(invalid_value(
        cat("spec.resources.requests[", name, ']'), *request,
        cat("must be greater than or equal to aggregate container requests of ", to_string(total))));
  }
  for (std::size_t i = 0; i < pod.containers.size(); ++i) {
    for (const auto& [name, limit] : pod.containers[i].resources.limits) {
      const ApiQuantity* most = find(pod.pod_level.limits, name);
      if (most == nullptr || limit.value <= most->value) continue;
      causes.push_back(invalid_value(cat("spec.resources.containers[", i, "][", name, "].limits"), limit,
                                     cat("must be less than or equal to pod limits of ", to_string(*most))));
    }
  }
}

}  // namespace

LimitRules::Bounds::Bounds(const LimitRange::Bounds& texts)
    : min(parse_quantities(texts.min)),
      max(parse_quantities(texts.max)),
      ratio(parse_quantities(texts.max_limit_request_ratio)) {}

void LimitRules::Bounds::check(std::string_view type, const ResourceSpec& spec, Causes& causes) const {
  const auto check_each = [&](const ApiQuantities& bounds, auto breach, const char* before,
                              const char* after) {
    for (const auto& [name, bound] : bounds) {
      const std::string ending = breach(bound.value, find(spec.requests, name), find(spec.limits, name));
      if (!ending.empty()) causes.push_back(cat(before, name, after, type, " is ", to_string(bound), ending));
    }
  };
  check_each(min, below, "minimum ", " usage per ");
  check_each(max, above, "maximum ", " usage per ");
  check_each(ratio, too_far_apart, "", " max limit to request ratio per ");
}

LimitRules::LimitRules(const LimitRange& range)
    : range_(&range),
      container_(range.container),
      pod_(range.pod),
      defaults_{parse_quantities(range.default_requests), parse_quantities(range.default_limits)} {
  fill(defaults_.limits, container_.max);
  fill(defaults_.requests, defaults_.limits);
  fill(defaults_.requests, container_.min);
}

void LimitRules::fill_defaults(DeclaredPod& pod) const {
  for (auto* list : {&pod.containers, &pod.init_containers}) {
    for (DeclaredContainer& container : *list) {
      fill(container.resources.limits, defaults_.limits);
      fill(container.resources.requests, defaults_.requests);
    }
  }
}

std::string LimitRules::breaches(const DeclaredPod& pod) const {
  Causes causes;
  for (const auto* list : {&pod.containers, &pod.init_containers}) {
    for (const DeclaredContainer& container : *list)
      container_.check("Container", container.resources, causes);
  }
  pod_.check("Pod", totals_before_overhead(pod), causes);
  return aggregate(causes);
}

std::string why_invalid(const DeclaredPod& pod) {
  Causes causes;
  for (std::size_t i = 0; i < pod.containers.size(); ++i) {
    validate_container(cat("spec.containers[", i, "].resources"), pod.containers[i].resources, causes);
  }
  for (std::size_t i = 0; i < pod.init_containers.size(); ++i) {
    validate_container(cat("spec.initContainers[", i, "].resources"), pod.init_containers[i].resources,
                       causes);
  }
  validate_pod_level(pod, causes);
  return aggregate(causes);
}

}  // namespace poolwright
