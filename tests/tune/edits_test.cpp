#include "tune/edits.hpp"

#include <doctest/doctest.h>

#include <string>
#include <string_view>
#include <vector>

#include "document/tree.hpp"
#include "support/manifests.hpp"

namespace poolwright::test {
namespace {

Bundle bundle_with(const std::string& text) { return {std::vector<Source>{{"in.yaml", text}}, {}}; }

Bundle deployment_with(std::string_view pod_spec) {
  return bundle_with(objects::object("apps/v1", "Deployment", "name: ca, namespace: scaling",
                                     cat("spec: {template: {spec: {", pod_spec, "}}}")));
}

/// The names of the containers that are given a flag, and `Controllers` if such a manifest is.
std::string takers_of_flag(std::string_view pod_spec) {
  Bundle bundle = deployment_with(pod_spec);
  tuning::set_autoscaler_flag(bundle, "scale-down-unneeded-time", "1m");
  std::vector<std::string> takers;
  for (const NodePtr& object : bundle.objects()) {
    if (tree::text_at(object, {"spec", "clusterAutoscaler", "scaleDownUnneededTime"}) == "1m")
      takers.emplace_back("Controllers");
    tree::rewritten(object, [&](const NodePtr& node) -> NodePtr {
      for (const char* key : {"command", "args"}) {
        const std::vector<NodePtr> words = tree::items(tree::get(node, {key}));
        if (!words.empty() && words.back()->text == "--scale-down-unneeded-time=1m")
          takers.push_back(tree::text_at(node, {"name"}));
      }
      return nullptr;
    });
  }
  return join(takers);
}

TEST_CASE("a flag is not put where a shell would take it for its own") {
  const auto started_by = [](std::string_view words) {
    return takers_of_flag(cat("containers: [{name: main, image: cluster-autoscaler, ", words, "}]"));
  };
  CHECK(started_by("command: [./cluster-autoscaler, --v=4]") == "main");
  CHECK(started_by("command: [./cluster-autoscaler], args: [--v=4]") == "main");
  // What follows the script of `sh -c` is its `$0`.
  CHECK(started_by("command: [sh, -c, './cluster-autoscaler --v=4']") == "Controllers");
  CHECK(started_by("command: [/bin/bash, -ec], args: [./cluster-autoscaler]") == "Controllers");
  CHECK(started_by("args: [-c, 'exec ./cluster-autoscaler']") == "Controllers");
}

TEST_CASE("a flag goes to the container that runs Cluster Autoscaler, and to no other") {
  const std::string mirrored = "{name: main, image: 'registry/ca:1.33', command: [./cluster-autoscaler]}";
  CHECK(takers_of_flag(cat("containers: [", mirrored, ']')) == "main");
  CHECK(takers_of_flag(cat("containers: [{name: proxy, image: cluster-autoscaler/proxy, args: [-v]}, ",
                           mirrored, ']')) == "main");
  CHECK(takers_of_flag(
            cat("initContainers: [{name: init, image: cluster-autoscaler, args: [-h]}], containers: [",
                mirrored, ']')) == "main");
}

TEST_CASE("priorities go to the namespace that Cluster Autoscaler runs in") {
  const std::string mirrored = "containers: [{image: 'registry/ca:1.33', command: [./cluster-autoscaler]}]";
  CHECK(tuning::autoscaler_namespace(deployment_with(mirrored)) == "scaling");
  CHECK(tuning::autoscaler_namespace(bundle_with(objects::object(
            "v1", "Pod", "name: ca, namespace: scaling", cat("spec: {", mirrored, '}')))) == "scaling");
  CHECK(tuning::autoscaler_namespace(deployment_with("containers: [{image: cluster-autoscaler/proxy}]")) ==
        "kube-system");
}

}  // namespace
}  // namespace poolwright::test
