// The C ABI: handles, and one guard that lets no exception out.
#include <poolwright/poolwright.h>

#include <poolwright/poolwright.hpp>

#include <memory>
#include <new>
#include <optional>
#include <utility>

#include "autoscale/policy.hpp"
#include "read/options.hpp"
#include "read/tune_options.hpp"
#include "read/usage_options.hpp"
#include "support/strings.hpp"
#include "tune/trial_documents.hpp"
#include "verbs/tuner.hpp"
#include "write/common.hpp"
#include "write/tuning.hpp"

struct pw_doc {
  std::string json;
};
struct pw_control {
  poolwright::Control control;
};
struct pw_input {
  std::vector<poolwright::Source> sources;
};
struct pw_scenario {
  poolwright::Scenario scenario;
};
struct pw_metrics {
  poolwright::Metrics metrics;
};
struct pw_tuner {
  poolwright::tuning::TrialTerms terms;
  poolwright::Tuner tuner;
};

namespace {

using namespace poolwright;

/// Runs `body`, which returns the result document if there is one.
pw_status guarded(pw_doc** out, const auto& body) noexcept {
  if (out != nullptr) *out = nullptr;
  try {
    pw_status status = PW_OK;
    std::optional<std::string> json;
    const auto fail = [&](pw_status failure, const std::vector<Diagnostic>& diagnostics) {
      status = failure;
      json = to_json(diagnostics);
    };
    const char* const report = "please report it, with the input";
    try {
      json = body();
    } catch (const InputError& error) {
      fail(PW_INVALID_INPUT, error.diagnostics());
    } catch (const Cancelled&) {
      fail(PW_CANCELLED, {{.code = "cancelled", .message = "the call was cancelled"}});
    } catch (const std::bad_alloc&) {
      return PW_NO_MEMORY;
    } catch (const std::exception& error) {
      fail(PW_INTERNAL, {{.code = "internal", .message = error.what(), .remedy = report}});
    } catch (...) {
      fail(PW_INTERNAL, {{.code = "internal", .message = "an unknown failure", .remedy = report}});
    }
    if (out != nullptr && json) *out = new pw_doc{std::move(*json)};
    return status;
  } catch (...) {  // Only allocation can fail while a failure is being reported.
    return PW_NO_MEMORY;
  }
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer != nullptr) return *pointer;
  throw InputError(
      {.code = "null-argument", .field = name, .message = "this is NULL", .remedy = "pass a valid pointer"});
}

std::string_view bytes_of(const char* data, size_t size, const char* name) {
  return size == 0 ? std::string_view() : std::string_view(&required(data, name), size);
}

const Control* control_of(const pw_control* control) {
  return control == nullptr ? nullptr : &control->control;
}

/// Guards one verb, which takes the scenario and the text of its options.
pw_status run_verb(const pw_scenario* scenario, const char* options, size_t options_len, pw_doc** out,
                   const auto& verb) noexcept {
  return guarded(out, [&] {
    required(out, "out");
    return to_json(
        verb(required(scenario, "scenario").scenario, bytes_of(options, options_len, "options_json")));
  });
}

}  // namespace

const char* pw_version(void) { return POOLWRIGHT_VERSION; }

const char* pw_doc_json(const pw_doc* doc) { return doc == nullptr ? nullptr : doc->json.c_str(); }
size_t pw_doc_size(const pw_doc* doc) { return doc == nullptr ? 0 : doc->json.size(); }
void pw_doc_free(pw_doc* doc) { delete doc; }

pw_control* pw_control_new(pw_progress_fn on_progress, void* payload) {
  pw_control* made = nullptr;
  guarded(nullptr, [&] {
    auto control = std::make_unique<pw_control>();
    if (on_progress != nullptr) {
      control->control.on_progress = [on_progress, payload](const Progress& progress) {
        const pw_progress record{sizeof(pw_progress), progress.stage, progress.seconds, progress.done};
        on_progress(&record, payload);
      };
    }
    made = control.release();
    return std::nullopt;
  });
  return made;
}

void pw_control_cancel(pw_control* control) {
  if (control != nullptr) control->control.cancel();
}

void pw_control_free(pw_control* control) { delete control; }

pw_input* pw_input_new(void) { return new (std::nothrow) pw_input; }

