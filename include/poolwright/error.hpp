#pragma once

#include <poolwright/model/origin.hpp>

#include <stdexcept>
#include <string>
#include <vector>

namespace poolwright {

/// One fault in the input: where it is, what is wrong and what to do.
struct Diagnostic {
  std::string code{};  ///< Stable, such as `bad-quantity`.
  Place place{};
  std::string object{};  ///< Such as `Job "llama"`; may be empty.
  std::string field{};   ///< A path within the object, or a column's name; may be empty.
  std::string message{};
  std::string remedy{};
};

/// `file:line:column: error[code]: object: field: message; remedy`, without the parts that are empty.
std::string to_string(const Diagnostic& diagnostic);

/// The input cannot be used. `what()` gives every diagnostic, each starting a line.
class InputError : public std::runtime_error {
 public:
  explicit InputError(Diagnostic diagnostic);
  explicit InputError(std::vector<Diagnostic> diagnostics);

  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const noexcept { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

/// The call was stopped through its Control.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace poolwright
