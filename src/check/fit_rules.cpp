// Pods that no node will take.
#include <array>

#include "check/choices.hpp"
#include "check/doubts.hpp"
#include "check/fixes.hpp"
#include "check/rules.hpp"
#include "model/names.hpp"
#include "schedule/explain.hpp"
#include "schedule/pod_wishes.hpp"
#include "schedule/pool_words.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::size_t most_pools_named = 3;

bool needs_a_node(const Shape& shape) {
  return !std::ranges::all_of(shape.workloads, [](const Workload* one) { return is_settled(*one); });
}

/// With no pool in the input, the default one stands for nothing real.
bool fits_given(const Survey& survey, const BitSet& options) {
  return survey.scenario.pools.empty() ? !survey.existing(options).empty() : !options.empty();
}

/// The options that the pod would fit if it asked for no disk.
BitSet homes_but_for_disk(const Survey& survey, const PodSpec& pod) {
  PodSpec diskless = with_device_tolerations(pod);
  diskless.requests.erase(cat(resource::storage));
  return survey.options.fitting(diskless);
}

std::optional<std::size_t> first_pool_of(const Survey& survey, const BitSet& options) {
  for (const std::size_t pool : survey.pools()) {
    if (options.intersects(survey.options.of_pool(pool))) return pool;
  }
  return std::nullopt;
}

/// Whether the rules on spelling say why it fits nothing.
bool is_misspelt(const Survey& survey, const PodSpec& pod) {
  const auto is_void = [&](const Requirement& rule) {
    return survey.spelling.is_void(rule, Spelling::Of::pod);
  };
  const auto has_void = [&](const Term& term) { return std::ranges::any_of(term, is_void); };
  return has_void(label_rules(PodSpec{.node_selector = pod.node_selector})) ||
         (!pod.node_affinity.empty() && std::ranges::all_of(pod.node_affinity, has_void));
}

/// Whether another rule says why it fits nothing.
bool has_own_rule(const Survey& survey, const Shape& shape) {
  return is_misspelt(survey, *shape.pod) || retired_choice(survey, shape) != nullptr ||
         choice_without_limit(survey, shape) != nullptr || chips_to_take(survey, shape) ||
         first_pool_of(survey, homes_but_for_disk(survey, *shape.pod));
}

/// With no pool and no node to go by, only a request beyond every type says anything.
std::optional<Claim> beyond_catalog(const Survey& survey, const PodSpec& pod) {
  for (const auto& [name, amount] : pod.requests) {
    const auto meant = survey.spelling.meant_resource(name);
    if (!meant || amount == 0) continue;
    return Claim{Severity::warning, cat("a pod needs ", name, ", which no type in the catalog has"),
                 cat("write ", *meant, " for ", name), request_trails(name)};
  }
  const Catalog& catalog = survey.scenario.catalog;
  for (const std::string_view name : {resource::nvidia_gpu, resource::cpu, resource::memory}) {
    const auto size = [&](const InstanceType& type) { return amount_of(type.allocatable, name); };
    const InstanceType& largest = *std::ranges::max_element(catalog.types, {}, size);
    if (size(largest) == 0 || amount_of(pod.requests, name) <= size(largest)) continue;
    const std::string most = format_amount(name, size(largest));
    return Claim{Severity::warning,
                 cat("a pod needs ", format_amount(name, amount_of(pod.requests, name)), ' ', name,
                     ", but no type in the catalog has over ", most, " (", largest.name, ')'),
                 cat("request at most ", most, ' ', name, "; a pod cannot span nodes"), request_trails(name)};
  }
  return std::nullopt;
}

/// What stops each pool, nearest first, and the edits for the nearest. `edits` must outlive the trails.
Claim against_pools(const Survey& survey, const PodSpec& pod, Editor& editor, std::vector<Edit>& edits) {
  std::vector<std::pair<std::int64_t, std::size_t>> by_distance;
  for (const std::size_t pool : survey.pools()) {
    std::vector<Edit> found = fixes(survey, editor, pool, pod);
    by_distance.emplace_back(found.empty() ? INT64_MAX : found[0].size, pool);
    if (!found.empty() && (edits.empty() || found[0].size < edits[0].size)) edits = std::move(found);
  }
  std::ranges::sort(by_distance);
  Claim claim{Severity::error, "a pod fits no pool",
              edits.empty() ? "add a pool that suits it" : to_string(edits)};
  for (std::size_t i = 0; i < std::min(by_distance.size(), most_pools_named); ++i) {
    const std::size_t pool = by_distance[i].second;
    claim.message +=
        cat(i == 0 ? ": in " : "; in ", quote(survey.pool(pool).name),
            survey.options.of_pool(pool).empty() ? ", " : " it ", why_unfit(survey.options, pool, pod));
  }
  if (by_distance.size() > most_pools_named)
    claim.message +=
        cat("; and ", counted(std::ssize(by_distance) - std::int64_t{most_pools_named}, "more pool"));
  if (!edits.empty() && !edits[0].subject.empty()) {
    claim.trails = selector_trails(edits[0].subject);
    for (const Trail& trail : request_trails(edits[0].subject)) claim.trails.push_back(trail);
  }
  for (const auto& [name, amount] : pod.requests) {
    if (is_accelerator(name)) claim.trails.push_back({"resources", name});
  }
  return claim;
}

