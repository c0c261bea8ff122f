#include "schedule/portable.hpp"

#include <algorithm>
#include <map>

#include "catalog/accelerators.hpp"
#include "catalog/price_list.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "schedule/gpu_sharing.hpp"
#include "schedule/node_labels.hpp"
#include "schedule/pod_wishes.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Labels whose values are names of accelerators, though no catalog records them.
constexpr auto product_labels = std::to_array<std::string_view>({label::gpu_product, label::eks_gpu});

constexpr auto model_labels = std::to_array<std::string_view>(
    {label::accelerator, label::gke_accelerator, label::gke_tpu, label::gpu_product, label::eks_gpu,
     "karpenter.k8s.aws/instance-gpu-name", "karpenter.azure.com/sku-gpu-name"});

bool is_recorded(const Catalog& catalog, std::string_view key) {
  return std::ranges::any_of(catalog.types,
                             [&](const InstanceType& type) { return type.labels.contains(key); });
}

std::vector<Term> alternatives_of(const PodSpec& pod) {
  std::vector<Term> terms = pod.node_affinity;
  std::erase_if(terms, [](const Term& term) { return term.empty(); });
  if (pod.node_affinity.empty()) terms.emplace_back();
  for (Term& term : terms) {
    for (const auto& [key, value] : pod.node_selector) term.push_back({.key = key, .values = {value}});
    for (Requirement& rule : term) rule.key = canonical_key(rule.key);
  }
  return terms;
}

Requirement models_meeting(const Term& term, const Catalog& catalog) {
  const ValueSets wanted = value_sets({.requirements = term});
  std::set<std::string> models;
  for (const InstanceType& type : catalog.types) {
    const auto met = [&](const auto& rule) { return rule.second.admits(label_of(type, rule.first)); };
    if (std::ranges::all_of(wanted, met)) models.insert(accelerator_label(type.hardware));
  }
  if (models.empty()) models.insert("unknown");
  return {.key = cat(label::accelerator), .values = {models.begin(), models.end()}};
}

/// For a rule on a cloud's own label for spot: the same in Karpenter's words.
std::optional<Requirement> as_capacity_type(const Requirement& rule) {
  constexpr auto words = std::to_array<std::string_view>({"true", "SPOT", "spot"});
  const auto* const spot =
      std::ranges::find_if(words, [&](std::string_view one) { return marks_spot(rule.key, one); });
  if (spot == words.end()) return std::nullopt;
  const ValueSet values(rule);
  const bool others = rule.op == Operator::in
                          ? std::ssize(rule.values) > std::ranges::count(rule.values, *spot)
                          : rule.op != Operator::exists || rule.key == label::eks_capacity_type;
  if (!values.admits(*spot)) return Requirement{cat(label::capacity_type), Operator::not_in, {"spot"}};
  return Requirement{
      cat(label::capacity_type), Operator::in,
      others ? std::vector<std::string>{"spot", "on-demand"} : std::vector<std::string>{"spot"}};
}

bool wants_some_accelerator(const Requirement& rule) {
  const auto mentions = [&](std::string_view word) { return rule.key.find(word) != std::string::npos; };
  return (mentions("gpu") || mentions("accelerator")) &&
         (rule.op == Operator::in || rule.op == Operator::exists);
}

}  // namespace

bool names_models(const PodSpec& pod) {
  const auto lists_models = [](const Requirement& rule) {
    return rule.op == Operator::in && std::ranges::count(model_labels, rule.key) > 0;
  };
  return std::ranges::all_of(alternatives_of(pod),
                             [&](const Term& term) { return std::ranges::any_of(term, lists_models); });
}

void require(PodSpec& pod, const Requirement& rule) {
  for (Term& term : pod.node_affinity) {
    if (!term.empty()) term.push_back(rule);
  }
  if (pod.node_affinity.empty()) pod.node_affinity = {{rule}};
}

PodSpec Translator::translate(PodSpec pod) {
  std::vector<Term> terms = alternatives_of(pod);
  if (terms.empty()) return pod;  // It matches no node, anywhere.
  for (Term& term : terms) term = translate(term, has_accelerator(pod.requests));
  if (std::ranges::any_of(terms, [](const Term& term) { return term.empty(); })) terms.clear();
  pod.node_affinity = std::move(terms);
  pod.node_selector.clear();
  pod.preferred_node_affinity.clear();
  return pod;
}

