// The options of every verb, as the C ABI parses them. Those that name files are only parsed.
#include "read/options.hpp"

#include "fuzz.hpp"
#include "read/tune_options.hpp"
#include "read/usage_options.hpp"
#include "tune/trial_documents.hpp"

namespace poolwright::fuzz {
namespace {

Scenario example(const std::string& name) {
  Scenario scenario = read_scenario({{POOLWRIGHT_EXAMPLES "/" + name}});
  std::erase_if(scenario.catalog.types, [](const InstanceType& type) {
    return !type.name.starts_with("g5.") && !type.name.starts_with("p4d.") && type.name != "m6i.large";
  });
  return scenario;
}

void only_parse(const auto& parse, std::string_view json) {
  outcome_of([&](const Control* /*control*/) { return parse(json), std::string(); });
}

}  // namespace

void try_input(std::string_view bytes) {
  static const Scenario training = example("training");
  static const Scenario cluster = example("cluster");
  static const Scenario serving = example("serving");
  static const Scenario week = example("week");
  only_parse(parse_read_options, bytes);
  only_parse(parse_export_options, bytes);
  only_parse(parse_tune_options, bytes);
  only_parse(parse_metrics_options, bytes);
  only_parse(parse_usage_options, bytes);
  only_parse(tuning::parse_trial, bytes);
  only_parse(tuning::parse_outcomes, bytes);
  // Options that are nearly empty suit every verb, and would take all the time.
  if (bytes.find(':') == std::string_view::npos) return;
  const Scenario& live = bytes.size() % 2 == 0 ? serving : week;
  const Scenario& now = bytes.size() % 2 == 0 ? serving : cluster;
  outcome_of(
      [&](const Control* control) { return to_json(plan(training, parse_plan_options(bytes), control)); });
  outcome_of([&](const Control* control) {
    return to_json(select(training, parse_select_options(bytes), control));
  });
  outcome_of([&](const Control* control) {
    return to_sarif(check(cluster, parse_check_options(bytes).options, control));
  });
  outcome_of(
      [&](const Control* control) { return to_json(decide(now, parse_decide_options(bytes), control)); });
  outcome_of([&](const Control* control) {
    return to_json(simulate(live, parse_simulate_options(bytes, Autoscaler::karpenter), control));
  });
}

}  // namespace poolwright::fuzz