void fits_no_pool(const Survey& survey, const Reporter& report) {
  const Scenario& scenario = survey.scenario;
  Editor editor(survey.options);
  for (const Shape& shape : survey.shapes) {
    survey.monitor.poll();
    const PodSpec& pod = *shape.pod;
    if (fits_given(survey, shape.homes) || !needs_a_node(shape) || may_use_foreign_pool(survey, pod) ||
        has_own_rule(survey, shape))
      continue;
    if (scenario.pools.empty() && scenario.nodes.empty()) {
      if (const auto claim = beyond_catalog(survey, pod)) report_shape(shape, *claim, report);
      continue;
    }
    std::vector<Edit> edits;
    Claim claim{Severity::error, "a pod fits no node",
                "add a node that suits it, or a pool that launches one"};
    if (!scenario.pools.empty()) claim = against_pools(survey, pod, editor, edits);
    if (!scenario.nodes.empty())
      claim.message += cat(scenario.pools.empty() ? ": " : "; and ", why_not_existing(survey.options, pod));
    if (const std::string doubt = doubt_about(survey, pod); !doubt.empty()) {
      claim.severity = Severity::warning;
      claim.message += cat(". But ", doubt);
    }
    report_shape(shape, claim, report);
  }
}

void missing_toleration(const Survey& survey, const Reporter& report) {
  for (const Shape& shape : survey.shapes) {
    if (fits_given(survey, shape.fits) || !fits_given(survey, shape.homes)) continue;
    const auto pool = first_pool_of(survey, shape.homes);
    const std::size_t home =
        (shape.homes & (pool ? survey.options.of_pool(*pool) : survey.options.existing())).first();
    const Taint* taint = untolerated(survey.options.taints_of(home), shape.pod->tolerations);
    if (taint == nullptr) continue;
    report_shape(shape,
                 {Severity::warning,
                  cat("a pod does not tolerate the taint ", to_string(*taint), " of ",
                      pool ? cat("pool ", quote(survey.pool(*pool).name)) : "the nodes that could hold it",
                      ", so it stays Pending unless the ExtendedResourceToleration admission plugin is on"),
                  cat("add the toleration {key: ", taint->key, ", operator: Exists, effect: NoSchedule}"),
                  {{"tolerations"}, {"resources", taint->key}}},
                 report);
  }
}

void request_over_disk(const Survey& survey, const Reporter& report) {
  Editor editor(survey.options);
  for (const Shape& shape : survey.shapes) {
    if (!shape.homes.empty() || !needs_a_node(shape) || may_use_foreign_pool(survey, *shape.pod)) continue;
    const BitSet homes = homes_but_for_disk(survey, *shape.pod);
    const auto pool = first_pool_of(survey, homes);
    if (!pool) continue;
    const PodSpec pod = with_device_tolerations(*shape.pod);
    Claim claim{Severity::error,
                cat("a pod fits no disk: in ", quote(survey.pool(*pool).name), " it ",
                    why_unfit(survey.options, *pool, pod)),
                to_string(editor.edits(*pool, pod)), request_trails(resource::storage)};
    claim.message = claim.message.substr(
        0, claim.message.find(cat(": set ", disk_field(survey.pool(*pool), survey.cloud()))));
    if (claim.fix.empty()) claim.fix = "request less";
    const bool unknown = std::ranges::any_of(survey.pools(), [&](std::size_t one) {
      return homes.intersects(survey.options.of_pool(one)) && !disk_is_known(survey.pool(one));
    });
    const std::string doubt = unknown
                                  ? "the input does not give the size of the disk, so the default is assumed"
                                  : doubt_about(survey, pod);
    if (!doubt.empty()) {
      claim.severity = Severity::warning;
      claim.message += cat(". But ", doubt);
    }
    report_shape(shape, claim, report);
  }
}

}  // namespace

std::span<const Rule> fit_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"fits-no-pool", "A pod fits no pool and no existing node", fits_no_pool},
      {"missing-toleration", "A pod asks for a device but does not tolerate its taint", missing_toleration},
      {"request-over-disk", "A pod requests more ephemeral storage than a node's disk leaves",
       request_over_disk},
  });
  return rules;
}

}  // namespace poolwright
