#include "groups/unserved.hpp"

#include <vector>

#include "model/names.hpp"
#include "model/quantity.hpp"
#include "schedule/explain.hpp"
#include "schedule/group_template.hpp"
#include "support/strings.hpp"

namespace poolwright::groups {
namespace {

constexpr std::size_t most_pools_told = 5;

std::string why_unforeseen(const NodeOptions& options, std::size_t option, const PodSpec& pod) {
  std::vector<std::string> tags;
  for (const auto& [key, value] : GroupTemplate(options, option).tags_for(pod))
    tags.push_back(cat(template_tag_prefix, key));
  return cat("its nodes would fit, but while it has none the autoscaler cannot tell so",
             tags.empty() ? " from its tags" : cat(" without the tag ", join(tags)));
}

/// The pod seems to fit the option.
std::string why_closed(const Round& round, std::size_t option) {
  const NodeOptions& options = round.cluster.options();
  for (std::size_t l = 0; l < options.limits().size(); ++l) {
    const Limit& limit = options.limits()[l];
    if (const std::int64_t use = options.use(limit, option); use > 0 && use > round.cluster.headroom()[l])
      return cat("another node would take ", limit.owner(), " over its limit of ",
                 format_amount(limit.resource, limit.most), ' ', limit.resource);
  }
  const std::size_t group = round.registry.groups().of_option(option);
  if (const Time until = round.registry.backed_off_until(group); until > round.now)
    return cat("a scale-up failed, so it is backed off for another ", format_time(until - round.now));
  if (!round.registry.is_healthy(group)) return "too many of its nodes are NotReady";
  return "its affinity or spread keeps the pod off a new node";
}

std::string why_not_grown(const Round& round, const Lot& lot, std::size_t pool) {
  const NodeOptions& options = round.cluster.options();
  const PodSet& pod_set = round.cluster.shape(lot.shape);
  const BitSet& own = options.of_pool(pool);
  if (const BitSet suited = round.suiting(lot, own); !suited.empty())
    return why_closed(round, suited.first());
  if (round.registry.templates().fitting(lot.shape).intersects(own))
    return cat("it has no such node in ", round.cluster.zones().names[lot.zone],
               ", where the job's other pods are");
  if (pod_set.alone.intersects(own))
    return why_unforeseen(options, (pod_set.alone & own).first(), pod_set.workload->pod);
  if (options.fitting(pod_set.workload->pod).intersects(own))
    return "its affinity or spread rules out its nodes";
  return why_unfit(options, pool, pod_set.workload->pod);
}

}  // namespace

std::string why_unserved(const Round& round, const Lot& lot, const BitSet& growable) {
  const NodeOptions& options = round.cluster.options();
  if (const std::string& barred = round.cluster.shape(lot.shape).barred; !barred.empty()) return barred;
  if (round.most_nodes <= 0) return "the cluster has as many nodes as max-nodes-total allows";
  const Round alone{round.cluster, round.registry, {&lot, 1}, round.most_nodes, round.now};
  if (!expansions_among(alone, growable).empty()) return "";

  // The pools that it fits have the most to tell.
  std::vector<std::size_t> pools;
  for (const bool fitted : {true, false}) {
    for (std::size_t pool = 0; pool < options.pools().size(); ++pool) {
      if (round.cluster.shape(lot.shape).alone.intersects(options.of_pool(pool)) == fitted)
        pools.push_back(pool);
    }
  }
  std::string text;
  for (const std::size_t pool : std::span(pools).first(std::min(pools.size(), most_pools_told))) {
    text += cat(text.empty() ? "" : "; ", "pool ", quote(options.pools()[pool]->name), ": ",
                why_not_grown(round, lot, pool));
  }
  if (pools.size() > most_pools_told) text += cat("; and ", pools.size() - most_pools_told, " more");
  return text;
}

}  // namespace poolwright::groups
