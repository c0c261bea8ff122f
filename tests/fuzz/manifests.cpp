// YAML and JSON to the model, and on through a verb: manifests, dumps, Pulumi's previews and saved plans.
#include "fuzz.hpp"

void poolwright::fuzz::try_input(std::string_view bytes) {
  outcome_of([&](const Control* control) {
    if (bytes.find("poolwright.plan/") == std::string_view::npos)
      return ask_a_verb(read_small("in.yaml", bytes, control), bytes, control);
    static const Scenario training = read_scenario({{POOLWRIGHT_EXAMPLES "/training"}});
    return to_json(verify(training, read_plan({"plan.json", std::string(bytes)}), control));
  });
}
