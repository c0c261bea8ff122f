#include "check/spelling.hpp"

#include <algorithm>
#include <array>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using Kind = Slip::Kind;

constexpr std::string_view family_label = "karpenter.k8s.aws/instance-family";

/// Their values are words, so a wrong one can be told from a number that no type happens to have.
constexpr std::array<std::string_view, 8> worded_labels = {label::instance_type,
                                                           family_label,
                                                           label::category,
                                                           label::size,
                                                           gpu_name_label,
                                                           "karpenter.k8s.aws/instance-gpu-manufacturer",
                                                           "karpenter.k8s.aws/instance-cpu-manufacturer",
                                                           "karpenter.k8s.aws/instance-accelerator-name"};

/// Labels with a closed list of values, and the words that people write for them.
struct ClosedLabel {
  std::string_view key;
  std::vector<std::string> values;
  Labels synonyms;
};

const std::vector<ClosedLabel>& closed_labels() {
  static const std::vector<ClosedLabel> labels = {
      {label::capacity_type, {"on-demand", "spot", "reserved"}, {}},
      {label::os, {"linux", "windows"}, {}},
      {label::arch,
       {"amd64", "arm64", "arm", "386", "ppc64le", "riscv64", "s390x"},
       {{"x86_64", "amd64"}, {"x86-64", "amd64"}, {"x86", "amd64"}, {"x64", "amd64"}, {"aarch64", "arm64"}}}};
  return labels;
}

std::string_view domain_of(std::string_view key) { return key.substr(0, key.find('/')); }
std::string_view name_of(std::string_view key) { return key.substr(key.find('/') + 1); }

/// Users may not make up labels here.
bool is_reserved_domain(std::string_view domain) {
  return domain == "karpenter.sh" || domain == "karpenter.k8s.aws";
}

bool is_system_domain(std::string_view domain) {
  return is_reserved_domain(domain) || domain == "kubernetes.io" || domain == "node.kubernetes.io" ||
         domain == "topology.kubernetes.io";
}

bool is_ec2_size(std::string_view size) {
  constexpr std::array<std::string_view, 6> words = {"nano", "micro", "small", "medium", "large", "metal"};
  const std::size_t digits = std::min(size.find_first_not_of("0123456789"), size.size());
  return std::ranges::count(words, size) > 0 || size.starts_with("metal-") || size.substr(digits) == "xlarge";
}

bool is_ec2_family(std::string_view family) {
  return family.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos &&
         std::ranges::any_of(family, is_digit) && !is_digit(family[0]);
}

/// Whether AWS could give this name to something that the catalog lacks.
bool is_plausible(std::string_view key, const std::string& value) {
  if (key == label::size) return is_ec2_size(value);
  if (key == family_label) return is_ec2_family(value);
  if (key != label::instance_type) return value == lowercase(value);
  const std::size_t dot = value.find('.');
  return dot != std::string::npos && is_ec2_family(value.substr(0, dot)) &&
         is_ec2_size(value.substr(dot + 1));
}

std::optional<Slip> closed_slip(const ClosedLabel& label, const std::string& key, const std::string& value) {
  if (std::ranges::count(label.values, value) > 0) return std::nullopt;
  const auto synonym = label.synonyms.find(lowercase(value));
  const auto meant = synonym == label.synonyms.end() ? closest(value, label.values) : synonym->second;
  return Slip{meant ? Kind::mistyped : Kind::likely_mistyped, key, value, meant.value_or("")};
}

}  // namespace

Spelling::Spelling(const Scenario& scenario) {
  const auto offer = [&](const Resources& amounts) {
    for (const auto& [name, amount] : amounts) {
      if (amount > 0) offered_.insert(name);
    }
  };
  for (const InstanceType& type : scenario.catalog.types) {
    offer(type.allocatable);
    values_[cat(label::instance_type)].insert(type.name);
    for (const auto& [key, value] : type.labels) values_[key].insert(value);
  }
  for (const NodePool& pool : scenario.pools) {
    for (const Requirement& rule : label_rules(pool)) declared_.insert(rule.key);
  }
  for (const ClusterNode& node : scenario.nodes) {
    offer(node.allocatable);
    for (const auto& [key, value] : node.labels) {
      declared_.insert(key);
      if (const auto known = values_.find(canonical_key(key)); known != values_.end())
        known->second.insert(value);
    }
  }
}

bool Spelling::lacks(const std::string& key, const std::string& value) const {
  const auto known = values_.find(canonical_key(key));
  return known != values_.end() && !known->second.contains(value);
}

std::string Spelling::gpu_name_in(std::string_view value) const {
  const auto known = values_.find(gpu_name_label);
  if (known == values_.end()) return "";
  // Whole words only: an L40S is no L4.
  std::string words = cat('-', lowercase(value), '-');
  std::ranges::replace(words, '_', '-');
  std::string longest;
  for (const std::string& name : known->second) {
    if (name.size() > longest.size() && words.find(cat('-', name, '-')) != std::string::npos) longest = name;
  }
  return longest;
}

