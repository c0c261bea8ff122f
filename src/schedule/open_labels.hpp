// Some labels are settled only at launch: the zone, where a catalog names none; a custom label that a pool
// allows several values for; a label that the catalog does not record. Pods that need different values cannot
// share a node, so each choice of values is a node of its own to plan with.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/requirements.hpp"

namespace poolwright {

/// Stands for any value that the input does not name. It is not a valid label value, so none equals it.
inline constexpr std::string_view unnamed_value = "*";

/// The node label whose values make the domains of a topology key.
std::string domain_label(std::string_view topology_key);

class OpenLabels {
 public:
  explicit OpenLabels(const Scenario& scenario);

  /// Whether the catalog, the pool's name or the offering decides this label. For the zone, it may.
  [[nodiscard]] bool is_fixed(std::string_view key) const;

  /// Whether any pod or DaemonSet selects on this label.
  [[nodiscard]] bool is_selected(std::string_view key) const { return selectors_.contains(key); }

  /// The zones that are supposed to exist because rules count zones and the input names too few.
  [[nodiscard]] const std::vector<std::string>& assumed_zones() const { return assumed_zones_; }

  /// One value (or absence) for each case that pods can tell apart, among those that `allowed` admits.
  [[nodiscard]] std::vector<std::optional<std::string>> choices(std::string_view key,
                                                                const ValueSet& allowed) const;

  /// The open labels, other than the zone, of nodes from a pool with these value sets.
  [[nodiscard]] std::set<std::string> keys_of(const ValueSets& pool) const;

 private:
  void add_selectors(const PodSpec& pod);
  void add_topology(const PodSpec& pod);
  void list_zones(const Scenario& scenario);

  std::set<std::string, std::less<>> recorded_;  ///< Keys that the catalog gives.
  std::map<std::string, std::set<ValueSet>, std::less<>> selectors_;
  std::set<std::string, std::less<>> topology_keys_;  ///< Each of their values is a case of its own.

  std::set<std::string> zones_;  ///< If the zone is a topology key: every zone that there is.
  std::vector<std::string> assumed_zones_;
};

}  // namespace poolwright
