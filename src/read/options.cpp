#include "read/options.hpp"

#include <poolwright/error.hpp>

#include <array>

#include "document/field.hpp"
#include "model/autoscalers.hpp"
#include "model/labels.hpp"
#include "model/quantity.hpp"
#include "read/option_fields.hpp"
#include "support/calendar.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// As `24` or `24GB`. Makers round, so the binary suffixes mean the same.
std::int64_t read_gigabytes(const Field& field) {
  const std::string text = lowercase(field.text());
  const std::size_t end = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string_view unit = trim(std::string_view(text).substr(end));
  const auto gb = parse_integer(text.substr(0, end));
  if (!gb || !(unit.empty() || unit == "g" || unit == "gb" || unit == "gi" || unit == "gib"))
    field.fail("bad-value", cat(quote(field.text()), " is not a whole number of gigabytes"),
               "write one such as 80 or 80GB");
  return *gb;
}

/// Seconds since 1970, or an ISO 8601 time.
std::optional<std::int64_t> read_moment(const Field& field) {
  if (!field) return std::nullopt;
  if (parse_integer(field.text())) return field.integer(0, 0, INT64_MAX);
  const auto instant = parse_instant(field.text());
  if (!instant)
    field.fail("bad-value", cat(quote(field.text()), " is not a time"),
               "write one such as 2026-03-01T09:30:00Z, or seconds since 1970");
  return instant->time_since_epoch().count();
}

AutoscalerState read_autoscaler_state(const Field& field) {
  AutoscalerState state;
  for (const auto& [key, entry] : field.entries()) {
    const auto value = parse_integer(entry.text());
    if (!value)
      entry.fail("bad-value", cat(quote(entry.text()), " is not a value that a decision saves"),
                 "pass the `state` of the last decision unchanged");
    state.emplace(key, *value);
  }
  return state;
}

/// An entry of an action's `launch`, as it was written. Its price does not matter.
NewNodes read_refused_launch(const Field& field) {
  field.refuse_unknown_keys("instance_type pool zone capacity_type count price_per_hour");
  const Field capacity_type = field["capacity_type"];
  return {
      .instance_type = field["instance_type"].required().text(),
      .pool = field["pool"].text(),
      .zone = field["zone"].text(),
      .capacity_type = capacity_type ? capacity_type.choice(capacity_type_names) : CapacityType::on_demand,
      .count = field["count"].integer(1, 1)};
}

TableOptions read_table_options(const Field& root) {
  TableOptions table;
  for (const auto& [name, theirs] : root["columns"].entries()) table.columns[name] = theirs.text();
  table.cpu_per_gpu = root["cpu_per_gpu"].text();
  table.memory_per_gpu = root["memory_per_gpu"].text();
  if (root["gpus_per_pod"]) table.gpus_per_pod = root["gpus_per_pod"].integer(0, 1);
  return table;
}

}  // namespace

ReadOptions parse_read_options(std::string_view json) {
  ReadOptions options;
  const std::string_view keys =
      "catalog region spot today _accelerated_only columns cpu_per_gpu memory_per_gpu gpus_per_pod";
  with_options(json, keys, [&](const Field& root) {
    for (const Field& one : one_or_many(root["catalog"])) options.catalogs.push_back(one.text());
    options.region = root["region"].text();
    if (root["spot"]) options.spot = root["spot"].boolean() ? Spot::allowed : Spot::never;
    options.today = root["today"].text();
    options.accelerated_only = root["_accelerated_only"].boolean();
    options.table = read_table_options(root);
  });
  return options;
}

PlanOptions parse_plan_options(std::string_view json) {
  PlanOptions options;
  with_options(json, "effort threads time_limit_seconds swap_gpus", [&](const Field& root) {
    options.swap_gpus = root["swap_gpus"].boolean();
    if (root["effort"]) options.effort = read_number(root["effort"]);
    options.threads = static_cast<int>(root["threads"].integer(0, INT32_MIN));
    if (root["time_limit_seconds"]) options.time_limit_seconds = read_number(root["time_limit_seconds"]);
  });
  return options;
}

