// The algebra of label requirements: what a set of them leaves open for each key.
#pragma once

#include <poolwright/model/constraints.hpp>
#include <poolwright/model/pool.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace poolwright {

/// A label's value on a node; unset if the node lacks the label.
using LabelValue = std::optional<std::string_view>;

/// The values that one label may take: a finite set or the complement of one, within integer bounds, and
/// whether the label may be absent. Keeping absence apart tells a contradiction from `DoesNotExist`.
class ValueSet {
 public:
  ValueSet() = default;  ///< Anything, absence included.
  explicit ValueSet(const Requirement& requirement);

  void intersect(const ValueSet& other);

  [[nodiscard]] bool admits(LabelValue value) const;

  /// The values that the set names, in or out, and the integers on both sides of each bound. Together with
  /// one value that nothing names, they stand for every case that the set can tell apart.
  [[nodiscard]] std::set<std::string> landmarks() const;

  friend auto operator<=>(const ValueSet&, const ValueSet&) = default;

 private:
  [[nodiscard]] bool within_bounds(std::string_view value) const;

  bool complement_ = true;
  bool may_be_absent_ = true;
  std::set<std::string, std::less<>> values_;
  std::optional<std::int64_t> least_;  ///< Bounds are inclusive.
  std::optional<std::int64_t> most_;
};

using ValueSets = std::map<std::string, ValueSet, std::less<>>;

/// A pool's requirements and labels, intersected by canonical key.
ValueSets value_sets(const NodePool& pool);

inline constexpr std::array<std::pair<std::string_view, Operator>, 8> operator_names = {{
    {"In", Operator::in},
    {"NotIn", Operator::not_in},
    {"Exists", Operator::exists},
    {"DoesNotExist", Operator::does_not_exist},
    {"Gt", Operator::gt},
    {"Lt", Operator::lt},
    {"Gte", Operator::gte},
    {"Lte", Operator::lte},
}};

/// Why the requirement's values do not suit its operator, if they do not.
std::optional<std::string> requirement_fault(const Requirement& requirement);

/// Whether they are written alike, `min_values` aside.
bool same_rule(const Requirement& a, const Requirement& b);
bool same_term(const Term& a, const Term& b);

/// `key In [a, b]`.
std::string to_string(const Requirement& requirement);

/// What a pool asks of the label with this canonical key, as written. Empty if nothing.
std::string describe_rule(const NodePool& pool, std::string_view key);

}  // namespace poolwright
