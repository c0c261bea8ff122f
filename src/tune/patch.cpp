#include "tune/patch.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "catalog/accelerators.hpp"
#include "document/tree.hpp"
#include "export/job_table.hpp"
#include "model/money.hpp"
#include "model/names.hpp"
#include "model/taints.hpp"
#include "read/scenario.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"
#include "tune/edits.hpp"
#include "tune/layout.hpp"

namespace poolwright::tuning {
namespace {

using tree::get;
using tree::text;
using tree::with;

constexpr const char* lane_file = "tuned-pools.yaml";

/// Such as `V100:2`, if the accelerators are attached to the machine. Otherwise null.
NodePtr attached_to(const NodeKind& kind) {
  const Hardware& has = kind.type->hardware;
  return kind.machine() == kind.type->name ? nullptr : text(cat(has.accelerator, ':', has.accelerator_count));
}

class Patcher {
 public:
  Patcher(const Study& study, const Design& design)
      : study_(study), design_(design), layout_(layout_of(study, design).value()) {}

  Bundle run(std::span<const Knob> knobs, const Period& period) {
    for (const Knob& knob : knobs) {  // First, so that lanes inherit them.
      if (const auto value = design_.settings.find(knob.key); value != design_.settings.end())
        knob.apply(bundle_, value->second);
    }
    for (std::size_t k = 0; k < design_.lanes.size(); ++k) {
      if (design_.lanes[k].own_pool) add_lane(design_.lanes[k], layout_.lanes[k]);
    }
    for (std::size_t b = 0; b < study_.bases.size(); ++b) edit_base(study_.bases[b], layout_.bases[b]);
    if (const auto expander = design_.settings.find("expander");
        expander != design_.settings.end() && expander->second.starts_with("priority"))
      add_priorities();
    add_reservations();
    steer(period);
    return std::move(bundle_);
  }

 private:
  [[nodiscard]] NodePtr new_group(const Lane& lane) {
    const NodeKind& kind = study_.kinds[lane.kinds[0]];
    const Accelerator* const gpu = find_accelerator(kind.type->hardware.accelerator);
    const std::vector<Taint> taint = {{cat(resource::nvidia_gpu), "present"}};
    const bool nvidia = gpu != nullptr && gpu->resource == resource::nvidia_gpu;
    const bool tainted = nvidia && std::ranges::none_of(study_.classes, [&](const PodClass& pods) {
                           return pods.pod.requests.contains(resource::nvidia_gpu) &&
                                  untolerated(taint, pods.pod.tolerations) != nullptr;
                         });
    // Without it, Cluster Autoscaler launches a second node while the first has yet to report its GPUs.
    const bool labelled = nvidia && study_.scenario.catalog.cloud == Cloud::aws;
    bundle_.note("The new groups' maxNodes are placeholders. Set them from your cloud's quotas.");
    return tree::object(
        own_api_version, "NodeGroup", "",
        tree::map(
            {{"instanceType", text(kind.machine())},
             {"spot", study_.reading.spot == Spot::allowed ? tree::flag(true) : nullptr},
             {"labels", labelled ? tree::map({{cat(label::eks_gpu), text(lowercase(gpu->model))}}) : nullptr},
             {"taints", tainted ? tree::list({text(to_string(taint[0]))}) : nullptr}}));
  }