SelectOptions parse_select_options(std::string_view json) {
  SelectOptions options;
  const std::string_view keys =
      "workload cpu memory gpus resources replicas pool gpu_models gpus_per_node gpu_memory_gb arch "
      "network_gbps "
      "efa capacity_types";
  with_options(json, keys, [&](const Field& root) {
    Quantities requests = root["resources"].quantities();
    for (const char* name : {"cpu", "memory"}) {
      if (root[name]) requests[name] = root[name].quantity();
    }
    options.requests = to_resources(requests);
    options.workload = root["workload"].text();
    options.gpus = root["gpus"].text();
    options.replicas = root["replicas"].integer(0, 1);
    options.pool = root["pool"].text();
    for (const Field& one : one_or_many(root["gpu_models"])) options.gpu_models.push_back(one.text());
    options.gpus_per_node = root["gpus_per_node"].integer(0, 1);
    if (root["gpu_memory_gb"]) options.gpu_memory_gb = read_gigabytes(root["gpu_memory_gb"]);
    options.arch = root["arch"].text();
    if (root["network_gbps"]) options.network_gbps = read_number(root["network_gbps"]);
    options.efa = root["efa"].boolean();
    for (const Field& one : one_or_many(root["capacity_types"]))
      options.capacity_types.push_back(one.choice(capacity_type_names));
  });
  return options;
}

SimulateOptions parse_simulate_options(std::string_view json, Autoscaler usual) {
  SimulateOptions options{.autoscalers = {usual}};
  const std::string keys =
      cat("autoscaler versus seed seeds until forecast log threads ", mishap_keys, ' ', condition_keys);
  with_options(json, keys, [&](const Field& root) {
    if (root["autoscaler"]) options.autoscalers = {root["autoscaler"].choice(autoscaler_words)};
    for (const Field& one : one_or_many(root["versus"]))
      options.autoscalers.push_back(one.choice(autoscaler_words));
    options.conditions = read_conditions(root);
    options.seed = root["seed"].integer(1, 0, INT64_MAX - INT32_MAX);
    options.seeds = static_cast<int>(root["seeds"].integer(1, INT32_MIN));
    options.until_seconds = read_time_span(root["until"]);
    const Field forecast = root["forecast"];
    if (!forecast.is(Node::Kind::boolean)) options.forecast_period_seconds = read_time_span(forecast);
    if (forecast.is(Node::Kind::boolean) && forecast.boolean()) options.forecast_period_seconds = 0;
    options.log = root["log"].boolean();
    options.threads = static_cast<int>(root["threads"].integer(0, INT32_MIN));
  });
  return options;
}

DecideOptions parse_decide_options(std::string_view json) {
  DecideOptions options;
  with_options(json, cat("autoscaler now state out_of_stock seed metrics ", condition_keys),
               [&](const Field& root) {
                 if (root["autoscaler"]) options.autoscaler = root["autoscaler"].choice(autoscaler_words);
                 for (const auto& [name, value] : root["metrics"].entries())
                   options.metrics[name] = value.text();
                 options.now_seconds = read_moment(root["now"]);
                 if (root["state"]) options.state = read_autoscaler_state(root["state"]);
                 for (const Field& one : root["out_of_stock"].items())
                   options.out_of_stock.push_back(read_refused_launch(one));
                 options.conditions = read_conditions(root);
                 options.seed = root["seed"].integer(1, 0, INT64_MAX - INT32_MAX);
               });
  return options;
}

CheckRequest parse_check_options(std::string_view json) {
  constexpr std::array<std::pair<std::string_view, bool>, 2> is_sarif = {{{"json", false}, {"sarif", true}}};
  CheckRequest request;
  with_options(json, "ignore explain instance_type budget_per_hour format", [&](const Field& root) {
    if (const Field budget = root["budget_per_hour"]) {
      const auto micros = parse_millionths(budget.text());
      if (!micros)
        budget.fail("bad-option", "this is not an amount of 0 or more", "give US dollars for one hour");
      request.options.budget_per_hour = Money{*micros};
    }
    for (const Field& id : root["ignore"].items()) request.options.ignore.push_back(id.text());
    request.options.explain = root["explain"].text();
    request.options.instance_type = root["instance_type"].text();
    request.sarif = root["format"] && root["format"].choice(is_sarif);
  });
  return request;
}

std::string parse_plan_name(std::string_view json) {
  std::string name = "<plan>";
  with_options(json, "name", [&](const Field& root) {
    if (root["name"]) name = root["name"].text();
  });
  return name;
}

void parse_no_options(std::string_view json) {
  with_options(json, "", [](const Field& /*root*/) {});
}

}  // namespace poolwright
