#include "plan/parts.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "plan/components.hpp"
#include "support/wide.hpp"

namespace poolwright {
namespace {

/// A bin, while it is compared with the others.
struct Contender {
  std::size_t option = 0;
  Bin bin;
  Amounts usable;  ///< The room that the pods it takes could ever fill.
  std::vector<std::int64_t> use;

  /// Whether swapping `other` for this spoils no plan.
  [[nodiscard]] bool replaces(const Contender& other) const {
    return bin.price <= other.bin.price &&
           std::ranges::equal(bin.room, other.usable, std::greater_equal<>{}) &&
           std::ranges::equal(use, other.use, std::less_equal<>{}) && bin.takes.includes(other.bin.takes);
  }
};

Amounts usable_room(const Bin& bin, const std::vector<Item>& items) {
  const std::size_t dimensions = bin.room.size();
  Amounts least(dimensions, INT64_MAX);
  Amounts largest(dimensions);
  std::vector<Wide> total(dimensions);
  for (const std::size_t item : bin.takes.members()) {
    for (std::size_t r = 0; r < dimensions; ++r) {
      const std::int64_t size = items[item].size[r];
      least[r] = std::min(least[r], size);
      largest[r] = std::max(largest[r], size);
      total[r] += Wide{size} * items[item].demand;
    }
  }
  std::int64_t slots = INT64_MAX;
  for (std::size_t r = 0; r < dimensions; ++r) {
    if (least[r] > 0) slots = std::min(slots, bin.room[r] / least[r]);
  }
  Amounts usable(dimensions);
  for (std::size_t r = 0; r < dimensions; ++r) {
    usable[r] = saturate(std::min({Wide{bin.room[r]}, total[r], Wide{slots} * largest[r]}));
  }
  return usable;
}

/// Cheapest first, and without those that another replaces.
std::vector<Contender> undominated(std::vector<Contender> contenders, Monitor& monitor) {
  std::ranges::stable_sort(contenders, {}, [](const Contender& one) { return one.bin.price; });
  std::vector<Contender> kept;
  for (Contender& next : contenders) {
    monitor.poll();
    if (std::ranges::any_of(kept, [&](const Contender& one) { return one.replaces(next); })) continue;
    std::erase_if(kept, [&](const Contender& one) { return next.replaces(one); });
    kept.push_back(std::move(next));
  }
  return kept;
}

void fill_packing(const NodeOptions& options, std::span<const PodClass> classes, Part& part,
                  Monitor& monitor) {
  Packing& packing = part.packing;
  for (const std::size_t c : part.classes) packing.items.push_back({classes[c].count, classes[c].request});
  for (const Cap& cap : part.caps) packing.limits.push_back({.most = cap.most});

  std::vector<Contender> contenders;
  for (const std::size_t option : part.options) {
    monitor.poll();
    Contender one{option,
                  {options[option].price.micros, options.room().row(option), BitSet(part.classes.size())}};
    for (const Cap& cap : part.caps) one.use.push_back(cap.use(options, option));
    if (!std::ranges::equal(one.use, part.caps, std::less_equal<>{}, {}, &Cap::most)) continue;
    for (std::size_t i = 0; i < part.classes.size(); ++i) {
      if (classes[part.classes[i]].fits.contains(option)) one.bin.takes.insert(i);
    }
    one.usable = usable_room(one.bin, packing.items);
    contenders.push_back(std::move(one));
  }

  part.options.clear();
  for (Contender& one : undominated(std::move(contenders), monitor)) {
    part.options.push_back(one.option);
    packing.bins.push_back(std::move(one.bin));
    for (std::size_t l = 0; l < one.use.size(); ++l) packing.limits[l].use.push_back(one.use[l]);
  }
}

}  // namespace

std::vector<Part> split_into_parts(const NodeOptions& options, std::span<const PodClass> classes,
                                   std::span<const Cap> caps, Monitor& monitor) {
  // Vertices are the options, the classes, then the caps. An option's first class stands in for it after
  // that, which keeps the edges few.
  const std::size_t first_class = options.size();
  const std::size_t first_cap = first_class + classes.size();
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  std::vector<std::size_t> owner(options.size());
  for (std::size_t c = 0; c < classes.size(); ++c) {
    std::set<std::size_t> met;
    for (const std::size_t option : classes[c].fits.members()) {
      const std::size_t neighbour = owner[option] == 0 ? option : owner[option];
      if (owner[option] == 0) owner[option] = first_class + c;
      if (met.insert(neighbour).second) edges.emplace_back(first_class + c, neighbour);
    }
  }
  for (std::size_t k = 0; k < caps.size(); ++k) {
    for (const std::size_t option : options.of_pool(caps[k].pool).members()) {
      if (owner[option] != 0 && caps[k].use(options, option) > 0) edges.emplace_back(first_cap + k, option);
    }
  }
  const auto component = components(first_cap + caps.size(), edges);

  std::map<std::size_t, Part> found;
  for (std::size_t option = 0; option < options.size(); ++option)
    found[component[option]].options.push_back(option);
  for (std::size_t c = 0; c < classes.size(); ++c) found[component[first_class + c]].classes.push_back(c);
  for (std::size_t k = 0; k < caps.size(); ++k) found[component[first_cap + k]].caps.push_back(caps[k]);
  std::vector<Part> parts;
  for (auto& [number, part] : found) {
    if (part.classes.empty() || part.options.empty()) continue;
    fill_packing(options, classes, part, monitor);
    parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace poolwright
