#include "read/job_placement.hpp"

#include <algorithm>
#include <optional>

#include "read/constraints.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

struct KeyAndValue {
  std::string key;
  std::optional<std::string> value{};
};

/// Unset if either has letters that no label or taint can have, as `key!=value` and `{"key": "value"}` do.
std::optional<KeyAndValue> key_and_value(std::string_view item) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz0123456789._-";
  const std::size_t equals = item.find('=');
  KeyAndValue pair{std::string(trim(item.substr(0, equals)))};
  if (equals != std::string_view::npos) pair.value = trim(item.substr(equals + 1));
  const bool well_formed = !pair.key.empty() &&
                           lowercase(pair.key).find_first_not_of(cat(letters, '/')) == std::string::npos &&
                           lowercase(pair.value.value_or("")).find_first_not_of(letters) == std::string::npos;
  return well_formed ? std::optional(pair) : std::nullopt;
}

}  // namespace

std::vector<std::string> items_of_cell(std::string_view list) {
  std::vector<std::string> items;
  for (const std::string_view part : split_at(list, "|;,\n")) {
    if (const std::string_view item = trim(part); !item.empty()) items.emplace_back(item);
  }
  return items;
}

Labels node_selector_in(const JobCells& cells, const CsvRow& row) {
  constexpr JobFact fact = JobFact::node_selector;
  Labels selector;
  for (const std::string& item : items_of_cell(cells.text(row, fact))) {
    const std::optional<KeyAndValue> pair = key_and_value(item);
    if (!pair || !pair->value) {
      cells.reject(row, fact, "bad-value", cat(quote(item), " is not a label and its value"),
                   "write key=value, with | between several");
    }
    if (selector.try_emplace(pair->key, *pair->value).first->second != *pair->value) {
      cells.reject(row, fact, "bad-value", cat("no node has two values of ", quote(pair->key)),
                   "keep one; all of a selector's labels must match");
    }
  }
  return selector;
}

std::vector<Toleration> tolerations_in(const JobCells& cells, const CsvRow& row) {
  constexpr JobFact fact = JobFact::tolerations;
  std::vector<Toleration> tolerations;
  for (const std::string& item : items_of_cell(cells.text(row, fact))) {
    const std::size_t colon = item.find(':');
    const std::optional<KeyAndValue> pair = key_and_value(std::string_view(item).substr(0, colon));
    if (!pair) {
      cells.reject(row, fact, "bad-value", cat(quote(item), " is not a toleration"),
                   "write key, key=value or key=value:NoSchedule, with | between several");
    }
    tolerations.push_back({pair->key, pair->value});
    if (colon == std::string::npos) continue;
    const std::string_view effect = trim(std::string_view(item).substr(colon + 1));
    tolerations.back().effect = effect_spelled(effect);
    if (!tolerations.back().effect) {
      cells.reject(row, fact, "bad-value", cat(quote(effect), " is not an effect"),
                   "use one of NoSchedule, PreferNoSchedule, NoExecute; a value comes after =");
    }
  }
  return tolerations;
}

}  // namespace poolwright