pw_status pw_input_add_path(pw_input* input, const char* path) {
  return guarded(nullptr, [&] {
    required(input, "input").sources.push_back({&required(path, "path")});
    return std::nullopt;
  });
}

pw_status pw_input_add_text(pw_input* input, const char* name, const char* bytes, size_t bytes_len) {
  return guarded(nullptr, [&] {
    Source source{&required(name, "name")};
    source.text = bytes_of(bytes, bytes_len, "bytes");
    required(input, "input").sources.push_back(std::move(source));
    return std::nullopt;
  });
}

void pw_input_free(pw_input* input) { delete input; }

pw_status pw_scenario_read(const pw_input* input, const char* options_json, size_t options_len,
                           pw_control* control, pw_scenario** scenario, pw_doc** out) {
  return guarded(out, [&] {
    required(scenario, "scenario") = nullptr;
    const ReadOptions options = parse_read_options(bytes_of(options_json, options_len, "options_json"));
    *scenario =
        new pw_scenario{read_scenario(required(input, "input").sources, options, control_of(control))};
    return std::nullopt;
  });
}

void pw_scenario_free(pw_scenario* scenario) { delete scenario; }

pw_status pw_inspect(const pw_scenario* scenario, const char* options_json, size_t options_len,
                     pw_control* control, pw_doc** out) {
  return run_verb(scenario, options_json, options_len, out,
                  [&](const Scenario& model, std::string_view options) {
                    parse_no_options(options);
                    return inspect(model, control_of(control));
                  });
}

pw_status pw_select(const pw_scenario* scenario, const char* options_json, size_t options_len,
                    pw_control* control, pw_doc** out) {
  return run_verb(scenario, options_json, options_len, out,
                  [&](const Scenario& model, std::string_view options) {
                    return select(model, parse_select_options(options), control_of(control));
                  });
}

pw_status pw_plan(const pw_scenario* scenario, const char* options_json, size_t options_len,
                  pw_control* control, pw_doc** out) {
  return run_verb(scenario, options_json, options_len, out,
                  [&](const Scenario& model, std::string_view options) {
                    return plan(model, parse_plan_options(options), control_of(control));
                  });
}

pw_status pw_simulate(const pw_scenario* scenario, const char* options_json, size_t options_len,
                      pw_control* control, pw_doc** out) {
  return run_verb(
      scenario, options_json, options_len, out, [&](const Scenario& model, std::string_view options) {
        return simulate(model, parse_simulate_options(options, usual_autoscaler(model)), control_of(control));
      });
}

pw_status pw_decide(const pw_scenario* scenario, const char* options_json, size_t options_len,
                    pw_control* control, pw_doc** out) {
  return run_verb(scenario, options_json, options_len, out,
                  [&](const Scenario& model, std::string_view options) {
                    return decide(model, parse_decide_options(options), control_of(control));
                  });
}

pw_status pw_check(const pw_scenario* scenario, const char* options_json, size_t options_len,
                   pw_control* control, pw_doc** out) {
  return guarded(out, [&] {
    required(out, "out");
    const Scenario& model = required(scenario, "scenario").scenario;
    const CheckRequest request = parse_check_options(bytes_of(options_json, options_len, "options_json"));
    const Report report = check(model, request.options, control_of(control));
    return request.sarif ? to_sarif(report) : to_json(report);
  });
}

pw_status pw_verify(const pw_scenario* scenario, const char* plan_json, size_t plan_len,
                    const char* options_json, size_t options_len, pw_control* control, pw_doc** out) {
  return run_verb(scenario, options_json, options_len, out,
                  [&](const Scenario& model, std::string_view options) {
                    Source saved{parse_plan_name(options)};
                    saved.text = bytes_of(plan_json, plan_len, "plan_json");
                    return verify(model, read_plan(saved), control_of(control));
                  });
}

pw_status pw_metrics_new(const char* options_json, size_t options_len, pw_metrics** metrics, pw_doc** out) {
  return guarded(out, [&] {
    required(metrics, "metrics") = nullptr;
    *metrics =
        new pw_metrics{Metrics(parse_metrics_options(bytes_of(options_json, options_len, "options_json")))};
    return std::nullopt;
  });
}

pw_status pw_metrics_add_path(pw_metrics* metrics, const char* path, pw_control* control, pw_doc** out) {
  return guarded(out, [&] {
    required(metrics, "metrics").metrics.add_path(&required(path, "path"), control_of(control));
    return std::nullopt;
  });
}

