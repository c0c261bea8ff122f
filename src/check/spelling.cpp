#include "check/spelling.hpp"

#include <algorithm>
#include <array>

#include "catalog/accelerators.hpp"
#include "catalog/price_list.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "schedule/node_labels.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using Kind = Slip::Kind;

constexpr std::string_view family_label = "karpenter.k8s.aws/instance-family";

/// Their values are words, so a wrong one can be told from a number that no type happens to have.
bool is_worded(std::string_view key) {
  constexpr auto endings = std::to_array<std::string_view>(
      {"/instance-type", "/instance-family", "/instance-category", "aws/instance-size", "-manufacturer",
       "/machine-family", "/gke-tpu-topology", "/sku-name", "/sku-family", "/sku-series"});
  return names_model(key) ||
         std::ranges::any_of(endings, [&](std::string_view end) { return key.ends_with(end); });
}

/// Those that a node gets from its pool or its cloud, not from its type.
constexpr auto pool_level_labels = std::to_array<std::string_view>(
    {label::eks_group, label::eks_capacity_type, label::aks_pool, label::aks_priority, label::gke_pool,
     label::gke_spot, label::gke_provisioning, label::gke_compute_class, label::gke_gpu_sharing,
     label::gke_gpu_clients, label::gke_gpu_partition, label::accelerator, label::accelerator_count,
     label::hosts_per_slice, label::burstable, label::reservation});

/// Labels with a closed list of values, and the words that people write for them.
struct ClosedLabel {
  std::string_view key;
  std::vector<std::string> values;
  Labels synonyms;
};

