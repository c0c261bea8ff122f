#include "simulate/job_gate.hpp"

#include "support/live.hpp"
#include "support/random.hpp"

namespace poolwright::test {
namespace {

/// Jobs are named as they are added. The pools `a` and `b`, and the flavors so named, go by the label `type`.
class GatedJobs {
 public:
  Scenario scenario{.policies = {.resource_flavors = {{"a", {{"type", "a"}}}, {"b", {{"type", "b"}}}}}};

  GatedJobs() {
    scenario.catalog.types = {machine("large", 64, 100, 8)};
    scenario.pools = {{.name = "a", .labels = {{"type", "a"}}}, {.name = "b", .labels = {{"type", "b"}}}};
  }

  void quota(QuantityTexts hard) { scenario.policies.quotas.push_back({"team", "default", std::move(hard)}); }
  /// With a LocalQueue of the same name, and so many cores of each flavor in turn.
  ClusterQueue& queue(const std::string& name, const std::vector<int>& cores, std::string cohort = "") {
    std::vector<FlavorQuota> flavors;
    flavors.reserve(cores.size());
    for (const int count : cores) flavors.push_back({flavors.empty() ? "a" : "b", {{"cpu", cat(count)}}});
    scenario.policies.local_queues.push_back({.name = name, .cluster_queue = name});
    return scenario.policies.cluster_queues.emplace_back(ClusterQueue{name, {flavors}, std::move(cohort)});
  }
  Job& job(std::string name, std::int64_t count, std::int64_t cores, std::int32_t priority = 0) {
    const PodSpec pod{.requests = {{"cpu", cores * 1000}}, .priority = priority};
    return scenario.jobs.emplace_back(job_of(std::move(name), std::ssize(scenario.jobs), 1, pod, count));
  }

  /// Each gives what is then admitted, as `name:pods@type`. The scenario is fixed by the first.
  std::string submit(const std::vector<std::string>& names) {
    for (const std::string& name : names) gate().submit(id_of(name));
    return admitted();
  }
  std::string release(const std::string& name) {
    gate().release(id_of(name));
    return admitted();
  }
  std::string why_never(const std::string& name) { return gate().why_never(id_of(name)); }
  std::string why_waiting(const std::string& name) { return gate().why_waiting(id_of(name)); }

  const LiveModel& model() {
    if (!model_) model_ = std::make_unique<LiveModel>(scenario, monitor_);
    return *model_;
  }
  JobGate& gate() {
    if (!gate_) gate_ = std::make_unique<JobGate>(model());
    return *gate_;
  }

 private:
  JobId id_of(const std::string& name) {
    const std::vector<Submission>& all = model().submissions();
    const auto found = std::ranges::find(all, name, &Submission::name);
    REQUIRE(found != all.end());
    return static_cast<JobId>(found - all.begin());
  }
  std::string admitted() {
    std::vector<std::string> words;
    for (const auto& [id, shape, count] : gate().admit()) {
      words.push_back(cat(model().submissions()[id].name, ':', count));
      const Labels& selector = model().rules().pod_sets[shape].workload->pod.node_selector;
      if (selector.contains("type")) words.back() += cat('@', selector.at("type"));
    }
    return join(words);
  }

