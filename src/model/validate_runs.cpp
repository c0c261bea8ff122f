#include "model/validate_runs.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "model/checker.hpp"

namespace poolwright {
namespace {

using JobsByName = std::unordered_map<std::string_view, std::size_t>;

Checker checker_of(const Job& job) { return {"job", job.name, job.place}; }

/// Returns how many pods it has. Jobs share their pods' specs, so `seen` spares most of the work.
std::int64_t validate_roles(const Job& job, const Checker& check, std::unordered_set<const PodSpec*>& seen) {
  if (job.roles.empty()) check.fail("roles", "the job has no pods", "give it a role");
  std::int64_t pods = 0;
  for (const JobRole& role : job.roles) {
    if (!role.pod) check.fail("roles.pod", "it is null", "give each role a PodSpec");
    if (seen.insert(role.pod.get()).second) check.pod(*role.pod);
    check.positive("replicas", role.replicas, most_job_pods);
    pods += role.replicas;
    if (role.pod->namespace_name != job.roles.front().pod->namespace_name)
      check.fail("roles.pod", "the job's pods are in several namespaces", "put them in one");
  }
  check.range("replicas", pods, most_job_pods);
  return pods;
}

[[noreturn]] void refuse_unknown_job(const Scenario& scenario, const Job& job, const std::string& name) {
  if (std::ranges::count(scenario.workloads, name, &Workload::name) > 0) {
    checker_of(job).fail("after", cat(quote(name), " is a workload, which never ends"),
                         "name a job, or remove it from the list");
  }
  std::vector<std::string> names;
  for (const Job& other : scenario.jobs) {
    if (&other != &job) names.push_back(other.name);
  }
  const std::optional<std::string> meant = closest(name, names);
  checker_of(job).fail("after", cat("there is no job called ", quote(name)),
                       meant ? cat("did you mean ", quote(*meant), '?') : "add it, or correct the name");
}

/// A job on the search's path, and how many of those that it waits for have been followed.
struct WaitStep {
  std::size_t job = 0;
  std::size_t followed = 0;
};

[[noreturn]] void refuse_cycle(const std::vector<Job>& jobs, std::span<const WaitStep> cycle) {
  constexpr std::size_t most_named = 8;
  const Job& first = jobs[cycle.front().job];
  std::string chain;
  for (const WaitStep& step : cycle.first(std::min(cycle.size(), most_named)))
    chain += cat(quote(jobs[step.job].name), " after ");
  if (cycle.size() > most_named) chain += cat(cycle.size() - most_named, " more after ");
  checker_of(first).fail("after", cat("it waits for itself: ", chain, quote(first.name)),
                         "remove one of these links", "dependency-cycle");
}

// Depth first, without recursion, as a chain may be as long as the table.
void validate_order(const Scenario& scenario, const JobsByName& by_name) {
  enum class Mark : std::uint8_t { unseen, on_path, done };
  const std::vector<Job>& jobs = scenario.jobs;
  std::vector<Mark> marks(jobs.size(), Mark::unseen);
  std::vector<WaitStep> path;
  const auto enter = [&](std::size_t job) {
    if (marks[job] == Mark::on_path)
      refuse_cycle(jobs, {std::ranges::find(path, job, &WaitStep::job), path.end()});
    if (marks[job] == Mark::done) return;
    marks[job] = Mark::on_path;
    path.push_back({job});
  };
  for (std::size_t root = 0; root < jobs.size(); ++root) {
    enter(root);
    while (!path.empty()) {
      const Job& job = jobs[path.back().job];
      if (path.back().followed == job.after.size()) {
        marks[path.back().job] = Mark::done;
        path.pop_back();
        continue;
      }
      const std::string& name = job.after[path.back().followed++];
      const auto found = by_name.find(name);
      if (found == by_name.end()) refuse_unknown_job(scenario, job, name);
      enter(found->second);
    }
  }
}

void validate_levels(const Stock& stock, const Checker& check) {
  if (stock.levels.empty() || stock.levels.front().from_seconds != 0)
    check.fail("levels", "none says how many nodes there are at the start", "add a level from 0 seconds");
  std::int64_t last = -1;
  for (const Stock::Level& level : stock.levels) {
    check.range("levels.from_seconds", level.from_seconds, most_seconds);
    check.range("levels.nodes", level.nodes, most_group_nodes);
    if (level.from_seconds <= last) {
      check.fail("levels.from_seconds", cat(level.from_seconds, " is not after ", last),
                 "list the levels in order of time");
    }
    last = level.from_seconds;
  }
  if (!stock.repeat_seconds) return;
  check.range("repeat_seconds", *stock.repeat_seconds, most_seconds);
  if (*stock.repeat_seconds <= last) {
    check.fail("repeat_seconds", cat(*stock.repeat_seconds, " is not after the last level, at ", last),
               "give the length of the whole round");
  }
}

void validate_cluster_autoscaler(const ClusterAutoscalerSettings& settings) {
  const std::string name = "cluster_autoscaler";
  const Checker check("controller", name, {});
  if (settings.expanders.empty()) check.fail("expanders", "it is empty", "name one, such as least_waste");
  for (const Expander expander : settings.expanders) {
    if (std::ranges::count(settings.expanders, expander) > 1)
      check.fail("expanders", "one is listed twice", "list each once");
  }
  check.range("max_nodes_total", settings.max_nodes_total, INT32_MAX);
  for (const auto& [field, share] :
       {std::pair("scale_down_utilization_threshold", settings.scale_down_utilization_threshold),
        std::pair("scale_down_gpu_utilization_threshold", settings.scale_down_gpu_utilization_threshold)}) {
    const bool is_share = share >= 0 && share <= 1;  // NaN is none.
    if (!is_share) check.fail(field, "it is not from 0 to 1", "write 50% as 0.5");
  }
  for (const auto& [field, seconds] :
       {std::pair("new_pod_scale_up_delay_seconds", settings.new_pod_scale_up_delay_seconds),
        std::pair("scale_down_unneeded_seconds", settings.scale_down_unneeded_seconds),
        std::pair("scale_down_unready_seconds", settings.scale_down_unready_seconds),
        std::pair("scale_down_delay_after_add_seconds", settings.scale_down_delay_after_add_seconds),
        std::pair("scale_down_delay_after_delete_seconds", settings.scale_down_delay_after_delete_seconds)})
    check.range(field, seconds, most_seconds);
}

}  // namespace

void validate_jobs(const Scenario& scenario) {
  JobsByName by_name;
  by_name.reserve(scenario.jobs.size());
  std::unordered_set<const PodSpec*> seen;
  std::int64_t pods = 0;
  for (const Job& job : scenario.jobs) {
    const Checker check = checker_of(job);
    check.named(by_name.try_emplace(job.name, by_name.size()).second);
    check.range("submit_seconds", job.submit_seconds, most_seconds);
    check.range("duration_seconds", job.duration_seconds, most_seconds);
    check.range("checkpoint_seconds", job.checkpoint_seconds.value_or(0), most_seconds);
    pods += validate_roles(job, check, seen);
    if (pods > most_pods_of_all_jobs) {
      check.fail("replicas", cat("this takes the jobs past ", most_pods_of_all_jobs, " pods"),
                 "check the counts, or simulate a shorter period", "too-large");
    }
  }
  validate_order(scenario, by_name);
}

void validate_run_length(const std::vector<Job>& jobs) {
  std::int64_t start = INT64_MAX;
  for (const Job& job : jobs) start = std::min(start, job.submit_seconds);
  for (const Job& job : jobs) {
    const std::int64_t arrives = job.submit_seconds - start;
    if (arrives + job.duration_seconds <= longest_run) continue;
    checker_of(job).fail(arrives > longest_run ? "submit_seconds" : "duration_seconds",
                         "it would end over ten years after the first job arrives",
                         "check the unit of its times; `simulate` can also stop sooner, with `until`",
                         "too-large");
  }
}

void validate_stock(const std::vector<Stock>& stock) {
  for (std::size_t i = 0; i < stock.size(); ++i) {
    const std::string number = cat(i + 1);
    const Checker check("stock", number, stock[i].origin.place);
    if (stock[i].capacity_type == CapacityType::reserved)
      check.fail("capacity_type", "a reservation is always in stock", "change the reservation's count");
    validate_levels(stock[i], check);
  }
}

void validate_controllers(const Controllers& controllers) {
  const std::string name = "karpenter";
  const Checker check("controller", name, {});
  check.range("batch_idle_seconds", controllers.karpenter.batch_idle_seconds, most_seconds);
  check.range("batch_max_seconds", controllers.karpenter.batch_max_seconds, most_seconds);
  validate_cluster_autoscaler(controllers.cluster_autoscaler);
}

}  // namespace poolwright
