// Pods are taken in groups that are planned together: a gang; jobs of one shape that arrived at once, which
// are likely to be one sweep and to end at about one time; or all of one priority that have no end. Unrelated
// jobs never get a node in common, as it would be paid for until the last of them ended.
//
// A job that limits hold up lets smaller ones pass, but not for ever: see `hold_back`.
#include "steer/provision.hpp"

#include <algorithm>
#include <tuple>

#include "autoscale/reasons.hpp"
#include "steer/gang_seating.hpp"
#include "support/strings.hpp"

namespace poolwright::steer {
namespace {

/// More would hardly pack better, and a long queue under a limit would be planned whole at each step.
constexpr std::size_t most_in_sweep = 64;
/// For how long a job may be passed by others of its priority. Holding them back leaves the limit unused, so
/// it is kept for waits that are long beside a boot.
constexpr Time patience_seconds = 3600;
/// For how long part of a gang keeps its nodes: enough to ask a cloud that has refused three more times.
constexpr Time regroup_seconds = 600;

class Provision {
 public:
  explicit Provision(Scene& scene)
      : scene_(scene), cluster_(scene.cluster), held_(cluster_.options().size()), held_below_(held_) {}

  Provided run() {
    for (const auto& [shape, pods] : cluster_.pending()) {
      if (!cluster_.shape(shape).alone.empty()) enqueue(shape, 0);
    }
    const NodeId first_new = cluster_.next_node();
    for (std::int64_t tier = INT64_MIN; !heads_.empty();) {
      if (scene_.buyer.rationing().is_enough(cluster_, first_new)) break;
      const auto [rank, pod, shape] = heads_.extract(heads_.begin()).value();
      if (std::exchange(tier, rank) != rank) held_ |= held_below_;
      const bool goes_on = cluster_.pod(pod).node != no_node || serve(pod);
      if (goes_on) enqueue(shape, pod + 1);
    }
    issue(std::exchange(loose_, {}), nullptr);
    return std::move(provided_);
  }

 private:
  void enqueue(std::size_t shape, PodId from) {
    const auto queue = cluster_.pending().find(shape);
    if (queue == cluster_.pending().end()) return;
    if (const auto pod = queue->second.lower_bound(from); pod != queue->second.end())
      heads_.emplace(-std::int64_t{cluster_.spec(shape).priority}, *pod, shape);
  }

  [[nodiscard]] const LiveJob& job_of(PodId pod) const { return cluster_.job(cluster_.pod(pod).job); }

  /// Returns whether later pods of its shape have a chance.
  bool serve(PodId pod) {
    const std::size_t shape = cluster_.pod(pod).shape;
    if (is_team(job_of(pod))) {
      if (!tried_gangs_.insert(cluster_.pod(pod).job).second || serve_gang(pod)) return true;
      return cluster_.shape(shape).alone.intersects(scene_.buyer.on_sale(cluster_) - held_) ||
             find_room(scene_, pod, {.rooms = Rooms::any, .barred = &held_}) != no_node;
    }
    if (spent_shapes_.contains(shape)) return false;
    const std::vector<PodId> group = will_end(job_of(pod)) ? sweep_from(pod) : standing_with(pod);
    Seating seating = seat(scene_, group, {.barred = &held_});
    if (!seating.left.empty()) {
      Seating rest = seat(scene_, seating.left, {.rooms = Rooms::any, .barred = &held_});
      seating.append(rest);
      seating.left = std::move(rest.left);
    }
    note_taken(seating);
    loose_.append(seating);
    for (const PodId one : seating.left) {
      if (spent_shapes_.insert(cluster_.pod(one).shape).second) hold_back({&one, 1});
    }
    return !spent_shapes_.contains(shape);
  }

  [[nodiscard]] std::vector<PodId> sweep_from(PodId first) const {
    const std::set<PodId>& queue = cluster_.pending().at(cluster_.pod(first).shape);
    std::vector<PodId> pods;
    for (auto pod = queue.find(first); pod != queue.end() && pods.size() < most_in_sweep; ++pod) {
      const LiveJob& job = job_of(*pod);
      if (is_team(job) || !will_end(job) || cluster_.pod(*pod).since != cluster_.pod(first).since) break;
      pods.push_back(*pod);
    }
    return pods;
  }

