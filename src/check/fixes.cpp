#include "check/fixes.hpp"

#include <array>

#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/requirements.hpp"
#include "schedule/explain.hpp"
#include "schedule/pool_words.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// On a pool, one of these would name the same model on every node, whichever GPU it has.
constexpr std::array<std::string_view, 3> model_labels = {label::gpu_product, label::eks_gpu,
                                                          label::gke_accelerator};

void note_step(Edit& edit, const std::string& subject, const std::string& step) {
  edit.text += cat(edit.text.empty() ? "" : " and ", step);
  edit.size += 1000;
  if (edit.subject.empty()) edit.subject = subject;
}

/// The name under which the pool offers the same GPUs, or their shares, if that is not `name`.
std::optional<std::string> renamed_in(const Survey& survey, const BitSet& nodes, const std::string& name) {
  constexpr std::string_view suffix = ".shared";
  const std::string other =
      name.ends_with(suffix) ? name.substr(0, name.size() - suffix.size()) : cat(name, suffix);
  return survey.offers(nodes, other) ? std::optional(other) : std::nullopt;
}

void correct_requests(const Survey& survey, std::size_t pool, const PodSpec& pod, Edit& edit) {
  const BitSet& nodes = survey.options.of_pool(pool);
  const auto has_efa = [&](std::size_t one) {
    return survey.options[one].type->allocatable.contains(resource::efa);
  };
  for (const auto& [name, amount] : pod.requests) {
    if (amount == 0 || survey.offers(nodes, name)) continue;
    auto meant = survey.spelling.meant_resource(name);
    if (!meant) meant = renamed_in(survey, nodes, name);
    std::string step;
    if (meant) {
      edit.pod.requests[*meant] = std::max(amount, amount_of(pod.requests, *meant));
      step = cat("write ", *meant, " for ", name);
    } else if (is_set_up_at_boot(name)) {
      step = cat("see that the nodes set up ", name, " at boot and ",
                 edit.pool.kind == PoolKind::karpenter ? "a NodeOverlay" : "an override's allocatable",
                 " declares them");
    } else if (name == resource::efa && std::ranges::any_of(nodes.members(), has_efa)) {
      step = cat("set efaEnabled: true in pool ", quote(edit.pool.name));
    }
    if (step.empty()) continue;
    edit.pod.requests.erase(name);
    note_step(edit, name, step);
  }
}

/// The label by which the pool's nodes show their GPU's model.
std::string_view model_label_of(const NodePool& pool, Cloud cloud) {
  if (cloud == Cloud::gcp) return label::gke_accelerator;
  if (is_group(pool)) return label::gpu_product;
  return cloud == Cloud::azure ? "karpenter.azure.com/sku-gpu-name" : gpu_name_label;
}

/// The same rule on that label. It has no values if the catalog knows none of the models.
Requirement by_own_label(const Survey& survey, const NodePool& pool, const Requirement& rule) {
  Requirement named{.key = cat(model_label_of(pool, survey.cloud()))};
  for (const std::string& value : rule.values) {
    const std::string name = survey.spelling.model_under(named.key, value);
    if (!name.empty() && std::ranges::count(named.values, name) == 0) named.values.push_back(name);
  }
  return named;
}

/// Whether the rule picks a model by a label that the pool's nodes lack, and could not truly be given.
bool needs_own_label(const Survey& survey, std::size_t index, const Requirement& rule) {
  const NodePool& pool = survey.pool(index);
  const BitSet& nodes = survey.options.of_pool(index);
  if (std::ranges::count(model_labels, rule.key) == 0 ||
      (rule.op != Operator::in && rule.op != Operator::exists) ||
      rule.key == model_label_of(pool, survey.cloud()) || value_sets(pool).contains(rule.key) ||
      nodes.intersects(survey.options.matching(rule)))
    return false;
  const Requirement of_model{.key = cat(label::accelerator), .op = rule.op, .values = rule.values};
  return !is_group(pool) || nodes.empty() || !survey.options.matching(of_model).includes(nodes);
}

Term with_gpu_names(const Survey& survey, std::size_t pool, const Term& term, Edit& edit) {
  Term corrected;
  corrected.reserve(term.size());
  for (const Requirement& rule : term) {
    if (!needs_own_label(survey, pool, rule)) {
      corrected.push_back(rule);
      continue;
    }
    const Requirement named = by_own_label(survey, edit.pool, rule);
    if (named.values.empty()) {
      note_step(edit, rule.key, cat("remove the pod's rule ", to_string(rule)));
      continue;
    }
    const std::string choice =
        named.values.size() == 1 ? cat(named.key, ": ", named.values[0]) : to_string(named);
    note_step(edit, rule.key, cat("select ", choice, " in place of ", rule.key));
    corrected.push_back(named);
  }
  return corrected;
}

void correct_model_rules(const Survey& survey, std::size_t pool, Edit& edit) {
  const Term selector = label_rules(PodSpec{.node_selector = edit.pod.node_selector});
  edit.pod.node_selector.clear();
  for (const Requirement& rule : with_gpu_names(survey, pool, selector, edit))
    edit.pod.node_selector[rule.key] = rule.values[0];
  bool unconditional = false;
  for (Term& term : edit.pod.node_affinity) {
    if (term.empty()) continue;
    term = with_gpu_names(survey, pool, term, edit);
    unconditional |= term.empty();
  }
  if (unconditional) edit.pod.node_affinity.clear();
}

std::vector<std::string> gpu_names_of(const PodSpec& pod, std::string_view key) {
  std::vector<std::string> names;
  for (const Requirement& rule : label_rules(pod)) {
    if (rule.key == key) names.insert(names.end(), rule.values.begin(), rule.values.end());
  }
  return names;
}

}  // namespace

std::vector<Edit> fixes(const Survey& survey, Editor& editor, std::size_t pool, const PodSpec& pod) {
  Edit first{.pod = pod, .pool = survey.pool(pool)};
  correct_requests(survey, pool, pod, first);
  correct_model_rules(survey, pool, first);
  if (first.text.empty()) return editor.edits(pool, pod);

  const NodeOptions& options = survey.options;
  if (const BitSet fits = options.fitting(first.pod) & options.of_pool(pool); !fits.empty()) {
    first.text += cat(" (for ", options[cheapest(options, fits)].type->name, ')');
    return {first};
  }
  std::vector<Edit> edits = editor.edits(pool, first.pod);
  // An edit must not take back the model that the first step selects.
  const std::string_view key = model_label_of(first.pool, survey.cloud());
  if (const auto names = gpu_names_of(first.pod, key); names != gpu_names_of(pod, key))
    std::erase_if(edits, [&](const Edit& edit) { return gpu_names_of(edit.pod, key) != names; });
  for (Edit& edit : edits) {
    edit.text = cat(first.text, " and ", edit.text);
    edit.size += first.size;
    edit.subject = first.subject;
  }
  return edits;
}

}  // namespace poolwright