std::optional<std::string> Spelling::meant_resource(std::string_view name) const {
  // Not by edit distance, since nvidia.com/vgpu, nvidia.com/pgpu and amd.com/npu are real.
  std::string device = lowercase(name_of(name));
  if (device.ends_with('s')) device.pop_back();
  if (!std::ranges::is_permutation(device, std::string_view("gpu")) || is_offered(name)) return std::nullopt;
  const std::vector<std::string> makers = {"nvidia", "amd"};
  const auto maker = closest(name.substr(0, name.find_first_of("./")), makers);
  if (!maker) return std::nullopt;
  const std::string meant = cat(*maker, ".com/gpu");
  return meant == name ? std::nullopt : std::optional(meant);
}

std::optional<Slip> Spelling::key_slip(const std::string& written, Of owner) const {
  const std::string key = canonical_key(written);
  if (is_well_known(key) || values_.contains(key) || (owner == Of::pod && is_declared(written)))
    return std::nullopt;
  std::optional<std::string> meant = closest(key, well_known_labels());
  if (!meant && is_system_domain(domain_of(key))) {  // The right name under the wrong domain.
    const auto& known = well_known_labels();
    const auto namesake = std::ranges::find(known, name_of(key), name_of);
    if (namesake != known.end()) meant = *namesake;
  }
  if (meant)
    return Slip{
        is_reserved_domain(domain_of(key)) ? Kind::mistyped : Kind::likely_mistyped, written, {}, *meant};
  if (owner == Of::pool || is_added_after_launch(key)) return std::nullopt;
  meant = closest(key, std::vector(declared_.begin(), declared_.end()));
  if (!meant) return std::nullopt;
  return Slip{Kind::likely_mistyped, written, {}, *meant};
}

std::optional<Slip> Spelling::value_slip(const std::string& written, const std::string& value) const {
  const std::string key = canonical_key(written);
  const auto closed = std::ranges::find(closed_labels(), key, &ClosedLabel::key);
  if (closed != closed_labels().end()) return closed_slip(*closed, written, value);
  if (std::ranges::count(worded_labels, key) == 0 || !lacks(key, value)) return std::nullopt;

  const std::set<std::string>& known = values_.find(key)->second;
  const std::string plain = lowercase(value);
  // A type for a family, a family for a category, or the model as NVIDIA's own label spells it.
  for (const std::string& part : {plain, plain.substr(0, plain.find('.')), plain.substr(plain.find('-') + 1),
                                  plain.substr(0, plain.find_first_of("0123456789"))}) {
    const bool applies =
        part == plain || key == family_label || key == label::category || key == gpu_name_label;
    if (applies && known.contains(part) &&
        (key != family_label || part == plain || !is_plausible(key, value)))
      return Slip{Kind::mistyped, written, value, part};
  }
  std::string meant = closest(value, std::vector(known.begin(), known.end())).value_or("");
  if (is_plausible(key, value)) {
    // Real families differ by one letter, so a neighbour in another family is no hint.
    const bool of_known_family = meant.starts_with(value.substr(0, value.find('.')) + '.');
    return Slip{Kind::not_in_catalog, written, value, of_known_family ? meant : ""};
  }
  if (const auto member = known.lower_bound(plain + '.');
      member != known.end() && member->starts_with(plain + '.'))
    meant = *member;
  // What resembles nothing in the catalog may be another cloud's name.
  if (meant.empty()) return std::nullopt;
  return Slip{Kind::mistyped, written, value, meant};
}

std::vector<Slip> Spelling::slips(const Requirement& rule, Of owner) const {
  if (const auto slip = key_slip(rule.key, owner)) return {*slip};
  std::vector<Slip> found;
  for (const std::string& value : rule.values) {
    const auto slip =
        rule.op == Operator::in || rule.op == Operator::not_in ? value_slip(rule.key, value) : std::nullopt;
    // Ruling out a type that the catalog lacks is no mistake.
    if (slip && (rule.op == Operator::in || slip->kind != Kind::not_in_catalog)) found.push_back(*slip);
  }
  return found;
}

bool Spelling::is_void(const Requirement& rule, Of owner) const {
  if (rule.op == Operator::not_in || rule.op == Operator::does_not_exist) return false;
  const std::vector<Slip> found = slips(rule, owner);
  if (found.empty()) return false;
  // A pool takes an unknown key for a label to give its nodes.
  return found[0].value ? found.size() == rule.values.size() : owner == Of::pod;
}

Term label_rules(const PodSpec& pod) {
  Term rules;
  for (const auto& [key, value] : pod.node_selector) rules.push_back({.key = key, .values = {value}});
  for (const Term& term : pod.node_affinity) rules.insert(rules.end(), term.begin(), term.end());
  return rules;
}

Term label_rules(const NodePool& pool) {
  Term rules = pool.requirements;
  for (const auto& [key, value] : pool.labels) rules.push_back({.key = key, .values = {value}});
  return rules;
}

bool is_added_after_launch(std::string_view key) {
  const std::string_view domain = domain_of(key);
  return domain == "nvidia.com" || domain.ends_with("amd.com") ||
         domain.ends_with("feature.node.kubernetes.io") ||
         key.starts_with("topology.k8s.aws/network-node-layer") || domain == "vpc.amazonaws.com";
}

bool names_reservation(std::string_view key) {
  return key.starts_with("karpenter.k8s.aws/capacity-reservation-") ||
         key.starts_with("karpenter.k8s.aws/placement-group-");
}

}  // namespace poolwright
