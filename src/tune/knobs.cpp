#include "tune/knobs.hpp"

#include <algorithm>
#include <set>

#include "export/tree.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/scaling.hpp"
#include "support/strings.hpp"

namespace poolwright::tuning {
namespace {

using tree::get;
using tree::text;
using tree::with;

constexpr std::int64_t highest_target = 90;  ///< Percent. Above it, an HPA can hardly see that it must grow.

std::int64_t knob_number(const std::string& value) { return parse_integer(value).value_or(0); }

/// Edits each pool that pods use and that `applies` to. The knob is left out if there is none.
void add_pool_knob(const Study& study, std::vector<Knob>& knobs, Knob knob, const auto& applies,
                   const auto& edit) {
  std::vector<const Base*> pools;
  std::vector<std::string> names;
  for (const Base& base : study.bases) {
    if (!base.used || base.form == Form::fixed || base.form == Form::absent || !applies(base)) continue;
    pools.push_back(&base);
    names.push_back(base.pool.name);
  }
  if (pools.empty() || knob.values.empty()) return;
  knob.apply = [pools, edit](Bundle& bundle, const std::string& value) {
    for (const Base* base : pools)
      bundle.edit(base->pool.origin.place, [&](const NodePtr& pool) { return edit(pool, *base, value); });
  };
  knob.action = [what = knob.action, names](const std::string& value) {
    return cat(join(names, 4), ": ", what(value));
  };
  knobs.push_back(std::move(knob));
}

// No value evicts pods from a pool that does not do so today.
void add_karpenter_knobs(const Study& study, std::vector<Knob>& knobs) {
  const auto is_node_pool = [](const Base& base) { return base.form == Form::node_pool; };
  const auto after = [](const std::string& value) { return value.substr(value.find(' ') + 1); };
  add_pool_knob(study, knobs,
                {"consolidation", "consolidation",
                 is_steady(study.scenario)
                     ? std::vector<std::string>{"empty 0s"}
                     : std::vector<std::string>{"empty 0s", "empty 30s", "empty 2m", "empty 10m", "empty 1h",
                                                "any 1m", "any 10m", "any 1h", "balanced 0s", "balanced 5m"},
                 !is_steady(study.scenario), nullptr,
                 [=](const std::string& value) {
                   const char* const policy = value.starts_with("empty") ? "consolidationPolicy WhenEmpty, "
                                                                         : "consolidationPolicy Balanced, ";
                   return cat(value.starts_with("any") ? "" : policy, "consolidateAfter ", after(value));
                 },
                 "An eviction sends a job back to its last checkpoint, and a node that is kept is paid for."},
                is_node_pool, [=](NodePtr pool, const Base& base, const std::string& value) {
                  const Disruption& now = base.pool.disruption;
                  const bool evicts =
                      now.consolidate_after_seconds && now.consolidation != Consolidation::when_empty;
                  if (!evicts || !value.starts_with("any")) {
                    const bool balanced = evicts && value.starts_with("balanced");
                    pool = with(pool, {"spec", "disruption", "consolidationPolicy"},
                                text(balanced ? "Balanced" : "WhenEmpty"));
                  }
                  return with(pool, {"spec", "disruption", "consolidateAfter"}, text(after(value)));
                });

  if (is_steady(study.scenario)) return;
  const auto has_usual_budget = [&](const Base& base) {
    return is_node_pool(base) && !get(base.pool.origin.document, {"spec", "disruption", "budgets"});
  };
  add_pool_knob(
      study, knobs,
      {"empty-budget",
       "consolidation",
       {"100%"},
       true,
       nullptr,
       [](const std::string& value) { return cat("a disruption budget of ", value, " for empty nodes"); },
       "The default budget lets only a tenth of the nodes go at once, even empty ones."},
      has_usual_budget, [](NodePtr pool, const Base& /*base*/, const std::string& value) {
        const auto budget = [](const std::string& nodes, const std::vector<std::string>& reasons) {
          return tree::map({{"nodes", text(nodes)}, {"reasons", tree::texts(reasons)}});
        };
        if (!get(pool, {"spec", "disruption"}))
          pool = with(pool, {"spec", "disruption", "consolidateAfter"}, text("0s"));
        return with(pool, {"spec", "disruption", "budgets"},
                    tree::list({budget(value, {"Empty"}), budget("10%", {"Underutilized", "Drifted"})}));
      });
}

void add_purchasing_knobs(const Study& study, std::vector<Knob>& knobs) {
  for (const bool spot : {false, true}) {
    if (spot && study.reading.spot != Spot::allowed) continue;
    const std::string word = spot ? "spot" : "on-demand";
    add_pool_knob(
        study, knobs,
        {word,
         "spot",
         {word},
         false,
         nullptr,
         [](const std::string& value) { return cat("buy ", value, " nodes"); },
         "Spot nodes cost less, and an interruption sends a job back to its last checkpoint."},
        [=](const Base& base) {
          return base.has_spot != spot && base.form != Form::auto_provisioning &&
                 base.pool.kind != PoolKind::self_managed_group;
        },
        [=](const NodePtr& pool, const Base& base, const std::string& /*value*/) {
          return with_purchasing(pool, base.form, spot ? Purchasing::spot : Purchasing::on_demand);
        });
  }
}

// A maximum is never raised.
void add_size_knobs(const Study& study, const Base& group, std::vector<Knob>& knobs) {
  const auto is_it = [&](const Base& base) { return &base == &group; };
  const std::int64_t least = group.pool.min_nodes;
  const std::int64_t most = amount_of(group.pool.limits, resource::nodes);
  const auto among = [](std::set<std::int64_t> counts, std::int64_t now, std::int64_t from, std::int64_t to) {
    std::erase_if(counts, [&](std::int64_t count) { return count == now || count < from || count > to; });
    std::vector<std::string> values(counts.size());
    std::ranges::transform(counts, values.begin(), [](std::int64_t count) { return cat(count); });
    return values;
  };
  if (!group.used && least > 0) {
    knobs.push_back(
        {cat("min/", group.pool.name),
         "size",
         {"0"},
         true,
         [&group](Bundle& bundle, const std::string& /*value*/) {
           bundle.edit(group.pool.origin.place,
                       [&](const NodePtr& node) { return with_sizes(node, group, 0, -1); });
         },
         [&group](const std::string& /*value*/) { return cat(group.pool.name, ": a minimum of 0 nodes"); },
         "No pod of the input fits its nodes."});
  }
  add_pool_knob(
      study, knobs,
      {cat("min/", group.pool.name), "size",
       among({0, least / 2, least + (is_steady(study.scenario) ? 0 : 1)}, least, 0, most), least > 0, nullptr,
       [=](const std::string& value) {
         return cat("a minimum of ", value, " in place of ", counted(least, "node"));
       },
       "Nodes of a minimum need no boot, and are paid for while they are idle."},
      is_it, [](const NodePtr& node, const Base& base, const std::string& value) {
        return with_sizes(node, base, knob_number(value), -1);
      });
  if (!study.options.max_wait_seconds && !study.options.budget_per_month) return;
  add_pool_knob(study, knobs,
                {cat("max/", group.pool.name), "size", among({most / 2, most * 3 / 4}, most, least + 1, most),
                 false, nullptr,
                 [=](const std::string& value) {
                   return cat("a maximum of ", value, " in place of ", counted(most, "node"));
                 },
                 "Jobs that queue take over nodes that are running, and so pay for fewer boots."},
                is_it, [](const NodePtr& node, const Base& base, const std::string& value) {
                  return with_sizes(node, base, -1, knob_number(value));
                });
}

void add_flag_knobs(const Study& study, std::vector<Knob>& knobs) {
  const auto add = [&](const std::string& flag, const char* kind, std::vector<std::string> values,
                       bool thrifty, const char* cause) {
    knobs.push_back(
        {flag, kind, std::move(values), thrifty,
         [flag](Bundle& bundle, const std::string& value) { set_autoscaler_flag(bundle, flag, value); },
         [flag](const std::string& value) { return cat("Cluster Autoscaler: --", flag, '=', value); },
         cause});
  };
  const ClusterAutoscalerSettings& now = study.scenario.controllers.cluster_autoscaler;
  if (std::ranges::count(now.expanders, Expander::priority) == 0) {
    add("expander", "expander", {"priority,least-waste", "least-waste", "most-pods", "least-nodes"}, true,
        "least-waste looks at CPU and memory, not at prices or GPUs. The priorities put cheaper nodes "
        "first.");
  }
  if (is_steady(study.scenario) || !now.scale_down_enabled) return;
  add("scale-down-unneeded-time", "scale-down", {"1m", "3m", "30m", "1h"}, true,
      "A node is paid for while it waits to be removed, and saves a boot if a job comes by then.");
  add("scale-down-delay-after-add", "scale-down", {"0s", "2m"}, true,
      "Each new node holds up the removal of all others.");
  for (const char* flag : {"scale-down-utilization-threshold", "scale-down-gpu-utilization-threshold"})
    add(flag, "scale-down", {"0.01", "0.25"}, false, "An eviction sends a job back to its last checkpoint.");
}

/// In percent, or thousandths. Unset if the metric is not one of how busy the replicas are.
std::optional<std::int64_t> full_level_of(const ScalingMetric& metric) {
  if (metric.aim == ScalingMetric::Aim::utilization) return 100;
  const std::string name = lowercase(metric.name);
  const bool is_share =
      matches_glob("*util*", name) || matches_glob("*duty*", name) || matches_glob("dcgm*active", name);
  if (metric.source != ScalingMetric::Source::pods || !is_share) return std::nullopt;
  return metric.target <= 1000 ? 1000 : 100'000;
}

NodePtr with_target(const NodePtr& hpa, std::size_t index, const NodePtr& amount) {
  if (!get(hpa, {"spec", "metrics"})) {
    const bool first = tree::text_at(hpa, {"apiVersion"}) == "autoscaling/v1" &&
                       !get(hpa, {"metadata", "annotations", "autoscaling.alpha.kubernetes.io/metrics"});
    return first ? with(hpa, {"spec", "targetCPUUtilizationPercentage"}, amount) : hpa;
  }
  std::vector<NodePtr> metrics = tree::items(get(hpa, {"spec", "metrics"}));
  if (index >= metrics.size()) return hpa;
  metrics[index] = tree::rewritten(metrics[index], [&](const NodePtr& node) -> NodePtr {
    for (const char* key : {"averageUtilization", "averageValue"}) {
      if (get(node, {key})) return with(node, {key}, amount);
    }
    return nullptr;
  });
  return with(hpa, {"spec", "metrics"}, tree::with_items(get(hpa, {"spec", "metrics"}), metrics));
}

void add_target_knobs(const PodScaler& scaler, std::vector<Knob>& knobs) {
  for (std::size_t k = 0; k < scaler.metrics.size() && !scaler.keda; ++k) {
    const ScalingMetric& metric = scaler.metrics[k];
    const std::optional<std::int64_t> full = full_level_of(metric);
    if (!full) continue;
    const std::int64_t now = metric.target * 100 / *full;
    std::vector<std::string> values;
    for (const std::int64_t step : {5, 10, 20, -10, -20}) {
      if (now + step >= 10 && now + step <= highest_target) values.push_back(cat(now + step));
    }
    knobs.push_back(
        {cat("target/", scaler.name, '/', k), "hpa", values, false,
         [&scaler, k, is_ratio = *full == 1000](Bundle& bundle, const std::string& value) {
           const NodePtr amount = is_ratio ? text(value + "0m") : tree::number(knob_number(value));
           bundle.edit(scaler.origin.place, [&](const NodePtr& hpa) { return with_target(hpa, k, amount); });
         },
         [&scaler, &metric, now](const std::string& value) {
           return cat("HPA ", scaler.name, ": a target of ", value, "% for ", metric.name, ", in place of ",
                      now, '%');
         },
         "Busier replicas are fewer, and have less room for a rise. Latency is not modelled, so test it."});
  }
}

std::string camel_case(const std::string& flag) {
  std::string key;
  for (std::size_t k = 0; k < flag.size(); ++k)
    key += flag[k] == '-' ? static_cast<char>(flag[++k] - 'a' + 'A') : flag[k];
  return key;
}

NodePtr with_flag(const NodePtr& container, const std::string& flag, const std::string& value) {
  const std::string prefix = cat("--", flag, '=');
  for (const char* key : {"args", "command"}) {
    std::vector<NodePtr> words = tree::items(get(container, {key}));
    if (words.empty()) continue;
    // The last counts, so one that is written in two words is overruled.
    std::erase_if(words, [&](const NodePtr& word) { return word->text.starts_with(prefix); });
    words.push_back(text(prefix + value));
    return with(container, {key}, tree::with_items(get(container, {key}), words));
  }
  return container;
}

}  // namespace

NodePtr with_purchasing(const NodePtr& pool, Form form, Purchasing purchasing) {
  if (purchasing == Purchasing::as_base) return pool;
  const bool spot = purchasing == Purchasing::spot;
  if (form == Form::eksctl_group) return with(pool, {"spot"}, spot ? tree::flag(true) : nullptr);
  if (form != Form::node_pool) return with(pool, {"spec", "spot"}, spot ? tree::flag(true) : nullptr);
  const NodePtr old = get(pool, {"spec", "template", "spec", "requirements"});
  std::vector<NodePtr> all = tree::items(old);
  std::vector<std::string> values = {"on-demand"};
  if (spot) values.emplace_back("spot");
  std::erase_if(all, [&](const NodePtr& one) {
    if (tree::text_at(one, {"key"}) != label::capacity_type) return false;
    for (const NodePtr& value : tree::items(get(one, {"values"}))) {
      if (value->text == "reserved" && tree::text_at(one, {"operator"}) == "In")
        values.push_back(value->text);
    }
    return true;
  });
  all.push_back(tree::requirement(label::capacity_type, "In", values));
  return with(pool, {"spec", "template", "spec", "requirements"}, tree::with_items(old, all));
}

NodePtr with_sizes(NodePtr group, const Base& base, std::int64_t least, std::int64_t most) {
  if (base.form != Form::eksctl_group) {
    if (least >= 0) group = with(group, {"spec", "minNodes"}, least == 0 ? nullptr : tree::number(least));
    return most < 0 ? group : with(group, {"spec", "maxNodes"}, tree::number(most));
  }
  // eksctl takes a bound that is absent from the other sizes.
  const auto settled = [&](std::int64_t given, const char* key, std::int64_t usual) {
    return given >= 0 ? given : parse_integer(tree::text_at(group, {key})).value_or(usual);
  };
  least = settled(least, "minSize", base.pool.min_nodes);
  most = settled(most, "maxSize", amount_of(base.pool.limits, resource::nodes));
  if (get(group, {"desiredCapacity"})) group = with(group, {"desiredCapacity"}, tree::number(least));
  return with(with(group, {"minSize"}, tree::number(least)), {"maxSize"}, tree::number(most));
}

void set_autoscaler_flag(Bundle& bundle, const std::string& flag, const std::string& value) {
  NodePtr amount =
      is_digit(value.back()) ? std::make_shared<Node>(Node{Node::Kind::number, value, value}) : text(value);
  if (const std::size_t comma = value.find(','); comma != std::string::npos)
    amount = tree::list({text(value.substr(0, comma)), text(value.substr(comma + 1))});
  bool found = false;
  bundle.edit_objects([&](const NodePtr& object) {
    const std::string kind = tree::text_at(object, {"kind"});
    if (kind == "Controllers") {
      found = true;
      return with(object, {"spec", "clusterAutoscaler", camel_case(flag)}, amount);
    }
    if (kind != "Deployment") return object;
    return tree::rewritten(object, [&](const NodePtr& node) -> NodePtr {
      if (!matches_glob("*cluster-autoscaler*", tree::text_at(node, {"image"}))) return nullptr;
      const NodePtr patched = with_flag(node, flag, value);
      found = found || patched != node;
      return patched;
    });
  });
  if (found) return;
  bundle.add("cluster-autoscaler.yaml",
             tree::object("poolwright/v1", "Controllers", "tuned",
                          with(nullptr, {"clusterAutoscaler", camel_case(flag)}, amount)));
  bundle.note(
      "Cluster Autoscaler's Deployment is not in the input. Give it the flags that the Controllers manifest "
      "lists.");
}

std::vector<Knob> knobs_of(const Study& study) {
  std::vector<Knob> knobs;
  add_karpenter_knobs(study, knobs);
  // GKE's flags are not its users' to set.
  if (study.autoscaler == Autoscaler::cluster_autoscaler) add_flag_knobs(study, knobs);
  for (const Base& base : study.bases) {
    if (base.form == Form::node_group || base.form == Form::eksctl_group) add_size_knobs(study, base, knobs);
  }
  add_purchasing_knobs(study, knobs);
  for (const LoadedTarget& loaded : loaded_targets(study.scenario)) {
    if (loaded.scaler != nullptr) add_target_knobs(*loaded.scaler, knobs);
  }
  return knobs;
}

}  // namespace poolwright::tuning
