// A LimitRange's defaults and bounds, and the validation that a pod must pass once it has those defaults.
#pragma once

#include <poolwright/model/policies.hpp>

#include <string>

#include "model/requests.hpp"

namespace poolwright {

class LimitRules {
 public:
  /// The range must be valid, and outlive this.
  explicit LimitRules(const LimitRange& range);

  [[nodiscard]] const LimitRange& range() const { return *range_; }
  [[nodiscard]] const ResourceSpec& defaults() const { return defaults_; }

  void fill_defaults(DeclaredPod& pod) const;

  /// The bounds that the pod breaks, in the API server's words. Empty if none.
  [[nodiscard]] std::string breaches(const DeclaredPod& pod) const;

 private:
  struct Bounds {
    explicit Bounds(const LimitRange::Bounds& texts);
    void check(std::string_view type, const ResourceSpec& spec, std::vector<std::string>& causes) const;

    ApiQuantities min;
    ApiQuantities max;
    ApiQuantities ratio;
  };

  const LimitRange* range_;
  Bounds container_;
  Bounds pod_;
  ResourceSpec defaults_;
};

/// What defaults can make invalid in a pod that was valid as written, in the API server's words. Empty if
/// nothing.
std::string why_invalid(const DeclaredPod& pod);

}  // namespace poolwright
