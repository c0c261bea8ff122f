#include "groups/expanders.hpp"

#include <array>
#include <cmath>

#include "model/names.hpp"
#include "model/settings.hpp"
#include "support/name_pattern.hpp"
#include "support/strings.hpp"

namespace poolwright::groups {
namespace {

constexpr std::int64_t unranked = INT64_MIN;

/// By family. Upstream ranks no group if one of the patterns is malformed.
std::vector<std::int64_t> priorities_of(const ClusterAutoscalerSettings& settings,
                                        const ScalingGroups& groups) {
  std::vector<std::int64_t> ranks(groups.families().size(), unranked);
  for (const auto& [priority, patterns] : settings.priorities) {
    for (const std::string& pattern : patterns) {
      const std::optional<NamePattern> wanted = compile_name_pattern(pattern);
      if (!wanted) {
        std::ranges::fill(ranks, unranked);
        return ranks;
      }
      for (std::size_t family = 0; family < ranks.size(); ++family) {
        if ((*wanted)(groups.families()[family].name)) ranks[family] = priority;
      }
    }
  }
  return ranks;
}

/// The unused share of the new nodes' CPU, plus that of their memory. GPUs and prices do not count.
double waste_of(const Round& round, const Expansion& expansion) {
  double waste = 0;
  for (const std::string_view name : {resource::cpu, resource::memory}) {
    const double whole = static_cast<double>(round.registry.templates().capacity(expansion.option, name)) *
                         static_cast<double>(expansion.nodes);
    if (whole > 0) waste += (whole - expansion.requested(round, name)) / whole;
  }
  return waste;
}

double price_score(const Round& round, const Expansion& expansion) {
  constexpr auto cpus_up_to =
      std::to_array<std::pair<std::int64_t, double>>({{2, 1}, {6, 2}, {20, 4}, {60, 8}, {200, 16}});
  const auto* const step =
      std::ranges::find_if(cpus_up_to, [&](const auto& one) { return round.registry.total() <= one.first; });
  const double preferred = step == cpus_up_to.end() ? 32 : step->second;
  const double unfitness = round.cluster.options().limit_use(expansion.option, resource::nvidia_gpu) > 0
                               ? 1000
                               : damped(cpu_mismatch(round, expansion.option, preferred), expansion.nodes);
  const ScalingGroups& groups = round.registry.groups();
  const std::size_t family = groups[groups.of_option(expansion.option)].family;
  const bool exists = !groups.families()[family].created || round.registry.family_size(family) > 0;
  return unfitness * (exists ? 1 : 2) *
         price_ratio(list_price(round, expansion.option) * static_cast<double>(expansion.nodes),
                     pod_price(round, expansion));
}

class ExpanderChain final : public Chooser {
 public:
  ExpanderChain(const ClusterAutoscalerSettings& settings, const ScalingGroups& groups)
      : chain_(settings.expanders), groups_(groups), priorities_(priorities_of(settings, groups)) {}

  std::vector<Expansion> best(const Round& round, const BitSet& growable) override {
    std::vector<Expansion> left = expansions_among(round, growable);
    for (const Expander expander : chain_) {
      // Chance leaves one, so nothing after it has a say.
      if (left.size() < 2 || expander == Expander::random) break;
      keep_lowest(left, [&](const Expansion& one) { return score(expander, round, one); });
    }
    return left;
  }

  [[nodiscard]] std::string name() const override {
    std::vector<std::string> words;
    words.reserve(chain_.size());
    for (const Expander expander : chain_) words.emplace_back(name_in(expander_flag_values, expander));
    return words.empty() ? "random" : join(words);
  }

 private:
  [[nodiscard]] double score(Expander expander, const Round& round, const Expansion& one) const {
    switch (expander) {
      case Expander::most_pods:
        return -static_cast<double>(one.pods);
      case Expander::least_nodes:
        return static_cast<double>(one.nodes * round.cluster.options()[one.option].hosts());
      case Expander::least_waste:
        return waste_of(round, one);
      case Expander::priority:
        return -static_cast<double>(priorities_[groups_[groups_.of_option(one.option)].family]);
      case Expander::price:
        return price_score(round, one);
      case Expander::random:
        break;
    }
    return 0;
  }

  const std::vector<Expander>& chain_;
  const ScalingGroups& groups_;
  std::vector<std::int64_t> priorities_;
};

}  // namespace

std::unique_ptr<Chooser> expander_chain(const ClusterAutoscalerSettings& settings,
                                        const ScalingGroups& groups) {
  return std::make_unique<ExpanderChain>(settings, groups);
}

double pod_price(double millicores, double bytes, double gpus) {
  return (millicores / 1000 * 0.033174) + (bytes * 0x1p-30 * 0.004446) + (gpus * 0.7);
}

double pod_price(const Round& round, const Expansion& expansion) {
  return pod_price(expansion.requested(round, resource::cpu), expansion.requested(round, resource::memory),
                   expansion.requested(round, resource::nvidia_gpu));
}

double price_ratio(double of_nodes, double of_pods) {
  const double steadier = pod_price(500, 500 * 0x1p20, 0);
  return (of_nodes + steadier) / (of_pods + steadier);
}

double damped(double unfitness, std::int64_t nodes) {
  return 1 + ((unfitness - 1) * (1 - std::tanh(static_cast<double>(nodes - 1) / 15)));
}

double cpu_mismatch(const Round& round, std::size_t option, double preferred) {
  const std::int64_t millicores = round.registry.templates().capacity(option, resource::cpu);
  const double cpus = static_cast<double>(std::max<std::int64_t>(millicores, 1)) / 1000;
  return std::max(preferred / cpus, cpus / preferred);
}

double list_price(const Round& round, std::size_t option) {
  const NodeOptions& options = round.cluster.options();
  const ScalingGroups& groups = round.registry.groups();
  for (const std::size_t other : groups[groups.of_option(option)].options) {
    if (options[other].type == options[option].type && options[other].reservation == nullptr)
      return options[other].price.dollars();
  }
  return (options[option].price + options[option].sunk).dollars();
}

}  // namespace poolwright::groups