  [[nodiscard]] std::vector<PodId> standing_with(PodId first) const {
    const std::int32_t priority = cluster_.spec(cluster_.pod(first).shape).priority;
    std::vector<PodId> pods;
    for (const auto& [shape, queue] : cluster_.pending()) {
      if (cluster_.spec(shape).priority != priority || spent_shapes_.contains(shape)) continue;
      std::ranges::copy_if(queue, std::back_inserter(pods),
                           [&](PodId pod) { return !is_team(job_of(pod)) && !will_end(job_of(pod)); });
    }
    return pods;
  }

  bool serve_gang(PodId pod) {
    const std::vector<PodId> pods = cluster_.pending_with(pod);
    if (pods.empty()) return false;
    const LiveJob& job = job_of(pod);
    const bool is_whole = std::ssize(pods) == job.size;
    PodCounts crew;
    for (const PodId member : pods) ++crew[cluster_.pod(member).shape];
    if (!is_whole || !failed_gangs_.contains(crew)) {
      issue(std::exchange(loose_, {}), nullptr);
      // Part of a gang keeps nodes that others may be waiting for, so it is never held back.
      if (const std::optional<Seating> seating = seat_gang(scene_, pods, is_whole ? &held_ : nullptr)) {
        note_taken(*seating);
        issue(*seating, &job);
        return true;
      }
      if (is_whole) failed_gangs_.insert(std::move(crew));
      hold_back(pods);
    }
    if (!is_whole && will_end(job)) regroup(pod);
    return false;
  }

  /// Gives up the nodes of a gang that cannot be made whole where it is, so that it can start afresh. It is
  /// not running, so no work is lost.
  void regroup(PodId waiting) {
    const LivePod& pod = cluster_.pod(waiting);
    if (scene_.now < pod.since + regroup_seconds) {
      provided_.again = std::min(provided_.again, pod.since + regroup_seconds);
      return;
    }
    const auto may_go = [&](PodId other) {
      return cluster_.pod(other).job == pod.job && !cluster_.spec(cluster_.pod(other).shape).do_not_disrupt;
    };
    Command command{.reason = "regroup",
                    .message = cat("the rest of ", job_of(waiting).name, " finds no room")};
    for (const PodId member : job_of(waiting).pods) {
      const NodeId node = cluster_.pod(member).node;
      if (node == no_node || !takes_pods(cluster_.node(node).state) || scene_.busy.contains(node) ||
          !why_node_stays(scene_.option_of(node)).empty() ||
          !std::ranges::all_of(cluster_.node(node).pods, may_go))
        continue;
      scene_.set_leaving(node);
      command.removals.push_back(node);
    }
    if (!command.removals.empty()) scene_.turn.commands.push_back(std::move(command));
  }

  /// If the pods will fit under the limits once the jobs that are running have ended, nothing of a lower
  /// priority may use those limits meanwhile; nor anything at all that came later, once patience has run out.
  void hold_back(std::span<const PodId> pods) {
    provided_.blocked = true;
    const NodeOptions& options = cluster_.options();
    const bool overdue = scene_.now - cluster_.pod(pods[0]).since >= patience_seconds;
    const std::int64_t rank = -std::int64_t{cluster_.spec(cluster_.pod(pods[0]).shape).priority};
    const bool outranks = !heads_.empty() && std::get<0>(*heads_.rbegin()) > rank;
    if (options.limits().empty() || (!overdue && !outranks)) return;

    PodCounts crew;
    for (const PodId pod : pods) ++crew[cluster_.pod(pod).shape];
    const Headroom& later = headroom_once_jobs_end();
    const BitSet open = scene_.buyer.on_sale(later) - held_;
    std::vector<Lot> lots;
    for (const auto& [shape, count] : crew) {
      lots.push_back({{{shape, 1}}, count, cluster_.shape(shape).alone & open});
      if (lots.back().where.empty()) return;
    }
    const Basket basket = scene_.buyer.basket_for(lots, later);
    std::int64_t placed = 0;
    for (const Outcome::Batch& batch : basket) {
      for (const auto& [lot, units] : batch.units) placed += units * batch.count;
    }
    if (placed < std::ssize(pods)) return;
    const Headroom needed = scene_.buyer.use_by(basket);
    for (std::size_t limit = 0; limit < needed.size(); ++limit) {
      if (needed[limit] > 0 && needed[limit] > cluster_.headroom()[limit])
        (overdue ? held_ : held_below_) |= options.limits()[limit].options;
    }
  }

