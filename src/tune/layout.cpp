#include "tune/layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/names.hpp"
#include "model/quantity.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"

namespace poolwright::tuning {
namespace {

constexpr std::int64_t heaviest_pool = 100;
constexpr std::int64_t unbounded_group = 1000;

/// As short as each cloud needs it: AKS takes 12 letters and digits, and GKE 40 characters.
std::string lane_name(const Study& study, const NodeKind& kind, std::set<std::string>& taken) {
  const Base& base = study.bases[kind.base];
  const bool terse = study.scenario.catalog.cloud == Cloud::azure && is_group(base.form);
  std::string type = lowercase(kind.type->name);
  if (type.starts_with("standard_")) type.erase(0, 9);
  const bool alone = terse || base.form == Form::absent || base.form == Form::auto_provisioning;
  std::string wanted = alone ? type : cat(lowercase(base.pool.name).substr(0, 16), '-', type);
  std::ranges::replace_if(
      wanted, [](char letter) { return !is_digit(letter) && (letter < 'a' || letter > 'z'); }, '-');
  if (terse) std::erase(wanted, '-');
  wanted.resize(std::min<std::size_t>(wanted.size(), terse ? 10 : 37));
  while (wanted.ends_with('-')) wanted.pop_back();
  std::string name = wanted;
  for (int number = 2; !taken.insert(name).second; ++number) name = cat(wanted, terse ? "" : "-", number);
  return name;
}

Labels selector_of(const Study& study, const Lane& lane, const std::string& name) {
  const NodeKind& kind = study.kinds[lane.kinds[0]];
  const Base& base = study.bases[kind.base];
  if (base.form == Form::auto_provisioning) return {{cat(label::gke_compute_class), name}};
  if (base.form == Form::node_pool && lane.own_pool) return {{cat(label::pool), name}};
  // Cluster Autoscaler knows a group's type even while it is empty, but not all of its labels.
  return {{cat(label::instance_type), kind.machine()}};
}

/// Karpenter takes the first pool that fits a pod, so the cheapest lanes come first. All come before their
/// base, and after any pool that came before it.
void weigh_pools(const Study& study, const Design& design, Layout& layout, bool keep_weights) {
  std::map<int, std::multimap<Money, std::size_t, std::greater<>>> levels;
  for (const Base& base : study.bases) levels[base.pool.weight];
  for (std::size_t k = 0; k < design.lanes.size(); ++k) {
    const std::size_t kind = design.lanes[k].kinds[0];
    if (design.lanes[k].own_pool) levels[study.base_of(kind).pool.weight].emplace(study.kinds[kind].price, k);
  }
  std::int64_t next = 0;
  for (const auto& [weight, lanes] : levels) {
    if (keep_weights) next = std::max<std::int64_t>(next, weight);
    for (std::size_t b = 0; b < study.bases.size(); ++b) {
      if (study.bases[b].pool.weight == weight) layout.bases[b].weight = next;
    }
    for (const auto& [price, lane] : lanes) layout.lanes[lane].weight = ++next;
    ++next;
  }
  if (keep_weights && next > heaviest_pool + 1) weigh_pools(study, design, layout, false);
}

/// A group and its lanes share its maximum, counted in accelerators or CPUs, by their expected peaks.
bool share_maximum(const Study& study, const Design& design, std::size_t b, std::span<const std::size_t> own,
                   Layout& layout) {
  const Base& base = study.bases[b];
  const auto lowered = design.settings.find(cat("max/", base.pool.name));
  const Wide most =
      Wide{base.units} * (lowered == design.settings.end() ? amount_of(base.pool.limits, resource::nodes)
                                                           : parse_integer(lowered->second).value_or(0));
  const auto units_of = [&](std::size_t lane) { return study.kinds[design.lanes[lane].kinds[0]].units(); };
  const auto stays = [&](std::size_t lane) { return !design.lanes[lane].own_pool; };
  Wide wanted = layout.bases[b].removed || std::ranges::any_of(own, stays) ? 0 : base.units;
  for (const std::size_t lane : own) wanted += Wide{units_of(lane)} * design.lanes[lane].peak_nodes;
  Wide left = most;
  for (const std::size_t lane : own) {
    if (stays(lane)) continue;
    std::int64_t& nodes = layout.lanes[lane].max_nodes;
    nodes = base.form == Form::absent
                ? unbounded_group
                : std::max<std::int64_t>(saturate(most * design.lanes[lane].peak_nodes / wanted), 1);
    left -= Wide{nodes} * units_of(lane);
    if (nodes < design.lanes[lane].min_nodes) return false;
  }
  if (base.form == Form::absent) return true;
  if (left < most) layout.bases[b].max_nodes = saturate(left / base.units);
  const auto raised = design.settings.find(cat("min/", base.pool.name));
  const std::int64_t least =
      raised == design.settings.end() ? base.pool.min_nodes : parse_integer(raised->second).value_or(0);
  return left >= (layout.bases[b].removed ? 0 : base.units * std::max<std::int64_t>(least, 1));
}

/// Whether each class that a base could hold, even one of the held-out jobs, still fits one of its lanes.
bool lanes_hold_all(const Study& study, const Design& design, std::size_t base,
                    std::span<const std::size_t> own) {
  return std::ranges::all_of(study.classes, [&](const PodClass& pods) {
    bool fitted = false;
    for (std::size_t k = 0; k < study.kinds.size() && !fitted; ++k) {
      const bool was_there = study.kinds[k].is_base || !is_group(study.bases[base].form) ||
                             study.bases[base].form == Form::absent;
      fitted = study.kinds[k].base == base && was_there && pods.fits[k];
    }
    return !fitted ||
           std::ranges::any_of(own, [&](std::size_t lane) { return pods.fits[design.lanes[lane].kinds[0]]; });
  });
}

bool lay_out_base(const Study& study, const Design& design, std::size_t b, Layout& layout) {
  const Base& base = study.bases[b];
  std::vector<std::size_t> own;
  std::set<std::string> shared_types;
  for (std::size_t k = 0; k < design.lanes.size(); ++k) {
    const NodeKind& kind = study.kinds[design.lanes[k].kinds[0]];
    if (kind.base == b) own.push_back(k);
    if (kind.base == b && !design.lanes[k].own_pool) shared_types.insert(kind.machine());
  }
  if (own.empty()) return base.form != Form::absent || design.lanes.empty();
  BasePool& pool = layout.bases[b];
  if (design.narrowed || base.form == Form::absent) {
    pool.removed = is_group(base.form) && shared_types.empty();
    if (base.form == Form::node_pool) pool.only_types = {shared_types.begin(), shared_types.end()};
    if ((pool.removed || !pool.only_types.empty()) && !lanes_hold_all(study, design, b, own)) return false;
  }
  return !is_group(base.form) || share_maximum(study, design, b, own, layout);
}

}  // namespace

std::optional<Layout> layout_of(const Study& study, const Design& design) {
  Layout layout{std::vector<LanePool>(design.lanes.size()), std::vector<BasePool>(study.bases.size())};
  std::set<std::string> taken;
  for (const Base& base : study.bases) taken.insert(base.pool.name);
  for (std::size_t k = 0; k < design.lanes.size(); ++k) {
    const Lane& lane = design.lanes[k];
    LanePool& pool = layout.lanes[k];
    pool.name = lane.own_pool ? lane_name(study, study.kinds[lane.kinds[0]], taken)
                              : study.base_of(lane.kinds[0]).pool.name;
    pool.selector = selector_of(study, lane, pool.name);
  }
  weigh_pools(study, design, layout, true);
  for (std::size_t b = 0; b < study.bases.size(); ++b) {
    if (!lay_out_base(study, design, b, layout)) return std::nullopt;
  }
  const std::int64_t pools = std::ranges::count(design.lanes, true, &Lane::own_pool) +
                             std::ranges::count(layout.bases, false, &BasePool::removed);
  const std::int64_t most = study.options.max_pools;
  if (pools > std::max(most, std::ssize(study.bases)) || std::ssize(design.lanes) > most) return std::nullopt;
  return layout;
}

}  // namespace poolwright::tuning
