// What the translation of each type of resource shares.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "document/field.hpp"
#include "document/tree.hpp"
#include "pulumi/hidden.hpp"
#include "pulumi/resources.hpp"

namespace poolwright {

/// Translates one resource.
class StackTranslator {
 public:
  StackTranslator(const StackResource& one, std::span<const StackResource> every, PoolOwners& owners,
                  IsRead reads, Translation& into);

  /// A part of the inputs, found at `path`, without its hidden values. Those that touch the `used` paths are
  /// noted. Absent, with the part left out, if one touches the `needed` paths.
  std::optional<Field> visible(const NodePtr& part, std::string_view path, std::string_view needed,
                               std::string_view used);

  void note(std::string_view field, std::string message);
  /// Notes nodes that are not read, so that the stack is not totalled. `cause` is a clause.
  void leave_out(std::string_view field, std::string_view cause, std::string_view remedy = "");
  void doubt(std::string_view field);
  void mistake(std::string_view rule, Severity severity, std::string message, std::string fix);
  void refused(std::string message, std::string fix);
  void check_taint_effect(const std::string& effect, bool upper_case);

  void add(const NodePtr& manifest);
  /// One of our own kinds. If another pool has the name, it gains a number.
  void add_pool(std::string_view kind, const std::string& name, const NodePtr& spec);

  [[nodiscard]] const StackResource* linked(std::string_view type, const NodePtr& reference) const {
    return linked_resource(all, resource, type, reference);
  }

  const StackResource& resource;
  std::span<const StackResource> all;
  IsRead is_read;

 private:
  Subject subject_;
  PoolOwners& owners_;
  Translation& into_;
  int pools_ = 0;
};

/// The field's text, or `fallback` if it has none.
std::string text_or(const Field& field, std::string_view fallback);
/// The field's node, or null if it is empty.
NodePtr content_of(const Field& field);
/// A size in GiB as a quantity. Null for 0.
NodePtr gibibytes_node(std::int64_t size);
/// A cloud's list of `{key, value, effect}`, less those that are not known.
NodePtr taints_node(StackTranslator& translator, const Field& taints);

/// A Kubernetes pool keeps its name, so a cloud's pool of that name is the one to gain a number.
void reserve_pool_name(const StackResource& one, PoolOwners& owners);

void translate_kubernetes(StackTranslator& translator);
void translate_helm_release(StackTranslator& translator);
void translate_gke_cluster(StackTranslator& translator);
void translate_gke_pool(StackTranslator& translator);
void translate_eks_cluster(StackTranslator& translator);
void translate_eks_group(StackTranslator& translator);
void translate_aks_cluster(StackTranslator& translator);
void translate_aks_pool(StackTranslator& translator);

inline constexpr std::string_view gke_cluster_type = "gcp:container/cluster:Cluster";
inline constexpr std::string_view gke_pool_type = "gcp:container/nodePool:NodePool";
inline constexpr std::string_view eks_group_type = "aws:eks/nodeGroup:NodeGroup";
inline constexpr std::string_view aks_cluster_type = "azure-native:containerservice:ManagedCluster";

}  // namespace poolwright
