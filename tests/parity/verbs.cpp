// Prints the document of one verb for one path, for the test that all the languages agree.
#include <poolwright/poolwright.hpp>

#include <iostream>
#include <string>

namespace {

std::string answer(const std::string& verb, const std::string& path) {
  using namespace poolwright;
  if (verb == "tune") return to_json(tune({{path}}, {}, {.effort = 0.1}));
  if (verb == "export") return to_json(export_files({{path}}));
  if (verb == "usage") {
    Metrics metrics;
    metrics.add_path(path);
    return to_json(usage(read_scenario(metrics.other_sources()), metrics));
  }
  const Scenario scenario = read_scenario({{path}});
  if (verb == "inspect") return to_json(inspect(scenario));
  if (verb == "select") return to_json(select(scenario, {.gpus = "A100:8"}));
  if (verb == "check") return to_json(check(scenario));
  if (verb == "simulate") return to_json(simulate(scenario, {.log = true}));
  if (verb == "decide") return to_json(decide(scenario, {.now_seconds = 1'800'000'000}));
  return verb == "verify" ? to_json(verify(scenario, plan(scenario))) : to_json(plan(scenario));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  std::cout << answer(argv[1], argv[2]);
}
