#include <poolwright/error.hpp>

#include <utility>

#include "support/strings.hpp"

namespace poolwright {
namespace {

std::string describe_all(const std::vector<Diagnostic>& diagnostics) {
  std::string out;
  for (const Diagnostic& diagnostic : diagnostics) out += cat(out.empty() ? "" : "\n", to_string(diagnostic));
  return out;
}

}  // namespace

std::string to_string(const Diagnostic& diagnostic) {
  std::string out = diagnostic.place.file;
  if (diagnostic.place.line > 0) out += cat(':', diagnostic.place.line);
  if (diagnostic.place.column > 0) out += cat(':', diagnostic.place.column);
  out += cat(out.empty() ? "" : ": ", "error[", diagnostic.code, "]:");
  if (!diagnostic.object.empty()) out += cat(' ', diagnostic.object, ':');
  if (!diagnostic.field.empty()) out += cat(' ', diagnostic.field, ':');
  out += cat(diagnostic.field.empty() ? " " : "\n  ", diagnostic.message);
  if (!diagnostic.remedy.empty()) out += cat("; ", diagnostic.remedy);
  return out;
}

InputError::InputError(Diagnostic diagnostic) : InputError(std::vector{std::move(diagnostic)}) {}

InputError::InputError(std::vector<Diagnostic> diagnostics)
    : std::runtime_error(describe_all(diagnostics)), diagnostics_(std::move(diagnostics)) {}

}  // namespace poolwright
