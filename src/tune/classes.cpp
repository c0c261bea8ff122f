// Sorts a study's pods into classes, and lists the kinds of node that they fit.
#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "autoscale/live_model.hpp"
#include "document/tree.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "schedule/pod_wishes.hpp"
#include "support/wide.hpp"
#include "tune/study.hpp"

namespace poolwright::tuning {
namespace {

constexpr std::int64_t sampled_moments = 24;

/// Unset unless the workload has just one pod spec, and none of its pods exists yet.
std::optional<Place> template_of(const Workload& workload, const Bundle& bundle) {
  if (!workload.running.empty() || workload.waiting > 0 || !workload.pod.pod_affinity.empty())
    return std::nullopt;
  const NodePtr block = bundle.at(workload.origin.place);
  if (!block) return std::nullopt;
  std::vector<Place> found;
  tree::rewritten(block, [&](const NodePtr& node) -> NodePtr {
    if (!tree::get(node, {"containers"})) return nullptr;
    found.push_back({workload.origin.place.file, node->line, node->column});
    return node;
  });
  return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

bool is_arm(const InstanceType& type) {
  const auto arch = type.labels.find(label::arch);
  return arch != type.labels.end() && arch->second == "arm64";
}

/// A pool that only fails to rule Arm out does not show that its pods' images run there.
bool names_architectures(const Base& base) {
  return base.form == Form::absent || std::ranges::any_of(base.pool.requirements, [](const Requirement& one) {
           return one.op == Operator::in &&
                  (one.key == label::arch || one.key == label::instance_type || one.key.ends_with("-family"));
         });
}

class Classifier {
 public:
  Classifier(Study& study, Monitor& monitor)
      : study_(study),
        model_(study.market, monitor, loaded_targets(study.market)),
        options_(model_.rules().options) {}

  void run() {
    list_kinds();
    list_classes();
    const std::vector<bool> seen = study_.training.holds(study_.market.jobs);
    for (std::size_t k = 0; k < seen.size(); ++k) {
      const Job& job = study_.market.jobs[k];
      if (!seen[k]) continue;
      Half& half = halves_.at(half_of(job));
      half.start = std::min(half.start, job.submit_seconds);
      half.end = std::max(half.end, job.submit_seconds + std::max<std::int64_t>(job.duration_seconds, 1));
      half.work += real(job.roles[0].replicas) * real(job.duration_seconds);
    }
    for (PodClass& one : study_.classes) one.running.resize(seen.empty() ? 1 : sampled_moments);
    std::map<std::size_t, std::size_t> class_of_job;
    for (const Submission& submission : model_.submissions()) {
      const std::size_t job = submission.job == nullptr ? 0 : submission.job - study_.market.jobs.data();
      for (const Submission::Role& role : submission.roles) {
        if (submission.job == nullptr) {
          add_workload(role);
        } else if (seen[job]) {
          add_job(*submission.job, role);
        }
      }
      if (submission.job != nullptr && submission.roles.size() == 1)
        class_of_job[job] = class_of_[submission.roles[0].shape];
    }
    for (auto& [job, of_class] : study_.table_jobs) {
      if (!class_of_job.contains(job)) continue;
      of_class = class_of_job.at(job);
      ++study_.classes[*of_class].table_jobs;
    }
  }

 private:
  void list_kinds() {
    std::map<std::pair<std::size_t, std::string_view>, std::size_t> known;
    kind_of_.resize(options_.size());
    std::vector<bool> has_x86(study_.bases.size());
    for (std::size_t k = 0; k < options_.size(); ++k) {
      if (options_[k].node == nullptr && !is_arm(*options_[k].type)) has_x86[options_[k].pool] = true;
    }
    for (std::size_t k = 0; k < options_.size(); ++k) {
      const NodeOption& option = options_[k];
      if (option.node != nullptr) continue;
      Base& base = study_.bases[option.pool];
      // GKE provisions spot nodes only for pods that ask, and a ComputeClass would give them to any.
      const bool unasked = base.form == Form::auto_provisioning && study_.reading.spot != Spot::allowed;
      if (unasked && option.capacity_type == CapacityType::spot) continue;
      base.has_spot = base.has_spot || option.capacity_type == CapacityType::spot;
      const bool may_be_lane = base.form == Form::node_pool || (base.form != Form::fixed && base.divisible);
      if (!may_be_lane || base.keeps_types || option.reservation != nullptr || option.hosts() > 1) continue;
      if (is_arm(*option.type) && has_x86[option.pool] && !names_architectures(base)) continue;
      const auto [entry, is_new] = known.try_emplace({option.pool, option.type->name}, study_.kinds.size());
      if (is_new) {
        // The model's own copy of the catalog does not outlive it.
        const auto type =
            std::ranges::find(study_.market.catalog.types, option.type->name, &InstanceType::name);
        study_.kinds.push_back({option.pool, &*type, option.price, options_.room().row(k)});
      }
      NodeKind& kind = study_.kinds[entry->second];
      kind.price = std::min(kind.price, option.price);
      kind.is_base =
          is_group(base.form) && kind.units() == base.units &&
          std::ranges::count(base.pool.requirements, Requirement{.key = std::string(label::instance_type),
                                                                 .values = {kind.machine()}}) > 0;
      kind_of_[k] = entry->second;
    }
  }

  void list_classes() {
    using Key = std::tuple<std::int64_t, std::int64_t, Amounts, std::vector<bool>, std::int64_t>;
    std::map<Key, std::vector<std::size_t>, std::greater<>> shapes;
    const std::vector<PodSet>& pod_sets = model_.rules().pod_sets;
    for (std::size_t shape = 0; shape < pod_sets.size(); ++shape) {
      const PodSet& pod_set = pod_sets[shape];
      std::vector<bool> fits(study_.kinds.size());
      const PodSpec& pod = pod_set.workload->pod;
      // GKE makes pools to such a pod's order, and a ComputeClass would have to spell that out.
      const bool bespoke = !variant_for(pod).empty();
      for (const std::size_t option : pod_set.fits.members()) {
        if (const std::optional<std::size_t> kind = kind_of_[option])
          fits[*kind] = !bespoke || study_.base_of(*kind).form != Form::auto_provisioning;
        if (options_[option].pool != no_pool) study_.bases[options_[option].pool].used = true;
      }
      shapes[{amount_of(pod.requests, resource::cpu), amount_of(pod.requests, resource::memory),
              pod_set.request, std::move(fits), pod_set.host_rules.empty() ? INT32_MAX : 1}]
          .push_back(shape);
    }
    class_of_.resize(pod_sets.size());
    for (const auto& [key, alike] : shapes) {
      for (const std::size_t shape : alike) class_of_[shape] = study_.classes.size();
      study_.classes.push_back(
          {pod_sets[alike[0]].workload->pod, std::get<2>(key), std::get<3>(key), std::get<4>(key)});
    }
  }

  void add_workload(const Submission::Role& role) {
    PodClass& into = study_.classes[class_of_[role.shape]];
    std::int64_t pods = role.pods;
    for (const LoadedTarget& loaded :
         model_.loaded()) {  // Only the simulation can tell how many it will have.
      if (loaded.scaler == nullptr || !loaded.target.workloads.contains(role.workload->name)) continue;
      const std::int64_t least = std::max<std::int64_t>(loaded.scaler->min_replicas, 1);
      pods = std::max(pods, least);
    }
    for (std::int64_t& running : into.running) running += pods;
    into.mean += real(pods);
    if (const std::optional<Place> place = template_of(*role.workload, study_.bundle))
      into.templates.emplace_back(role.workload->name, *place);
  }

  [[nodiscard]] std::size_t half_of(const Job& job) const {
    return job.submit_seconds >= study_.middle.value_or(INT64_MAX) ? 1 : 0;
  }

  /// Each half has as many of the moments. In the mean, the work of each counts alike, as it does in a trial.
  void add_job(const Job& job, const Submission::Role& role) {
    PodClass& into = study_.classes[class_of_[role.shape]];
    const Half& half = halves_.at(half_of(job));
    const std::int64_t count = study_.middle ? 2 : 1;
    double usual = 0;  // Pods at once.
    for (const Half& one : std::span(halves_).first(count))
      usual += one.work > 0 ? one.work / real(one.end - one.start) : 0;
    into.mean +=
        usual * real(role.pods) * real(job.duration_seconds) / std::max(half.work, 1.0) / real(count * count);
    const std::int64_t moments = sampled_moments / count;
    for (std::int64_t k = 0; k < moments; ++k) {
      const std::int64_t moment = half.start + (half.end - half.start) * (2 * k + 1) / (2 * moments);
      if (moment >= job.submit_seconds && moment < job.submit_seconds + job.duration_seconds)
        into.running[half_of(job) * moments + k] += role.pods;
    }
  }

  /// Of the training jobs.
  struct Half {
    std::int64_t start = INT64_MAX;
    std::int64_t end = INT64_MIN;
    double work = 0;  ///< Pod-seconds.
  };

  Study& study_;
  LiveModel model_;
  const NodeOptions& options_;
  std::vector<std::optional<std::size_t>> kind_of_;  ///< By option.
  std::vector<std::size_t> class_of_;                ///< By shape.
  std::array<Half, 2> halves_;
};

}  // namespace

void classify(Study& study, Monitor& monitor) { Classifier(study, monitor).run(); }

}  // namespace poolwright::tuning
