// Small scenarios, built in code or read from text, and what they are refused for.
#pragma once

#include <doctest/doctest.h>
#include <poolwright/poolwright.hpp>

#include <string>
#include <utility>
#include <vector>

#include "support/strings.hpp"

namespace poolwright::test {

inline constexpr std::int64_t mib = std::int64_t{1} << 20U;
inline constexpr std::int64_t gib = std::int64_t{1} << 30U;
inline constexpr const char* gpu = "nvidia.com/gpu";
inline constexpr const char* zone = "topology.kubernetes.io/zone";
inline constexpr const char* instance_type = "node.kubernetes.io/instance-type";
inline constexpr const char* capacity_type = "karpenter.sh/capacity-type";

/// 4Gi for each core, all of it allocatable.
inline InstanceType machine(std::string name, std::int64_t cores, std::int64_t cents, std::int64_t gpus = 0) {
  InstanceType type{.name = std::move(name), .offerings = {{Money{cents * 10'000}}}};
  type.allocatable = {{"cpu", cores * 1000}, {"memory", cores * 4 * gib}, {"pods", 110}};
  if (gpus > 0) type.allocatable[gpu] = gpus;
  return type;
}

inline Workload pods(std::string name, std::int64_t count, std::int64_t cores, Labels selector = {}) {
  return {.name = std::move(name),
          .replicas = count,
          .pod = {.requests = {{"cpu", cores * 1000}}, .node_selector = std::move(selector)}};
}

inline Requirement one_of(std::string key, std::vector<std::string> values, int min_values = 0) {
  return {std::move(key), Operator::in, std::move(values), min_values};
}

inline Scenario read_text(const std::string& text) { return read_scenario({{"in.yaml", text}}); }

/// Empty if `call` throws no InputError.
std::vector<Diagnostic> faults_of(const auto& call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.diagnostics();
  }
  return {};
}

/// `code line field` of each fault, or `accepted`. Every fault must come with a remedy.
std::string refusal_of(const auto& call) {
  std::vector<std::string> lines;
  for (const Diagnostic& fault : faults_of(call)) {
    CHECK_FALSE(fault.remedy.empty());
    lines.push_back(cat(fault.code, ' ', fault.place.line, fault.field.empty() ? "" : " ", fault.field));
  }
  return lines.empty() ? "accepted" : join(lines);
}

}  // namespace poolwright::test
