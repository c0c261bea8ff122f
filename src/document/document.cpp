#include "document/document.hpp"

#include <poolwright/error.hpp>

#include "support/strings.hpp"

namespace poolwright {

std::vector<NodePtr> parse_documents(std::string_view text, const std::string& file) {
  const std::string_view content = trim(text);
  if (!content.starts_with('{') && !content.starts_with('[')) return parse_yaml(text, file);
  try {
    return parse_json(text, file);
  } catch (const InputError& as_json) {
    // YAML's flow style starts the same way. If that fails too, the first character after the bracket tells
    // which was meant.
    try {
      return parse_yaml(text, file);
    } catch (const InputError&) {
      if (trim(content.substr(1)).starts_with('"') || file.ends_with(".json")) throw InputError(as_json);
      throw;
    }
  }
}

void nested_too_deep(const Place& place) {
  throw InputError({.code = "too-large",
                    .place = place,
                    .message = cat("this is nested more than ", deepest_nesting, " levels deep"),
                    .remedy = "check that the file is a manifest, and that its brackets close"});
}

}  // namespace poolwright
