// Tells a mistyped label from one that the input and the catalog merely do not know.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace poolwright {

inline constexpr std::string_view gpu_name_label = "karpenter.k8s.aws/instance-gpu-name";

/// A key or a value that nothing known has.
struct Slip {
  enum class Kind {
    mistyped,         ///< No node anywhere has it.
    likely_mistyped,  ///< It is close to a known one, but could be a label of the user's own.
    not_in_catalog,   ///< AWS may sell it.
  };
  Kind kind;
  std::string key;
  std::optional<std::string> value;  ///< Unset if the key is at fault.
  std::string meant;                 ///< May be empty.
};

class Spelling {
 public:
  explicit Spelling(const Scenario& scenario);

  enum class Of { pod, pool };
  [[nodiscard]] std::vector<Slip> slips(const Requirement& rule, Of owner) const;
  /// Whether the rule's slips leave no known node that could meet it.
  [[nodiscard]] bool is_void(const Requirement& rule, Of owner) const;

  /// Whether a pool or an existing node gives this label.
  [[nodiscard]] bool is_declared(const std::string& key) const { return declared_.contains(key); }
  /// Whether the catalog records the label, and neither it nor an existing node has this value.
  [[nodiscard]] bool lacks(const std::string& key, const std::string& value) const;
  /// The catalog's name for the GPU in a value such as `NVIDIA-A100-SXM4-80GB`. Empty if it has none.
  [[nodiscard]] std::string gpu_name_in(std::string_view value) const;

  /// Whether a type or an existing node has some of this resource.
  [[nodiscard]] bool is_offered(std::string_view name) const { return offered_.contains(name); }
  /// The GPU resource that a name such as `nvidia.com/gpus` is a slip for, unless something offers that name.
  [[nodiscard]] std::optional<std::string> meant_resource(std::string_view name) const;

 private:
  [[nodiscard]] std::optional<Slip> key_slip(const std::string& written, Of owner) const;
  [[nodiscard]] std::optional<Slip> value_slip(const std::string& written, const std::string& value) const;

  std::set<std::string> declared_;
  std::set<std::string, std::less<>> offered_;
  std::map<std::string, std::set<std::string>, std::less<>>
      values_;  ///< Of the keys that the catalog records.
};

/// A pod's node selector and every term of its required affinity.
Term label_rules(const PodSpec& pod);
Term label_rules(const NodePool& pool);

/// A label that the GPU operator or node feature discovery adds once a node runs.
bool is_added_after_launch(std::string_view key);

/// A label of a capacity reservation or a placement group, neither of which is modelled.
bool names_reservation(std::string_view key);

}  // namespace poolwright
