// Findings as SARIF 2.1.0, which code-scanning services show beside the lines at fault.
#include <poolwright/check.hpp>

#include "check/rules.hpp"
#include "document/json_writer.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// A relative path stays relative, so that a service can find it in the repository.
std::string uri_of(std::string_view path) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  constexpr std::string_view plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/";
  while (path.starts_with("./")) path.remove_prefix(std::min(path.find_first_not_of('/', 1), path.size()));
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    uri +=
        plain.find(letter) == std::string_view::npos ? cat('%', hex[byte / 16], hex[byte % 16]) : cat(letter);
  }
  return uri;
}

/// In a SARIF message, `[text](target)` is a link. Escaping the bracket before a parenthesis keeps it text.
Json message_of(std::string_view text) {
  std::string escaped;
  const bool link = text.find("](") != std::string_view::npos;
  for (const char letter : text) {
    if (link && (letter == '[' || letter == ']' || letter == '\\')) escaped += '\\';
    escaped += letter;
  }
  return Json::object({{"text", escaped}});
}

Json sarif_location(const Location& location) {
  const Place& place = location.place;
  Json::Members members;
  if (!place.file.empty()) {
    Json::Members physical = {{"artifactLocation", Json::object({{"uri", uri_of(place.file)}})}};
    if (place.line > 0) physical.emplace_back("region", Json::object({{"startLine", place.line}}));
    members.emplace_back("physicalLocation", Json::object(physical));
  }
  members.emplace_back("logicalLocations", Json::array({Json::object({{"name", location.object}})}));
  return Json::object(members);
}

Json write_rule(const Rule& rule) {
  return Json::object({{"id", rule.id}, {"shortDescription", Json::object({{"text", rule.summary}})}});
}

}  // namespace

std::string to_sarif(const Report& report) {
  // Services annotate only a result's first location, so each object gets a result of its own.
  std::vector<Json> results;
  for (const Finding& finding : report.findings) {
    const auto add = [&](const Location& location) {
      results.push_back(Json::object(
          {{"ruleId", finding.rule},
           {"level", to_string(finding.severity)},
           {"message", message_of(cat(location.object, ": ", finding.message, ". Fix: ", finding.fix, '.'))},
           {"locations", Json::array({sarif_location(location)})}}));
    };
    add(finding.location);
    for (const Location& location : finding.also) add(location);
  }
  const Json driver =
      Json::object({{"name", "poolwright"}, {"rules", Json::array_of(all_rules(), write_rule)}});
  const Json run = Json::object({{"tool", Json::object({{"driver", driver}})},
                                 {"results", Json::array(results)},
                                 {"properties", Json::object({{"suppressed", report.suppressed}})}});
  return Json::object({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                       {"version", "2.1.0"},
                       {"runs", Json::array({run})}})
      .document();
}

}  // namespace poolwright
