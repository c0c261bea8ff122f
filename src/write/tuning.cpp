#include "write/tuning.hpp"

#include <poolwright/tune.hpp>

#include "document/text.hpp"
#include "model/autoscalers.hpp"
#include "support/strings.hpp"
#include "write/common.hpp"

namespace poolwright {
namespace {

/// A byte order mark is escaped, as readers drop it wherever it stands.
Json write_file_text(const std::string& text) {
  std::string quoted = cat(trim(Json(text).document()));
  for (std::size_t at = 0; (at = quoted.find(utf8_mark, at)) != std::string::npos;)
    quoted.replace(at, utf8_mark.size(), "\\ufeff");
  return Json::as_written(quoted);
}

Json write_export_file(const ExportFile& file) {
  return Json::object({{"name", file.name}, {"text", write_file_text(file.text)}});
}

Json::Members with_export(Json::Members members, const Export& exported) {
  members.insert(members.end(), {{"notes", Json::array_of(exported.notes)},
                                 {"inputs", Json::array_of(exported.inputs)},
                                 {"diff", write_file_text(exported.diff)},
                                 {"files", Json::array_of(exported.files, write_export_file)}});
  return members;
}

Json write_change(const Change& change) {
  return Json::object({{"kind", change.kind},
                       {"action", change.action},
                       {"saving", change.saving},
                       {"reason", change.reason}});
}

Json write_frontier_point(const FrontierPoint& point) {
  return Json::object({{"cost", point.cost},
                       {"wait_p95_seconds", point.wait_p95_seconds},
                       {"summary", point.summary},
                       {"current", point.current},
                       {"recommended", point.recommended}});
}

Json write_whole(const Simulation& run) { return Json::as_written(cat(trim(to_json(run)))); }

}  // namespace

std::string to_json(const Export& exported) {
  return Json::object(with_basis(with_export({{"schema", "poolwright.export/v1"}}, exported), exported.basis))
      .document();
}

std::string to_json(const Tuning& tuning) {
  Json::Members members = with_autoscaler({{"schema", "poolwright.tuning/v1"}}, tuning.autoscaler);
  members.insert(members.end(), {{"improved", tuning.improved},
                                 {"within_limits", tuning.within_limits},
                                 {"verdict", tuning.verdict},
                                 {"hourly", tuning.hourly},
                                 {"cost_before", tuning.cost_before},
                                 {"cost_after", tuning.cost_after},
                                 {"floor", tuning.floor},
                                 {"changes", Json::array_of(tuning.changes, write_change)},
                                 {"frontier", Json::array_of(tuning.frontier, write_frontier_point)},
                                 {"simulations", tuning.simulations},
                                 {"searched_jobs", tuning.searched_jobs},
                                 {"held_out_jobs", tuning.held_out_jobs},
                                 {"before", write_whole(tuning.before)},
                                 {"after", write_whole(tuning.after)}});
  return Json::object(with_basis(with_export(std::move(members), tuning.exported), tuning.basis)).document();
}

std::string to_json(std::span<const tuning::Trial> trials, double done, const tuning::TrialTerms& terms) {
  const auto write_trial = [&](const tuning::Trial& trial) {
    return Json::object({{"version", terms.version},
                         {"read_options", terms.read_options},
                         {"options", terms.options},
                         {"autoscaler", to_string(trial.autoscaler)},
                         {"seeds", trial.seeds},
                         {"from", cat(trial.period.from)},
                         {"until", cat(trial.period.until)},
                         {"middle", Json::or_null(trial.middle ? cat(*trial.middle) : "")},
                         {"files", Json::array_of(trial.files, write_export_file)}})
        .document();
  };
  return Json::object({{"schema", "poolwright.trials/v1"},
                       {"done", done},
                       {"trials", Json::array_of(trials, write_trial)}})
      .document();
}

std::string to_json(const tuning::Outcome& outcome) {
  return Json::object({{"micros", cat(outcome.cost.micros)},
                       {"first", cat(outcome.parts[0].micros)},
                       {"second", cat(outcome.parts[1].micros)},
                       {"wait", outcome.wait},
                       {"undone", outcome.undone},
                       {"dropped", outcome.dropped},
                       {"stuck", Json::array_of(std::vector(outcome.stuck.begin(), outcome.stuck.end()))}})
      .document();
}

}  // namespace poolwright
