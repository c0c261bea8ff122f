/* The C ABI of poolwright. Link `poolwright::poolwright`, or `pkg-config --libs poolwright`.
 *
 * Documents: options and results are UTF-8 JSON, described in docs/results.md. An unknown option is an error;
 * readers of results should pass over keys that they do not know. Options may be NULL with length 0.
 *
 * Ownership: arguments are borrowed for the call. Each handle has a free function, which accepts NULL.
 *
 * Errors: a function that takes `pw_doc** out` always sets it; free it whatever the status. It holds the
 * result on PW_OK, is NULL on PW_NO_MEMORY, and otherwise holds diagnostics.
 *
 * Threads: calls may share a scenario, a control, and an input or metrics that none is adding to. The library
 * has no mutable global state, prints nothing, installs no signal handler, and leaves no thread running.
 */
#ifndef POOLWRIGHT_H
#define POOLWRIGHT_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define PW_API __attribute__((visibility("default")))
#else
#define PW_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t pw_status;
enum {
  PW_OK = 0,
  PW_INVALID_INPUT = 1, /* Also for NULL where a handle is needed. */
  PW_CANCELLED = 2,
  PW_NO_MEMORY = 3,
  PW_INTERNAL = 4 /* A fault in the library. */
};

typedef struct pw_doc pw_doc;           /* A JSON document. */
typedef struct pw_control pw_control;   /* Watches and stops calls. */
typedef struct pw_input pw_input;       /* A list of manifests to read. */
typedef struct pw_scenario pw_scenario; /* A catalog, pools and workloads; immutable. */
typedef struct pw_metrics pw_metrics;   /* GPU metrics, read as they are added. */
typedef struct pw_tuner pw_tuner; /* A search for a better configuration. One thread uses it at a time. */

/** The library's version, such as "0.1.0", in static storage. */
PW_API const char* pw_version(void);

/** The document's text, ending in a NUL, valid until it is freed. NULL for NULL. */
PW_API const char* pw_doc_json(const pw_doc* doc);
/** Its length in bytes, without the NUL. */
PW_API size_t pw_doc_size(const pw_doc* doc);
PW_API void pw_doc_free(pw_doc* doc);

/** Later versions may append fields; `size` says how many bytes this one has. */
typedef struct pw_progress {
  size_t size;
  const char* stage; /* A few words for a person, in static storage. */
  double seconds;    /* Since the call began. */
  double done;       /* The share of the work, from 0 to 1; negative if that is not known. */
} pw_progress;

/** Runs on the thread that made the call, about 20 times a second. It may cancel; it must return normally. */
typedef void (*pw_progress_fn)(const pw_progress* progress, void* payload);

/** `on_progress` may be NULL. Returns NULL if out of memory. */
PW_API pw_control* pw_control_new(pw_progress_fn on_progress, void* payload);
/** Makes every call that uses the control, now or later, return PW_CANCELLED. Safe from any thread, and from
 * a signal handler. */
PW_API void pw_control_cancel(pw_control* control);
PW_API void pw_control_free(pw_control* control);

/** Returns NULL if out of memory. */
PW_API pw_input* pw_input_new(void);
/** Adds a file or a folder. It is not opened until pw_scenario_read. */
PW_API pw_status pw_input_add_path(pw_input* input, const char* path);
/** Adds a copy of YAML, JSON or a job table, in UTF-8 or UTF-16. Diagnostics call it `name`. */
PW_API pw_status pw_input_add_text(pw_input* input, const char* name, const char* bytes, size_t bytes_len);
PW_API void pw_input_free(pw_input* input);

/** Reads the input. Options: `catalog`, `region`, `spot`, `today`, and for job tables `columns`,
 * `cpu_per_gpu`, `memory_per_gpu` and `gpus_per_pod`. On PW_OK `*scenario` is set and `*out` is NULL;
 * otherwise `*scenario` is NULL. `control` may be NULL, here and below. */
PW_API pw_status pw_scenario_read(const pw_input* input, const char* options_json, size_t options_len,
                                  pw_control* control, pw_scenario** scenario, pw_doc** out);
PW_API void pw_scenario_free(pw_scenario* scenario);

/** Says what was read and what is not modelled. It has no options yet. */
PW_API pw_status pw_inspect(const pw_scenario* scenario, const char* options_json, size_t options_len,
                            pw_control* control, pw_doc** out);

/** Ranks instance types for one pod or workload, which the options give. See docs/select.md. A pod that fits
 * no type is PW_OK. */
PW_API pw_status pw_select(const pw_scenario* scenario, const char* options_json, size_t options_len,
                           pw_control* control, pw_doc** out);

/** Plans the cheapest nodes. Options: `effort`, `threads`, `time_limit_seconds`, `swap_gpus`. A plan that
 * leaves pods unplaced, or that hit the time limit, is PW_OK. */
