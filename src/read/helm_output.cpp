#include "read/helm_output.hpp"

#include <algorithm>
#include <string_view>

namespace poolwright {
namespace {

constexpr std::size_t absent = std::string::npos;

/// Empties the lines from `start` up to `end`.
void blank(std::string& text, std::size_t start, std::size_t end) {
  const std::string_view part = std::string_view(text).substr(start, end - start);
  text.replace(start, part.size(), static_cast<std::size_t>(std::ranges::count(part, '\n')), '\n');
}

/// The length of the lines that come first when a chart is pulled, or a release upgraded.
std::size_t preamble_size(std::string_view text) {
  std::string_view rest = text;
  while (rest.starts_with("Pulled: ") || rest.starts_with("Digest: ") || rest.starts_with("Release \"")) {
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  }
  return text.size() - rest.size();
}

}  // namespace

std::string without_helm_messages(std::string text) {
  const std::size_t preamble = preamble_size(text);
  const std::string_view rest = std::string_view(text).substr(preamble);
  const bool dry_run = rest.starts_with("NAME: ") && rest.find("\nLAST DEPLOYED: ") != absent;
  constexpr std::string_view heading = "\nMANIFEST:\n";
  const std::size_t manifest = dry_run ? text.find(heading) : absent;
  if (manifest == absent) {
    if (preamble > 0) blank(text, 0, preamble);
    return text;
  }
  // From the end backwards, so that the positions hold. Hooks are manifests too, as in `helm template`.
  constexpr std::string_view hooks_heading = "\nHOOKS:\n";
  const std::size_t hooks = text.rfind(hooks_heading, manifest);
  if (const std::size_t notes = text.find("\nNOTES:\n", manifest); notes != absent) text.resize(notes + 1);
  blank(text, manifest, manifest + heading.size());
  blank(text, 0, hooks == absent ? manifest : hooks + hooks_heading.size());
  return text;
}

}  // namespace poolwright