  [[nodiscard]] NodePtr compute_class(const Lane& lane, const std::string& name,
                                      const NodePtr& provisioning) const {
    const NodeKind& kind = study_.kinds[lane.kinds[0]];
    const Hardware& has = kind.type->hardware;
    NodePtr rule = tree::map(
        {{"machineType", text(kind.machine())}, {"spot", tree::flag(lane.purchasing == Purchasing::spot)}});
    if (const Accelerator* const gpu = find_accelerator(has.accelerator)) {
      rule = with(rule, {gpu->resource == resource::tpu ? "tpu" : "gpu"},
                  tree::map({{"type", text(gpu->gke.substr(0, gpu->gke.find(' ')))},
                             {"count", tree::number(has.accelerator_count)}}));
    }
    const NodeClass& nodes = study_.bases[kind.base].pool.node_class;
    NodePtr zones = get(provisioning, {"spec", "zones"});
    if (zones && zones->kind != Node::Kind::list) zones = tree::list({zones});
    if (!tree::items(zones).empty()) rule = with(rule, {"location", "zones"}, zones);
    if (nodes.disk_bytes)
      rule = with(rule, {"storage", "bootDiskSize"}, tree::number(*nodes.disk_bytes >> 30U));
    if (nodes.max_pods) rule = with(rule, {"maxPodsPerNode"}, tree::number(*nodes.max_pods));
    return tree::object("cloud.google.com/v1", "ComputeClass", name,
                        tree::map({{"priorities", tree::list({rule})},
                                   {"nodePoolAutoCreation", tree::map({{"enabled", tree::flag(true)}})},
                                   {"whenUnsatisfiable", text("DoNotScaleUp")}}));
  }

  void add_lane(const Lane& lane, const LanePool& pool) {
    const NodeKind& kind = study_.kinds[lane.kinds[0]];
    const Base& base = study_.bases[kind.base];
    NodePtr made =
        base.form == Form::absent ? new_group(lane) : tree::fresh_copy(bundle_.at(base.pool.origin.place));
    if (base.form == Form::auto_provisioning) {
      bundle_.add(lane_file, compute_class(lane, pool.name, made));
      return;
    }
    made = with_purchasing(made, base.form, lane.purchasing);
    if (base.form == Form::eksctl_group) {
      made = with(fitted_to(made, base, kind), {"name"}, text(pool.name));
      beside_[&base].push_back(with_sizes(made, base, lane.min_nodes, pool.max_nodes));
      return;
    }
    made = with(made, {"metadata", "name"}, text(pool.name));
    if (base.form == Form::node_pool) {
      std::vector<std::string> types;
      types.reserve(lane.kinds.size());
      for (const std::size_t one : lane.kinds) types.push_back(study_.kinds[one].machine());
      made = with(with_only_types(made, types), {"spec", "weight"}, tree::number(pool.weight));
      const auto is_count = [](const NodeBudget& one) { return !one.percent && one.nodes > 0; };
      if (std::ranges::any_of(base.pool.disruption.budgets, is_count))
        bundle_.note(cat("Each copy of ", base.pool.name,
                         " has its own disruption budget, so more nodes may go at once."));
    } else {
      made = with(fitted_to(made, base, kind), {"spec", "accelerator"}, attached_to(kind));
      made = with_sizes(made, base, lane.min_nodes, pool.max_nodes);
      // Pulumi's components size such a group, for as long as its maxNodes is this.
      if (base.form == Form::absent) {
        made = with(made, {"metadata", "annotations", "poolwright/placeholder-max-nodes"},
                    text(cat(pool.max_nodes)));
      }
    }
    bundle_.add(lane_file, made);
  }

  void edit_base(const Base& base, const BasePool& pool) {
    if (base.form == Form::fixed || base.form == Form::absent) return;
    bundle_.edit(base.pool.origin.place, [&](NodePtr node) {
      if (base.form == Form::node_pool && pool.weight != base.pool.weight)
        node = with(node, {"spec", "weight"}, pool.weight == 0 ? nullptr : tree::number(pool.weight));
      if (!pool.only_types.empty()) node = with_only_types(node, pool.only_types);
      return pool.max_nodes ? with_sizes(node, base, -1, *pool.max_nodes) : node;
    });
    if (!pool.removed && !beside_.contains(&base)) return;
    const NodePtr own = bundle_.at(base.pool.origin.place);
    bundle_.edit_objects([&](NodePtr object) {
      if (object == own) return NodePtr();
      for (const char* key : {"managedNodeGroups", "nodeGroups"}) {
        std::vector<NodePtr> groups = tree::items(get(object, {key}));
        const auto at = std::ranges::find(groups, own);
        if (at == groups.end()) continue;
        if (pool.removed) *at = nullptr;
        groups.insert(at + 1, beside_[&base].begin(), beside_[&base].end());
        object = with(object, {key}, tree::with_items(get(object, {key}), groups));
      }
      return object;
    });
  }

