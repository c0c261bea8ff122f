// One call of each verb through the C ABI, for the programs that disturb such calls.
#pragma once

#include <poolwright/poolwright.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>

namespace calls {

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

struct Case {
  std::string_view verb;
  const char* example;
  std::string_view options;
  bool adds_trace = false;

  [[nodiscard]] std::string path() const { return std::string(POOLWRIGHT_EXAMPLES "/") + example; }
};

inline constexpr std::array<Case, 12> cases{{
    {"inspect", "gke", ""},
    {"select", "training", R"({"gpus": "A100:8"})"},
    {"plan", "training", R"({"threads": 2})"},
    {"verify", "gke", ""},
    {"check", "cluster", ""},
    {"decide", "cluster", R"({"now": 1800000000})"},
    {"simulate", "serving", R"({"until": "6h"})"},
    {"simulate", "week", R"({"versus": ["cluster-autoscaler", "poolwright"], "threads": 2})"},
    {"usage", "usage", ""},
    {"export", "gke", ""},
    {"tune", "training", R"({"effort": 0.1, "threads": 2})"},
    {"tune", "week/pools.yaml", R"({"effort": 0.1, "hold_out": 0, "threads": 2})", true},
}};

/// Longer than any example's: only from 50 jobs on does `tune` run a trace's two halves side by side.
inline const std::string& trace() {
  static const std::string table = [] {
    std::string rows = "name,submit,duration,cpu,memory,gpus\n";
    for (int k = 0; k < 60; ++k)
      rows += "job" + std::to_string(k) + "," + std::to_string(k) + "m,5m,2,8Gi,1\n";
    return rows;
  }();
  return table;
}

/// What a case reads before it asks. Threads may share it.
struct Handles {
  Owned<pw_input> input{pw_input_new(), pw_input_free};
  Owned<pw_metrics> metrics{nullptr, pw_metrics_free};
  Owned<pw_scenario> scenario{nullptr, pw_scenario_free};
};

inline pw_status read(const Case& one, const char* path, Handles& into, pw_control* control, pw_doc** out) {
  if (!into.input) return PW_NO_MEMORY;
  pw_status status = PW_OK;
  if (one.verb == "usage") {
    pw_metrics* metrics = nullptr;
    status = pw_metrics_new(nullptr, 0, &metrics, out);
    into.metrics.reset(metrics);
    if (status == PW_OK) status = pw_metrics_add_path(metrics, path, control, out);
    if (status == PW_OK) status = pw_metrics_other_sources(metrics, into.input.get());
  } else {
    status = pw_input_add_path(into.input.get(), path);
  }
  if (status == PW_OK && one.adds_trace)
    status = pw_input_add_text(into.input.get(), "jobs.csv", trace().data(), trace().size());
  if (status != PW_OK || one.verb == "export" || one.verb == "tune") return status;
  pw_scenario* scenario = nullptr;
  status = pw_scenario_read(into.input.get(), nullptr, 0, control, &scenario, out);
  into.scenario.reset(scenario);
  return status;
}

inline pw_status ask(const Case& one, const Handles& handles, pw_control* control, pw_doc** out) {
  const pw_scenario* const scenario = handles.scenario.get();
  const auto call = [&](auto verb) {
    return verb(scenario, one.options.data(), one.options.size(), control, out);
  };
  if (one.verb == "inspect") return call(pw_inspect);
  if (one.verb == "select") return call(pw_select);
  if (one.verb == "check") return call(pw_check);
  if (one.verb == "simulate") return call(pw_simulate);
  if (one.verb == "decide") return call(pw_decide);
  if (one.verb == "usage") return pw_usage(scenario, handles.metrics.get(), nullptr, 0, control, out);
  if (one.verb == "export") return pw_export(handles.input.get(), nullptr, 0, nullptr, 0, control, out);
  if (one.verb == "tune") {
    pw_tuner* made = nullptr;
    const pw_status status = pw_tuner_new(handles.input.get(), nullptr, 0, one.options.data(),
                                          one.options.size(), control, &made, out);
    const Owned<pw_tuner> tuner(made, pw_tuner_free);
    return status == PW_OK ? pw_tune(tuner.get(), control, out) : status;
  }
  if (const pw_status status = call(pw_plan); status != PW_OK || one.verb == "plan") return status;
  const Owned<pw_doc> plan(*out, pw_doc_free);
  return pw_verify(scenario, pw_doc_json(plan.get()), pw_doc_size(plan.get()), nullptr, 0, control, out);
}

/// From the path to the document, stopping at the first failure.
inline pw_status run(const Case& one, const char* path, pw_control* control, pw_doc** out) {
  Handles handles;
  const pw_status status = read(one, path, handles, control, out);
  return status == PW_OK ? ask(one, handles, control, out) : status;
}

}  // namespace calls
