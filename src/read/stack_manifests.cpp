// How the reader takes in Pulumi's documents, and reads the pools that a preview starts from.
#include <algorithm>
#include <array>

#include "document/tree.hpp"
#include "read/manifests.hpp"

namespace poolwright {
namespace {

bool bears_on_cost(const std::string& kind) {
  constexpr auto kinds =
      std::to_array<std::string_view>({"NodeGroup", "AutoProvisioning", "NodePool", "Provisioner",
                                       "ComputeClass", "ClusterConfig", "Overrides", "AWSNodeTemplate"});
  return kind.ends_with("NodeClass") || std::ranges::count(kinds, kind) > 0;
}

}  // namespace

void ManifestReader::add_stack(const NodePtr& document, const std::string& file) {
  if (!stacks_) stacks_ = std::make_shared<detail::Stacks>(detail::Stacks{.place = {file}});
  const bool preview = stack_document_kind(document) == StackDocument::preview;
  if (preview) previews_.push_back({document, file});
  Translation now = translate_stack(document, file, StackSide::after, pool_owners_, is_read_object);
  for (const auto& [node, source] : now.manifests) {
    if (preview) previewed_.insert(node);
    add_document(node, source, Found::by_name, "", "");
  }
  std::ranges::move(now.not_modelled, std::back_inserter(not_modelled_));
  std::ranges::move(now.mistakes, std::back_inserter(stacks_->mistakes));
  std::ranges::move(now.gaps, std::back_inserter(stacks_->gaps));
  stacks_->regions.merge(now.regions);
  const GkeClusters had = stacks_->clusters;
  stacks_->clusters = {had.count + now.clusters.count, had.provision || now.clusters.provision};
  if (stacks_->clusters.are_confused() && !had.are_confused()) stacks_->gaps.emplace_back(several_clusters);
  if (stacks_->doubt.empty()) stacks_->doubt = now.doubt;
}

std::optional<std::vector<NodePool>> ManifestReader::pools_before_previews() const {
  if (previews_.empty()) return std::nullopt;
  ManifestReader before;
  before.expect_none();
  for (const Entry& entry : entries_) {
    if (bears_on_cost(entry.kind) && !previewed_.contains(entry.node)) before.add_entry(entry);
  }
  PoolOwners owners = pool_owners_;
  try {
    for (const auto& [document, file] : previews_) {
      const Translation old = translate_stack(document, file, StackSide::before, owners, is_read_object);
      if (!old.gaps.empty() || old.clusters.are_confused()) return std::nullopt;
      for (const auto& [node, source] : old.manifests) {
        if (bears_on_cost(tree::text_at(node, {"kind"})))
          before.add_document(node, source, Found::by_name, "", "");
      }
    }
    Scenario old = before.finish();
    const bool lacks_pool = std::ranges::any_of(old.not_modelled, [](const NotModelled& one) {
      return one.object.starts_with("NodePool ") && (one.field.empty() || one.field == "spec.replicas");
    });
    if (lacks_pool) return std::nullopt;
    return std::move(old.pools);
  } catch (const InputError&) {
    return std::nullopt;  // A fault that the preview puts right refuses nothing.
  }
}

}  // namespace poolwright
