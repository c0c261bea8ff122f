// From the Pending pods of one loop to the nodes that are launched for them.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "groups/expanders.hpp"

namespace poolwright::groups {

/// Borrows the setting and the registry.
class ScaleUp {
 public:
  ScaleUp(const PolicySetting& setting, GroupRegistry& registry, std::unique_ptr<Chooser> chooser);

  /// The expander's choice among the `growable` options, if any would help.
  std::optional<Expansion> choose(const Round& round, const BitSet& growable);
  /// Launches its nodes, spread over the similar groups of `growable`, and tells the registry.
  Command launch(const Round& round, const Expansion& expansion, const BitSet& growable);

 private:
  [[nodiscard]] std::vector<std::size_t> sharing_the_load(const Round& round, const Expansion& expansion,
                                                          const BitSet& growable) const;
  [[nodiscard]] Launch launch_in(const Round& round, const Expansion& expansion, std::size_t group) const;
  void describe(const Round& round, const Expansion& expansion, Command& command) const;

  const PolicySetting& setting_;
  GroupRegistry& registry_;
  std::unique_ptr<Chooser> chooser_;
  Random random_;
};

}  // namespace poolwright::groups
