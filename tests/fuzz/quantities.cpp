// Quantities, durations, dates and cron schedules: the values that are parsed from one word.
#include "fuzz.hpp"
#include "model/api_quantity.hpp"
#include "model/cron.hpp"
#include "read/times.hpp"
#include "support/calendar.hpp"

void poolwright::fuzz::try_input(std::string_view bytes) {
  constexpr std::int64_t now = 1'800'000'000;
  if (const std::optional<Cron> cron = Cron::parse(bytes))
    require(cron->next(now).value_or(INT64_MAX) > now, "a schedule's next hit is not in the future");
  require(parse_setting_span(bytes).value_or(0) >= 0, "a span is negative");
  parse_instant(bytes);
  const std::optional<Quantity> value = parse_quantity(bytes);
  if (!value) {
    require(!quantity_remedy(bytes).empty(), "a bad quantity has no remedy");
  } else if (*value >= 0) {
    require(parse_quantity(to_string(ApiQuantity{*value, notation_of(bytes)})) == value,
            "a quantity changes when it is printed and read");
    for (const auto& [name, amount] : to_resources(Quantities{{"cpu", *value}, {"memory", *value}})) {
      require(resources({{name, format_amount(name, amount)}}).at(name) == amount,
              "an amount changes when it is printed and read");
    }
  }
}
