// The node classes of a bundle: those that it has, brought to v1, and those that its pools need.
#pragma once

#include <poolwright/export.hpp>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "export/bundle.hpp"

namespace poolwright {

struct ClassKind {
  std::string_view group;
  std::string_view version;
  std::string_view kind;
};

class NodeClasses {
 public:
  /// Upgrades the bundle's classes. `cluster` may be empty.
  NodeClasses(Bundle& bundle, Cloud cloud, std::string cluster);

  /// A `nodeClassRef` in place of `old`. In v1 the kubelet's settings belong to the class, so a pool that has
  /// some, or a spec of its own, gets a class of its own. Each of the three may be null.
  NodePtr reference(const std::string& pool, const NodePtr& old, const NodePtr& kubelet, NodePtr own_spec);
  /// From that of an AWSNodeTemplate, an inline provider or a v1beta1 class.
  NodePtr upgraded_spec(NodePtr spec);
  /// Those that `reference` has made, which are not yet in the bundle.
  [[nodiscard]] const std::vector<NodePtr>& made() const { return made_; }

 private:
  std::string cluster();
  /// With what an EC2NodeClass must have, as Karpenter's guide sets it up.
  NodePtr completed(NodePtr spec, std::string_view family);
  NodePtr upgraded(const NodePtr& object);
  NodePtr new_spec();
  /// Returns its name.
  std::string add(const std::string& wanted, const NodePtr& spec);

  Bundle& bundle_;
  ClassKind kind_;
  std::string cluster_;
  std::map<std::string, NodePtr> classes_;
  std::vector<NodePtr> made_;
  std::string plain_class_;  ///< The one that is made for pools that name none.
};

}  // namespace poolwright
