#include "read/flags.hpp"

#include <algorithm>
#include <ranges>

#include "document/field.hpp"
#include "model/quantity.hpp"
#include "read/times.hpp"
#include "support/calendar.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

std::vector<std::string> shell_words(std::string text) {
  std::erase_if(text, [](char letter) { return letter == '"' || letter == '\'' || letter == '\\'; });
  const std::vector<std::string_view> words = split_at(text, " \t\r\n");
  return {words.begin(), words.end()};
}

/// As Go's flags take it.
std::optional<bool> parse_switch(std::string_view text) {
  const std::string word = lowercase(text);
  if (word == "true" || word == "t" || word == "1") return true;
  if (word == "false" || word == "f" || word == "0") return false;
  return std::nullopt;
}

struct SlotFiller {
  using Remedy = std::optional<std::string>;
  std::string_view text;

  template <class Value>
  static Remedy put(Value* slot, const std::optional<Value>& value, std::string_view remedy) {
    if (!value) return std::string(remedy);
    *slot = *value;
    return std::nullopt;
  }

  Remedy operator()(bool* slot) const { return put(slot, parse_switch(text), "write true or false"); }

  Remedy operator()(FlagSlot::Span slot) const {
    return put(slot.seconds, parse_setting_span(text), "write a time with its unit, such as 90s or 10m");
  }

  Remedy operator()(std::int64_t* slot) const {
    const std::optional<std::int64_t> count = parse_integer(text);
    return put(slot, count >= 0 && count <= INT32_MAX ? count : std::nullopt,
               "write a count of zero or more");
  }

  Remedy operator()(double* slot) const {
    const std::int64_t millionths = parse_millionths(text).value_or(-1);
    if (millionths < 0 || millionths > 1'000'000) return "write a share from 0 to 1, such as 0.5";
    *slot = static_cast<double>(millionths) / 1e6;
    return std::nullopt;
  }

  Remedy operator()(Scoring* slot) const {
    const auto* const found =
        std::ranges::find(scoring_words, text, [](const auto& one) { return one.first; });
    if (found == scoring_words.end()) return "write spread or pack";
    *slot = found->second;
    return std::nullopt;
  }

  Remedy operator()(std::vector<Expander>* slot) const {
    constexpr std::string_view remedy =
        "list some of random, most-pods, least-nodes, least-waste, priority and price, each once";
    std::vector<Expander> chain;
    for (const auto part : std::views::split(text, ',')) {
      const std::string word(part.begin(), part.end());
      const auto* const found =
          std::ranges::find(expander_flag_values, trim(word), [](const auto& one) { return one.first; });
      if (found == expander_flag_values.end() || std::ranges::count(chain, found->second) > 0)
        return std::string(remedy);
      chain.push_back(found->second);
    }
    return put(slot, chain.empty() ? std::nullopt : std::optional(chain), remedy);
  }
};

}  // namespace

std::vector<GivenFlag> flags_of(const Field& container) {
  std::vector<GivenFlag> flags;
  bool after_flag = false;
  const auto add = [&](const std::string& word, const Field& item) {
    const std::size_t start = word.find_first_not_of('-');
    const bool is_flag = start > 0 && start != std::string::npos && !is_digit(word[start]);
    if (is_flag) {
      const std::size_t mark = word.find('=');
      flags.push_back({word.substr(start, mark - start),
                       mark == std::string::npos ? std::nullopt : std::optional(word.substr(mark + 1)), "",
                       item});
    } else if (after_flag) {
      flags.back().next = word;
    }
    after_flag = is_flag;
  };
  for (const char* list : {"command", "args"}) {
    for (const Field& item : container[list].items()) {
      for (const std::string& word : shell_words(item.text())) add(word, item);
    }
  }
  return flags;
}

std::optional<std::string> fill_slot(const FlagSlot& slot, std::string_view text) {
  return std::visit(SlotFiller{text}, slot.value);
}

bool apply_flag(const GivenFlag& flag, std::span<const FlagSlot> slots) {
  const auto slot = std::ranges::find(slots, flag.name, &FlagSlot::flag);
  if (slot == slots.end()) return false;
  // A switch takes no word after it: to Go, `--a false` turns it on.
  const std::string text =
      std::holds_alternative<bool*>(slot->value) ? flag.value.value_or("true") : flag.text();
  if (const std::optional<std::string> remedy = fill_slot(*slot, text)) {
    flag.field.not_modelled(cat(quote(text), " is not modelled as a value of ", flag.name,
                                ", which keeps its default; ", *remedy));
  }
  return true;
}

bool flag_says(const GivenFlag& flag, std::string_view value) {
  if (value == "true" || value == "false")
    return parse_switch(flag.value.value_or("true")) == parse_switch(value);
  const std::string text = flag.text();
  if (const auto seconds = parse_span(value)) return parse_setting_span(text) == seconds;
  if (const auto number = parse_millionths(value)) return parse_millionths(text) == number;
  return text == value;
}

}  // namespace poolwright
