#include "verbs/job_summary.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "model/quantity.hpp"
#include "support/strings.hpp"
#include "support/units.hpp"
#include "support/wide.hpp"

namespace poolwright {
namespace {

struct ShapeTotals {
  std::int64_t jobs = 0;
  std::int64_t pods = 0;
  Wide pod_seconds = 0;
  const Job* last = nullptr;
};

Place earliest_place(const std::vector<Job>& jobs) {
  return std::ranges::min_element(
             jobs, {},
             [](const Job& job) { return std::tie(job.place.file, job.place.line, job.place.column); })
      ->place;
}

}  // namespace

std::optional<JobsSummary> summary_of_jobs(const Scenario& scenario) {
  if (scenario.jobs.empty()) return std::nullopt;
  JobsSummary summary{.count = std::ssize(scenario.jobs), .first_submit_seconds = INT64_MAX};
  std::map<Resources, ShapeTotals> shapes;
  for (const Job& job : scenario.jobs) {
    summary.first_submit_seconds = std::min(summary.first_submit_seconds, job.submit_seconds);
    summary.last_submit_seconds = std::max(summary.last_submit_seconds, job.submit_seconds);
    summary.longest_seconds = std::max(summary.longest_seconds, job.duration_seconds);
    for (const JobRole& role : job.roles) {
      ShapeTotals& shape = shapes[role.pod->requests];
      shape.jobs += std::exchange(shape.last, &job) == &job ? 0 : 1;
      shape.pods += role.replicas;
      shape.pod_seconds += Wide{role.replicas} * job.duration_seconds;
    }
  }
  for (const auto& [requests, shape] : shapes) {
    summary.shapes.push_back({requests, shape.jobs, shape.pods, in_hours(shape.pod_seconds)});
    summary.pods += shape.pods;
    for (const auto& [name, amount] : requests) {
      if (is_accelerator(name))
        summary.gpu_hours += static_cast<double>(amount) * in_hours(shape.pod_seconds);
    }
  }
  std::ranges::stable_sort(summary.shapes, std::greater{}, &JobShape::pod_hours);
  return summary;
}

void note_left_to_simulate(const Scenario& scenario, Basis& basis) {
  if (!scenario.jobs.empty()) {
    basis.not_modelled.push_back({earliest_place(scenario.jobs), "", "",
                                  cat("this answer leaves out ", counted(std::ssize(scenario.jobs), "job"),
                                      " with a start and an end; `simulate` replays such jobs")});
  }
  if (!scenario.stock.empty()) {
    basis.not_modelled.push_back(
        {scenario.stock.front().origin.place, "", "", "only `simulate` limits the cloud's stock"});
  }
}

}  // namespace poolwright
