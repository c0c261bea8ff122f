#include "tune/steps.hpp"

#include <algorithm>
#include <cmath>

#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/requirements.hpp"
#include "support/strings.hpp"
#include "tune/layout.hpp"

namespace poolwright::tuning {
namespace {

std::string lanes_in_words(const Study& study, const Design& design, const Layout& layout) {
  std::vector<std::string> added;
  std::vector<std::string> parts;
  for (std::size_t k = 0; k < design.lanes.size(); ++k) {
    const Lane& lane = design.lanes[k];
    if (!lane.own_pool) continue;
    const char* const terms = lane.purchasing == Purchasing::spot ? " (spot)" : " (on demand)";
    added.push_back(cat(layout.lanes[k].name, lane.purchasing == Purchasing::as_base ? "" : terms,
                        lane.min_nodes > 0 ? cat(" (at least ", counted(lane.min_nodes, "node"), ')') : ""));
  }
  std::ranges::sort(added);
  if (!added.empty()) parts.push_back(cat("add ", counted(std::ssize(added), "pool"), ": ", join(added)));
  for (std::size_t b = 0; b < study.bases.size(); ++b) {
    const BasePool& pool = layout.bases[b];
    const std::string& name = study.bases[b].pool.name;
    if (study.bases[b].form == Form::absent) continue;
    if (pool.removed) parts.push_back(cat("remove ", name));
    if (!pool.removed && pool.max_nodes)
      parts.push_back(cat("leave ", name, " a maximum of ", counted(*pool.max_nodes, "node")));
    if (!pool.only_types.empty()) parts.push_back(cat("keep ", name, " to ", join(pool.only_types)));
  }
  std::string text;
  for (const std::string& part : parts) text += cat(text.empty() ? "" : "; ", part);
  return text;
}

std::string steering_in_words(const Study& study, const Design& design) {
  std::int64_t workloads = 0;
  std::int64_t shapes = 0;
  for (const Lane& lane : design.lanes) {
    for (const std::size_t c : lane.classes) {
      workloads += std::ssize(study.classes[c].templates);
      shapes += study.classes[c].table_jobs > 0 ? 1 : 0;
    }
  }
  return cat("give a nodeSelector to ", workloads > 0 ? counted(workloads, "workload") : "",
             workloads > 0 && shapes > 0 ? " and " : "",
             shapes > 0 || workloads == 0 ? cat("jobs of ", counted(shapes, "shape")) : "");
}

std::string shape_in_words(const PodSpec& pod) {
  const std::int64_t cpu = amount_of(pod.requests, resource::cpu);
  const std::int64_t mib = amount_of(pod.requests, resource::memory) >> 20U;
  const std::int64_t gpus = amount_of(pod.requests, resource::nvidia_gpu);
  std::string wishes;
  for (const auto& [key, value] : pod.node_selector) wishes += cat(", ", key, '=', value);
  for (const Term& term : pod.node_affinity) {
    for (const Requirement& one : term)
      wishes += cat(", ", one.key == label::accelerator ? join(one.values) : to_string(one));
  }
  const std::int64_t tpus = amount_of(pod.requests, resource::tpu);
  return cat('(', cpu % 1000 == 0 ? cat(cpu / 1000) : cat(cpu, 'm'), " CPU, ",
             mib % 1024 == 0 ? cat(mib / 1024, "Gi") : cat(mib, "Mi"),
             gpus > 0 ? cat(", ", counted(gpus, "GPU")) : "", tpus > 0 ? cat(", ", counted(tpus, "TPU")) : "",
             wishes, ')');
}

}  // namespace

std::vector<Step> steps_to(const Study& study, std::span<const Knob> knobs, const Design& design) {
  std::vector<Step> steps;
  Design so_far;
  const auto add = [&](std::string kind, std::string action, std::string cause) {
    steps.push_back({so_far, {std::move(kind), std::move(action), std::move(cause)}});
  };
  // An expander chooses among pools, and no setting means much without any.
  const auto add_settings = [&](bool after_pools) {
    for (const Knob& knob : knobs) {
      const auto value = design.settings.find(knob.key);
      if (value == design.settings.end() ||
          (knob.kind == "expander" || study.scenario.pools.empty()) != after_pools)
        continue;
      so_far.settings.insert(*value);
      add(knob.kind, knob.action(value->second), knob.cause);
    }
  };
  add_settings(false);
  so_far.lanes = design.lanes;
  so_far.narrowed = design.narrowed;
  for (Lane& lane : so_far.lanes) lane.reserved = 0;
  // New pools often save nothing until pods select them, so the two are one change.
  so_far.steered = design.steered;
  std::string action = lanes_in_words(study, design, layout_of(study, design).value());
  if (design.steered) action += cat(action.empty() ? "" : "; ", steering_in_words(study, design));
  if (!action.empty()) {
    add(design.steered ? "steering" : "pools", action,
        study.autoscaler == Autoscaler::karpenter
            ? "Karpenter fills the largest node that a pool allows, whatever its price. Narrow pools keep it "
              "to types that the pods fill cheaply."
            : "The autoscaler can only buy the shapes that it is given. These suit the pods.");
  }
  add_settings(true);
  std::vector<std::string> commitments;
  for (const Lane& lane : design.lanes) {
    if (lane.reserved > 0)
      commitments.push_back(cat(lane.reserved, " x ", study.kinds[lane.kinds[0]].type->name));
  }
  so_far = design;
  if (!commitments.empty())
    add("reserved", cat("commit to ", join(commitments)),
        "These nodes run for so much of the time that the discount pays for the rest.");
  return steps;
}

std::vector<std::string> steering_rules(const Study& study, const Design& design) {
  std::vector<std::string> rules;
  const Layout layout = layout_of(study, design).value();
  for (std::size_t k = 0; k < design.lanes.size() && design.steered; ++k) {
    std::vector<std::string> shapes;
    for (const std::size_t c : design.lanes[k].classes) {
      if (study.classes[c].table_jobs > 0) shapes.push_back(shape_in_words(study.classes[c].pod));
    }
    const auto& [key, value] = *layout.lanes[k].selector.begin();
    if (!shapes.empty())
      rules.push_back(
          cat("Future jobs must select ", key, '=', value, " if their pods are ", join(shapes), '.'));
  }
  return rules;
}

std::string evidence_between(const Simulation& before, const Simulation& after) {
  std::vector<std::string> found;
  const auto compare = [&](const char* what, double from, double to) {
    if (std::llround(from) != std::llround(to) && std::abs(to - from) > 0.1 * std::max(from, to))
      found.push_back(cat(what, ' ', std::llround(from), " to ", std::llround(to)));
  };
  const auto count = [](std::int64_t number) { return static_cast<double>(number); };
  compare("evictions", count(before.evictions), count(after.evictions));
  compare("lost GPU-hours", before.gpu_hours.lost, after.gpu_hours.lost);
  compare("idle GPU-hours", before.gpu_hours.idle, after.gpu_hours.idle);
  compare("nodes launched", count(before.nodes_launched), count(after.nodes_launched));
  compare("p95 wait in seconds", count(before.wait_seconds.p95), count(after.wait_seconds.p95));
  if (before.gpu_hours.paid > 0 && after.gpu_hours.paid > 0)
    compare("cents for each GPU-hour paid", 100 * before.cost.dollars() / before.gpu_hours.paid,
            100 * after.cost.dollars() / after.gpu_hours.paid);
  return found.empty() ? "" : cat("Measured: ", join(found), '.');
}

}  // namespace poolwright::tuning
