#include <poolwright/simulate.hpp>

#include "model/labels.hpp"
#include "write/common.hpp"
#include "write/scaling.hpp"

namespace poolwright {
namespace {

Json write_gpu_hours(const GpuHours& hours) {
  return Json::object({{"paid", hours.paid},
                       {"used", hours.used},
                       {"idle", hours.idle},
                       {"booting", hours.booting},
                       {"lost", hours.lost},
                       {"held", hours.held}});
}

Json write_job_counts(const JobCounts& jobs) {
  return Json::object({{"submitted", jobs.submitted},
                       {"finished", jobs.finished},
                       {"running", jobs.running},
                       {"stuck", jobs.stuck}});
}

Json write_waits(const WaitSeconds& waits) {
  return Json::object({{"p50", waits.p50}, {"p95", waits.p95}, {"max", waits.max}, {"mean", waits.mean}});
}

Json write_wait_causes(const WaitCauses& causes) {
  return Json::object({{"quota", write_waits(causes.quota)},
                       {"limit", write_waits(causes.limit)},
                       {"stock", write_waits(causes.stock)},
                       {"boot", write_waits(causes.boot)}});
}

Json write_stuck_job(const StuckJob& job) {
  return Json::object({{"name", job.name}, {"reason", job.reason}});
}

Json write_sample(const Sample& sample) {
  return Json::object({{"seconds", sample.seconds},
                       {"nodes", sample.nodes},
                       {"gpus", sample.gpus},
                       {"gpus_running", sample.gpus_running},
                       {"pods_pending", sample.pods_pending},
                       {"jobs_waiting", sample.jobs_waiting},
                       {"cost_per_hour", sample.cost_per_hour}});
}

Json write_event(const Event& event) {
  return Json::object({{"seconds", event.seconds},
                       {"kind", event.kind},
                       {"subject", event.subject},
                       {"message", event.message}});
}

Json write_job_record(const JobRecord& job) {
  return Json::object({{"name", job.name},
                       {"submit_seconds", job.submit_seconds},
                       {"wait_seconds", Json::or_null(job.wait_seconds)},
                       {"finish_seconds", Json::or_null(job.finish_seconds)},
                       {"restarts", job.restarts}});
}

Json write_node_record(const NodeRecord& node) {
  return Json::object({{"name", node.name},
                       {"instance_type", node.instance_type},
                       {"pool", node.pool},
                       {"zone", Json::or_null(node.zone)},
                       {"capacity_type", to_string(node.capacity_type)},
                       {"count", node.count},
                       {"price_per_hour", node.price_per_hour},
                       {"launch_seconds", node.launch_seconds},
                       {"end_seconds", node.end_seconds}});
}

Json write_log(const SimulationLog& log) {
  return Json::object({{"events", Json::array_of(log.events, write_event)},
                       {"jobs", Json::array_of(log.jobs, write_job_record)},
                       {"nodes", Json::array_of(log.nodes, write_node_record)}});
}

template <class Value>
Json write_seed_range(const SeedRange<Value>& range) {
  return Json::object({{"min", range.min}, {"median", range.median}, {"max", range.max}});
}

Json write_runs(const AutoscalerRuns& runs) {
  Json::Members members = with_autoscaler({}, runs.autoscaler);
  members.insert(members.end(), {{"cost", write_seed_range(runs.cost)},
                                 {"wait_p95_seconds", write_seed_range(runs.wait_p95_seconds)},
                                 {"evictions", write_seed_range(runs.evictions)},
                                 {"finished", write_seed_range(runs.finished)},
                                 {"lost_gpu_hours", write_seed_range(runs.lost_gpu_hours)},
                                 {"seconds_over_target", write_seed_range(runs.seconds_over_target)}});
  return Json::object(members);
}

}  // namespace

std::string to_json(const Simulation& simulation) {
  Json::Members members = with_autoscaler({{"schema", "poolwright.simulation/v1"}}, simulation.autoscaler);
  members.insert(members.end(), {{"seed", simulation.seed},
                                 {"start_seconds", simulation.start_seconds},
                                 {"duration_seconds", simulation.duration_seconds},
                                 {"cost", simulation.cost},
                                 {"floor", simulation.floor},
                                 {"gpu_hours", write_gpu_hours(simulation.gpu_hours)},
                                 {"jobs", write_job_counts(simulation.jobs)},
                                 {"wait_seconds", write_waits(simulation.wait_seconds)},
                                 {"wait_causes", write_wait_causes(simulation.wait_causes)},
                                 {"evictions", simulation.evictions},
                                 {"evictions_by_cause", Json::object_of(simulation.evictions_by_cause)},
                                 {"nodes_launched", simulation.nodes_launched},
                                 {"peak_nodes", simulation.peak_nodes},
                                 {"cost_by_pool", Json::object_of(simulation.cost_by_pool)},
                                 {"cost_by_namespace", Json::object_of(simulation.cost_by_namespace)},
                                 {"unused_reservation_cost", simulation.unused_reservation_cost},
                                 {"idle_cost", simulation.idle_cost},
                                 {"stuck", Json::array_of(simulation.stuck, write_stuck_job)},
                                 {"comparison", Json::array_of(simulation.comparison, write_runs)}});
  members = with_basis(std::move(members), simulation.basis);
  members.emplace_back("services", Json::array_of(simulation.services, write_service_run));
  members.emplace_back("series", Json::array_of(simulation.series, write_sample));
  members.emplace_back("log", simulation.log ? write_log(*simulation.log) : Json());
  return Json::object(members).document();
}

}  // namespace poolwright
