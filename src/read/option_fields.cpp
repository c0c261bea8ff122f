#include "read/option_fields.hpp"

#include <charconv>
#include <system_error>

#include "support/calendar.hpp"
#include "support/strings.hpp"

namespace poolwright {

void with_options(std::string_view json, std::string_view known,
                  const std::function<void(const Field&)>& read) {
  Subject subject{.file = "<options>"};
  const std::vector<NodePtr> documents = parse_json(json, subject.file);
  if (documents.empty()) return;
  const Field root(documents.back(), subject);
  if (documents.size() > 1) root.fail("bad-json", "there is more than one value", "give a single object");
  root.refuse_unknown_keys(known);
  read(root);
}

double read_number(const Field& field) {
  const std::string text = field.is(Node::Kind::number) ? field.text() : "";
  double number = 0;
  const std::errc error = std::from_chars(text.data(), text.data() + text.size(), number).ec;
  if (error == std::errc::result_out_of_range)
    field.fail("bad-option", "this is out of range", "write a number of a usual size");
  if (error != std::errc()) field.fail("bad-type", "this is not a number", "write one, without quotes");
  return number;
}

std::optional<std::int64_t> read_time_span(const Field& field) {
  if (!field) return std::nullopt;
  const std::string text = field.text();
  const auto seconds = parse_integer(text) ? parse_integer(text) : parse_span(text);
  if (!seconds)
    field.fail("bad-value", cat(quote(text), " is not a length of time"),
               "write whole seconds, or one such as 90m, 12h or 30d");
  return seconds;
}

Conditions read_conditions(const Field& root) {
  Conditions conditions;
  const auto read_into = [&](std::int64_t& seconds, std::string_view key) {
    seconds = read_time_span(root[key]).value_or(seconds);
  };
  const auto rate = [&](std::string_view key) { return root[key] ? read_number(root[key]) : 0; };
  read_into(conditions.boot_seconds, "boot");
  read_into(conditions.device_plugin_seconds, "device_plugin");
  read_into(conditions.pull_seconds, "pull");
  read_into(conditions.checkpoint_seconds, "checkpoint");
  conditions.spot_interruptions_per_hour = rate("spot_interruptions_per_hour");
  conditions.node_failures_per_hour = rate("node_failures_per_hour");
  conditions.upgrade_every_seconds = read_time_span(root["upgrade_every"]);
  return conditions;
}

}  // namespace poolwright
