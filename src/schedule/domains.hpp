// Node options, sorted into zones, GPU models or the values of any other label.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "schedule/node_options.hpp"

namespace poolwright {

inline constexpr std::size_t no_domain = SIZE_MAX;

struct Domains {
  std::vector<std::string> names;      ///< Sorted.
  std::vector<BitSet> options;         ///< By domain. None is empty, and no two meet.
  std::vector<std::size_t> of_option;  ///< May be `no_domain`.
  BitSet all;

  /// Every option of the domains that `some` reaches.
  [[nodiscard]] BitSet spanned_by(const BitSet& some) const;
  /// The domain that holds all of `some`, which is not empty; or `no_domain`.
  [[nodiscard]] std::size_t holding(const BitSet& some) const;
};

/// Makes each Domains once. They outlive it.
class DomainMaker {
 public:
  using Shared = std::shared_ptr<const Domains>;

  explicit DomainMaker(const NodeOptions& options) : options_(options) {}

  /// The options of `among` that have the label, by its value.
  Shared by_label(const std::string& label, const BitSet& among);
  Shared by_label(const std::string& label) { return by_label(label, options_.all()); }
  /// Every option. Those of an unknown zone or model are taken to be alike.
  Shared by_zone();
  Shared by_gpu_model();

 private:
  template <class Name>
  Shared sort_by(const Name& name_of) const;

  const NodeOptions& options_;
  std::map<std::pair<std::string, BitSet>, Shared> by_label_;
  Shared by_zone_;
  Shared by_gpu_model_;
};

}  // namespace poolwright
