#include "check/fixes.hpp"

#include <array>

#include "model/quantity.hpp"
#include "model/requirements.hpp"
#include "schedule/explain.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// On a pool, one of these would name the same model on every node, whichever GPU it has.
constexpr std::array<std::string_view, 3> model_labels = {
    "nvidia.com/gpu.product", "k8s.amazonaws.com/accelerator", "cloud.google.com/gke-accelerator"};

void note_step(Edit& edit, const std::string& subject, const std::string& step) {
  edit.text += cat(edit.text.empty() ? "" : " and ", step);
  edit.size += 1000;
  if (edit.subject.empty()) edit.subject = subject;
}

void correct_requests(const Survey& survey, const PodSpec& pod, Edit& edit) {
  for (const auto& [name, amount] : pod.requests) {
    if (amount == 0 || survey.spelling.is_offered(name)) continue;
    if (const auto meant = survey.spelling.meant_resource(name)) {
      edit.pod.requests.erase(name);
      edit.pod.requests[*meant] = std::max(amount, amount_of(pod.requests, *meant));
      note_step(edit, name, cat("write ", *meant, " for ", name));
    } else if (is_set_up_at_boot(name)) {
      edit.pod.requests.erase(name);
      note_step(edit, name,
                cat("see that the nodes set up ", name, " at boot and a NodeOverlay declares them"));
    }
  }
}

/// The same rule on Karpenter's own label. It has no values if the catalog knows none of the models.
Requirement by_gpu_name(const Spelling& spelling, const Requirement& rule) {
  Requirement named{.key = cat(gpu_name_label)};
  for (const std::string& value : rule.values) {
    const std::string name = spelling.gpu_name_in(value);
    if (!name.empty() && std::ranges::count(named.values, name) == 0) named.values.push_back(name);
  }
  return named;
}

Term with_gpu_names(const Survey& survey, const Term& term, Edit& edit) {
  const ValueSets declared = value_sets(edit.pool);
  Term corrected;
  corrected.reserve(term.size());
  for (const Requirement& rule : term) {
    if (std::ranges::count(model_labels, rule.key) == 0 || declared.contains(rule.key) ||
        (rule.op != Operator::in && rule.op != Operator::exists)) {
      corrected.push_back(rule);
      continue;
    }
    const Requirement named = by_gpu_name(survey.spelling, rule);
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

void correct_model_rules(const Survey& survey, Edit& edit) {
  const Term selector = label_rules(PodSpec{.node_selector = edit.pod.node_selector});
  edit.pod.node_selector.clear();
  for (const Requirement& rule : with_gpu_names(survey, selector, edit))
    edit.pod.node_selector[rule.key] = rule.values[0];
  bool unconditional = false;
  for (Term& term : edit.pod.node_affinity) {
    if (term.empty()) continue;
    term = with_gpu_names(survey, term, edit);
    unconditional |= term.empty();
  }
  if (unconditional) edit.pod.node_affinity.clear();
}

std::vector<std::string> gpu_names_of(const PodSpec& pod) {
  std::vector<std::string> names;
  for (const Requirement& rule : label_rules(pod)) {
    if (rule.key == gpu_name_label) names.insert(names.end(), rule.values.begin(), rule.values.end());
  }
  return names;
}

}  // namespace

std::vector<Edit> fixes(const Survey& survey, Editor& editor, std::size_t pool, const PodSpec& pod) {
  Edit first{.pod = pod, .pool = survey.pool(pool)};
  correct_requests(survey, pod, first);
  correct_model_rules(survey, first);
  if (first.text.empty()) return editor.edits(pool, pod);

  const NodeOptions& options = survey.options;
  if (const auto fits = (options.fitting(first.pod) & options.of_pool(pool)).members(); !fits.empty()) {
    const std::size_t best = std::ranges::min(fits, {}, [&](std::size_t one) { return options[one].price; });
    first.text += cat(" (for ", options[best].type->name, ')');
    return {first};
  }
  std::vector<Edit> edits = editor.edits(pool, first.pod);
  // An edit must not take back the model that the first step selects.
  if (const auto names = gpu_names_of(first.pod); names != gpu_names_of(pod))
    std::erase_if(edits, [&](const Edit& edit) { return gpu_names_of(edit.pod) != names; });
  for (Edit& edit : edits) {
    edit.text = cat(first.text, " and ", edit.text);
    edit.size += first.size;
    edit.subject = first.subject;
  }
  return edits;
}

}  // namespace poolwright
