#include "read/times.hpp"

#include "model/validate.hpp"
#include "support/calendar.hpp"
#include "support/strings.hpp"

namespace poolwright {

std::optional<std::int64_t> read_instant(const Field& field) {
  if (!field.is(Node::Kind::string)) return std::nullopt;
  const std::optional<std::chrono::sys_seconds> time = parse_instant(field.text());
  const std::int64_t seconds = time ? time->time_since_epoch().count() : 0;
  return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

std::optional<std::int64_t> parse_setting_span(std::string_view text) {
  const std::optional<std::int64_t> seconds = text == "0" ? 0 : parse_span(text);
  return seconds <= most_seconds ? seconds : std::nullopt;
}

std::int64_t read_setting_span(const Field& field) {
  const std::string text = field.required().word();
  const std::optional<std::int64_t> seconds = parse_setting_span(text);
  if (!seconds)
    field.fail("bad-duration", cat(quote(text), " is not a length of time"), "write it like 90m or 2d");
  return *seconds;
}

}  // namespace poolwright