const std::vector<ClosedLabel>& closed_labels() {
  static const std::vector<ClosedLabel> labels = {
      {label::capacity_type, {"on-demand", "spot", "reserved"}, {}},
      {label::eks_capacity_type, {"ON_DEMAND", "SPOT", "CAPACITY_BLOCK"}, {}},
      {label::aks_priority, {"spot", "regular"}, {}},
      {label::gke_gpu_sharing,
       {"time-sharing", "mps"},
       {{"time-slicing", "time-sharing"}, {"timeslicing", "time-sharing"}}},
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
  return domain == "karpenter.sh" || domain == "karpenter.k8s.aws" || domain == "poolwright";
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

/// `known` are the values of an AWS label, which has none like `value` but for its letter case.
std::optional<Slip> ec2_slip(const std::string& written, const std::string& value,
                             const std::set<std::string>& known) {
  const std::string key = canonical_key(written);
  const std::string plain = lowercase(value);
  // A type for a family, a family for a category, or a model after its maker.
  for (const std::string& part : {plain.substr(0, plain.find('.')), plain.substr(plain.find('-') + 1),
                                  plain.substr(0, plain.find_first_of("0123456789"))}) {
    const bool applies =
        key == label::category || key == gpu_name_label || (key == family_label && !is_plausible(key, value));
    if (applies && known.contains(part)) return Slip{Kind::mistyped, written, value, part};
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

/// Whether the second word of a name such as `n1-standard-8` is one that Compute Engine uses.
bool has_gce_shape(std::string_view type) {
  constexpr auto shapes = std::to_array<std::string_view>(
      {"standard", "highmem", "highcpu", "megamem", "ultramem", "hypermem", "highgpu", "megagpu", "ultragpu",
       "edgegpu", "maxgpu", "hightpu", "custom", "micro", "small", "medium"});
  const std::string_view rest = type.substr(type.find('-') + 1);
  return type.starts_with("custom-") || std::ranges::count(shapes, rest.substr(0, rest.find('-'))) > 0;
}

/// The same on GCP and Azure. Their real names often differ by one letter, so few neighbours are a hint.
std::optional<Slip> gcp_or_azure_slip(Cloud cloud, const std::string& written, const std::string& value,
                                      const std::set<std::string>& known) {
  const std::string key = canonical_key(written);
  const std::string meant = closest(value, std::vector(known.begin(), known.end())).value_or("");
  if (key == label::instance_type) {
    if (cloud_of_type(value) == cloud && (cloud == Cloud::azure || has_gce_shape(value)))
      return Slip{Kind::not_in_catalog, written, value, ""};
    if (known.contains(cat("Standard_", value)))
      return Slip{Kind::mistyped, written, value, cat("Standard_", value)};
    return meant.empty() ? std::nullopt : std::optional(Slip{Kind::mistyped, written, value, meant});
  }
  if (const std::string family = value.substr(0, value.find('-'));
      key.ends_with("-family") && known.contains(family))
    return Slip{Kind::mistyped, written, value, family};
  const bool unheard_of = cloud == Cloud::gcp && names_model(key) && accelerators_named(value).empty();
  return Slip{Kind::not_in_catalog, written, value, unheard_of ? meant : ""};
}

/// Whether a cloud gives some model this very name.
bool is_clouds_name(const std::string& value) {
  return std::ranges::any_of(accelerators_named(value), [&](const Accelerator* one) {
    return cat(' ', one->gke, ' ').find(cat(' ', value, ' ')) != std::string::npos;
  });
}

std::optional<Slip> closed_slip(const ClosedLabel& label, const std::string& key, const std::string& value) {
  if (std::ranges::count(label.values, value) > 0) return std::nullopt;
  const auto synonym = label.synonyms.find(lowercase(value));
  const auto meant = synonym == label.synonyms.end() ? closest(value, label.values) : synonym->second;
  return Slip{meant ? Kind::mistyped : Kind::likely_mistyped, key, value, meant.value_or("")};
}

}  // namespace

Spelling::Spelling(const Scenario& scenario) : cloud_(scenario.catalog.cloud), keys_(well_known_labels()) {
  const auto offer = [&](const Resources& amounts) {
    for (const auto& [name, amount] : amounts) {
      if (amount > 0) offered_.insert(name);
    }
  };
  for (const InstanceType& type : scenario.catalog.types) {
    offer(type.allocatable);
    values_[cat(label::instance_type)].emplace(label_of(type, label::instance_type).value_or(type.name));
    const Hardware& hardware = type.hardware;
    const std::string model = accelerator_label(hardware);
    for (const auto& [key, value] : type.labels) {
      values_[key].insert(value);
      if (!model.empty() && names_model(key)) by_model_[key].emplace(model, value);
    }
    if (!model.empty()) by_model_[cat(label::accelerator)].emplace(model, model);
    if (!hardware.gpu_product.empty())
      by_model_[cat(label::gpu_product)].emplace(model, hardware.gpu_product);
  }
  for (const auto& [key, values] : values_) keys_.push_back(key);
  keys_.insert(keys_.end(), pool_level_labels.begin(), pool_level_labels.end());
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

std::string Spelling::model_under(std::string_view key, std::string_view name) const {
  const auto known = by_model_.find(key);
  if (known == by_model_.end()) return "";
  for (const Accelerator* one : accelerators_named(name)) {
    if (const auto found = known->second.find(one->model); found != known->second.end()) return found->second;
  }
  return "";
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
  if (std::ranges::count(keys_, key) > 0 || (owner == Of::pod && is_declared(written))) return std::nullopt;
  std::optional<std::string> meant = closest(key, keys_);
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
  if (key == label::accelerator) return own_model_slip(value);
  if (!is_worded(key) || !lacks(key, value)) return std::nullopt;

  const std::set<std::string>& known = values_.find(key)->second;
  if (const auto same = std::ranges::find(known, lowercase(value), lowercase); same != known.end())
    return Slip{Kind::mistyped, written, value, *same};
  const bool may_be_real = cloud_ == Cloud::gcp && is_clouds_name(value);
  if (const std::string meant = model_under(key, value); !meant.empty() && !may_be_real)
    return Slip{Kind::mistyped, written, value, meant};
  return cloud_ == Cloud::aws ? ec2_slip(written, value, known)
                              : gcp_or_azure_slip(cloud_, written, value, known);
}

// It takes a model by any of its names.
std::optional<Slip> Spelling::own_model_slip(const std::string& value) const {
  const std::string key = cat(label::accelerator);
  std::vector<std::string> models;
  if (const auto known = by_model_.find(key); known != by_model_.end()) {
    for (const auto& [model, same] : known->second) models.push_back(model);
  }
  if (std::ranges::count(models, value) > 0 || !model_under(key, value).empty()) return std::nullopt;
  if (!accelerators_named(value).empty()) return Slip{Kind::not_in_catalog, key, value, ""};
  return Slip{Kind::mistyped, key, value, closest(value, models).value_or("")};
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

bool names_model(std::string_view key) {
  return key.ends_with("-gpu-name") || key.ends_with("-accelerator-name") || key == label::gke_accelerator ||
         key == label::gke_tpu || key == label::accelerator;
}

bool is_added_after_launch(std::string_view key) {
  const std::string_view domain = domain_of(key);
  return domain == "nvidia.com" || domain.ends_with("amd.com") ||
         domain.ends_with("feature.node.kubernetes.io") ||
         key.starts_with("topology.k8s.aws/network-node-layer") || domain == "vpc.amazonaws.com";
}

bool names_reservation(std::string_view key) {
  return key.starts_with("karpenter.k8s.aws/capacity-reservation-") ||
         key.starts_with("karpenter.k8s.aws/placement-group-") ||
         key.starts_with("cloud.google.com/reservation-");
}

}  // namespace poolwright
