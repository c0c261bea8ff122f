// The C ABI for Python. It only moves bytes, releases the GIL and watches for Ctrl-C.
#include <poolwright/poolwright.h>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace py = pybind11;

namespace {

template <auto release>
struct Release {
  void operator()(auto* handle) const { release(handle); }
};

/// Carries a diagnostics document.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One call into the library. An exception from a signal handler or from `on_progress` cancels the call, and
/// is raised once the library has returned.
class Call {
 public:
  explicit Call(py::object on_progress)
      : on_progress_(std::move(on_progress)), control_(pw_control_new(report, this)) {
    if (!control_) throw std::bad_alloc();
  }

  std::string run(const auto& function) {
    pw_doc* out = nullptr;
    pw_status status = PW_OK;
    {
      const py::gil_scoped_release unlocked;
      status = function(control_.get(), &out);
    }
    const std::unique_ptr<pw_doc, Release<pw_doc_free>> doc(out);
    if (raised_) std::rethrow_exception(raised_);
    if (status == PW_NO_MEMORY) throw std::bad_alloc();
    std::string json = doc ? std::string(pw_doc_json(out), pw_doc_size(out)) : "";
    if (status != PW_OK) throw Failure(json);
    return json;
  }

 private:
  static void report(const pw_progress* progress, void* payload) {
    Call& call = *static_cast<Call*>(payload);
    const py::gil_scoped_acquire locked;
    if (call.raised_) return;
    try {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      if (!call.on_progress_.is_none()) call.on_progress_(progress->stage, progress->seconds, progress->done);
    } catch (...) {
      call.raised_ = std::current_exception();
      pw_control_cancel(call.control_.get());
    }
  }

  py::object on_progress_;
  std::unique_ptr<pw_control, Release<pw_control_free>> control_;
  std::exception_ptr raised_;
};

class Metrics {
 public:
  explicit Metrics(const std::string& options) {
    Call(py::none()).run([&](pw_control* /*control*/, pw_doc** out) {
      pw_metrics* metrics = nullptr;
      const pw_status status = pw_metrics_new(options.data(), options.size(), &metrics, out);
      handle_.reset(metrics);
      return status;
    });
  }

  void add_path(const std::string& path, py::object on_progress) {
    Call(std::move(on_progress)).run([&](pw_control* control, pw_doc** out) {
      return pw_metrics_add_path(handle_.get(), path.c_str(), control, out);
    });
  }

  /// The bytes are immutable, so they need no copy while the GIL is released.
  void feed(const std::string& name, const py::bytes& chunk, bool last, py::object on_progress) {
    const std::string_view bytes = chunk;
    Call(std::move(on_progress)).run([&](pw_control* control, pw_doc** out) {
      return pw_metrics_feed(handle_.get(), name.c_str(), bytes.data(), bytes.size(), last ? 1 : 0, control,
                             out);
    });
  }

  [[nodiscard]] const pw_metrics* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<pw_metrics, Release<pw_metrics_free>> handle_;
};

using Source = std::pair<std::string, std::optional<std::string>>;  ///< A path, or a name and its text.

auto input_of(const std::vector<Source>& sources, const Metrics* beside = nullptr) {
  std::unique_ptr<pw_input, Release<pw_input_free>> input(pw_input_new());
  if (beside != nullptr && pw_metrics_other_sources(beside->handle(), input.get()) != PW_OK)
    throw std::bad_alloc();
  for (const auto& [name, text] : sources) {
    const pw_status status = text ? pw_input_add_text(input.get(), name.c_str(), text->data(), text->size())
                                  : pw_input_add_path(input.get(), name.c_str());
    if (status != PW_OK) throw std::bad_alloc();
  }
  return input;
}

std::string export_files(const std::vector<Source>& sources, const std::string& reading,
                         const std::string& options, py::object on_progress) {
  const auto input = input_of(sources);
  return Call(std::move(on_progress)).run([&](pw_control* control, pw_doc** out) {
    return pw_export(input.get(), reading.data(), reading.size(), options.data(), options.size(), control,
                     out);
  });
}

std::string run_trial(const std::string& trial) {
  return Call(py::none()).run([&](pw_control* control, pw_doc** out) {
    return pw_trial_run(trial.data(), trial.size(), control, out);
  });
}

class Tuner {
 public:
  Tuner(const std::vector<Source>& sources, const std::string& reading, const std::string& options,
        py::object on_progress) {
    const auto input = input_of(sources);
    Call(std::move(on_progress)).run([&](pw_control* control, pw_doc** out) {
      pw_tuner* tuner = nullptr;
      const pw_status status = pw_tuner_new(input.get(), reading.data(), reading.size(), options.data(),
                                            options.size(), control, &tuner, out);
      handle_.reset(tuner);
      return status;
    });
  }

