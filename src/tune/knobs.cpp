#include "tune/knobs.hpp"

#include <algorithm>
#include <set>

#include "document/tree.hpp"
#include "model/metric_meaning.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/scaling.hpp"
#include "support/strings.hpp"
#include "tune/edits.hpp"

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
  add_pool_knob(
      study, knobs,
      {cat("min/", group.pool.name), "size",
       among({0, least / 2, least + (is_steady(study.scenario) ? 0 : 1)}, least, 0, most), least > 0, nullptr,
       [=](const std::string& value) {
         return cat("a minimum of ", value, " in place of ", counted(least, "node"));
       },
       "Nodes of a minimum need no boot, and are paid for while they are idle. Pods that are not in the "
       "input may need them."},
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
    std::vector<std::string> expanders = {"priority,least-waste", "least-waste", "most-pods", "least-nodes"};
    const auto is_priorities = [](const NodePtr& one) {
      return tree::text_at(one, {"metadata", "name"}) == priority_config_map;
    };
    if (std::ranges::any_of(study.bundle.objects(), is_priorities)) expanders.erase(expanders.begin());
    add("expander", "expander", expanders, true,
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
  if (metric.target_type == ScalingMetric::TargetType::utilization) return 100;
  const LoadSeries::Signal signal = meaning_of(metric).signal;
  if (metric.source != ScalingMetric::Source::pods || !shows_busy_share(signal)) return std::nullopt;
  return signal == LoadSeries::Signal::ratio ? 1000 : 100'000;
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

}  // namespace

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