PW_API pw_status pw_plan(const pw_scenario* scenario, const char* options_json, size_t options_len,
                         pw_control* control, pw_doc** out);

/** Replays the scenario's jobs under one autoscaler or several. See docs/results.md for the
 * options. A run in which jobs are stuck is PW_OK. */
PW_API pw_status pw_simulate(const pw_scenario* scenario, const char* options_json, size_t options_len,
                             pw_control* control, pw_doc** out);

/** Says what an autoscaler does next in the scenario's cluster. To follow it from step to step, pass each
 * result's `state` as the next call's option of that name. See docs/results.md. */
PW_API pw_status pw_decide(const pw_scenario* scenario, const char* options_json, size_t options_len,
                           pw_control* control, pw_doc** out);

/** Finds what will fail, waste money or end a job. Options: `ignore`, `explain`, `instance_type`,
 * `budget_per_hour`, and `format`, which is "json" or "sarif". Findings of any severity are PW_OK. See
 * docs/check.md. */
PW_API pw_status pw_check(const pw_scenario* scenario, const char* options_json, size_t options_len,
                          pw_control* control, pw_doc** out);

/** Rechecks a document from pw_plan. A wrong plan is PW_OK, with `valid` false. Options: `name`, which is
 * what diagnostics call the plan. */
PW_API pw_status pw_verify(const pw_scenario* scenario, const char* plan_json, size_t plan_len,
                           const char* options_json, size_t options_len, pw_control* control, pw_doc** out);

/** Starts a set of GPU metrics. Options: `unit`, `columns`. See docs/usage.md. On PW_OK `*metrics` is set;
 * otherwise it is NULL. Here and in the next two, `*out` is NULL on PW_OK. */
PW_API pw_status pw_metrics_new(const char* options_json, size_t options_len, pw_metrics** metrics,
                                pw_doc** out);
/** Reads a file or a folder now. After a failure here or in pw_metrics_feed, the metrics can only be freed.
 */
PW_API pw_status pw_metrics_add_path(pw_metrics* metrics, const char* path, pw_control* control,
                                     pw_doc** out);
/** Takes the next bytes of a stream that diagnostics call `name`. They may be cut anywhere. A `last` other
 * than 0 ends the stream, which must come before another starts. */
PW_API pw_status pw_metrics_feed(pw_metrics* metrics, const char* name, const char* bytes, size_t bytes_len,
                                 int32_t last, pw_control* control, pw_doc** out);
/** Adds to `into` what the metrics were given that is not metrics, such as manifests. */
PW_API pw_status pw_metrics_other_sources(const pw_metrics* metrics, pw_input* into);
PW_API void pw_metrics_free(pw_metrics* metrics);

/** Says how busy the GPUs were, what the idle ones cost, and what to request instead. The scenario may be
 * read from an empty input. Options: `idle_below`, `interval`, `gpu_model`, `min_history`. */
PW_API pw_status pw_usage(const pw_scenario* scenario, const pw_metrics* metrics, const char* options_json,
                          size_t options_len, pw_control* control, pw_doc** out);

/** Gives the input as files to commit, in today's API versions; or, if it is one saved tuning, that one's
 * files. `read_json` is as pw_scenario_read takes it. Options: `cluster`; `write`, a folder. */
PW_API pw_status pw_export(const pw_input* input, const char* read_json, size_t read_len,
                           const char* options_json, size_t options_len, pw_control* control, pw_doc** out);

/** Reads the input for pw_tune. See docs/tune.md for the options. On PW_OK `*tuner` is set and `*out` is
 * NULL; otherwise `*tuner` is NULL. */
PW_API pw_status pw_tuner_new(const pw_input* input, const char* read_json, size_t read_len,
                              const char* options_json, size_t options_len, pw_control* control,
                              pw_tuner** tuner, pw_doc** out);
/** Runs what is left of the search on this process's threads, and gives the tuning. */
PW_API pw_status pw_tune(pw_tuner* tuner, pw_control* control, pw_doc** out);
/** For running the search elsewhere. Takes a JSON list of what pw_trial_run gave for the last step's trials,
 * in order, or nothing at first. Gives `trials`, a list of strings. Once that is empty, call pw_tune. */
PW_API pw_status pw_tuner_step(pw_tuner* tuner, const char* outcomes_json, size_t outcomes_len,
                               pw_control* control, pw_doc** out);
/** Runs one trial, in any process that has this version of the library and any price files. */
PW_API pw_status pw_trial_run(const char* trial_json, size_t trial_len, pw_control* control, pw_doc** out);
PW_API void pw_tuner_free(pw_tuner* tuner);

#ifdef __cplusplus
}
#endif

#endif /* POOLWRIGHT_H */
