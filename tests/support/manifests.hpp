// Manifests on one line each, and short accounts of what is read from them.
#pragma once

#include "model/requirements.hpp"
#include "support/scenarios.hpp"

namespace poolwright::test::objects {

inline std::string object(std::string_view version, std::string_view kind, std::string_view metadata,
                          std::string_view rest = "") {
  return cat("--- {apiVersion: ", version, ", kind: ", kind, ", metadata: {", metadata, "}, ", rest, "}\n");
}

/// A pod's `spec`, with one container.
inline std::string spec(std::string_view limits = "cpu: 1", std::string_view more = "") {
  return cat("spec: {containers: [{name: node, resources: {limits: {", limits, "}}}], ", more, '}');
}

inline std::string pod_template(std::string_view limits = "cpu: 1", std::string_view metadata = "",
                                std::string_view more = "") {
  return cat("template: {metadata: {", metadata, "}, ", spec(limits, more), '}');
}

/// `name replicas` of each workload, without the namespace `default`.
inline std::string counts(const Scenario& scenario) {
  std::vector<std::string> found;
  found.reserve(scenario.workloads.size());
  for (const Workload& workload : scenario.workloads) {
    const bool usual = workload.name.starts_with("default/");
    found.push_back(cat(workload.name.substr(usual ? 8 : 0), ' ', workload.replicas));
  }
  return join(found);
}

inline std::string counts(const std::string& text) { return counts(read_text(text)); }

/// Such as `default/x: 2 workloads, implied, least 3`.
inline std::string gangs(const std::string& text) {
  std::string found;
  for (const Gang& gang : read_text(text).gangs) {
    found += cat(found.empty() ? "" : "; ", gang.name, ": ", counted(std::ssize(gang.workloads), "workload"),
                 gang.declared ? "" : ", implied", gang.min_pods ? cat(", least ", *gang.min_pods) : "");
  }
  return found.empty() ? "none" : found;
}

/// The field of each note.
inline std::string notes(const std::string& text) {
  std::string found;
  for (const NotModelled& note : read_text(text).not_modelled)
    found += cat(found.empty() ? "" : ", ", note.field);
  return found.empty() ? "none" : found;
}

inline std::string refusal(const std::string& text) {
  return refusal_of([&] { read_text(text); });
}

inline std::string written(const std::vector<Requirement>& requirements) {
  std::string found;
  for (const Requirement& one : requirements) found += cat(found.empty() ? "" : " and ", to_string(one));
  return found;
}

}  // namespace poolwright::test::objects
