// Pulumi's previews and states as input. Each becomes the manifests that the other readers take.
#pragma once

#include <poolwright/check.hpp>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/document.hpp"

namespace poolwright {

/// On each translated manifest: the name that its resource has in the program.
inline constexpr std::string_view resource_annotation = "poolwright/pulumi-resource";

/// A fault that shows in a resource's own inputs, and not in its translation.
struct StackMistake {
  std::string_view rule;
  Severity severity;
  std::string type;
  std::string name;
  Place place;
  std::string message;
  std::string fix;
};

/// One model has one cluster, where a limit on auto-provisioning caps every pool.
struct GkeClusters {
  int count = 0;  ///< With one for each pool whose cluster is not in its stack.
  bool provision = false;

  [[nodiscard]] bool are_confused() const { return count > 1 && provision; }
};
inline constexpr std::string_view several_clusters =
    "there are several clusters, and auto-provisioning's limits are read as one's";

struct detail::Stacks {
  Place place;  ///< Of the first document.
  std::vector<StackMistake> mistakes;
  std::vector<std::string> gaps;  ///< Why the pools that were read may not be all, as clauses.
  std::string doubt;              ///< Why pods may fit although the pools say not, as a clause.
  /// The input's pools before its previews. Unset if it has none, or not all of the old pools are known.
  std::optional<std::vector<NodePool>> previous_pools;
  GkeClusters clusters;
  std::map<std::string, Place> regions;  ///< With the first resource that names each.
};

struct StackManifest {
  NodePtr node;      ///< It holds no secret and no unknown value.
  std::string file;  ///< The program's, where the resource has a source position.
};

/// One side of a preview, or a state.
struct Translation {
  std::vector<StackManifest> manifests;
  std::vector<NotModelled> not_modelled;
  std::vector<StackMistake> mistakes;
  std::vector<std::string> gaps;
  std::string doubt;
  GkeClusters clusters;
  std::map<std::string, Place> regions;
};

enum class StackDocument { none, preview, state };
StackDocument stack_document_kind(const NodePtr& document);

/// The URN that has each name of a pool. Documents that share one give their pools distinct names.
using PoolOwners = std::map<std::string, std::string>;
enum class StackSide { before, after };

/// Whether a Kubernetes object is one that the reader of manifests takes.
using IsRead = bool (*)(const NodePtr& object);

/// Throws InputError.
Translation translate_stack(const NodePtr& document, const std::string& file, StackSide side,
                            PoolOwners& owners, IsRead is_read);

/// A file's documents as they are safe to copy: for each stack, only the manifests that are read. Unset if
/// the file holds no stack.
std::optional<std::vector<NodePtr>> with_stacks_translated(const std::vector<NodePtr>& documents,
                                                           const std::string& file, IsRead is_read);

/// What messages call an object: `object`, and its resource's name if that is another.
std::string with_resource_name(const std::string& object, const NodePtr& manifest);

}  // namespace poolwright
