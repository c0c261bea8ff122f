/* The C ABI as a C99 caller sees it. */
#include <poolwright/poolwright.h>

#include <signal.h>
#include <stdio.h>
#include <string.h>

static int passed;
static int failed;

static void record(int holds, const char* condition, int line) {
  *(holds ? &passed : &failed) += 1;
  if (!holds) printf("%s:%d: failed: %s\n", __FILE__, line, condition);
}
#define CHECK(condition) record((condition) != 0, #condition, __LINE__)

/* Two g5.xlarge hold these pods, at $1.006 each. Karpenter buys one g5.12xlarge, at $5.672. */
static const char* const manifests =
    "kind: Job\n"
    "metadata: {name: train}\n"
    "spec:\n"
    "  parallelism: 2\n"
    "  template: {spec: {containers: [{resources: {limits: {cpu: 2, memory: 13Gi, nvidia.com/gpu: 1}}}]}}\n"
    "---\n"
    "kind: NodePool\n"
    "metadata: {name: gpu}\n"
    "spec:\n"
    "  template:\n"
    "    spec: {requirements: [{key: karpenter.k8s.aws/instance-family, operator: In, values: [g5]},\n"
    "                          {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}]}\n";

static int has(const pw_doc* doc, const char* text) {
  return doc != NULL && strstr(pw_doc_json(doc), text) != NULL;
}

/* Whether the document holds the text. Frees it. */
static int said(pw_doc** doc, const char* text) {
  const int found = has(*doc, text);
  pw_doc_free(*doc);
  *doc = NULL;
  return found;
}

static pw_status read_text(const char* text, const char* options, pw_control* control, pw_scenario** scenario,
                           pw_doc** out) {
  pw_input* input = pw_input_new();
  pw_status status = pw_input_add_text(input, "in.yaml", text, strlen(text));
  if (status == PW_OK) status = pw_scenario_read(input, options, strlen(options), control, scenario, out);
  pw_input_free(input);
  return status;
}

static pw_status verify(const pw_scenario* scenario, const pw_doc* plan, pw_control* control, pw_doc** out) {
  return pw_verify(scenario, pw_doc_json(plan), pw_doc_size(plan), NULL, 0, control, out);
}

static void a_scenario_is_inspected_planned_and_verified(const pw_scenario* scenario) {
  const char* const options = "{\"threads\": 2, \"effort\": 0.5} and bytes beyond the length";
  pw_doc* doc = NULL;
  pw_doc* plan = NULL;
  CHECK(pw_inspect(scenario, NULL, 0, NULL, &doc) == PW_OK);
  CHECK(has(doc, "\"poolwright.inspection/v1\""));
  CHECK(said(&doc, "\"name\": \"default/train\""));

  CHECK(pw_plan(scenario, options, strcspn(options, "}") + 1, NULL, &plan) == PW_OK);
  CHECK(has(plan, "\"cost_per_hour\": 2.012,"));
  CHECK(has(plan, "\"cost_per_hour\": 5.672,"));
  CHECK(has(plan, "\"optimal\": true"));
  CHECK(plan != NULL && pw_doc_size(plan) == strlen(pw_doc_json(plan)));

  CHECK(verify(scenario, plan, NULL, &doc) == PW_OK);
  CHECK(said(&doc, "\"valid\": true"));
  pw_doc_free(plan);
}

static void types_are_ranked_for_the_only_workload(const pw_scenario* scenario) {
  const char* const pool = "{\"pool\": \"gpu\"}";
  const char* const unknown = "{\"gpus\": \"Z9:8\"}";
  pw_doc* doc = NULL;
  CHECK(pw_select(scenario, pool, strlen(pool), NULL, &doc) == PW_OK);
  CHECK(has(doc, "\"poolwright.selection/v1\""));
  CHECK(said(&doc, "\"cost_per_pod_hour\": 1.006,"));
  CHECK(pw_select(scenario, unknown, strlen(unknown), NULL, &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "\"field\": \"gpus\""));
}

static pw_status check(const pw_scenario* scenario, const char* options, pw_doc** out) {
  return pw_check(scenario, options, strlen(options), NULL, out);
}

static void a_scenario_is_checked_and_explained(const pw_scenario* scenario) {
  pw_doc* doc = NULL;
  CHECK(pw_check(scenario, NULL, 0, NULL, &doc) == PW_OK);
  CHECK(said(&doc, "\"rule\": \"untainted-gpu-pool\""));
  CHECK(check(scenario, "{\"format\": \"sarif\"}", &doc) == PW_OK);
  CHECK(said(&doc, "\"ruleId\": \"untainted-gpu-pool\""));
  CHECK(check(scenario, "{\"ignore\": [\"untainted-gpu-pool\"]}", &doc) == PW_OK);
  CHECK(said(&doc, "\"suppressed\": 1"));
  /* Two g5.2xlarge, at $1.212, cost $0.412 more than two g5.xlarge. */
  CHECK(check(scenario, "{\"explain\": \"train\", \"instance_type\": \"g5.2xlarge\"}", &doc) == PW_OK);
  CHECK(said(&doc, "\"extra_cost_per_hour\": 0.412"));
  CHECK(check(scenario, "{\"format\": \"xml\"}", &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "\"field\": \"format\""));
  CHECK(pw_check(NULL, NULL, 0, NULL, &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "null-argument"));
}

