#include "model/requirements.hpp"

#include <algorithm>
#include <tuple>

#include "model/labels.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"

namespace poolwright {

ValueSet::ValueSet(const Requirement& requirement)
    : complement_(requirement.op != Operator::in && requirement.op != Operator::does_not_exist),
      may_be_absent_(requirement.op == Operator::not_in || requirement.op == Operator::does_not_exist) {
  const auto bound = [&](int offset) {
    return saturate(Wide{parse_integer(requirement.values.at(0)).value_or(0)} + offset);
  };
  switch (requirement.op) {
    case Operator::in:
    case Operator::not_in:
      values_.insert(requirement.values.begin(), requirement.values.end());
      break;
    case Operator::gt:
      least_ = bound(1);
      break;
    case Operator::gte:
      least_ = bound(0);
      break;
    case Operator::lt:
      most_ = bound(-1);
      break;
    case Operator::lte:
      most_ = bound(0);
      break;
    case Operator::exists:
    case Operator::does_not_exist:
      break;
  }
}

void ValueSet::intersect(const ValueSet& other) {
  if (complement_ && other.complement_) {
    values_.insert(other.values_.begin(), other.values_.end());
  } else {
    auto finite = complement_ ? other.values_ : values_;
    std::erase_if(finite, [&](const std::string& value) { return !admits(value) || !other.admits(value); });
    values_ = std::move(finite);
    complement_ = false;
  }
  may_be_absent_ = may_be_absent_ && other.may_be_absent_;
  if (other.least_) least_ = std::max(*other.least_, least_.value_or(INT64_MIN));
  if (other.most_) most_ = std::min(*other.most_, most_.value_or(INT64_MAX));
}

bool ValueSet::admits(LabelValue value) const {
  if (!value) return may_be_absent_;
  return values_.contains(*value) != complement_ && within_bounds(*value);
}

std::set<std::string> ValueSet::landmarks() const {
  std::set<std::string> found(values_.begin(), values_.end());
  const auto add_around = [&](std::int64_t number) {
    for (const int offset : {-1, 0, 1}) found.insert(std::to_string(saturate(Wide{number} + offset)));
  };
  if (least_) add_around(*least_);
  if (most_) add_around(*most_);
  if (complement_) {  // The next integer along may be the only one left between exclusions.
    for (const std::string& value : values_) {
      if (const auto number = parse_integer(value)) add_around(*number);
    }
  }
  return found;
}

bool ValueSet::within_bounds(std::string_view value) const {
  if (!least_ && !most_) return true;
  const auto number = parse_integer(value);
  return number && *number >= least_.value_or(INT64_MIN) && *number <= most_.value_or(INT64_MAX);
}

ValueSets value_sets(const NodePool& pool) {
  ValueSets sets;
  for (const Requirement& requirement : pool.requirements) {
    sets[canonical_key(requirement.key)].intersect(ValueSet(requirement));
  }
  for (const auto& [key, value] : pool.labels) {
    sets[canonical_key(key)].intersect(ValueSet({.key = key, .values = {value}}));
  }
  return sets;
}

std::optional<std::string> requirement_fault(const Requirement& requirement) {
  const auto& values = requirement.values;
  const auto fault = [&](std::string_view need) {
    return cat("operator ", name_in(operator_names, requirement.op), need);
  };
  switch (requirement.op) {
    case Operator::in:
    case Operator::not_in:
      if (values.empty()) return fault(" needs at least one value");
      break;
    case Operator::exists:
    case Operator::does_not_exist:
      if (!values.empty()) return fault(" takes no values");
      break;
    default:
      if (values.size() != 1 || !parse_integer(values[0])) return fault(" needs exactly one integer");
  }
  return std::nullopt;
}

std::string to_string(const Requirement& requirement) {
  const std::string head = cat(requirement.key, ' ', name_in(operator_names, requirement.op));
  return requirement.values.empty() ? head : cat(head, " [", join(requirement.values, 8), ']');
}

std::string describe_rule(const NodePool& pool, std::string_view key) {
  std::string out;
  const auto add = [&](const Requirement& rule) {
    if (canonical_key(rule.key) == key) out += cat(out.empty() ? "" : " and ", to_string(rule));
  };
  for (const Requirement& requirement : pool.requirements) add(requirement);
  for (const auto& [name, value] : pool.labels) add({.key = name, .values = {value}});
  return out;
}

bool same_rule(const Requirement& a, const Requirement& b) {
  return std::tie(a.key, a.op, a.values) == std::tie(b.key, b.op, b.values);
}

bool same_term(const Term& a, const Term& b) { return std::ranges::equal(a, b, same_rule); }

}  // namespace poolwright
