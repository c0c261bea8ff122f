#include "schedule/group_template.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "support/strings.hpp"
#include "support/units.hpp"

namespace poolwright {

std::int64_t GroupTemplate::supposed_amount(const std::string& name) const {
  if (const LabelValue text = tag("resources/", name))
    return amount_of(to_resources({{name, parse_quantity(*text).value_or(0)}}), name);
  const Hardware& hardware = node_.type->hardware;
  if (name == resource::cpu) return std::max(hardware.vcpus * 1000, real_amount(name));
  if (name == resource::memory) return std::max(hardware.memory_mib << 20U, real_amount(name));
  if (name == resource::pods) return 110;
  return name == resource::nvidia_gpu ? amount_of(node_.type->allocatable, name) : 0;
}

// EKS tells it a managed group's taints. A tag that has no effect in its value is passed over.
std::vector<Taint> GroupTemplate::supposed_taints() const {
  std::vector<Taint> taints;
  if (pool_.kind == PoolKind::managed_group) taints = pool_.taints;
  const std::string prefix = cat(template_tag_prefix, "taint/");
  for (const auto& [key, text] : pool_.settings.tags) {
    const std::size_t colon = text.rfind(':');
    if (!key.starts_with(prefix) || colon == std::string::npos) continue;
    for (const auto& [word, effect] : effect_names) {
      if (word == text.substr(colon + 1))
        taints.push_back({key.substr(prefix.size()), text.substr(0, colon), effect});
    }
  }
  return taints;
}

Labels GroupTemplate::tags_for(const PodSpec& pod) const {
  Labels tags = label_tags_for(pod);
  for (const auto& [name, amount] : pod.requests) {
    if (name != resource::cpu && name != resource::memory && supposed_amount(name) < amount)
      tags[cat("resources/", name)] = tag_amount(name);
  }
  return tags;
}

Labels GroupTemplate::label_tags_for(const PodSpec& pod) const {
  Term selector;
  for (const auto& [key, value] : pod.node_selector) selector.push_back({.key = key, .values = {value}});
  Labels tags = tags_for(selector);
  std::optional<Labels> fewest;
  for (const Term& term : pod.node_affinity) {
    if (!options_.matching(term).contains(option_)) continue;
    if (Labels own = tags_for(term); !fewest || own.size() < fewest->size()) fewest = std::move(own);
  }
  if (fewest) tags.merge(*fewest);
  return tags;
}

LabelValue GroupTemplate::tag(std::string_view kind, std::string_view key) const {
  const auto found = pool_.settings.tags.find(cat(template_tag_prefix, kind, key));
  return found == pool_.settings.tags.end() ? LabelValue() : found->second;
}

std::int64_t GroupTemplate::real_amount(std::string_view name) const {
  return options_.allocatable_of(option_, name);
}

std::string GroupTemplate::tag_amount(const std::string& name) const {
  const std::int64_t amount = real_amount(name);
  return format_amount(name, name == resource::storage && amount > bytes_per_gib
                                 ? amount / bytes_per_gib * bytes_per_gib
                                 : amount);
}

// EKS tells it a managed group's labels.
bool GroupTemplate::is_told(const std::string& key) const {
  constexpr std::array always = {label::arch, label::os,     label::instance_type,
                                 label::zone, label::region, label::hostname};
  return std::ranges::count(always, canonical_key(key)) > 0 || is_own_label(key) ||
         (pool_.kind == PoolKind::managed_group &&
          (pool_.labels.contains(key) || key == label::eks_group || key == label::eks_capacity_type));
}

Labels GroupTemplate::tags_for(const Term& term) const {
  Labels tags;
  for (const Requirement& rule : term) {
    const LabelValue real = options_.label_of(node_, rule.key);
    if (real && !is_told(rule.key) && !ValueSet(rule).admits(tag("label/", rule.key)))
      tags[cat("label/", rule.key)] = *real;
  }
  return tags;
}

}  // namespace poolwright