static pw_status simulate(const pw_scenario* scenario, const char* options, pw_doc** out) {
  return pw_simulate(scenario, options, strlen(options), NULL, out);
}

static void a_job_table_is_simulated(void) {
  const char* const table = "name,submit,took,gpus\na,0,1h,1\nb,0,2h,1\n";
  const char* const mapped =
      "{\"columns\": {\"duration\": \"took\"}, \"cpu_per_gpu\": 2, \"memory_per_gpu\": \"13Gi\"}";
  pw_scenario* scenario = NULL;
  pw_doc* doc = NULL;
  CHECK(read_text(table, mapped, NULL, &scenario, &doc) == PW_OK);
  CHECK(simulate(scenario, "{\"autoscaler\": \"node-per-pod\", \"boot\": \"30m\", \"pull\": 0}", &doc) ==
        PW_OK);
  CHECK(has(doc, "\"poolwright.simulation/v1\""));
  CHECK(has(doc, "\"log\": null"));
  /* Three hours of work and two boots of half an hour, on the g4dn.xlarge at $0.526. */
  CHECK(said(&doc, "\"cost\": 2.104,"));
  CHECK(simulate(scenario, "{\"versus\": \"poolwright\", \"log\": true}", &doc) == PW_OK);
  CHECK(has(doc, "\"autoscaler\": \"karpenter\"") && has(doc, "\"autoscaler\": \"poolwright\""));
  CHECK(said(&doc, "\"name\": \"default/b\""));
  CHECK(simulate(scenario, "{\"sedes\": 2}", &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "unknown-field"));
  CHECK(simulate(scenario, "{\"boot\": \"soon\"}", &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "\"field\": \"boot\""));
  CHECK(simulate(NULL, "", &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "null-argument"));
  pw_scenario_free(scenario);
}

static pw_status decide(const pw_scenario* scenario, const char* options, pw_doc** out) {
  return pw_decide(scenario, options, strlen(options), NULL, out);
}

static void an_autoscaler_decides(const pw_scenario* scenario) {
  pw_doc* doc = NULL;
  CHECK(decide(scenario, "", &doc) == PW_OK);
  CHECK(has(doc, "\"poolwright.decision/v1\""));
  CHECK(said(&doc, "\"change_per_hour\": 5.672,"));
  CHECK(decide(scenario, "{\"autoscaler\": \"poolwright\", \"now\": \"2026-03-01T09:30:00Z\"}", &doc) ==
        PW_OK);
  CHECK(said(&doc, "\"change_per_hour\": 2.012,"));
  CHECK(decide(scenario, "{\"state\": {\"key\": \"soon\"}}", &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "\"field\": \"state.key\""));
  CHECK(decide(scenario, "{\"seeds\": 2}", &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "unknown-field"));
}

static void a_wrong_plan_is_a_result_and_a_broken_one_an_error(const pw_scenario* scenario) {
  const char* const empty = "{\"schema\": \"poolwright.plan/v1\", \"cost_per_hour\": 0, \"lower_bound\": 0}";
  const char* const name = "{\"name\": \"saved.json\"}";
  pw_doc* doc = NULL;
  CHECK(pw_verify(scenario, empty, strlen(empty), NULL, 0, NULL, &doc) == PW_OK);
  CHECK(said(&doc, "\"valid\": false"));
  CHECK(pw_verify(scenario, empty, 20, name, strlen(name), NULL, &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "\"file\": \"saved.json\""));
}

