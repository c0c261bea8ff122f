// Each node that the pool could launch with no requirement on the type is a candidate. The steps that would
// put the pod on it are listed and sized, and only the smallest list is carried out.
#include "schedule/edits.hpp"

#include <numeric>
#include <optional>
#include <tuple>

#include "catalog/allocatable.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/requirements.hpp"
#include "model/validate.hpp"
#include "schedule/explain.hpp"
#include "schedule/pool_words.hpp"
#include "support/strings.hpp"
#include "support/units.hpp"

namespace poolwright {
namespace {

struct Step {
  enum class Kind { rename_label, change_value, drop_rule, lower, add_label, allow_type, grow_disk };
  Kind kind;
  std::int64_t size;
  const Requirement* rule = nullptr;
  std::size_t resource = 0;

  [[nodiscard]] bool changes_pool() const { return kind >= Kind::add_label; }
};
using Kind = Step::Kind;

struct Candidate {
  std::size_t option = 0;
  std::size_t term = 0;
  std::vector<Step> steps;

  [[nodiscard]] std::int64_t size() const {
    return std::transform_reduce(steps.begin(), steps.end(), std::int64_t{0}, std::plus(),
                                 [](const Step& step) { return step.size; });
  }
};

Term::iterator find_rule(Term& term, const Requirement& rule) {
  return std::ranges::find_if(term, [&](const Requirement& one) { return same_rule(one, rule); });
}

class Search {
 public:
  Search(const NodeOptions& wide, const NodePool& pool, const PodSpec& pod)
      : wide_(wide), pool_(pool), pod_(pod), request_(wide.request_of(pod)), declared_(value_sets(pool)) {
    for (const auto& [key, value] : pod.node_selector) selector_.push_back({.key = key, .values = {value}});
    for (const Term& term : pod.node_affinity) note_misspelt(term);
    note_misspelt(selector_);
  }

  [[nodiscard]] std::optional<Edit> smallest(bool change_pool) const {
    std::vector<Candidate> found;
    for (const std::size_t option : wide_.of_pool(0).members()) {
      for (std::size_t term = 0; term < std::max<std::size_t>(pod_.node_affinity.size(), 1); ++term) {
        Candidate candidate{option, term};
        if (list_steps(candidate, change_pool) &&
            std::ranges::any_of(candidate.steps, &Step::changes_pool) == change_pool)
          found.push_back(std::move(candidate));
      }
    }
    // Part of a GPU is cheap, but seldom what a pod that asks for one can run on.
    std::ranges::stable_sort(found, {}, [&](const Candidate& one) {
      const NodeOption& option = wide_[one.option];
      return std::tuple(one.size(), option.type->hardware.accelerator_parts > 1, option.price);
    });
    for (const Candidate& candidate : found) {
      std::optional<Edit> edit = carry_out(candidate);
      const auto closes = [&](const NodeOptions::Closure& one) {
        return one.options.contains(candidate.option);
      };
      if (!edit || std::ranges::none_of(wide_.closures(edit->pod), closes)) return edit;
    }
    return std::nullopt;
  }

 private:
  void note_misspelt(const Term& term) {
    for (const Requirement& rule : term) {
      if (is_well_known(canonical_key(rule.key)) || declared_.contains(rule.key)) continue;
      if (const auto meant = closest(rule.key, well_known_labels()))
        meant_[&rule] = {*meant, rule.op, rule.values};
    }
  }

  /// False if no steps would do.
  bool list_steps(Candidate& candidate, bool change_pool) const {
    for (const Requirement* rule : ruling_out(wide_, pool_, *wide_[candidate.option].type)) {
      if (!change_pool) return false;
      candidate.steps.push_back({Kind::allow_type, 1100, rule});
    }
    const auto meet = [&](const Term& term) {
      for (const Requirement& rule : term) {
        if (!wide_.matching(rule).contains(candidate.option))
          candidate.steps.push_back(label_step(rule, candidate.option, change_pool));
      }
    };
    meet(selector_);
    if (!pod_.node_affinity.empty()) {
      if (pod_.node_affinity[candidate.term].empty()) return false;
      meet(pod_.node_affinity[candidate.term]);
    }
    return list_resource_steps(candidate, change_pool);
  }

  [[nodiscard]] Step label_step(const Requirement& rule, std::size_t option, bool change_pool) const {
    if (const auto meant = meant_.find(&rule);
        meant != meant_.end() && wide_.matching(meant->second).contains(option))
      return {Kind::rename_label, 500, &rule};
    const std::string key = canonical_key(rule.key);
    const bool custom = !is_well_known(key) && !wide_.open_labels().is_fixed(key) && !meant_.contains(&rule);
    if (change_pool && custom && !declared_.contains(key) && is_only_rule(rule) &&
        (rule.op == Operator::in || rule.op == Operator::exists))
      return {Kind::add_label, 1100, &rule};
    const LabelValue value = wide_.label_of(wide_[option], key);
    if (rule.op != Operator::in || !value || value == unnamed_value) return {Kind::drop_rule, 1200, &rule};
    return {Kind::change_value, closest(*value, rule.values) ? 900 : 1000, &rule};
  }

