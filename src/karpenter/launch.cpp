#include "karpenter/launch.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "model/names.hpp"
#include "model/quantity.hpp"

namespace poolwright::karpenter {
namespace {

bool is_exotic(const InstanceType& type) {
  const auto size = type.labels.find(label::size);
  if (size != type.labels.end() && size->second.find("metal") != std::string::npos) return true;
  return std::ranges::any_of(
      std::array{resource::nvidia_gpu, resource::amd_gpu, resource::neuron},
      [&](std::string_view device) { return amount_of(type.allocatable, device) > 0; });
}

/// Keeps the options of the `most` types that come first.
void keep_types(const NodeOptions& options, std::size_t most, std::vector<std::size_t>& left) {
  if (left.size() <= most) return;
  std::set<const InstanceType*> kept;
  std::erase_if(left, [&](std::size_t option) {
    if (kept.size() < most) kept.insert(options[option].type);
    return !kept.contains(options[option].type);
  });
}

}  // namespace

std::vector<std::size_t> by_price(const NodeOptions& options, const BitSet& some) {
  std::vector<std::size_t> sorted = some.members();
  std::ranges::stable_sort(sorted, {}, [&](std::size_t option) { return options[option].price; });
  return sorted;
}

std::vector<std::size_t> launch_order(const NodeOptions& options, const BitSet& claim) {
  std::vector<std::size_t> left = by_price(options, claim);
  keep_types(options, 600, left);
  const auto keep_only = [&](CapacityType wanted) {
    const auto is_other = [&](std::size_t option) { return options[option].capacity_type != wanted; };
    if (std::ranges::all_of(left, is_other)) return false;
    std::erase_if(left, is_other);
    return true;
  };
  if (keep_only(CapacityType::reserved)) return left;

  const auto is_spot = [&](std::size_t option) {
    return options[option].capacity_type == CapacityType::spot;
  };
  const auto& requirements = options.pools()[options[left.front()].pool]->requirements;
  if (std::ranges::none_of(requirements, [](const Requirement& one) { return one.min_values > 0; })) {
    const auto exotic = [&](std::size_t option) { return is_exotic(*options[option].type); };
    if (!std::ranges::all_of(left, exotic)) std::erase_if(left, exotic);
    if (const auto on_demand = std::ranges::find_if_not(left, is_spot); on_demand != left.end()) {
      const Money ceiling = options[*on_demand].price;
      std::erase_if(left,
                    [&](std::size_t option) { return is_spot(option) && options[option].price > ceiling; });
    }
  }
  keep_types(options, 60, left);
  keep_only(CapacityType::spot);
  return left;
}

}  // namespace poolwright::karpenter