static void null_is_refused_where_a_handle_is_needed(const pw_scenario* scenario) {
  pw_input* input = pw_input_new();
  pw_scenario* made = NULL;
  pw_doc* doc = NULL;
  CHECK(pw_input_add_path(NULL, "x") == PW_INVALID_INPUT);
  CHECK(pw_input_add_path(input, NULL) == PW_INVALID_INPUT);
  CHECK(pw_input_add_text(input, NULL, "x", 1) == PW_INVALID_INPUT);
  CHECK(pw_input_add_text(input, "x", NULL, 1) == PW_INVALID_INPUT);
  CHECK(pw_input_add_text(input, "x", NULL, 0) == PW_OK);
  CHECK(pw_scenario_read(NULL, NULL, 0, NULL, &made, &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "\"field\": \"input\""));
  CHECK(pw_scenario_read(input, NULL, 0, NULL, NULL, &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "\"field\": \"scenario\""));
  CHECK(pw_inspect(NULL, NULL, 0, NULL, &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "null-argument"));
  CHECK(pw_plan(scenario, NULL, 2, NULL, &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "\"field\": \"options_json\""));
  CHECK(pw_verify(scenario, NULL, 2, NULL, 0, NULL, &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "\"field\": \"plan_json\""));
  CHECK(pw_plan(scenario, NULL, 0, NULL, NULL) == PW_INVALID_INPUT);
  pw_input_free(input);

  CHECK(pw_doc_json(NULL) == NULL);
  CHECK(pw_doc_size(NULL) == 0);
  pw_control_cancel(NULL);
  pw_control_free(NULL);
  pw_doc_free(NULL);
  pw_input_free(NULL);
  pw_scenario_free(NULL);
}

static void bad_and_unknown_options_are_errors(const pw_scenario* scenario) {
  static const char* const cases[][2] = {{"{\"efort\": 1}", "write \\\"effort\\\""},
                                         {"{\"effort\": \"1\"}", "bad-type"},
                                         {"{\"effort\": 0}", "bad-option"},
                                         {"{\"threads\": -1}", "bad-option"},
                                         {"{\"time_limit_seconds\": -1}", "bad-option"},
                                         {"[]", "bad-type"},
                                         {"{} {}", "bad-json"},
                                         {"{\"\xFF\": 1}", "bad-json"},
                                         {"{", "bad-json"}};
  pw_scenario* made = NULL;
  pw_doc* doc = NULL;
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; ++i) {
    record(pw_plan(scenario, cases[i][0], strlen(cases[i][0]), NULL, &doc) == PW_INVALID_INPUT, cases[i][0],
           __LINE__);
    record(said(&doc, cases[i][1]), cases[i][0], __LINE__);
  }
  CHECK(pw_inspect(scenario, "{\"a\": 1}", 8, NULL, &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "unknown-field"));
  CHECK(read_text(manifests, "{\"catalog\": \"moon\"}", NULL, &made, &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "moon"));
}

static void bad_input_gives_diagnostics_and_no_scenario(pw_scenario* stale) {
  pw_input* input = pw_input_new();
  pw_scenario* made = stale;
  pw_doc* doc = NULL;
  CHECK(read_text("kind: Job\nmetadata: {name: j}\nspec: {parallelism: -2}\n", "", NULL, &made, &doc) ==
        PW_INVALID_INPUT);
  CHECK(made == NULL);
  CHECK(has(doc, "\"poolwright.diagnostics/v1\""));
  CHECK(has(doc, "\"line\": 3"));
  CHECK(has(doc, "\"column\": 21"));
  CHECK(said(&doc, "\"field\": \"spec.parallelism\""));

  /* A path need not be UTF-8, but the document is. */
  CHECK(pw_input_add_path(input, "no-such-\xFF.yaml") == PW_OK);
  CHECK(pw_scenario_read(input, NULL, 0, NULL, &made, &doc) == PW_INVALID_INPUT);
  CHECK(!has(doc, "\xFF"));
  CHECK(said(&doc, "missing-file"));
  pw_input_free(input);
}

static void a_cancelled_control_stops_every_call(const pw_scenario* scenario) {
  pw_control* control = pw_control_new(NULL, NULL);
  pw_scenario* made = NULL;
  pw_doc* plan = NULL;
  pw_doc* doc = NULL;
  CHECK(pw_plan(scenario, NULL, 0, control, &plan) == PW_OK);
  pw_control_cancel(control);
  CHECK(read_text(manifests, "", control, &made, &doc) == PW_CANCELLED);
  CHECK(said(&doc, "cancelled"));
  CHECK(pw_inspect(scenario, NULL, 0, control, &doc) == PW_CANCELLED);
  CHECK(said(&doc, "cancelled"));
  CHECK(pw_plan(scenario, NULL, 0, control, &doc) == PW_CANCELLED);
  CHECK(said(&doc, "cancelled"));
  CHECK(pw_simulate(scenario, NULL, 0, control, &doc) == PW_CANCELLED);
  CHECK(said(&doc, "cancelled"));
  CHECK(pw_decide(scenario, NULL, 0, control, &doc) == PW_CANCELLED);
  CHECK(said(&doc, "cancelled"));
  CHECK(verify(scenario, plan, control, &doc) == PW_CANCELLED);
  CHECK(said(&doc, "cancelled"));
  pw_doc_free(plan);
  pw_control_free(control);
}

