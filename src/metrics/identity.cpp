#include "metrics/identity.hpp"

#include <initializer_list>
#include <string_view>
#include <vector>

#include "support/strings.hpp"

namespace poolwright {
namespace {

/// An empty label is an absent one.
std::string first_label(const Labels& labels, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const auto found = labels.find(key); found != labels.end() && !found->second.empty())
      return found->second;
  }
  return "";
}

/// Prometheus labels each series with the pod that it scraped. On a GPU that no pod holds, nothing displaces
/// that label.
bool is_the_exporter(const std::string& pod, const Labels& labels) {
  for (const std::string& name : {pod, first_label(labels, {"container"})}) {
    if (matches_glob("*dcgm*exporter*", name) || matches_glob("*gpu*exporter*", name)) return true;
  }
  if (!labels.contains("instance") || first_label(labels, {"UUID", "uuid"}).empty()) return false;
  const std::string service = first_label(labels, {"service"});
  return first_label(labels, {"container"}) == "exporter" ||
         (!service.empty() && pod.starts_with(service + '-') && pod.size() == service.size() + 6);
}

void identify_pod(const Labels& labels, SeriesIdentity& who) {
  const PodName plain{first_label(labels, {"namespace"}), first_label(labels, {"pod"})};
  const std::string inner = first_label(labels, {"exported_pod", "exported_pod_name", "pod_name"});
  const std::string space = first_label(labels, {"exported_namespace", "pod_namespace", "namespace"});
  if (!inner.empty()) {
    if (!matches_glob("*dcgm*exporter*", inner)) who.pod = {space, inner};
    if (plain.name != inner) who.exporter = plain;
  } else if (!plain.name.empty() && !is_the_exporter(plain.name, labels)) {
    who.pod = {space, plain.name};
  }
}

std::string path_of_parts(std::initializer_list<std::string_view> parts) {
  std::string path;
  for (const std::string_view part : parts) {
    if (!part.empty()) path += cat(path.empty() ? "" : "/", part);
  }
  return path;
}

}  // namespace

SeriesIdentity identify_series(const Labels& labels, bool lone_host) {
  SeriesIdentity who{
      .gpu = {first_label(labels, {"UUID", "uuid", "gpu_uuid", "accelerator_id"}),
              first_label(labels, {"GPU_I_ID"}), first_label(labels, {"GPU_I_PROFILE"})},
      // Off the host's network the exporter's Hostname is its pod's, so a node label is better.
      .node = first_label(labels, {"node", "kubernetes_node", "node_name", "Hostname", "hostname"}),
      .index = first_label(labels, {"gpu", "index", "minor_number", "device", "pci_bus_id"}),
      .model = first_label(labels, {"modelName", "model", "gpu_model"})};
  identify_pod(labels, who);
  if (!who.gpu.id.empty()) return who;

  const std::string host = who.node.empty() ? first_label(labels, {"instance"}) : who.node;
  who.is_group = who.index.empty();
  const bool placed = !who.index.empty() && (!host.empty() || lone_host);
  if (!placed && !who.pod.name.empty()) {
    who.gpu.id = path_of_parts({who.pod.namespace_name, who.pod.name, who.index});
  } else if (!host.empty() || !who.index.empty()) {
    who.gpu.id = path_of_parts({host, who.index});
  } else {
    std::vector<std::string> pairs;
    for (const auto& [key, value] : labels) {
      if (key != "__name__" && !value.empty()) pairs.push_back(cat(key, '=', value));
    }
    who.gpu.id = pairs.empty() ? "gpu" : join(pairs);
  }
  return who;
}

}  // namespace poolwright
