#include "usage/accounts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/strings.hpp"
#include "support/wide.hpp"
#include "usage/curve.hpp"
#include "usage/observed.hpp"
#include "usage/owners.hpp"
#include "usage/slices.hpp"
#include "usage/timeline.hpp"
#include "usage/wording.hpp"

namespace poolwright {
namespace {

/// Joins it to the last, if no more than `slack` lies between them.
void extend_spans(std::vector<GpuSpan>& spans, const GpuSpan& span, std::int64_t slack) {
  if (!spans.empty() && span.start <= spans.back().end + slack) {
    spans.back().end = span.end;
  } else {
    spans.push_back(span);
  }
}

class Accountant {
 public:
  Accountant(const Scenario& scenario, const GpuReadings& readings, const UsageOptions& options)
      : readings_(readings),
        options_(options),
        gpus_(observed_gpus(readings, accounts_.warnings)),
        prices_(scenario),
        owners_(scenario.workloads),
        tick_(options.interval_seconds ? *options.interval_seconds * 1000 : 1),
        idle_below_(std::llround(options.idle_below * GpuBeat::full)) {}

  UsageAccounts run(Monitor& monitor) {
    monitor.set_stage("summing");
    find_steps(monitor);
    for (std::size_t k = 0; k < gpus_.size(); ++k) {
      monitor.set_done(0.3 + 0.7 * static_cast<double>(k) / static_cast<double>(gpus_.size()));
      monitor.poll();
      account_for(gpus_[k], steps_[k]);
    }
    if (curve_) accounts_.series = curve_->points();
    if (gaps_ > 0) {
      accounts_.warnings.push_back(cat("The readings have ", counted(gaps_, "gap"), ", of ",
                                       spoken_time(gap_time_),
                                       " in all. That time counts as neither busy nor idle."));
    }
    if (conflicts_ > 0) {
      accounts_.warnings.push_back(cat("One GPU had two values at one moment ", counted(conflicts_, "time"),
                                       ", and the higher is kept. If they are of several GPUs, give each a "
                                       "`uuid`, or a `node` and `gpu`."));
    }
    return std::move(accounts_);
  }

 private:
  /// The GPU that is being gone through.
  struct Current {
    std::size_t at = 0;  ///< In UsageAccounts::gpus.
    std::int64_t step = 0;
    StretchTerms terms{};
    UsageTally tally{};
    UsageAccount* node = nullptr;
    std::vector<GpuSpan> observed{};
    std::map<PodName, std::vector<GpuSpan>> held{};
    std::map<std::string, double> time_of_workload{};
  };

  /// A GPU with a single reading borrows the step of the others. A step of 0 is unknown.
  void find_steps(Monitor& monitor) {
    std::vector<std::int64_t> known;
    std::vector<std::int64_t> lasts;
    for (const ObservedGpu& gpu : gpus_) {
      monitor.set_done(0.3 * real(std::ssize(steps_)) / real(std::ssize(gpus_)));
      monitor.poll();
      const GpuTimeline timeline(gpu, readings_, tick_);
      steps_.push_back(gpu.timed() ? timeline.median_step() : 0);
      lasts.push_back(timeline.beats.back().time);
      if (steps_.back() > 0) known.push_back(steps_.back());
      if (gpu.timed())
        accounts_.start = std::min(accounts_.start.value_or(INT64_MAX), timeline.beats[0].time);
    }
    std::ranges::sort(known);
    const std::int64_t usual = known.empty() ? 0 : known[(known.size() - 1) / 2];
    for (std::size_t k = 0; k < gpus_.size(); ++k) {
      if (steps_[k] == 0 && options_.interval_seconds) steps_[k] = tick_;
      if (!gpus_[k].timed()) continue;
      if (steps_[k] == 0) steps_[k] = usual;
      accounts_.end = std::max(accounts_.end.value_or(INT64_MIN), lasts[k] + steps_[k]);
    }
    if (accounts_.end > accounts_.start) {
      const std::int64_t lone = options_.interval_seconds ? tick_ : 0;
      if (usual > 0 || lone > 0) curve_.emplace(*accounts_.start, *accounts_.end, usual > 0 ? usual : lone);
    }
  }