static void cancel_on_progress(const pw_progress* progress, void* payload) {
  CHECK(progress->size == sizeof *progress && progress->stage[0] != '\0' && progress->seconds >= 0);
  pw_control_cancel(*(pw_control**)payload);
}

static void the_progress_callback_may_cancel(const pw_scenario* scenario) {
  pw_control* control = NULL;
  pw_doc* doc = NULL;
  control = pw_control_new(cancel_on_progress, (void*)&control);
  CHECK(pw_plan(scenario, NULL, 0, control, &doc) == PW_CANCELLED);
  CHECK(said(&doc, "cancelled"));
  pw_control_free(control);
}

static void metrics_are_fed_in_pieces_and_reported(const pw_scenario* scenario) {
  const char* const text = "DCGM_FI_DEV_GPU_UTIL{UUID=\"GPU-1\"} 25\n";
  pw_metrics* metrics = NULL;
  pw_doc* doc = NULL;
  CHECK(pw_metrics_new(NULL, 0, &metrics, &doc) == PW_OK);
  CHECK(pw_metrics_feed(metrics, "scrape", text, 9, 0, NULL, &doc) == PW_OK);
  CHECK(pw_metrics_feed(metrics, "scrape", text + 9, strlen(text) - 9, 1, NULL, &doc) == PW_OK);
  CHECK(pw_usage(scenario, metrics, NULL, 0, NULL, &doc) == PW_OK);
  CHECK(said(&doc, "\"mean_utilization\": 0.25"));
  CHECK(pw_usage(scenario, NULL, NULL, 0, NULL, &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "metrics"));
  CHECK(pw_metrics_add_path(metrics, "no such file", NULL, &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "missing-file"));
  pw_metrics_free(metrics);
  pw_metrics_free(NULL);
}

static void an_input_is_tuned_and_exported(void) {
  pw_input* input = pw_input_new();
  pw_tuner* tuner = NULL;
  pw_doc* doc = NULL;
  CHECK(pw_input_add_text(input, "in.yaml", manifests, strlen(manifests)) == PW_OK);
  CHECK(pw_export(input, NULL, 0, NULL, 0, NULL, &doc) == PW_OK);
  CHECK(said(&doc, "kind: EC2NodeClass"));
  CHECK(pw_tuner_new(input, NULL, 0, NULL, 0, NULL, &tuner, &doc) == PW_OK);
  pw_input_free(input);
  CHECK(pw_tuner_step(tuner, NULL, 0, NULL, &doc) == PW_OK);
  CHECK(said(&doc, "poolwright.trials/v1"));
  CHECK(pw_tuner_step(tuner, "[]", 2, NULL, &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "1 trial went out, and 0 came back"));
  CHECK(pw_tune(tuner, NULL, &doc) == PW_OK);
  CHECK(said(&doc, "\"cost_after\": 2.012"));
  CHECK(pw_trial_run("{}", 2, NULL, &doc) == PW_INVALID_INPUT);
  CHECK(said(&doc, "missing-field"));
  pw_tuner_free(tuner);
  pw_tuner_free(NULL);
}

static void on_interrupt(int number) { (void)number; }

static void a_plan_leaves_the_interrupt_handler_alone(const pw_scenario* scenario) {
  void (*const before)(int) = signal(SIGINT, on_interrupt);
  pw_doc* doc = NULL;
  CHECK(pw_plan(scenario, NULL, 0, NULL, &doc) == PW_OK);
  CHECK(signal(SIGINT, before) == on_interrupt);
  pw_doc_free(doc);
}

int main(void) {
  pw_scenario* scenario = NULL;
  pw_doc* doc = NULL;
  CHECK(strspn(pw_version(), "0123456789.") >= strlen("0.0.0"));
  CHECK(read_text(manifests, "{\"catalog\": \"aws\"}", NULL, &scenario, &doc) == PW_OK);
  CHECK(scenario != NULL && doc == NULL);

  a_scenario_is_inspected_planned_and_verified(scenario);
  types_are_ranked_for_the_only_workload(scenario);
  a_scenario_is_checked_and_explained(scenario);
  a_job_table_is_simulated();
  an_autoscaler_decides(scenario);
  an_input_is_tuned_and_exported();
  metrics_are_fed_in_pieces_and_reported(scenario);
  a_wrong_plan_is_a_result_and_a_broken_one_an_error(scenario);
  null_is_refused_where_a_handle_is_needed(scenario);
  bad_and_unknown_options_are_errors(scenario);
  bad_input_gives_diagnostics_and_no_scenario(scenario);
  a_cancelled_control_stops_every_call(scenario);
  the_progress_callback_may_cancel(scenario);
  a_plan_leaves_the_interrupt_handler_alone(scenario);

  pw_scenario_free(scenario);
  printf("c_abi: %d passed, %d failed\n", passed, failed);
  return failed == 0 ? 0 : 1;
}