  std::string step(const std::string& outcomes, py::object on_progress) {
    return Call(std::move(on_progress)).run([&](pw_control* control, pw_doc** out) {
      return pw_tuner_step(handle_.get(), outcomes.data(), outcomes.size(), control, out);
    });
  }

  std::string finish(py::object on_progress) {
    return Call(std::move(on_progress)).run([&](pw_control* control, pw_doc** out) {
      return pw_tune(handle_.get(), control, out);
    });
  }

 private:
  std::unique_ptr<pw_tuner, Release<pw_tuner_free>> handle_;
};

class Scenario {
 public:
  Scenario(const std::vector<Source>& sources, const std::string& options, py::object on_progress,
           const Metrics* beside) {
    const auto input = input_of(sources, beside);
    Call(std::move(on_progress)).run([&](pw_control* control, pw_doc** out) {
      pw_scenario* scenario = nullptr;
      const pw_status status =
          pw_scenario_read(input.get(), options.data(), options.size(), control, &scenario, out);
      handle_.reset(scenario);
      return status;
    });
  }

  template <auto verb>
  [[nodiscard]] std::string ask(const std::string& options, py::object on_progress) const {
    return Call(std::move(on_progress)).run([&](pw_control* control, pw_doc** out) {
      return verb(handle_.get(), options.data(), options.size(), control, out);
    });
  }

  [[nodiscard]] std::string usage(const Metrics& metrics, const std::string& options,
                                  py::object on_progress) const {
    return Call(std::move(on_progress)).run([&](pw_control* control, pw_doc** out) {
      return pw_usage(handle_.get(), metrics.handle(), options.data(), options.size(), control, out);
    });
  }

  [[nodiscard]] std::string verify(const std::string& plan, const std::string& options,
                                   py::object on_progress) const {
    return Call(std::move(on_progress)).run([&](pw_control* control, pw_doc** out) {
      return pw_verify(handle_.get(), plan.data(), plan.size(), options.data(), options.size(), control, out);
    });
  }

 private:
  std::unique_ptr<pw_scenario, Release<pw_scenario_free>> handle_;
};

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.def("version", pw_version);
  py::register_exception<Failure>(module, "Failure");
  py::class_<Metrics>(module, "Metrics")
      .def(py::init<const std::string&>())
      .def("add_path", &Metrics::add_path)
      .def("feed", &Metrics::feed);
  module.def("export", export_files);
  module.def("run_trial", run_trial);
  py::class_<Tuner>(module, "Tuner")
      .def(py::init<const std::vector<Source>&, const std::string&, const std::string&, py::object>())
      .def("step", &Tuner::step)
      .def("finish", &Tuner::finish);
  py::class_<Scenario>(module, "Scenario")
      .def(py::init<const std::vector<Source>&, const std::string&, py::object, const Metrics*>())
      .def("check", &Scenario::ask<pw_check>)
      .def("decide", &Scenario::ask<pw_decide>)
      .def("inspect", &Scenario::ask<pw_inspect>)
      .def("plan", &Scenario::ask<pw_plan>)
      .def("select", &Scenario::ask<pw_select>)
      .def("simulate", &Scenario::ask<pw_simulate>)
      .def("usage", &Scenario::usage)
      .def("verify", &Scenario::verify);
}