  /// A label that is added for one rule could break another on the same key.
  [[nodiscard]] bool is_only_rule(const Requirement& rule) const {
    auto count = std::ranges::count(selector_, rule.key, &Requirement::key);
    for (const Term& term : pod_.node_affinity)
      count += std::ranges::count(term, rule.key, &Requirement::key);
    return count == 1;
  }

  /// The most that one pod may ask for.
  [[nodiscard]] std::int64_t room_for(std::size_t option, std::size_t resource) const {
    const std::int64_t room = wide_.node_room().at(option, resource);
    const bool one_share =
        wide_.resources()[resource].starts_with("nvidia.com/") && wide_.one_share_only().contains(option);
    return one_share ? std::min<std::int64_t>(room, 1) : room;
  }

  bool list_resource_steps(Candidate& candidate, bool change_pool) const {
    for (std::size_t r = 0; r < request_.size(); ++r) {
      const std::string& name = wide_.resources()[r];
      const std::int64_t room = room_for(candidate.option, r);
      if (room >= request_[r]) continue;
      if (room < 0 || name == resource::pods) return false;
      const bool local_disks = pool_.node_class.instance_store_raid0 &&
                               wide_[candidate.option].type->labels.contains(label::local_nvme);
      if (name == resource::storage && change_pool && !local_disks) {
        candidate.steps.push_back({.kind = Kind::grow_disk, .size = 500, .resource = r});
        continue;
      }
      if (room == 0 && is_on_offer(name)) return false;
      const std::int64_t share_lost = saturate(Wide{request_[r] - room} * 1000 / request_[r]);
      candidate.steps.push_back({.kind = Kind::lower, .size = 500 + share_lost, .resource = r});
    }
    return true;
  }

  [[nodiscard]] bool is_on_offer(const std::string& resource) const {
    const auto [entry, fresh] = on_offer_.try_emplace(resource);
    if (fresh) {
      entry->second = std::ranges::any_of(wide_.scenario().catalog.types, [&](const InstanceType& type) {
        return amount_of(type.allocatable, resource) > 0;
      });
    }
    return entry->second;
  }

  /// Replaces one of the pod's rules, or with none removes it.
  void replace(const Candidate& candidate, const Requirement& rule, const std::optional<Requirement>& with,
               PodSpec& pod) const {
    if (std::ranges::any_of(selector_, [&](const Requirement& one) { return &one == &rule; })) {
      pod.node_selector.erase(rule.key);
      if (with) pod.node_selector[with->key] = with->values.back();
      return;
    }
    Term& term = pod.node_affinity[candidate.term];
    term.erase(find_rule(term, rule));
    if (with) term.push_back(*with);
    if (term.empty()) pod.node_affinity.clear();  // An empty term would match no node.
  }

  std::string allow_type(const Requirement& rule, const NodeOption& option, NodePool& pool) const {
    const auto found = find_rule(pool.requirements, rule);
    const LabelValue value = label_of_type(wide_, *option.type, rule.key);
    if (rule.op == Operator::in && value) {
      found->values.emplace_back(*value);
      return cat("require ", rule.key, " In [", join(found->values), ']');
    }
    if (rule.op == Operator::not_in && value && rule.values.size() > 1) {
      std::erase(found->values, *value);
      if (found->values.empty()) pool.requirements.erase(found);
      return cat("take ", *value, " out of ", to_string(rule));
    }
    pool.requirements.erase(found);
    return cat("remove ", to_string(rule));
  }

  /// Says what it did. Empty if it could not.
  std::string carry_out(const Candidate& candidate, const Step& step, Edit& edit) const {
    const NodeOption& option = wide_[candidate.option];
    const std::string& name = wide_.resources()[step.resource];
    const std::int64_t room = room_for(candidate.option, step.resource);
    switch (step.kind) {
      case Kind::rename_label:
        replace(candidate, *step.rule, meant_.at(step.rule), edit.pod);
        return cat("write ", meant_.at(step.rule).key, " for ", step.rule->key);
      case Kind::change_value: {
        const std::string value(*wide_.label_of(option, canonical_key(step.rule->key)));
        replace(candidate, *step.rule, Requirement{.key = step.rule->key, .values = {value}}, edit.pod);
        return cat("select ", step.rule->key, ": ", value);
      }
      case Kind::drop_rule:
        replace(candidate, *step.rule, std::nullopt, edit.pod);
        return cat("remove the pod's rule ", to_string(*step.rule));
      case Kind::lower:
        edit.pod.requests[name] = room;
        return room == 0 ? cat("remove the request for ", name)
                         : cat("request at most ", format_amount(name, room), ' ', name);
      case Kind::add_label: {
        const std::string value = step.rule->values.empty() ? "true" : step.rule->values[0];
        edit.pool.labels[step.rule->key] = value;
        return cat("add the label ", step.rule->key, ": ", value);
      }
      case Kind::allow_type:
        return allow_type(*step.rule, option, edit.pool);
      case Kind::grow_disk:
        break;
    }
    const std::int64_t size = volume_for(wide_.scenario().catalog.cloud, *option.type, pool_.node_class,
                                         request_[step.resource] - room);
    edit.pool.node_class.disk_bytes = size * bytes_per_gib;
    return size == 0 ? "" : set_disk(pool_, wide_.scenario().catalog.cloud, size);
  }

