#include "simulate/fixtures.hpp"
#include "support/manifests.hpp"

namespace poolwright::test::objects {
namespace {

constexpr std::int64_t start_of_2026 = 20'454 * std::int64_t{86'400};

/// So many minutes into 2026, under an hour.
std::string at_minute(int minute) { return cat("'2026-01-01T00:", minute < 10 ? "0" : "", minute, ":00Z'"); }

std::string child_of(std::string_view kind, std::string_view name) {
  const char* const version = kind == "Job" || kind == "CronJob" ? "batch/v1" : "example.com/v1";
  return cat("ownerReferences: [{apiVersion: ", version, ", kind: ", kind, ", name: ", name, "}]");
}

std::string ended_pod(std::string_view name, int start, int end, std::string_view metadata = "",
                      std::string_view limits = "cpu: 1", int created = 1) {
  return object(
      "v1", "Pod", cat("name: ", name, ", creationTimestamp: ", at_minute(created), ", ", metadata),
      cat(spec(limits), ", status: {phase: Succeeded, containerStatuses: [{state: {terminated: {startedAt: ",
          at_minute(start), ", finishedAt: ", at_minute(end), "}}}]}"));
}

/// Created at minute 0, started by its controller at 1, and over at 40.
std::string ended_job(std::string_view name, int parallelism, int completions,
                      std::string_view metadata = "") {
  return object(
      "batch/v1", "Job", cat("name: ", name, ", creationTimestamp: ", at_minute(0), ", ", metadata),
      cat("spec: {parallelism: ", parallelism, ", completions: ", completions, ", ", pod_template(),
          "}, status: {succeeded: ", completions, ", startTime: ", at_minute(1),
          ", completionTime: ", at_minute(40), ", conditions: [{type: Complete, status: 'True'}]}"));
}

constexpr std::string_view in_a_queue = "labels: {kueue.x-k8s.io/queue-name: team}";

/// `name submit+duration xreplicas` of each job, in minutes, and what it comes after.
std::string account_of(const std::vector<Job>& jobs) {
  std::vector<std::string> found;
  for (const Job& job : jobs) {
    found.push_back(cat(job.name.substr(8), ' ', (job.submit_seconds - start_of_2026) / 60, '+',
                        job.duration_seconds / 60));
    for (const JobRole& role : job.roles) found.back() += cat(" x", role.replicas);
    for (const std::string& earlier : job.after) found.back() += cat(" after ", earlier.substr(8));
  }
  return found.empty() ? "none" : join(found);
}

std::string history_of(const std::string& dump) { return account_of(read_text(dump).jobs); }

TEST_CASE("a finished gang and its pods are one job, which lasts as long as they ran") {
  const std::string pods =
      ended_pod("a-0", 10, 40, child_of("Job", "a")) + ended_pod("a-1", 10, 40, child_of("Job", "a"));
  CHECK(history_of(ended_job("a", 2, 2, in_a_queue) + pods) == "a 0+30 x2");
  CHECK(history_of(ended_job("a", 2, 2, child_of("JobSet", "absent")) + pods) == "a 0+30 x2");
  CHECK(notes(ended_job("a", 2, 2) + pods) == "none");
  CHECK(counts(ended_job("a", 2, 2) + pods) == "a 0");
  const std::string group = "labels: {scheduling.x-k8s.io/pod-group: g}";
  CHECK(history_of(ended_pod("p", 10, 40, group) + ended_pod("q", 10, 40, group)) == "g 1+30 x2");
}

TEST_CASE("the pods of a plain Job are jobs of their own") {
  const std::string pods =
      ended_pod("p", 10, 40, child_of("Job", "a")) + ended_pod("q", 20, 25, child_of("Job", "a"));
  CHECK(history_of(ended_job("a", 2, 2) + pods) == "a/p 0+30 x1, a/q 0+5 x1");
  CHECK(history_of(pods) == "a/p 1+30 x1, a/q 1+5 x1");
}

TEST_CASE("without all its pods, a finished Job lasts as its status says, with a note") {
  CHECK(history_of(ended_job("a", 2, 2, in_a_queue)) == "a 0+39 x2");
  CHECK(history_of(ended_job("a", 2, 2)) == "a/1 0+39 x1, a/2 0+39 x1");
  CHECK(history_of(ended_job("a", 1, 2) + ended_pod("a-0", 30, 40, child_of("Job", "a"))) == "a 0+39 x1");
  CHECK(notes(ended_job("a", 2, 2)) == "status");
}

TEST_CASE("pods that ran one after another make a gang longer, not wider") {
  const std::string pods =
      ended_pod("a-0", 5, 15, child_of("Job", "a")) + ended_pod("a-1", 20, 40, child_of("Job", "a"));
  CHECK(history_of(ended_job("a", 1, 2, in_a_queue) + pods) == "a 0+30 x1");
  CHECK(history_of(ended_job("a", 2, 2, in_a_queue) + pods) == "a 0+30 x1");
}

TEST_CASE("a pod that a plain Job made in the place of another comes after it") {
  const std::string owner = child_of("Job", "a");
  const std::string first = ended_pod("p", 5, 30, owner) + ended_pod("q", 5, 15, owner);
  CHECK(history_of(ended_job("a", 2, 3) + first + ended_pod("r", 20, 40, owner)) ==
        "a/p 0+25 x1, a/q 0+10 x1, a/r 0+20 x1 after a/q");
  // Without the Job there is no parallelism, but r was created as q ended.
  CHECK(history_of(first + ended_pod("r", 20, 40, owner, "cpu: 1", 15)) ==
        "a/p 1+25 x1, a/q 1+10 x1, a/r 1+20 x1 after a/q");
}

TEST_CASE("a plain Job that is wider than the cluster finishes") {
  std::string dump = ended_job("a", 3, 3);
  for (int i = 0; i < 3; ++i) dump += ended_pod(cat('p', i), 10 * i, (10 * i) + 10, child_of("Job", "a"));
  Scenario scenario = replays::priced_by_the_second();
  scenario.pools[0].limits = {{"nodes", 1}};
  scenario.jobs = read_text(dump).jobs;
  for (Job& job : scenario.jobs) {
    job.roles[0].pod = std::make_shared<const PodSpec>(PodSpec{.requests = {{"cpu", 20'000}}});
  }
  const Simulation run = simulate(scenario, replays::instant());
  CHECK(run.jobs.finished == 3);
  CHECK(run.cost == Money{18'000'000});  // 3 x 600 s of an `eight`.
}

TEST_CASE("a job has the toleration for its devices that admission gave its pods") {
  const std::string pod = object(
      "v1", "Pod", cat("name: p, ", child_of("Job", "a")),
      cat(spec("nvidia.com/gpu: 1",
               "tolerations: [{key: nvidia.com/gpu, operator: Exists}, {key: other, operator: Exists}]"),
          ", status: {phase: Succeeded}"));
  const std::string job =
      object("batch/v1", "Job", "name: a",
             cat("spec: {", pod_template("nvidia.com/gpu: 1"), "}, status: {startTime: ", at_minute(1),
                 ", completionTime: ", at_minute(9), '}'));
  CHECK(read_text(job + pod).jobs.at(0).roles[0].pod->tolerations == std::vector<Toleration>{{.key = gpu}});
}

TEST_CASE("a failed Job without pods counts only if its status shows that some ran") {
  const auto failed = [](std::string_view reason, std::string_view pods) {
    return object("batch/v1", "Job", cat("name: a, creationTimestamp: ", at_minute(0)),
                  cat("spec: {", pod_template(), "}, status: {", pods, ", startTime: ", at_minute(0),
                      ", conditions: [{type: Failed, status: 'True', reason: ", reason,
                      ", lastTransitionTime: ", at_minute(30), "}]}"));
  };
  CHECK(history_of(failed("DeadlineExceeded", "failed: 1")) == "none");
  CHECK(read_text(failed("DeadlineExceeded", "failed: 1")).not_modelled.at(0).message ==
        Containing{"leaves out 1 failed job"});
  CHECK(history_of(failed("DeadlineExceeded", "failed: 1, succeeded: 1")) == "a 0+30 x1");
  CHECK(history_of(failed("BackoffLimitExceeded", "failed: 1")) == "a 0+30 x1");
  // Its one pod is in the dump, and never started.
  CHECK(history_of(failed("BackoffLimitExceeded", "failed: 1") +
                   object("v1", "Pod", cat("name: p, ", child_of("Job", "a")),
                          cat(spec(), ", status: {phase: Failed}"))) == "none");
}

TEST_CASE("each run of a CronJob, step of a workflow and bare pod is a job") {
  const std::string nightly =
      object("batch/v1", "CronJob", "name: n",
             cat("spec: {schedule: '@daily', jobTemplate: {spec: {", pod_template(), "}}}"));
  CHECK(history_of(nightly + ended_job("n-29450000", 1, 1, child_of("CronJob", "n")) +
                   ended_pod("p", 10, 20, child_of("Job", "n-29450000")) +
                   ended_pod("q", 30, 35, child_of("Job", "n-29450001"))) ==
        "n-29450000 0+10 x1, n-29450001 1+5 x1");
  CHECK(history_of(ended_pod("s", 2, 4, child_of("Workflow", "w")) +
                   ended_pod("t", 4, 9, child_of("Workflow", "w"))) == "s 1+2 x1, t 1+5 x1");
  CHECK(history_of(ended_pod("a", 2, 4) + ended_job("a", 1, 1)) == "a/pod 1+2 x1, a/job 0+39 x1");
}

TEST_CASE("the ended pods of what still runs are no jobs") {
  const std::string running =
      object("batch/v1", "Job", "name: a", cat("spec: {completions: 2, ", pod_template(), '}'));
  const std::string first = ended_pod("a-0", 5, 15, child_of("Job", "a"));
  CHECK(history_of(running + first) == "none");
  CHECK(history_of(first + object("v1", "Pod", cat("name: a-1, ", child_of("Job", "a")), spec())) == "none");
  CHECK(history_of(ended_pod("web", 5, 15, child_of("ReplicaSet", "web"))) == "none");
}

TEST_CASE("a finished distributed job keeps its roles and its queue") {
  const std::string job =
      object("kubeflow.org/v1", "PyTorchJob",
             cat("name: t, labels: {kueue.x-k8s.io/queue-name: team}, creationTimestamp: ", at_minute(0)),
             cat("spec: {pytorchReplicaSpecs: {Master: {", pod_template(), "}, Worker: {replicas: 3, ",
                 pod_template("cpu: 2"), "}}}, status: {startTime: ", at_minute(2),
                 ", conditions: [{type: Running, status: 'False'}, {type: Failed, status: 'True', "
                 "lastTransitionTime: ",
                 at_minute(22), "}]}"));
  CHECK(history_of(job) == "t 0+20 x1 x3");
  CHECK(read_text(job).jobs.at(0).queue == "team");
  CHECK(history_of(ended_pod("m", 5, 15, child_of("PyTorchJob", "t")) +
                   ended_pod("w", 5, 15, child_of("PyTorchJob", "t"), "cpu: 2")) == "t 1+10 x1 x1");
}

TEST_CASE("finished jobs of one shape share a PodSpec, and keep the labels that a budget selects") {
  const std::string dump = ended_pod("a", 2, 4, "labels: {run: a, app: x}") +
                           ended_pod("b", 2, 4, "labels: {run: b, app: x}") +
                           object("policy/v1", "PodDisruptionBudget", "name: x",
                                  "spec: {maxUnavailable: 0, selector: {matchLabels: {app: x}}}");
  const Scenario scenario = read_text(dump);
  CHECK(scenario.jobs.at(0).roles[0].pod == scenario.jobs.at(1).roles[0].pod);
  CHECK(scenario.jobs[0].roles[0].pod->labels == Labels{{"app", "x"}});
}

TEST_CASE("a finished pod that never started is left out, with a note") {
  const std::string evicted = object("v1", "Pod", cat("name: a, creationTimestamp: ", at_minute(1)),
                                     cat(spec(),
                                         ", status: {phase: Failed, containerStatuses: [{state: {terminated: "
                                         "{startedAt: null, finishedAt: null}}}]}"));
  CHECK(history_of(evicted) == "none");
  CHECK(notes(evicted) == "status");
}

/// Created at minute 20. Without a start it is Pending.
std::string open_pod(std::string_view name, std::optional<int> start, std::string_view metadata = "",
                     std::string_view restart = "Never") {
  return object("v1", "Pod", cat("name: ", name, ", creationTimestamp: ", at_minute(20), ", ", metadata),
                cat(spec("cpu: 1", cat("restartPolicy: ", restart)), ", status: {",
                    start ? cat("phase: Running, containerStatuses: [{state: {running: {startedAt: ",
                                at_minute(*start), "}}}]")
                          : "phase: Pending",
                    '}'));
}

/// Created at minute 20, and started by its controller at 22.
std::string open_job(std::string_view name, int parallelism, std::string_view pods,
                     std::string_view metadata = "") {
  return object("batch/v1", "Job",
                cat("name: ", name, ", creationTimestamp: ", at_minute(20), ", ", metadata),
                cat("spec: {parallelism: ", parallelism, ", ", pod_template(), "}, status: {", pods,
                    ", startTime: ", at_minute(22), '}'));
}

/// `workloads: jobs` that are unfinished, in a dump whose latest moment is minute 50.
std::string so_far(const std::string& dump) {
  const detail::UnfinishedWork work = read_text(ended_pod("old", 40, 50) + dump).unfinished;
  std::vector<std::string> names;
  names.reserve(work.workloads.size());
  for (const std::string& name : work.workloads) names.push_back(name.substr(8));
  return cat(join(names), ": ", account_of(work.jobs));
}

TEST_CASE("an unfinished job lasts as long as it had run by the dump's latest moment") {
  const std::string pods = open_pod("p", 25, child_of("Job", "a")) + open_pod("q", 35, child_of("Job", "a"));
  CHECK(so_far(open_job("a", 2, "active: 2") + pods) == "a: a/p 20+25 x1, a/q 20+15 x1");
  CHECK(so_far(open_job("a", 2, "active: 2", in_a_queue) + pods) == "a: a 20+20 x2");
  CHECK(so_far(pods) == "a: a/p 20+25 x1, a/q 20+15 x1");
  CHECK(so_far(open_job("a", 2, "active: 2, ready: 2", in_a_queue)) == "a: a 20+28 x2");
  CHECK(so_far(open_pod("p", 30, child_of("PyTorchJob", "t")) +
               open_pod("q", 30, child_of("PyTorchJob", "t"))) == "t: t 20+20 x2");
  const std::string node = object("v1", "Node", "name: n",
                                  cat("status: {capacity: {cpu: 1, pods: 9}, conditions: [{type: Ready, "
                                      "status: 'True', lastHeartbeatTime: ",
                                      at_minute(59), "}]}"));
  CHECK(so_far(node + open_pod("p", 30)) == "p: p 20+29 x1");
}

TEST_CASE("the ended pods of an unfinished job count, and those that wait do not") {
  const std::string owner = child_of("Job", "a");
  CHECK(so_far(open_job("a", 2, "active: 2, succeeded: 1") + ended_pod("p", 25, 30, owner, "cpu: 1", 20) +
               open_pod("q", 30, owner) + open_pod("r", {}, owner)) == "a: a/p 20+5 x1, a/q 20+20 x1");
  CHECK(so_far(open_job("a", 1, "active: 1") + open_pod("p", {}, owner)) == "a: none");
  const std::string waiting = open_job("a", 1, "active: 1, ready: 0");
  CHECK(so_far(waiting) == "a: none");
  CHECK(read_text(ended_pod("old", 40, 50) + waiting).not_modelled.at(0).message ==
        Containing{"leaves out 1 unfinished job"});
}

TEST_CASE("a CronJob of a dump is only its runs, and a pod that outlives its job runs from that one's end") {
  const std::string nightly =
      object("batch/v1", "CronJob", cat("name: n, creationTimestamp: ", at_minute(0)),
             cat("spec: {schedule: '@daily', jobTemplate: {spec: {", pod_template(), "}}}"));
  CHECK(so_far(nightly) == "n: none");
  CHECK(so_far(nightly + open_job("n-29450000", 1, "active: 1", child_of("CronJob", "n")) +
               open_pod("p", 30, child_of("Job", "n-29450000"))) == "n: n-29450000 20+20 x1");
  CHECK(so_far(ended_job("a", 1, 1) + open_pod("p", 30, child_of("Job", "a"))) == "a: p 40+10 x1");
}

TEST_CASE("services, new manifests and a dump without finished jobs run throughout") {
  CHECK(so_far(open_pod("web", 30, child_of("ReplicaSet", "web"), "Always")) == ": none");
  CHECK(so_far(open_pod("db", 30, child_of("Cluster", "db"), "Always")) == ": none");
  CHECK(so_far(object("batch/v1", "Job", "name: new", cat("spec: {", pod_template(), '}'))) == ": none");
  const Scenario cluster = read_text(open_pod("p", 30));
  CHECK(cluster.unfinished.workloads.empty());
  CHECK(cluster.unfinished.jobs.empty());
}

TEST_CASE("only simulate takes unfinished work for jobs") {
  Scenario scenario = read_text(ended_pod("old", 1, 11) + ended_pod("last", 49, 50, "", "cpu: 1", 49) +
                                open_pod("p", 30, child_of("PyTorchJob", "t")) +
                                open_pod("q", 30, child_of("PyTorchJob", "t")));
  scenario.catalog = replays::priced_by_the_second().catalog;
  scenario.pools = replays::priced_by_the_second().pools;
  CHECK(counts(scenario) == "old 0, last 0, t 2");
  CHECK(scenario.gangs.size() == 1);
  const Simulation run = simulate(scenario, replays::instant());
  CHECK(replays::times_of(run, "finish") == "600 default/old, 2340 default/t, 2940 default/last");
  CHECK(run.cost == Money{306'000});  // 600 + 2 x 1,200 + 60 s of a `cpu`.
  CHECK(run.basis.assumptions.back() == Containing{"(default/t) is replayed as 1 job"});
}

TEST_CASE("inspect sums jobs up, and the verbs that do not run them say so") {
  const Scenario scenario = read_text(
      "name,submit,duration,replicas,cpu,memory,gpus\na,10,2h,2,1,1Gi,4\nb,70,30m,1,1,1Gi,4\nc,40,9h,1,1,1Gi,"
      "0\n");
  const JobsSummary jobs = inspect(scenario).jobs.value_or(JobsSummary{});
  CHECK(cat(jobs.count, ' ', jobs.pods, ' ', jobs.first_submit_seconds, ' ', jobs.last_submit_seconds) ==
        "3 4 10 70");
  CHECK(jobs.gpu_hours == doctest::Approx(18));
  REQUIRE(jobs.shapes.size() == 2);
  CHECK(jobs.shapes[1].jobs == 2);
  CHECK(jobs.shapes[1].pod_hours == doctest::Approx(4.5));
  CHECK(inspect(scenario).basis.not_modelled.empty());
  CHECK(plan(scenario).basis.not_modelled.at(0).message.starts_with("this answer leaves out 3 jobs"));
  CHECK(check(scenario).basis.not_modelled.at(0).message.starts_with("this answer leaves out 3 jobs"));
}

}  // namespace
}  // namespace poolwright::test::objects
