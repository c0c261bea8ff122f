#include "usage/owners.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "support/strings.hpp"

namespace poolwright {
namespace {

std::vector<std::string_view> parts_of_name(std::string_view name, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = name.find(separator); end != std::string_view::npos; end = name.find(separator)) {
    parts.push_back(name.substr(0, end));
    name.remove_prefix(end + 1);
  }
  parts.push_back(name);
  return parts;
}

bool is_ordinal(std::string_view part) { return !part.empty() && std::ranges::all_of(part, is_digit); }

/// Kubernetes draws suffixes from these letters, so that they spell no word.
bool is_drawn(std::string_view part) {
  return part.find_first_not_of("bcdfghjklmnpqrstvwxz2456789") == std::string_view::npos;
}

bool is_template_hash(std::string_view part) {
  const bool hexadecimal = part.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  return part.size() >= 6 && part.size() <= 10 && (is_drawn(part) || (hexadecimal && part.size() >= 8));
}

/// Whether a controller could have added this to its object's name, for pods of this role.
bool is_controllers_suffix(std::string_view suffix, std::string_view role) {
  constexpr auto usual = std::to_array<std::string_view>({"worker", "node", "raycluster", "group"});
  const std::vector<std::string_view> role_parts = parts_of_name(role, '-');
  std::vector<std::string_view> parts = parts_of_name(suffix, '-');
  if (parts.back().size() == 5 && parts.back() != role) parts.pop_back();
  return std::ranges::all_of(parts, [&](std::string_view part) {
    return is_ordinal(part) || is_template_hash(part) || (part.size() == 5 && is_drawn(part)) ||
           std::ranges::count(role_parts, part) > 0 || std::ranges::count(usual, part) > 0;
  });
}

/// A name of the greatest length was cut to make room for five drawn letters. Returns what is left, or
/// nothing.
std::string_view stem_of_cut_name(std::string_view pod) {
  constexpr std::size_t stem = 58;
  const bool cut = pod.size() == stem + 5 && pod[stem - 1] != '-' && is_drawn(pod.substr(stem));
  return cut ? pod.substr(0, stem) : "";
}

}  // namespace

std::string without_pod_suffix(std::string_view pod) {
  if (const std::string_view stem = stem_of_cut_name(pod); !stem.empty()) {
    const std::size_t dash = stem.rfind('-');
    const std::string_view hash = stem.substr(dash + 1);
    return cat(hash.size() <= 10 && (is_drawn(hash) || is_ordinal(hash)) ? stem.substr(0, dash) : stem);
  }
  const std::vector<std::string_view> parts = parts_of_name(pod, '-');
  const std::string_view last = parts.back();
  const std::string_view before = parts.size() > 2 ? parts[parts.size() - 2] : "";
  std::size_t cut = 0;
  if (last.size() == 5 && (is_template_hash(before) || (is_drawn(last) && is_ordinal(before)))) {
    cut = before.size() + last.size() + 2;
  } else if (parts.size() > 1 && ((last.size() == 5 && is_drawn(last)) || is_ordinal(last))) {
    cut = last.size() + 1;
  }
  return cat(cut < pod.size() ? pod.substr(0, pod.size() - cut) : pod);
}

PodWorkloads::PodWorkloads(std::span<const Workload> workloads) {
  for (const Workload& one : workloads) {
    const std::vector<std::string_view> parts = parts_of_name(one.name, '/');
    by_object_.emplace(parts[parts.size() > 1 ? 1 : 0], &one);
  }
}

const Workload* PodWorkloads::manifest_of(const PodName& pod) const {
  std::string name = pod.name;
  if (const std::string_view stem = stem_of_cut_name(pod.name); !stem.empty()) {
    const auto longer = by_object_.lower_bound(stem);
    name = longer != by_object_.end() && longer->first.starts_with(stem) ? cat(longer->first)
                                                                         : without_pod_suffix(name);
  }
  // The longest name first: `train-large-0` is of `train-large`, if there is one, and never of `train`.
  for (std::size_t end = name.size(); end != std::string_view::npos && end > 0;
       end = name.rfind('-', end - 1)) {
    const std::string suffix = name.substr(std::min(name.size(), end + 1));
    std::vector<const Workload*> suited;
    std::vector<const Workload*> named;
    for (auto [at, stop] = by_object_.equal_range(name.substr(0, end)); at != stop; ++at) {
      const Workload* const one = at->second;
      if (!pod.namespace_name.empty() && one->pod.namespace_name != pod.namespace_name) continue;
      const std::vector<std::string_view> parts = parts_of_name(one->name, '/');
      const std::string role = parts.size() > 2 ? lowercase(parts[2]) : "";
      if (!suffix.empty() && !is_controllers_suffix(suffix, role)) continue;
      suited.push_back(one);
      if (!role.empty() && cat('-', suffix, '-').find(cat('-', role, '-')) != std::string::npos)
        named.push_back(one);
    }
    if (named.size() == 1) return named[0];
    if (suited.size() == 1) return suited[0];
  }
  return nullptr;
}

const PodWorkload& PodWorkloads::of(const PodName& pod) {
  const auto [entry, is_new] = known_.try_emplace(pod);
  if (!is_new) return entry->second;
  if (const Workload* const manifest = manifest_of(pod))
    return entry->second = {manifest->name, manifest->pod.namespace_name, manifest};
  const std::string& space = pod.namespace_name;
  return entry->second = {cat(space, space.empty() ? "" : "/", without_pod_suffix(pod.name)), space};
}

}  // namespace poolwright