  Monitor monitor_;
  std::unique_ptr<LiveModel> model_;
  std::unique_ptr<JobGate> gate_;
};

TEST_CASE("with no policies, each job is admitted once, as it is submitted") {
  GatedJobs world;
  world.job("x", 3, 1);
  world.job("y", 2, 1);
  CHECK(world.why_never("x").empty());
  CHECK(world.submit({"y"}) == "y:2");
  CHECK(world.submit({}).empty());
  CHECK(world.submit({"x"}) == "x:3");
  CHECK(world.why_waiting("x").empty());
  CHECK(world.release("y").empty());
}

TEST_CASE("a ResourceQuota lets in part of a job, and smaller pods pass the rest") {
  GatedJobs world;
  world.quota({{"cpu", "9"}});
  world.job("first", 2, 2);
  world.job("wide", 4, 2);
  world.job("small", 2, 1);
  CHECK(world.submit({"first", "wide", "small"}) == "first:2, wide:2, small:1");
  CHECK(world.why_waiting("first").empty());
  CHECK(world.why_waiting("wide") ==
        "pods \"wide\" is forbidden: exceeded quota: team, requested: cpu=2, used: cpu=9, limited: cpu=9");
  CHECK(world.release("first") == "wide:2");
  CHECK(world.why_waiting("wide").empty());
  CHECK(world.release("wide") == "small:1");
}

TEST_CASE("freed quota goes by priority, then by turn, and not to a job that was withdrawn") {
  GatedJobs world;
  world.quota({{"pods", "1"}});
  for (const char* name : {"runs", "early", "gone", "late"}) world.job(name, 1, 1);
  world.job("urgent", 1, 2, 5);
  CHECK(world.submit({"runs"}) == "runs:1");
  CHECK(world.submit({"early", "gone", "late", "urgent"}).empty());
  CHECK(world.release("gone").empty());
  CHECK(world.release("runs") == "urgent:1");
  CHECK(world.release("urgent") == "early:1");
  CHECK(world.release("early") == "late:1");
}

TEST_CASE("a job that is larger than its quota is known to be so before it is submitted") {
  GatedJobs world;
  world.quota({{"cpu", "8"}});
  world.job("exact", 4, 2);
  world.job("over", 3, 2).roles.push_back({std::make_shared<PodSpec>(pod_of(3, 1))});
  SUBCASE("by the sum of its roles") {
    CHECK(world.submit({"exact"}) == "exact:4");
    CHECK(world.why_never("exact").empty());
    CHECK(world.why_never("over") == "its pods need cpu=9, and ResourceQuota \"default/team\" allows 8");
  }
  SUBCASE("or by what pods outside the input use") {
    world.scenario.policies.quotas[0].used = {{"cpu", "1"}};
    CHECK(world.why_never("exact").ends_with("allows 8, of which other pods use 1"));
  }
}

TEST_CASE("a LimitRange refuses a job's pods by its own name, and its defaults are charged") {
  GatedJobs world;
  world.scenario.policies.limit_ranges = {
      {.name = "sizes", .default_limits = {{"memory", "2Gi"}}, .container = {.max = {{"cpu", "4"}}}}};
  world.quota({{"memory", "5Gi"}});
  world.job("big", 1, 5);
  world.job("twin", 1, 5);
  world.job("fine", 3, 4);
  CHECK(world.why_never("twin") ==
        "pods \"twin\" is forbidden: maximum cpu usage per Container is 4, but limit is 5");
  CHECK(world.submit({"twin", "fine"}) == "fine:2");
  CHECK(world.why_waiting("twin") == world.why_never("twin"));
  CHECK(world.release("twin").empty());
}

TEST_CASE("a workload's pods that exist hold quota until it is released") {
  GatedJobs world;
  world.quota({{"cpu", "4"}});
  world.scenario.workloads = {pods("service", 3, 1)};
  world.scenario.workloads[0].waiting = 2;
  world.job("x", 4, 1);
  CHECK(world.why_never("x").empty());
  CHECK(world.submit({"service", "x"}) == "service:1, x:1");
  CHECK(world.release("service") == "x:3");
}

TEST_CASE("Kueue admits a job whole, to the first flavor with room when its turn comes") {
  GatedJobs world;
  world.queue("q", {4, 5});
  for (const char* name : {"w", "x", "y"}) world.job(name, 3, 1).queue = "q";
  world.job("z", 1, 1).queue = "q";
  world.job("huge", 6, 1).queue = "q";

  SUBCASE("and a smaller one may pass") {
    CHECK(world.submit({"w", "x", "y", "z"}) == "w:3@a, x:3@b, z:1@a");
    CHECK(
        world.why_waiting("y").starts_with("Kueue holds it in ClusterQueue \"q\": insufficient quota for cpu "
                                           "in flavor a: 3 needed for 3 pods, 0 "
                                           "available"));
    CHECK(world.release("z").empty());
    CHECK(world.release("x") == "y:3@b");
    CHECK(world.why_waiting("y").empty());
  }
  SUBCASE("but not under StrictFIFO") {
    world.scenario.policies.cluster_queues[0].strict_fifo = true;
    CHECK(world.submit({"w", "x", "y", "z"}) == "w:3@a, x:3@b");
    CHECK(world.why_waiting("z").find("y waits ahead of it") != std::string::npos);
    SUBCASE("until the head is admitted") { CHECK(world.release("w") == "y:3@a, z:1@a"); }
    SUBCASE("or withdrawn") { CHECK(world.release("y") == "z:1@a"); }
  }
  SUBCASE("and never if no one flavor could hold it") {
    CHECK(world.submit({"w", "x"}) == "w:3@a, x:3@b");
    CHECK(world.why_never("y").empty());
    CHECK(world.why_never("huge").ends_with("6 needed for 6 pods, 5 available (nominal quota 5)"));
    CHECK(world.why_never("y").empty());
  }
}

TEST_CASE("a job's shape fits the nodes of all its flavors, and each flavor's shape only its own") {
  GatedJobs world;
  world.scenario.pools.push_back({.name = "c", .labels = {{"type", "c"}}});
  world.queue("q", {1, 1});
  world.job("x", 1, 1).queue = "q";
  world.gate().submit(0);
  const std::vector<PodSet>& shapes = world.model().rules().pod_sets;
  CHECK(shapes[world.model().submissions()[0].roles[0].shape].fits.members().size() == 2);
  CHECK(shapes[world.gate().admit().at(0).shape].fits.members().size() == 1);
}

TEST_CASE("quota that one queue frees is borrowed by another of its cohort") {
  GatedJobs world;
  world.queue("q", {4}, "all");
  world.queue("r", {4}, "all");
  world.job("own", 3, 1).queue = "r";
  world.job("borrower", 6, 1).queue = "q";
  world.job("owner", 4, 1).queue = "r";
  CHECK(world.why_never("borrower").empty());
  CHECK(world.submit({"own", "borrower"}) == "own:3@a");
  CHECK(world.release("own") == "borrower:6@a");
  CHECK(world.submit({"owner"}).empty());  // Nothing is taken back: preemption is not modelled.
  CHECK(world.release("borrower") == "owner:4@a");
}

TEST_CASE("a job keeps Kueue's quota while a ResourceQuota holds its pods back") {
  GatedJobs world;
  world.queue("q", {4});
  world.quota({{"pods", "3"}});
  world.job("unqueued", 2, 1);
  world.job("x", 3, 1).queue = "q";
  world.job("y", 1, 2).queue = "q";
  CHECK(world.submit({"unqueued", "x", "y"}) == "unqueued:2, x:1@a");
  CHECK(world.why_waiting("x").find("exceeded quota: team") != std::string::npos);
  CHECK(world.why_waiting("y").starts_with("Kueue holds it"));
  CHECK(world.release("unqueued") == "x:2@a");
  CHECK(world.release("x") == "y:1@a");
}

TEST_CASE("Kueue admits the pods of a workload that is no gang one by one") {
  GatedJobs world;
  world.queue("q", {3, 1});
  world.scenario.workloads = {pods("service", 4, 1)};
  world.scenario.workloads[0].queue = "q";
  world.job("x", 2, 1).queue = "q";
  CHECK(world.submit({"x", "service"}) == "x:2@a, service:1@a, service:1@b");
  CHECK(world.release("x") == "service:2@a");
}

/// Admission with no lines or memory: at every call, every waiting job is tried in order.
struct PlainGate {
  struct Entry {
    std::int64_t pods = 0;
    std::int64_t cores = 0;  ///< Of each.
    std::int32_t priority = 0;
    std::string name{};
    std::int64_t admitted = 0;
  };
  std::int64_t free = 0;
  bool whole = false;
  bool strict = false;
  std::vector<Entry> entries{};

