#include "schedule/explain.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Whether the option's value for the label is one of many that it stands for.
bool is_open(const NodeOptions& options, const NodeOption& option, std::string_view key) {
  if (key != label::zone) return !options.open_labels().is_fixed(key);
  return std::ranges::any_of(option.type->offerings, [](const Offering& one) { return one.zone.empty(); });
}

/// Narrows `left`, which is not empty and is of one pool, by each requirement in turn. Says which one, if
/// any, leaves nothing.
std::optional<std::string> narrow(const NodeOptions& options, const Term& term, BitSet& left) {
  for (const Requirement& requirement : term) {
    if (left.intersects(options.matching(requirement))) {
      left &= options.matching(requirement);
      continue;
    }
    const std::string key = canonical_key(requirement.key);
    std::set<std::string> values;
    for (const std::size_t option : left.members()) {
      if (const LabelValue value = options.label_of(options[option], key)) values.emplace(*value);
    }
    const std::string need = cat("needs ", to_string(requirement));
    if (key == label::hostname) return cat(need, ", which no new node has");
    const NodeOption& first = options[left.members().front()];
    if (is_open(options, first, key)) {
      const std::string rule = describe_rule(*options.pools()[first.pool], key);
      if (options.of_pool(first.pool).intersects(options.matching(requirement))) {
        return cat(need, ", which contradicts its other rules for that label");
      }
      if (!rule.empty()) return cat(need, ", but the pool has ", rule);
    }
    if (values.erase(cat(unnamed_value)) > 0) return cat(need, ", but every node has that label");
    if (!values.empty())
      return cat(need, ", but its nodes have ", join(std::vector(values.begin(), values.end()), 8));
    const auto meant = is_well_known(key) ? std::nullopt : closest(key, well_known_labels());
    return cat(need, ", but its nodes lack that label", meant ? cat(" (did you mean ", *meant, "?)") : "");
  }
  return std::nullopt;
}

/// The first shortage among `left`. Devices come first: they are what a user sizes the rest around.
std::string shortage(const NodeOptions& options, const PodSpec& pod, std::vector<std::size_t> left) {
  const auto& names = options.resources();
  const Amounts request = options.request_of(pod);
  std::vector<std::size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order, [&](std::size_t r) { return is_extended(names[r]); });

  std::vector<std::string> met;
  for (const std::size_t r : order) {
    const auto room = [&](std::size_t option) { return options.room().at(option, r); };
    const auto amount = [&](std::int64_t value) { return format_amount(names[r], value); };
    const std::size_t best = *std::ranges::max_element(left, {}, room);
    if (room(best) >= request[r]) {
      const std::size_t dropped =
          std::erase_if(left, [&](std::size_t option) { return room(option) < request[r]; });
      if (dropped > 0 && request[r] > 0) met.push_back(cat(amount(request[r]), ' ', names[r]));
      continue;
    }
    const std::string& type = options[best].type->name;
    const std::int64_t whole = options.allocatable().at(best, r);
    if (room(best) < 0) {
      return cat("DaemonSets alone need more ", names[r], " than its nodes have (", amount(whole), " on ",
                 type, ')');
    }
    const std::string nodes = met.empty() ? "its nodes" : cat("its nodes with ", join(met));
    const std::string need = cat("needs ", amount(request[r]), ' ', names[r], ", but ", nodes, " have ");
    if (whole == 0) return need + "0";
    return cat(need, "at most ", amount(room(best)), " (", type,
               room(best) < whole ? cat(", after ", amount(whole - room(best)), " for DaemonSets") : "", ')',
               names[r] == resource::storage ? ": set blockDeviceMappings in the EC2NodeClass" : "");
  }
  return "";
}

/// Empty if, taints aside, the pod fits one of `left`.
std::string mismatch(const NodeOptions& options, const PodSpec& pod, BitSet left) {
  Term selector;
  for (const auto& [key, value] : pod.node_selector) selector.push_back({.key = key, .values = {value}});
  if (const auto reason = narrow(options, selector, left)) return *reason;

  const BitSet selected = left & options.selected_by(pod);
  if (!selected.empty()) return shortage(options, pod, selected.members());
  std::string reasons;
  for (const Term& term : pod.node_affinity) {
    BitSet by_term = left;
    reasons +=
        cat(reasons.empty() ? "" : ", or else ",
            narrow(options, term, by_term).value_or("has an empty affinity term, which matches no node"));
  }
  return reasons;
}

}  // namespace

std::string why_unfit(const NodeOptions& options, std::size_t pool, const PodSpec& pod) {
  if (options.of_pool(pool).empty()) return options.why_empty(pool);
  std::string reason = mismatch(options, pod, options.of_pool(pool));
  if (const Taint* taint = untolerated(options.pools()[pool]->taints, pod.tolerations)) {
    reason += cat(reason.empty() ? "" : ", and ", "needs a toleration for the taint ", to_string(*taint));
  }
  return reason;
}

}  // namespace poolwright