  /// A pool's minimum is taken to stay, whatever its nodes hold.
  const Headroom& headroom_once_jobs_end() {
    if (later_) return *later_;
    const NodeOptions& options = cluster_.options();
    std::map<std::size_t, std::int64_t> freed;  // By pool.
    const auto ends = [&](PodId pod) { return will_end(job_of(pod)); };
    Headroom& later = later_.emplace(cluster_.headroom());
    for (const auto& [kind, nodes] : cluster_.kinds()) {
      const NodeOption& option = options[kind.option];
      if (!why_node_stays(option).empty() || !std::ranges::all_of(cluster_.node(*nodes.begin()).pods, ends))
        continue;
      const std::int64_t spare = (cluster_.spare_in(option.pool) - freed[option.pool]) / option.hosts();
      const std::int64_t count = std::clamp<std::int64_t>(spare, 0, std::ssize(nodes));
      freed[option.pool] += count * option.hosts();
      for (std::size_t l = 0; l < later.size(); ++l)
        later[l] = saturate(later[l] + Wide{options.use(options.limits()[l], kind.option)} * count);
    }
    return later;
  }

  void note_taken(const Seating& seating) {
    std::set<std::size_t> options;
    for (const NodeId node : seating.launched) options.insert(cluster_.node(node).option);
    for (const NodeId node : seating.reused) options.insert(cluster_.node(node).option);
    provided_.options.insert(provided_.options.end(), options.begin(), options.end());
  }

  void issue(const Seating& seating, const LiveJob* gang) {
    Command command = command_for(scene_, seating, "provision");
    if (command.moves.empty()) return;
    command.atomic = gang != nullptr;
    if (command.launches.empty()) command.reason = "bind";
    if (scene_.setting.explains) {
      const std::string pods = gang == nullptr ? counted(std::ssize(command.moves), "pod") : cat(gang->name);
      command.message = command.launches.empty() ? cat("the nodes that exist have room for ", pods)
                                                 : cat("the cheapest that was found for ", pods, " is ",
                                                       launches_in_words(cluster_.options(), command));
    }
    scene_.turn.commands.push_back(std::move(command));
  }

  Scene& scene_;
  Snapshot& cluster_;
  std::set<std::tuple<std::int64_t, PodId, std::size_t>> heads_;  ///< Of each shape's queue.
  Seating loose_;                                                 ///< Of pods that are in no gang.
  std::set<std::size_t> spent_shapes_;
  std::set<JobId> tried_gangs_;
  std::set<PodCounts> failed_gangs_;
  BitSet held_;  ///< Options that are kept for a job that waits.
  BitSet held_below_;
  std::optional<Headroom> later_;
  Provided provided_;
};

}  // namespace

Provided provide(Scene& scene) { return Provision(scene).run(); }

std::string why_unserved(const Scene& scene, PodId pod) {
  const Snapshot& cluster = scene.cluster;
  const NodeOptions& options = cluster.options();
  const PodSet& shape = cluster.shape(cluster.pod(pod).shape);
  if (shape.alone.empty()) return why_fits_nothing(cluster.rules(), cluster.pod(pod).shape);
  const LiveJob& job = cluster.job(cluster.pod(pod).job);
  if (job.gang && std::ssize(job.pods) < job.size) return "the rest of its gang has yet to be admitted";
  const BitSet launchable = shape.alone - options.existing();
  if (launchable.empty()) return "no pool launches a node that it fits, and those that exist have no room";

  std::set<std::string> causes;
  for (const Limit& limit : options.limits()) {
    if (limit.options.intersects(launchable))
      causes.insert(cat("the limit of ", limit.owner(), " on ", limit.resource));
  }
  const auto is_wanted = [&](const auto& entry) { return launchable.contains(entry.first); };
  if (std::ranges::any_of(scene.buyer.rationing().shortages(), is_wanted)) causes.insert("the cloud's stock");
  if (!shape.domain_rules.empty() || shape.host_affinity) causes.insert("its rules about other pods");
  const std::string under =
      causes.empty() ? "" : cat(", given ", join(std::vector(causes.begin(), causes.end()), 6));
  return is_team(job) ? cat("no zone has room for all ", job.size, " pods of its gang", under)
                      : cat("there is no room for it", under);
}

}  // namespace poolwright::steer