  std::string admit() {
    std::ranges::stable_sort(entries, std::greater{}, &Entry::priority);
    std::vector<std::string> words;
    for (Entry& one : entries) {
      const std::int64_t count = std::min(one.pods - one.admitted, free / one.cores);
      if (count > 0 && (!whole || count == one.pods)) {
        one.admitted += count;
        free -= count * one.cores;
        words.push_back(cat(one.name, ':', count, whole ? "@a" : ""));
      }
      if (strict && one.admitted == 0) break;
    }
    return join(words);
  }
};

TEST_CASE("the gate admits what trying every waiting job in order would") {
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    GatedJobs world;
    PlainGate plain{.free = 12, .whole = seed % 3 != 0, .strict = seed % 3 == 2};
    if (plain.whole) world.queue("q", {12}).strict_fifo = plain.strict;
    if (!plain.whole) world.quota({{"cpu", "12"}});
    std::vector<PlainGate::Entry> unsent;
    while (unsent.size() < 40) {
      const auto& one = unsent.emplace_back(PlainGate::Entry{
          random.between(1, 3), random.between(1, 3), random.one_in(4) ? 1 : 0, cat('j', unsent.size())});
      world.job(one.name, one.pods, one.cores, one.priority).queue = plain.whole ? "q" : "";
    }
    while (!unsent.empty() || !plain.entries.empty()) {
      std::string admitted;
      if (!unsent.empty() && (plain.entries.empty() || !random.one_in(3))) {
        plain.entries.push_back(unsent.back());
        unsent.pop_back();
        admitted = world.submit({plain.entries.back().name});
      } else {
        const auto ended = plain.entries.begin() + random.between(0, std::ssize(plain.entries) - 1);
        plain.free += ended->admitted * ended->cores;
        admitted = world.release(ended->name);
        plain.entries.erase(ended);
      }
      REQUIRE(admitted == plain.admit());
    }
  }
}

TEST_CASE("a long backlog is admitted one job at a time, in order") {
  // To try every waiting job at each release would take 200 million tries.
  constexpr JobId count = 20'000;
  GatedJobs world;
  const Job first = world.job("first", 1, 1);
  while (world.scenario.jobs.size() < count) {
    Job& next = world.scenario.jobs.emplace_back(first);
    next.submit_seconds = std::ssize(world.scenario.jobs);
    next.name = cat('j', next.submit_seconds);
  }
  SUBCASE("by a ResourceQuota") { world.quota({{"cpu", "1"}}); }
  SUBCASE("by Kueue") {
    world.queue("q", {1});
    for (Job& job : world.scenario.jobs) job.queue = "q";
  }
  JobGate& gate = world.gate();
  for (JobId id = 0; id < count; ++id) gate.submit(id);
  JobId in_order = 0;
  for (JobId id = 0; id < count; ++id) {
    const std::vector<JobGate::Admitted> admitted = gate.admit();
    if (admitted.size() == 1 && admitted[0].job == id) ++in_order;
    gate.release(id);
  }
  CHECK(in_order == count);
}

}  // namespace
}  // namespace poolwright::test
