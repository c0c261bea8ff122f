#include <poolwright/error.hpp>
#include <poolwright/export.hpp>

#include "export/bundle.hpp"
#include "export/job_table.hpp"
#include "export/upgrade.hpp"
#include "read/saved_export.hpp"
#include "verbs/basis.hpp"

namespace poolwright {

Export export_files(const std::vector<Source>& sources, const ReadOptions& reading,
                    const ExportOptions& options, const Control* control) {
  const std::vector<Source> inputs = rereadable(sources);
  if (std::optional<Export> saved = inputs.size() == 1 ? read_saved_export(inputs[0]) : std::nullopt)
    return std::move(*saved);
  const Scenario scenario = read_scenario(inputs, reading, control);
  Bundle bundle(inputs, reading.table);
  upgrade(bundle, scenario.catalog.cloud, options);
  std::vector<JobRow> rows;
  for (const Job& job : scenario.jobs) {
    if (bundle.is_job_table(job.place.file)) rows.push_back({&job});
  }
  if (!rows.empty()) bundle.add_text("jobs.csv", to_job_table(rows));
  Export result = bundle.exported();
  describe_catalog(scenario.catalog, scenario.today, result.basis);
  result.basis.assumptions.clear();  // They are of prices, which an export does not use.
  result.basis.not_modelled = scenario.not_modelled;
  return result;
}

}  // namespace poolwright