  AccountedGpu described(const ObservedGpu& gpu) {
    const std::string& model = gpu.model.empty() ? options_.gpu_model : gpu.model;
    AccountedGpu one{
        .usage = {gpu.name.id, model, gpu.node, gpu.index, gpu.name.mig_profile, gpu.name.mig_id},
        .price = prices_.of(model, gpu.node),
        .is_group = gpu.utilization[0]->who.is_group};
    GpuUsage& usage = one.usage;
    if (model.empty() && one.price.model != nullptr) usage.model = one.price.model->model;
    if (gpu.name.is_slice()) usage.fraction = slice_fraction(usage.mig_profile, one.price.model, model);
    usage.metric =
        std::ranges::min(gpu.utilization, {}, [](auto* series) { return series->gauge->name; })->gauge->name;
    if (one.price.per_hour) {
      usage.price_per_hour = Money{std::llround(real(one.price.per_hour->micros) * usage.fraction)};
      usage.priced_as = one.price.instance_type;
    }
    return one;
  }

  void account_for(const ObservedGpu& gpu, std::int64_t step) {
    const GpuTimeline timeline(gpu, readings_, tick_);
    if (std::ranges::none_of(timeline.beats, [](const GpuBeat& beat) { return beat.busy >= 0; })) return;
    conflicts_ += timeline.conflicts;
    AccountedGpu one = described(gpu);
    one.has_hours = step > 0;
    Current current{.at = accounts_.gpus.size(),
                    .step = std::max<std::int64_t>(step, 1),
                    .terms = {one.usage.fraction, false, one.has_hours, one.price.per_hour},
                    .node = gpu.node.empty() ? nullptr : &accounts_.nodes[gpu.node]};
    walk(timeline, current, gpu.timed() && one.has_hours ? &*curve_ : nullptr);

    for (const GpuSeries* series : gpu.memory) current.tally.note_memory(series->peak);
    one.usage.figures = current.tally.figures();
    for (UsageAccount* account : {&accounts_.total, current.node}) {
      if (account == nullptr) continue;
      enter_spans(*account, current.observed);
      if (const auto peak = one.usage.figures.peak_memory_mib) account->tally.note_memory(*peak);
    }
    for (const auto& [pod, spans] : current.held) enter_pod(gpu, pod, spans, current.step);
    for (const auto& [name, time] : current.time_of_workload) one.usage.workloads.push_back(name);
    std::ranges::stable_sort(one.usage.workloads, std::ranges::greater(),
                             [&](const std::string& name) { return current.time_of_workload.at(name); });
    accounts_.gpus.push_back(std::move(one));
  }

  void walk(const GpuTimeline& timeline, Current& current, UsageCurve* curve) {
    std::uint32_t holders = 0;
    std::vector<std::vector<GpuSpan>*> spans = {&current.observed};
    for (std::size_t k = 0; k < timeline.beats.size(); ++k) {
      const GpuBeat& beat = timeline.beats[k];
      if (beat.busy < 0) continue;
      if (beat.holders != holders) {
        charge_stretch(timeline.holders[holders], current);
        holders = beat.holders;
        spans.resize(1);
        for (const PodName& pod : timeline.holders[holders]) spans.push_back(&current.held[pod]);
      }
      const std::int64_t length = timeline.length_of(k, current.step);
      const std::int64_t end = beat.time + length;
      if (k + 1 < timeline.beats.size() && end < timeline.beats[k + 1].time) {
        ++gaps_;
        gap_time_ += real(timeline.beats[k + 1].time - end);
      }
      const double busy = real(beat.busy) / GpuBeat::full;
      const bool idle = beat.busy < idle_below_;
      add_to_stretch(beat, length, busy, idle);
      // One missed reading does not mean that the pod let go of its GPU.
      for (std::vector<GpuSpan>* list : spans)
        extend_spans(*list, {beat.time, end, current.at}, current.terms.has_hours ? current.step : 0);
      if (curve == nullptr) continue;
      const double gpus = current.terms.gpus;
      const double held = holders == 0 ? 0 : gpus;
      curve->add(beat.time, end, {0, gpus, held, gpus * busy, idle ? held : 0});
    }
    charge_stretch(timeline.holders[holders], current);
  }