pw_status pw_metrics_feed(pw_metrics* metrics, const char* name, const char* bytes, size_t bytes_len,
                          int32_t last, pw_control* control, pw_doc** out) {
  return guarded(out, [&] {
    required(metrics, "metrics")
        .metrics.feed(&required(name, "name"), bytes_of(bytes, bytes_len, "bytes"), last != 0,
                      control_of(control));
    return std::nullopt;
  });
}

pw_status pw_metrics_other_sources(const pw_metrics* metrics, pw_input* into) {
  return guarded(nullptr, [&] {
    std::vector<Source>& sources = required(into, "input").sources;
    const std::vector<Source>& others = required(metrics, "metrics").metrics.other_sources();
    sources.insert(sources.end(), others.begin(), others.end());
    return std::nullopt;
  });
}

void pw_metrics_free(pw_metrics* metrics) { delete metrics; }

pw_status pw_usage(const pw_scenario* scenario, const pw_metrics* metrics, const char* options_json,
                   size_t options_len, pw_control* control, pw_doc** out) {
  return run_verb(scenario, options_json, options_len, out,
                  [&](const Scenario& model, std::string_view options) {
                    return usage(model, required(metrics, "metrics").metrics, parse_usage_options(options),
                                 control_of(control));
                  });
}

pw_status pw_export(const pw_input* input, const char* read_json, size_t read_len, const char* options_json,
                    size_t options_len, pw_control* control, pw_doc** out) {
  return guarded(out, [&] {
    required(out, "out");
    const ExportRequest request = parse_export_options(bytes_of(options_json, options_len, "options_json"));
    const Export exported = export_files(required(input, "input").sources,
                                         parse_read_options(bytes_of(read_json, read_len, "read_json")),
                                         request.options, control_of(control));
    if (request.folder) write_files(exported, *request.folder);
    return to_json(exported);
  });
}

pw_status pw_tuner_new(const pw_input* input, const char* read_json, size_t read_len,
                       const char* options_json, size_t options_len, pw_control* control, pw_tuner** tuner,
                       pw_doc** out) {
  return guarded(out, [&] {
    required(tuner, "tuner") = nullptr;
    const tuning::TrialTerms terms{POOLWRIGHT_VERSION, cat(bytes_of(read_json, read_len, "read_json")),
                                   cat(bytes_of(options_json, options_len, "options_json"))};
    *tuner =
        new pw_tuner{terms, Tuner(required(input, "input").sources, parse_read_options(terms.read_options),
                                  parse_tune_options(terms.options), control_of(control))};
    return std::nullopt;
  });
}

pw_status pw_tuner_step(pw_tuner* tuner, const char* outcomes_json, size_t outcomes_len, pw_control* control,
                        pw_doc** out) {
  return guarded(out, [&] {
    required(out, "out");
    Tuner& own = required(tuner, "tuner").tuner;
    own.report(tuning::parse_outcomes(bytes_of(outcomes_json, outcomes_len, "outcomes_json")));
    return to_json(own.propose(control_of(control)), own.done(), tuner->terms);
  });
}

pw_status pw_trial_run(const char* trial_json, size_t trial_len, pw_control* control, pw_doc** out) {
  return guarded(out, [&] {
    required(out, "out");
    const auto [trial, terms] = tuning::parse_trial(bytes_of(trial_json, trial_len, "trial_json"));
    if (terms.version != POOLWRIGHT_VERSION) {
      throw InputError({.code = "other-version",
                        .message = cat("this trial is for poolwright ", quote(terms.version),
                                       ", and this is " POOLWRIGHT_VERSION),
                        .remedy = "install the same version on every worker"});
    }
    Monitor monitor(control_of(control));
    Workers workers(1, monitor);
    return to_json(run_trial(trial, parse_read_options(terms.read_options),
                             validated(parse_tune_options(terms.options)), nullptr, workers));
  });
}

pw_status pw_tune(pw_tuner* tuner, pw_control* control, pw_doc** out) {
  return guarded(out, [&] {
    required(out, "out");
    return to_json(required(tuner, "tuner").tuner.finish(control_of(control)));
  });
}

void pw_tuner_free(pw_tuner* tuner) { delete tuner; }