  /// The cheaper its nodes, the higher a group. A pattern is loose, as EKS adds to the names of its groups.
  void add_priorities() {
    std::multimap<Money, std::string> groups;
    for (std::size_t k = 0; k < design_.lanes.size(); ++k) {
      if (design_.lanes[k].own_pool)
        groups.emplace(study_.kinds[design_.lanes[k].kinds[0]].price, layout_.lanes[k].name);
    }
    for (const NodeKind& kind : study_.kinds) {
      if (kind.is_base && !layout_.bases[kind.base].removed)
        groups.emplace(kind.price, study_.bases[kind.base].pool.name);
    }
    std::string priorities;
    for (std::int64_t rank = 10 * std::ssize(groups); const auto& [price, name] : groups) {
      std::string pattern;
      for (const char letter : name)
        pattern += is_digit(letter) || (letter >= 'a' && letter <= 'z') || letter == '-' ? letter : '.';
      priorities += cat(std::exchange(rank, rank - 10), ":\n  - (^|-)", pattern, "(-[0-9a-f]{8}-.*)?$\n");
    }
    const NodePtr map = with(tree::object("v1", "ConfigMap", priority_config_map, nullptr),
                             {"metadata", "namespace"}, text(autoscaler_namespace(bundle_)));
    bundle_.add("cluster-autoscaler.yaml",
                with(map, {"data", "priorities"}, text(priorities + "1:\n  - .*\n")));
  }

  void add_reservations() {
    std::vector<NodePtr> reservations;
    for (std::size_t k = 0; k < design_.lanes.size(); ++k) {
      const NodeKind& kind = study_.kinds[design_.lanes[k].kinds[0]];
      if (design_.lanes[k].reserved == 0) continue;
      const std::string price =
          format_dollars({std::llround(real(kind.price.micros) * (1 - study_.options.commit_discount))})
              .substr(1);
      reservations.push_back(
          tree::map({{"name", text(cat("commitment-", k + 1))},
                     {"instanceType", text(kind.machine())},
                     {"accelerator", attached_to(kind)},
                     {"count", tree::number(design_.lanes[k].reserved)},
                     {"price", std::make_shared<Node>(Node{Node::Kind::number, price, price})}}));
    }
    if (reservations.empty()) return;
    bundle_.add("commitments.yaml", tree::object(own_api_version, "Overrides", "commitments",
                                                 tree::map({{"reservations", tree::list(reservations)}})));
    bundle_.note(
        "The commitments are yours to buy. They are paid for their whole term, however the load changes.");
  }

  void steer(const Period& period) {
    std::vector<const Labels*> selector_of_class(study_.classes.size());
    for (std::size_t k = 0; k < design_.lanes.size() && design_.steered; ++k) {
      const Labels& selector = layout_.lanes[k].selector;
      for (const std::size_t c : design_.lanes[k].classes) {
        selector_of_class[c] = &selector;
        for (const auto& [name, place] : study_.classes[c].templates) {
          bundle_.edit(place, [&](const NodePtr& spec) {
            const auto& [key, value] = *selector.begin();
            return get(spec, {"nodeSelector", key}) ? spec : with(spec, {"nodeSelector", key}, text(value));
          });
        }
      }
    }
    const std::vector<bool> held = period.holds(study_.scenario.jobs);
    std::vector<JobRow> rows;
    for (const auto& [job, of_class] : study_.table_jobs) {
      if (held[job])
        rows.push_back({&study_.scenario.jobs[job], of_class ? selector_of_class[*of_class] : nullptr});
    }
    if (!rows.empty()) bundle_.add_text(cat(replay_table_name), to_job_table(rows));
  }

  const Study& study_;
  const Design& design_;
  Layout layout_;
  Bundle bundle_ = study_.bundle;
  std::map<const Base*, std::vector<NodePtr>>
      beside_;  ///< New groups of eksctl's, which go in their base's list.
};

}  // namespace

Bundle patched_input(const Study& study, std::span<const Knob> knobs, const Design& design,
                     const Period& period) {
  return Patcher(study, design).run(knobs, period);
}

}  // namespace poolwright::tuning
