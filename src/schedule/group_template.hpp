// What Cluster Autoscaler knows of an EKS group's nodes before it has seen one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schedule/node_options.hpp"

namespace poolwright {

/// The node that it supposes an empty group to have, beside the option that the group really launches.
/// Borrows the options.
class GroupTemplate {
 public:
  GroupTemplate(const NodeOptions& options, std::size_t option)
      : options_(options), option_(option), node_(options[option]), pool_(*options.pools()[node_.pool]) {}

  /// Of one of NodeOptions::resources(). Without a tag it is what the type advertises, with nothing reserved.
  [[nodiscard]] std::int64_t supposed_amount(const std::string& name) const;
  [[nodiscard]] std::vector<Taint> supposed_taints() const;

  /// The tags, without their prefix, that it needs to take a pod that the real node takes.
  [[nodiscard]] Labels tags_for(const PodSpec& pod) const;
  /// Those of them that are for labels.
  [[nodiscard]] Labels label_tags_for(const PodSpec& pod) const;

 private:
  [[nodiscard]] LabelValue tag(std::string_view kind, std::string_view key) const;
  [[nodiscard]] std::int64_t real_amount(std::string_view name) const;
  [[nodiscard]] std::string tag_amount(const std::string& name) const;
  [[nodiscard]] bool is_told(const std::string& key) const;
  [[nodiscard]] Labels tags_for(const Term& term) const;

  const NodeOptions& options_;
  std::size_t option_;
  const NodeOption& node_;
  const NodePool& pool_;
};

}  // namespace poolwright