std::vector<DaemonSet> Translator::translate(std::vector<DaemonSet> daemons,
                                             std::span<const Workload> beside) {
  const auto needs_own_label = [&](const Requirement& rule) {
    const auto selects_it = [&](const Workload& one) {
      return std::ranges::any_of(alternatives_of(one.pod), [&](const Term& term) {
        return std::ranges::count(term, rule.key, &Requirement::key) > 0;
      });
    };
    return is_users_own(rule.key) && !keeps(rule) && !wants_some_accelerator(rule) &&
           !ValueSet(rule).admits(std::nullopt) && std::ranges::none_of(beside, selects_it);
  };
  std::erase_if(daemons, [&](const DaemonSet& one) {
    const bool elsewhere = std::ranges::all_of(alternatives_of(one.pod), [&](const Term& term) {
      return std::ranges::any_of(term, needs_own_label);
    });
    if (elsewhere) left_out_.insert(one.name);
    return elsewhere;
  });
  for (DaemonSet& daemon : daemons) daemon.pod = translate(daemon.pod);
  return daemons;
}

std::vector<std::string> Translator::notes() const {
  std::vector<std::string> said;
  if (!dropped_.empty()) {
    said.push_back(cat("For ", target_.name, ", rules on ",
                       join(std::vector(dropped_.begin(), dropped_.end()), 6),
                       " are left out, as they name no kind of instance there."));
  }
  if (!left_out_.empty()) {
    said.push_back(cat("No room is kept for ", join(std::vector(left_out_.begin(), left_out_.end()), 6),
                       ", which select nodes by labels that the pods do not."));
  }
  return said;
}

Term Translator::translate(const Term& term, bool accelerated) {
  Term kept;
  std::map<Cloud, Term> foreign;
  for (const Requirement& rule : term) {
    if (keeps(rule)) {
      kept.push_back(rule);
    } else if (const std::optional<Requirement> way = as_capacity_type(rule)) {
      kept.push_back(*way);
    } else if (!accelerated && wants_some_accelerator(rule)) {
      kept.push_back({cat(label::accelerator), Operator::exists});
    } else if (std::ranges::count(product_labels, rule.key) > 0) {
      kept.push_back({cat(label::accelerator), rule.op, rule.values});
    } else if (const std::optional<Cloud> cloud = accelerated ? cloud_of(rule) : std::nullopt) {
      foreign[*cloud].push_back(rule);
    } else {
      dropped_.insert(rule.key);
    }
  }
  for (const auto& [cloud, rules] : foreign) kept.push_back(models_meeting(rules, accelerated_types(cloud)));
  return kept;
}

bool Translator::keeps(const Requirement& rule) const {
  const auto any_value = [&](const auto& test) { return std::ranges::any_of(rule.values, test); };
  if (rule.key == label::instance_type) {
    return rule.op != Operator::in || any_value([&](const std::string& name) {
             return cloud_of_type(name).value_or(target_.cloud) == target_.cloud;
           });
  }
  if (rule.key == label::zone) {
    return !target_.region.empty() &&
           any_value([&](const std::string& zone) { return zone.starts_with(target_.region); });
  }
  if (is_gke_sharing_label(rule.key)) return target_.cloud == Cloud::gcp;
  return rule.key == label::capacity_type || (is_own_label(rule.key) && rule.key != label::reservation) ||
         is_recorded(target_, rule.key);
}

std::optional<Cloud> Translator::cloud_of(const Requirement& rule) {
  if (rule.key == label::instance_type) return cloud_of_type(rule.values.front());
  for (const auto& [name, cloud] : cloud_names) {
    if (is_recorded(accelerated_types(cloud), rule.key)) return cloud;
  }
  return std::nullopt;
}

const Catalog& Translator::accelerated_types(Cloud cloud) {
  std::optional<Catalog>& catalog = builtin_.at(static_cast<std::size_t>(cloud));
  if (!catalog) catalog = catalog_of(builtin_price_list(cloud, true), true);
  return *catalog;
}

}  // namespace poolwright