  [[nodiscard]] std::optional<Edit> carry_out(const Candidate& candidate) const {
    Edit edit{.pod = pod_, .pool = pool_, .size = candidate.size()};
    std::string of_pod;
    std::string of_pool;
    const auto say = [](std::string& list, const std::string& step) {
      list += cat(list.empty() ? "" : " and ", step);
    };
    // A group has one type in place of requirements, so one line stands for all the steps that allow it.
    const std::string retype = set_type(pool_, *wide_[candidate.option].type);
    if (std::ranges::count(candidate.steps, Kind::allow_type, &Step::kind) > 0) of_pool = retype;
    for (const Step& step : candidate.steps) {
      const std::string text = carry_out(candidate, step, edit);
      if (text.empty()) return std::nullopt;
      if (step.kind != Kind::allow_type || retype.empty()) say(step.changes_pool() ? of_pool : of_pod, text);
      if (edit.subject.empty() && step.kind != Kind::allow_type)
        edit.subject = step.rule == nullptr ? wide_.resources()[step.resource] : step.rule->key;
    }
    while (const Taint* taint = untolerated(wide_.taints_of(candidate.option), edit.pod.tolerations)) {
      edit.pod.tolerations.push_back({taint->key, taint->value, taint->effect});
      edit.size += 1000;
      const bool of_class = taint->key == label::gke_compute_class;  // GKE adds the toleration.
      if (of_class && edit.pod.node_selector[taint->key] == taint->value) continue;
      if (of_class) edit.pod.node_selector[taint->key] = taint->value;
      say(of_pod,
          of_class ? cat("select ", taint->key, ": ", taint->value) : cat("tolerate ", to_string(*taint)));
    }
    if (!of_pool.empty()) say(of_pod, cat("in pool ", quote(pool_.name), ' ', of_pool));
    edit.text = cat(of_pod, " (for ", wide_[candidate.option].type->name, ')');
    return edit;
  }

  const NodeOptions& wide_;
  const NodePool& pool_;
  const PodSpec& pod_;
  Amounts request_;
  ValueSets declared_;
  Term selector_;
  std::map<const Requirement*, Requirement> meant_;  ///< For rules whose key is close to a well-known one.
  mutable std::map<std::string, bool> on_offer_;
};

}  // namespace

std::int64_t volume_for(Cloud cloud, const InstanceType& type, NodeClass node_class, std::int64_t more) {
  const auto storage = [&] {
    return amount_of(node_size(cloud, type, node_class).allocatable, resource::storage);
  };
  const Wide wanted = Wide{storage()} + more;
  std::int64_t low = 0;
  std::int64_t high = most_capacity / bytes_per_gib + 1;
  while (high - low > 1) {
    const std::int64_t middle = std::midpoint(low, high);
    node_class.disk_bytes = middle * bytes_per_gib;
    (storage() >= wanted ? high : low) = middle;
  }
  return high > most_capacity / bytes_per_gib ? 0 : high;
}

const NodeOptions& Editor::widened(std::size_t pool) {
  std::unique_ptr<Widened>& entry = widened_[pool];
  if (!entry) {
    const Scenario& whole = options_.scenario();
    Scenario scenario{whole.catalog, {*options_.pools()[pool]}, whole.workloads, whole.daemon_sets};
    scenario.pools[0].min_nodes = 0;
    scenario.overrides = whole.overrides;
    scenario.overlays = whole.overlays;
    scenario.reservations = whole.reservations;
    scenario.spot = whole.spot;
    for (Workload& workload : scenario.workloads) workload.running.clear();
    std::erase_if(scenario.pools[0].requirements,
                  [&](const Requirement& rule) { return describes_type(options_, rule.key); });
    entry = std::make_unique<Widened>(std::move(scenario));
  }
  return entry->options;
}

std::vector<Edit> Editor::edits(std::size_t pool, const PodSpec& pod) {
  const Search search(widened(pool), *options_.pools()[pool], pod);
  std::vector<Edit> found;
  if (auto edit = search.smallest(false)) found.push_back(std::move(*edit));
  if (auto edit = search.smallest(true)) {
    // Beside an edit of the pod, it is worth offering if it is smaller or spares the pod more than a
    // toleration.
    const bool spares_pod = edit->pod.requests == pod.requests &&
                            edit->pod.node_selector == pod.node_selector &&
                            std::ranges::equal(edit->pod.node_affinity, pod.node_affinity, same_term);
    if (found.empty() || edit->size < found[0].size || (spares_pod && !found[0].subject.empty()))
      found.push_back(std::move(*edit));
  }
  std::ranges::stable_sort(found, {}, &Edit::size);
  return found;
}

std::string to_string(const std::vector<Edit>& edits) {
  std::string text;
  for (const Edit& edit : edits) text += cat(text.empty() ? "" : "; or ", edit.text);
  return text;
}

}  // namespace poolwright
