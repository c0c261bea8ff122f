// The last periods of a load are held out. Each is foreseen from those before it alone, as is the yardstick
// of "the same as one period ago". The schedules that follow are then tried, in a second run that is the same
// as the first until the held-out time begins.
#include "verbs/warming.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "forecast/seasonal.hpp"
#include "simulate/ceiling.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr Time forecast_day = Time{24} * 3600;
constexpr Time least_periods = 3;
constexpr Time most_held_out = 4;
constexpr Time most_kept = 8 + most_held_out;

/// Whole periods of a load, which end where it does, cut into equal bins.
class Binned {
 public:
  Binned(const ServiceModel& service, Time end, Time period)
      : period_(period),
        bins_(period > forecast_day ? 672 : 288),
        periods_(std::min((end - service.begins) / period, most_kept)),
        first_(end - periods_ * period) {
    for (Time bin = 0; bin < periods_ * bins_; ++bin)
      values_.push_back(service.load.mean(edge(bin), edge(bin + 1)));
  }

  [[nodiscard]] Time periods() const { return periods_; }
  [[nodiscard]] Time start_of(Time index) const { return first_ + index * period_; }
  [[nodiscard]] std::span<const double> actual(Time index) const {
    return std::span(values_).subspan(index * bins_, bins_);
  }
  [[nodiscard]] std::vector<double> foreseen(Time index) const {
    return foresee(std::span(values_).first(index * bins_), bins_);
  }

 private:
  [[nodiscard]] Time edge(Time bin) const { return first_ + bin * period_ / bins_; }

  Time period_;
  Time bins_;
  Time periods_;
  Time first_;
  std::vector<double> values_;
};

double mean_distance(std::span<const double> one, std::span<const double> other) {
  double sum = 0;
  for (std::size_t i = 0; i < one.size(); ++i) sum += std::abs(one[i] - other[i]);
  return sum / real(std::ssize(one));
}

/// Replicas for each slot's peak, from 0. A rise comes `lead` early, and a fall when its slot begins.
std::vector<LoadSeries::Level> schedule_for(const ServiceModel& service, std::span<const double> load,
                                            Time period, Time lead) {
  const std::size_t slots = period > forecast_day ? 168 : 24;
  const std::size_t bins = load.size() / slots;
  const auto begins = [&](std::size_t slot) {
    return static_cast<Time>(slot) * period / static_cast<Time>(slots);
  };
  std::vector<double> replicas;
  replicas.reserve(slots);
  for (std::size_t slot = 0; slot < slots; ++slot) {
    // A tenth of a replica is the ripple of the fit, and not worth a node.
    const double need =
        std::ceil(std::ranges::max(load.subspan(slot * bins, bins)) / service.load_on_target() - 0.1);
    replicas.push_back(std::max(
        service.scaler ? std::min(need, real(service.scaler->max_replicas)) : std::min(need, 1e9), 0.0));
  }
  std::set<Time> moments;
  for (std::size_t slot = 0; slot < slots; ++slot)
    moments.insert({begins(slot), ((begins(slot) - lead) % period + period) % period});
  std::vector<LoadSeries::Level> levels;
  for (const Time moment : moments) {
    double most = 0;
    // The period after this one is taken to begin as this one does.
    for (std::size_t slot = 0; slot < 2 * slots && begins(slot) <= moment + lead; ++slot)
      most = begins(slot + 1) > moment ? std::max(most, replicas[slot % slots]) : most;
    if (levels.empty() || levels.back().value != most) levels.push_back({moment, most});
  }
  return levels;
}

