#include "check/rules.hpp"

#include <poolwright/error.hpp>

#include <map>
#include <set>
#include <tuple>

#include "check/survey.hpp"
#include "model/scaling.hpp"
#include "pulumi/stacks.hpp"
#include "schedule/pool_words.hpp"
#include "support/strings.hpp"
#include "support/units.hpp"

namespace poolwright {
namespace {

constexpr std::string_view ignore_annotation = "poolwright/ignore";

/// `fault` says where the id was written.
void require_rule(const std::string& id, Diagnostic fault) {
  std::vector<std::string> ids;
  for (const Rule& rule : all_rules()) ids.emplace_back(rule.id);
  if (std::ranges::count(ids, id) > 0) return;
  std::ranges::sort(ids);
  const auto meant = closest(id, ids);
  fault.message = cat("there is no rule ", quote(id));
  fault.remedy = meant ? cat("write ", quote(*meant)) : cat("use one of ", join(ids));
  throw InputError(std::move(fault));
}

/// The ids in an object's annotation, which commas or spaces separate.
std::vector<std::string> ignored_by(const Origin& origin, const std::string& object = "") {
  const std::optional<Written> note = find_annotation(origin, ignore_annotation);
  std::vector<std::string> ids;
  for (std::size_t start = 0; note && start < note->text.size();) {
    const std::size_t end = std::min(note->text.find_first_of(", \n", start), note->text.size());
    if (end > start) {
      ids.push_back(note->text.substr(start, end - start));
      require_rule(ids.back(),
                   {"unknown-rule", note->place, object, cat("metadata.annotations.", ignore_annotation)});
    }
    start = end + 1;
  }
  return ids;
}

/// A mistyped id is refused even where no rule has anything to say.
void check_annotations(const Scenario& scenario) {
  const auto read = [](const Target& target) { ignored_by(*target.origin, target.object); };
  std::ranges::for_each(scenario.workloads, read);
  std::ranges::for_each(scenario.daemon_sets, read);
  std::ranges::for_each(scenario.pools, read);
  for (const PodScaler& scaler : scenario.scalers) read({kind_of(scaler), scaler.name, scaler.origin});
  for (const ResourceQuota& quota : scenario.policies.quotas)
    read({"ResourceQuota", quota.name, quota.origin});
}

auto order_of(const Location& one) {
  return std::tie(one.place.file, one.place.line, one.place.column, one.object);
}

Finding merged(const Rule& rule, Severity severity, const std::string& message, const std::string& fix,
               std::vector<Location> locations) {
  std::ranges::sort(locations, {}, order_of);
  locations.erase(std::ranges::unique(locations, {}, order_of).begin(), locations.end());
  return {cat(rule.id), severity, locations[0], message, fix, {locations.begin() + 1, locations.end()}};
}

void run_rule(const Survey& survey, const Rule& rule, bool ignored, Report& report) {
  using Wording = std::tuple<Severity, std::string, std::string>;
  std::map<Wording, std::vector<Location>> found;
  std::set<Wording> suppressed;
  rule.run(survey, [&](const Target& target, const Claim& claim) {
    survey.monitor.poll();
    const Wording wording{claim.severity, claim.message, claim.fix};
    const auto ignores = [&](const Origin* origin) {
      return origin != nullptr && std::ranges::count(ignored_by(*origin, target.object), rule.id) > 0;
    };
    if (ignored || ignores(target.origin) || ignores(claim.cause)) {
      suppressed.insert(wording);
    } else {
      found[wording].push_back({with_resource_name(target.object, target.origin->document),
                                claim.place.line > 0 ? claim.place : locate(target.part(), claim.trails)});
    }
  });
  report.suppressed += std::ssize(suppressed);
  for (auto& [wording, locations] : found) {
    const auto& [severity, message, fix] = wording;
    report.findings.push_back(merged(rule, severity, message, fix, std::move(locations)));
  }
}

}  // namespace

Target::Target(std::string_view kind, std::string_view name, const Origin& source)
    : object(cat(kind, ' ', quote(name))), origin(&source) {}

Target::Target(const Workload& workload) : Target(workload.kind, workload.name, workload.origin) {
  const std::string& name = workload.name;
  const std::size_t start = name.find('/', name.find('/') + 1);
  if (start != std::string::npos) role = name.substr(start + 1, name.find('/', start + 1) - start - 1);
}

Target::Target(const DaemonSet& daemon) : Target("DaemonSet", daemon.name, daemon.origin) {}

Target::Target(const NodePool& pool) : Target(kind_of(pool), pool.name, pool.origin) {}

const std::vector<Rule>& all_rules() {
  static const std::vector<Rule> table = [] {
    std::vector<Rule> rules;
    for (const auto family : {fit_rules(), spelling_rules(), pool_rules(), admission_rules(), limit_rules(),
                              eviction_rules(), size_rules(), supply_rules(), template_rules(),
                              accelerator_rules(), scaler_rules(), stack_rules()}) {
      rules.insert(rules.end(), family.begin(), family.end());
    }
    return rules;
  }();
  return table;
}

std::string_view to_string(Severity severity) {
  if (severity == Severity::error) return "error";
  return severity == Severity::warning ? "warning" : "note";
}

void report_shape(const Shape& shape, const Claim& claim, const Reporter& report) {
  for (const Workload* workload : shape.workloads) {
    if (is_settled(*workload)) continue;
    Claim own = claim;
    if (workload->replicas == 0) own.severity = std::max(claim.severity, Severity::warning);
    report(*workload, own);
  }
}

std::string by_the_month(Money per_hour) {
  return cat('$', saturate(Wide{per_hour.micros} * hours_per_month / 1'000'000), " a month");
}

std::vector<Trail> request_trails(std::string_view resource) {
  return {{"containers", "requests", resource}, {"containers", "limits", resource}, {resource}};
}

std::vector<Trail> selector_trails(std::string_view word) {
  return {{"nodeSelector", word}, {"nodeAffinity", word}};
}

std::vector<Trail> count_trails() { return {{"parallelism"}, {"numNodes"}, {"size"}, {"replicas"}}; }

void run_rules(const Survey& survey, const std::vector<std::string>& ignore, Report& report) {
  for (const std::string& id : ignore) require_rule(id, {.code = "bad-option", .field = "ignore"});
  check_annotations(survey.scenario);
  for (const Rule& rule : all_rules())
    run_rule(survey, rule, std::ranges::count(ignore, rule.id) > 0, report);
  std::ranges::stable_sort(report.findings, {}, [](const Finding& one) {
    return std::tuple_cat(std::tie(one.severity), order_of(one.location));
  });
}

}  // namespace poolwright
