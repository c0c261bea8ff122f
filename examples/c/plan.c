/* Plans the manifests named on the command line, and prints the plan as JSON.
 *   cc plan.c $(pkg-config --cflags --libs poolwright) */
#include <poolwright/poolwright.h>

#include <stdio.h>

int main(int argc, char** argv) {
  pw_input* input = pw_input_new();
  pw_scenario* scenario = NULL;
  pw_doc* doc = NULL;
  pw_status status = input == NULL ? PW_NO_MEMORY : PW_OK;

  for (int i = 1; i < argc && status == PW_OK; ++i) status = pw_input_add_path(input, argv[i]);
  if (status == PW_OK) status = pw_scenario_read(input, NULL, 0, NULL, &scenario, &doc);
  if (status == PW_OK) status = pw_plan(scenario, NULL, 0, NULL, &doc);
  if (doc != NULL) (void)fputs(pw_doc_json(doc), status == PW_OK ? stdout : stderr);

  pw_doc_free(doc);
  pw_scenario_free(scenario);
  pw_input_free(input);
  return status == PW_OK ? 0 : 2;
}
