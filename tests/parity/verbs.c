/* Prints the document of one verb for one path, for the test that all the languages agree. */
#include <poolwright/poolwright.h>

#include <stdio.h>
#include <string.h>

#define JSON(text) text, sizeof(text) - 1

/* After a failure the handles are NULL, so every later call fails too. */
static pw_status ask(const char* verb, const pw_input* input, const pw_metrics* metrics, pw_doc** out) {
  pw_scenario* scenario = NULL;
  pw_doc* plan = NULL;
  pw_status status = pw_scenario_read(input, NULL, 0, NULL, &scenario, NULL);
  if (strcmp(verb, "inspect") == 0) status = pw_inspect(scenario, NULL, 0, NULL, out);
  if (strcmp(verb, "select") == 0) status = pw_select(scenario, JSON("{\"gpus\": \"A100:8\"}"), NULL, out);
  if (strcmp(verb, "plan") == 0) status = pw_plan(scenario, NULL, 0, NULL, out);
  if (strcmp(verb, "check") == 0) status = pw_check(scenario, NULL, 0, NULL, out);
  if (strcmp(verb, "simulate") == 0) status = pw_simulate(scenario, JSON("{\"log\": true}"), NULL, out);
  if (strcmp(verb, "decide") == 0) status = pw_decide(scenario, JSON("{\"now\": 1800000000}"), NULL, out);
  if (strcmp(verb, "usage") == 0) status = pw_usage(scenario, metrics, NULL, 0, NULL, out);
  if (strcmp(verb, "verify") == 0 && pw_plan(scenario, NULL, 0, NULL, &plan) == PW_OK)
    status = pw_verify(scenario, pw_doc_json(plan), pw_doc_size(plan), NULL, 0, NULL, out);
  pw_doc_free(plan);
  pw_scenario_free(scenario);
  return status;
}

int main(int argc, char** argv) {
  pw_input* input = NULL;
  pw_metrics* metrics = NULL;
  pw_tuner* tuner = NULL;
  pw_doc* out = NULL;
  pw_status status = PW_OK;
  if (argc != 3) return 2;
  input = pw_input_new();
  if (strcmp(argv[1], "usage") == 0) {
    pw_metrics_new(NULL, 0, &metrics, NULL);
    pw_metrics_add_path(metrics, argv[2], NULL, NULL);
    pw_metrics_other_sources(metrics, input);
  } else {
    pw_input_add_path(input, argv[2]);
  }
  if (strcmp(argv[1], "tune") == 0) {
    pw_tuner_new(input, NULL, 0, JSON("{\"effort\": 0.1}"), NULL, &tuner, NULL);
    status = pw_tune(tuner, NULL, &out);
  } else if (strcmp(argv[1], "export") == 0) {
    status = pw_export(input, NULL, 0, NULL, 0, NULL, &out);
  } else {
    status = ask(argv[1], input, metrics, &out);
  }
  if (out != NULL) printf("%s", pw_doc_json(out));
  pw_doc_free(out);
  pw_tuner_free(tuner);
  pw_metrics_free(metrics);
  pw_input_free(input);
  return status;
}