/// Also gives the service its held-out time, and the replicas to warm in it.
std::optional<Forecast> forecast_of(ServiceModel& service, const ReplayOrder& order, Time start, Time period,
                                    Basis& basis) {
  const Time until = order.until_seconds ? start + *order.until_seconds : service.ends();
  const Time end = service.series->repeats ? until : std::min(until, service.ends());
  if (period == 0)
    period = end - service.begins >= least_periods * 7 * forecast_day ? 7 * forecast_day : forecast_day;
  if (end - service.begins < least_periods * period) {
    basis.assumptions.push_back(cat("There is no forecast for ", service.name, ": it takes ", least_periods,
                                    " periods of ", format_time(period), ", and the run has ",
                                    format_time(std::max<Time>(end - service.begins, 0)), " of its load."));
    return std::nullopt;
  }
  const Conditions& delays = order.conditions;
  const Binned load(service, end, period);
  const Time held_out = std::clamp<Time>(load.periods() / 3, 1, most_held_out);
  Forecast forecast{.period_seconds = period,
                    .held_out_seconds = held_out * period,
                    .lead_seconds = delays.boot_seconds + delays.device_plugin_seconds + delays.pull_seconds +
                                    service.series->startup_seconds + 60};  // A minute for the controllers.
  service.judged_from = load.start_of(load.periods() - held_out);
  for (Time index = load.periods() - held_out; index < load.periods(); ++index) {
    const std::vector<double> foreseen = load.foreseen(index);
    forecast.error += mean_distance(foreseen, load.actual(index)) / real(held_out);
    forecast.naive_error += mean_distance(load.actual(index - 1), load.actual(index)) / real(held_out);
    for (const auto& [from, replicas] : schedule_for(service, foreseen, period, forecast.lead_seconds))
      service.warmed.push_back({load.start_of(index) - service.judged_from + from, replicas});
  }
  forecast.mean_load = service.load.mean(service.judged_from, end);
  for (const auto& [from, replicas] :
       schedule_for(service, load.foreseen(load.periods()), period, forecast.lead_seconds))
    forecast.schedule.push_back({end - start + from, std::llround(replicas)});
  return forecast;
}

void add_nodes(Forecast& forecast, const ServiceModel& service, const Rules& rules, std::size_t option) {
  const NodeOption& node = rules.options[option];
  Amounts request(rules.options.resources().size());
  for (const ServiceModel::Part& part : service.parts) {
    for (std::size_t r = 0; r < request.size(); ++r)
      request[r] = std::max(request[r], rules.pod_sets[part.shape].request[r]);
  }
  const std::int64_t room = std::max<std::int64_t>(pods_per_option(rules.options, request, option), 1);
  if (node.type != nullptr) forecast.instance_type = node.type->name;
  for (WarmStep& step : forecast.schedule)
    step.nodes = saturate(divide_up(Wide{step.replicas} * service.pods_in_replica(), room) * node.hosts());
}

}  // namespace

Replayed replay_with_forecasts(const LiveModel& model, ReplayOrder order, Time period, Workers& workers) {
  std::vector<ServiceModel> warmed(order.services.begin(), order.services.end());
  std::vector<std::optional<Forecast>> forecasts;
  Basis notes;
  forecasts.reserve(warmed.size());
  for (ServiceModel& service : warmed) {
    workers.monitor().poll();
    forecasts.push_back(forecast_of(service, order, start_of_run(model.scenario()), period, notes));
  }
  std::vector<ServiceModel> plain = warmed;
  for (ServiceModel& service : plain) service.warmed.clear();
  order.services = plain;
  Replayed run = replay(model, order, workers);
  std::ranges::move(notes.assumptions, std::back_inserter(run.simulation.basis.assumptions));

  order.log = false;
  order.jobs_ended = [](std::int64_t /*more*/) {};
  for (std::size_t i = 0; i < forecasts.size(); ++i) {
    std::optional<Forecast>& forecast = forecasts[i];
    if (!forecast) continue;
    const ServiceFacts& facts = run.services[i];
    if (facts.usual_option) add_nodes(*forecast, plain[i], model.rules(), *facts.usual_option);
    if (plain[i].scaler) {
      std::swap(plain[i], warmed[i]);
      const Replayed trial = replay(model, order, workers);
      std::swap(plain[i], warmed[i]);
      forecast->trial = {trial.simulation.cost - run.simulation.cost, facts.judged_over_target,
                         trial.services[i].judged_over_target, facts.judged_backlogged,
                         trial.services[i].judged_backlogged};
    }
    run.simulation.services[i].forecast = std::move(forecast);
  }
  return run;
}

}  // namespace poolwright