  void add_to_stretch(const GpuBeat& beat, std::int64_t length, double busy, bool idle) {
    constexpr int per_level = GpuBeat::full / UsageStretch::levels;
    const int level = (beat.busy + per_level / 2) / per_level;
    std::int64_t& at_level = stretch_.time_at.at(level);
    if (at_level == 0) stretch_.levels_seen.push_back(level);
    at_level += length;
    ++stretch_.readings;
    stretch_.time += length;
    stretch_.idle_time += idle ? length : 0;
    stretch_.busy_time += busy * real(length);
    stretch_.highest = std::max(stretch_.highest, busy);
  }

  /// Pods that share a GPU each get its utilisation, and an equal part of its hours.
  void charge_stretch(const std::vector<PodName>& pods, Current& current) {
    if (stretch_.readings == 0) return;
    std::ranges::sort(stretch_.levels_seen);
    current.terms.allocated = !pods.empty();
    current.tally.add(stretch_, current.terms);
    accounts_.total.tally.add(stretch_, current.terms);
    if (current.node != nullptr) current.node->tally.add(stretch_, current.terms);

    std::map<UsageAccount*, std::int64_t> pods_of;
    for (const PodName& pod : pods) {
      const PodWorkload& owner = owners_.of(pod);
      UsageAccount& workload = accounts_.workloads[owner.name];
      ++pods_of[&workload];
      if (!owner.namespace_name.empty()) ++pods_of[&accounts_.namespaces[owner.namespace_name]];
      if (pods.size() > 1) workload.shared_time += real(stretch_.time);
      current.time_of_workload[owner.name] += real(stretch_.time);
    }
    for (const auto& [account, count] : pods_of) {
      StretchTerms terms = current.terms;
      terms.gpus *= real(count) / real(std::ssize(pods));
      account->tally.add(stretch_, terms);
    }
    stretch_.clear();
  }

  static void enter_spans(UsageAccount& account, const std::vector<GpuSpan>& spans) {
    account.spans.insert(account.spans.end(), spans.begin(), spans.end());
    account.gpus.insert(spans[0].gpu);
  }

  void enter_pod(const ObservedGpu& gpu, const PodName& pod, const std::vector<GpuSpan>& spans,
                 std::int64_t step) {
    const PodWorkload& owner = owners_.of(pod);
    UsageAccount& workload = accounts_.workloads[owner.name];
    UsageAccount* const space =
        owner.namespace_name.empty() ? nullptr : &accounts_.namespaces[owner.namespace_name];
    workload.manifest = owner.manifest;
    enter_spans(workload, spans);
    if (space != nullptr) enter_spans(*space, spans);
    workload.pods[pod].insert(workload.pods[pod].end(), spans.begin(), spans.end());

    // Memory that names no pod is the pod's only if the query dropped the labels, not if the GPU was free.
    const auto unnamed = [](const GpuSeries* series) { return series->who.pod.name.empty(); };
    const bool dropped =
        std::ranges::all_of(gpu.memory, unnamed) && std::ranges::none_of(gpu.utilization, unnamed);
    double measured = 0;
    for (const GpuSeries* series : gpu.memory) {
      if (series->who.pod != pod && !dropped) continue;
      workload.tally.note_memory(series->peak);
      if (space != nullptr) space->tally.note_memory(series->peak);
      if (series->timed != gpu.timed()) continue;
      const std::int64_t scale = series->timed ? 1 : tick_;
      double overlap = 0;
      for (const GpuSpan& span : spans) {
        overlap += std::max(0.0, real(std::min(span.end, series->last * scale + step) -
                                      std::max(span.start, series->first * scale)));
      }
      measured = std::max(measured, overlap);
    }
    workload.memory_time += measured;
  }

  const GpuReadings& readings_;
  const UsageOptions& options_;
  UsageAccounts accounts_;
  std::vector<ObservedGpu> gpus_;
  GpuPrices prices_;
  PodWorkloads owners_;
  std::int64_t tick_;
  std::int64_t idle_below_;  ///< As GpuBeat::busy.
  std::vector<std::int64_t> steps_;
  std::optional<UsageCurve> curve_;
  UsageStretch stretch_;
  std::int64_t gaps_ = 0;
  double gap_time_ = 0;
  std::int64_t conflicts_ = 0;
};

}  // namespace

UsageAccounts account_for_gpus(const Scenario& scenario, const GpuReadings& readings,
                               const UsageOptions& options, Monitor& monitor) {
  return Accountant(scenario, readings, options).run(monitor);
}

}  // namespace poolwright
