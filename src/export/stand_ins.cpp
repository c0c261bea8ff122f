// A workload that was written only to be priced lacks fields that bear on no answer, and that the API server
// requires.
#include "document/tree.hpp"
#include "export/upgrade.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

NodePtr with_default(const NodePtr& node, tree::Path path, const NodePtr& value) {
  return tree::get(node, path) ? node : tree::with(node, path, value);
}

NodePtr completed_workload(NodePtr object, Bundle& bundle) {
  const std::string kind = tree::text_at(object, {"kind"});
  const bool is_job = kind == "Job" && tree::text_at(object, {"apiVersion"}) == "batch/v1";
  const NodePtr old = tree::get(object, {"spec", "template", "spec", "containers"});
  if (!old || (!is_job && kind != "Deployment" && kind != "StatefulSet" && kind != "DaemonSet"))
    return object;
  std::vector<NodePtr> containers = tree::items(old);
  for (int number = 1; NodePtr & one : containers) {
    if (!tree::get(one, {"image"}))
      bundle.note("A container without an image has been given `placeholder`. Put in your own.");
    one = with_default(with_default(one, {"name"}, tree::text(cat("container-", number++))), {"image"},
                       tree::text("placeholder"));
  }
  if (containers != tree::items(old))
    object =
        tree::with(object, {"spec", "template", "spec", "containers"}, tree::with_items(old, containers));
  if (is_job) return with_default(object, {"spec", "template", "spec", "restartPolicy"}, tree::text("Never"));
  if (tree::get(object, {"spec", "selector"})) return object;
  const NodePtr own = tree::map({{"app", tree::text(tree::text_at(object, {"metadata", "name"}))}});
  const NodePtr labels = tree::get(object, {"spec", "template", "metadata", "labels"});
  if (!labels || labels->children.empty())
    object = tree::with(object, {"spec", "template", "metadata", "labels"}, own);
  return tree::with(object, {"spec", "selector", "matchLabels"},
                    tree::fresh_copy(tree::get(object, {"spec", "template", "metadata", "labels"})));
}

}  // namespace

void complete_workloads(Bundle& bundle) {
  bundle.edit_objects([&](const NodePtr& object) { return completed_workload(object, bundle); });
}

}  // namespace poolwright
