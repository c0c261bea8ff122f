// What an autoscaler does not know about a node until one is running.
#include <array>
#include <set>

#include "check/doubts.hpp"
#include "check/rules.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "schedule/gpu_sharing.hpp"
#include "schedule/group_template.hpp"
#include "schedule/pool_words.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Whether Cluster Autoscaler may have to grow it with no node to go by.
bool is_eks_group_from_zero(const Survey& survey, std::size_t index) {
  const NodePool& pool = survey.written_pool(index);
  return survey.cloud() == Cloud::aws && is_group(pool) && pool.min_nodes == 0 && !has_fixed_size(pool) &&
         !survey.is_foreign(pool);
}

void missing_gpu_label(const Survey& survey, const Reporter& report) {
  for (const std::size_t index : survey.pools()) {
    const NodePool& pool = survey.pool(index);
    const auto most = pool.limits.find(resource::nodes);
    if (!is_eks_group_from_zero(survey, index) || !survey.is_gpu_pool(index) ||
        pool.labels.contains(label::eks_gpu) || (most != pool.limits.end() && most->second < 2))
      continue;
    const InstanceType& type = *survey.options[survey.options.of_pool(index).first()].type;
    if (!type.allocatable.contains(resource::nvidia_gpu)) continue;
    const std::string& model = type.hardware.accelerator;
    report(pool,
           {Severity::warning,
            cat("its nodes lack the label ", label::eks_gpu,
                ", so Cluster Autoscaler takes a new one for ready before the device plugin offers its "
                "GPUs, and launches a second for the same pod"),
            cat("add the label ", label::eks_gpu, ": nvidia", model.empty() ? "" : "-", lowercase(model)),
            {{"labels"}}});
  }
}

struct MissingTags {
  Labels tags{};
  std::set<std::string> workloads{};
};

/// By pool. Empty if some home of the pod is launched without any.
std::map<std::size_t, Labels> tags_lacked(const Survey& survey, const Shape& shape, const BitSet& from_zero) {
  if (!from_zero.includes(shape.homes)) return {};
  std::map<std::size_t, Labels> lacked;
  for (const std::size_t option : shape.homes.members()) {
    const Labels tags = GroupTemplate(survey.options, option).tags_for(*shape.pod);
    if (tags.empty()) return {};
    lacked.try_emplace(survey.options[option].pool, tags);
  }
  return lacked;
}

Claim tags_claim(const NodePool& pool, const MissingTags& missing) {
  std::vector<std::string> needs;
  std::vector<std::string> tags;
  bool has_label = false;
  for (const auto& [key, value] : missing.tags) {
    const bool is_label = key.starts_with("label/");
    has_label |= is_label;
    needs.push_back(cat(is_label ? "the label " : "", key.substr(key.find('/') + 1)));
    tags.push_back(cat(template_tag_prefix, key, ": \"", value, '"'));
  }
  // From a managed group's own tags, only resources are read.
  const bool unseen =
      has_label && pool.kind == PoolKind::managed_group && form_of(pool) == PoolForm::eksctl_group;
  return {Severity::warning,
          cat("while it has no node, Cluster Autoscaler does not know that its nodes have ", join(needs),
              ", so it launches none for ",
              join(std::vector(missing.workloads.begin(), missing.workloads.end()), 3)),
          cat(tags.size() == 1 ? "add the tag " : "add the tags ", join(tags),
              unseen ? ", and set propagateASGTags: true" : ""),
          {{"tags"}, {least_nodes_field(pool)}}};
}

void missing_template_tag(const Survey& survey, const Reporter& report) {
  BitSet from_zero(survey.options.size());
  for (const std::size_t index : survey.pools()) {
    if (is_eks_group_from_zero(survey, index)) from_zero |= survey.options.of_pool(index);
  }
  std::map<std::size_t, MissingTags> by_pool;
  for (const Shape& shape : survey.shapes) {
    if (may_use_foreign_pool(survey, *shape.pod)) continue;
    for (auto& [pool, tags] : tags_lacked(survey, shape, from_zero)) {
      by_pool[pool].tags.merge(tags);
      for (const Workload* workload : shape.workloads) by_pool[pool].workloads.insert(workload->name);
    }
  }
  for (const auto& [pool, missing] : by_pool)
    report(survey.pool(pool), tags_claim(survey.pool(pool), missing));
}

/// The shared resources of which the option has more than is foreseen.
Resources unforeseen_amounts(const NodeOptions& options, std::size_t option) {
  Resources amounts;
  for (std::size_t r = 0; r < options.resources().size(); ++r) {
    if (const std::int64_t real = options.allocatable().at(option, r);
        real > options.foreseen().at(option, r))
      amounts[options.resources()[r]] = real;
  }
  return amounts;
}

/// A pod that fits the pool, but for which no autoscaler foresees a node. Null if there is none.
const Workload* never_launched_for(const Survey& survey, std::size_t pool) {
  const NodeOptions& options = survey.options;
  for (const Shape& shape : survey.shapes) {
    if (shape.homes.intersects(options.of_pool(pool)) &&
        !shape.homes.intersects(options.foreseen().covering(options.request_of(*shape.pod))))
      return shape.workloads[0];
  }
  return nullptr;
}

Claim sharing_claim(const Survey& survey, std::size_t option) {
  const NodeOptions& options = survey.options;
  const InstanceType& type = *options[option].type;
  const Resources amounts = unforeseen_amounts(options, option);
  std::vector<std::string> offers;
  std::vector<std::string> capacity;
  for (const auto& [name, amount] : amounts) {
    offers.push_back(cat(amount, ' ', name));
    capacity.push_back(cat(name, ": \"", amount, '"'));
  }
  std::string outcome = amounts.contains(resource::nvidia_gpu)
                            ? "it launches more nodes than pods need"
                            : "it launches no node for a pod that asks for them";
  if (const Workload* stuck = never_launched_for(survey, options[option].pool))
    outcome = cat("it launches no node for ", stuck->name);
  return {Severity::warning,
          cat("one ", type.name, " will offer ", join(offers), ", but Karpenter knows only of its ",
              counted(amount_of(type.allocatable, resource::nvidia_gpu), "whole GPU"), ", so ", outcome),
          cat("turn on Karpenter's NodeOverlay feature gate, and give each of the pool's types a "
              "NodeOverlay: for ",
              type.name, ", capacity {", join(capacity), '}'),
          {{"labels", "nvidia.com/device-plugin.config"}, {"labels", "nvidia.com/mig.config"}}};
}

void unforeseen_sharing(const Survey& survey, const Reporter& report) {
  const NodeOptions& options = survey.options;
  for (const std::size_t index : survey.pools()) {
    const NodePool& pool = survey.pool(index);
    if (pool.kind != PoolKind::karpenter || !is_shared(pool.gpu_sharing) || survey.is_foreign(pool)) continue;
    BitSet blind = options.of_pool(index) - survey.retired;
    for (const std::size_t option : blind.members()) {
      if (unforeseen_amounts(options, option).empty()) blind.erase(option);
    }
    if (!blind.empty()) report(pool, sharing_claim(survey, cheapest(options, blind)));
  }
}

}  // namespace

std::span<const Rule> template_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"missing-gpu-label", "An EKS GPU group lacks the label that Cluster Autoscaler waits on",
       missing_gpu_label},
      {"missing-template-tag", "Cluster Autoscaler cannot tell that an empty group would hold a pod",
       missing_template_tag},
      {"unforeseen-sharing", "Karpenter does not know that a pool's GPUs are shared", unforeseen_sharing},
  });
  return rules;
}

}  // namespace poolwright
