// What the fuzz targets share. Any input may be refused; any other exception, or a sanitizer's report, is a
// fault.
#pragma once

#include <poolwright/poolwright.hpp>

#include <string>
#include <string_view>

namespace poolwright::fuzz {

/// Each target defines it.
void try_input(std::string_view bytes);

/// After this long a call is cancelled, so one that libFuzzer times out is one that cannot be.
inline constexpr double patience_seconds = 0.2;

/// Runs `call` with a control. Returns its text, the code of its refusal, or nothing if it was cancelled.
std::string outcome_of(const auto& call) {
  Control control;
  control.on_progress = [&](const Progress& progress) {
    if (progress.seconds > patience_seconds) control.cancel();
  };
  try {
    return call(&control);
  } catch (const InputError& error) {
    return error.diagnostics().at(0).code;
  } catch (const Cancelled&) {
    return "";
  }
}

/// Throws std::logic_error unless it holds.
void require(bool holds, const char* what);

/// Reads one file over a catalog of a few types, which is many times quicker than a whole one.
Scenario read_small(const std::string& name, std::string_view bytes, const Control* control);

/// The document of one verb. The bytes choose it, so that a finding can be repeated.
std::string ask_a_verb(const Scenario& scenario, std::string_view bytes, const Control* control);

}  // namespace poolwright::fuzz
