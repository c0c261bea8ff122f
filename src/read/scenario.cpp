// Finds the files behind each source, and the catalog.
#include "read/scenario.hpp"

#include <filesystem>
#include <set>

#include "catalog/home.hpp"
#include "document/folder.hpp"
#include "document/text.hpp"
#include "model/validate.hpp"
#include "prices/catalogs.hpp"
#include "read/job_table.hpp"
#include "read/manifests.hpp"
#include "support/monitor.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

namespace fs = std::filesystem;
using Found = ManifestReader::Found;

std::set<fs::path> named_paths(const std::vector<Source>& sources) {
  std::set<fs::path> paths;
  for (const Source& source : sources) {
    if (!source.text) paths.insert(canonical_path(source.name));
  }
  return paths;
}

class SourceReader {
 public:
  SourceReader(const ReadOptions& options, Monitor& monitor)
      : options_(options), monitor_(monitor), tables_(options.table, monitor) {}

  void add_all(const std::vector<Source>& sources) {
    named_ = named_paths(sources);
    for (const Source& source : sources) gathering_faults([&] { add_source(source); });
    for (const std::string& path : replays_) {
      if (tables_.empty()) {
        gathering_faults([&] { add(read_file(path), path, Found::in_folder); });
      } else {
        reader_.pass_over({path},
                          "`tune` measured on these jobs, and the input has others, so they are left out",
                          "name this file to add them");
      }
    }
  }

  void add(std::string_view bytes, const std::string& file, Found found) {
    const TableKind kind = tables_.kind_of(bytes, file);
    if (kind != TableKind::jobs && kind != TableKind::prices && looks_like_load_table(bytes, file)) {
      reader_.add_series(bytes, file, found);
    } else if (kind == TableKind::jobs || (kind == TableKind::unknown && found == Found::by_name)) {
      tables_.add(bytes, file);
      reader_.expect_none();
    } else if (found == Found::by_name || !has_table_ending(file)) {
      reader_.add(bytes, file, found);
    } else if (kind == TableKind::prices) {
      reader_.pass_over_quietly({file}, "this is a price table", "give it as the catalog");
    } else {
      reader_.pass_over({file}, "this file has no columns for when jobs come and how long they run",
                        "if it is a job table, name it to see what it lacks");
    }
  }

  /// Reads the options' catalogs, unless it is given one.
  Scenario finish(const Catalog* known) {
    CatalogReader catalog_reader(options_);
    for (const std::string& entry : options_.catalogs) {
      if (known == nullptr) gathering_faults([&] { catalog_reader.add(entry); });
    }
    Scenario scenario = reader_.finish();
    tables_.finish(scenario);
    std::vector<Catalog> catalogs =
        known == nullptr ? catalog_reader.finish(home_of(scenario)) : std::vector(1, *known);
    scenario.catalog = std::move(catalogs.front());
    catalogs.erase(catalogs.begin());
    scenario.other_catalogs = std::move(catalogs);
    scenario.spot = options_.spot;
    scenario.today = options_.today;
    validate(scenario);
    return scenario;
  }

 private:
  void gathering_faults(const auto& step) {
    monitor_.poll();
    try {
      step();
    } catch (const InputError& error) {
      reader_.add_fault(error);
    }
  }

  void add_source(const Source& source) {
    std::error_code ignored;
    if (source.text) {
      add(*source.text, source.name, Found::by_name);
    } else if (fs::is_directory(source.name, ignored)) {
      for (const std::string& file : source.except) seen_.insert(canonical_path(file));
      if (!source.except.empty()) reader_.expect_none();
      add_folder(list_folder(source.name));
    } else {
      add_file(source.name, {});
    }
  }

  void add_folder(const FolderListing& listing) {
    for (const std::string& chart : listing.charts) {
      reader_.pass_over({chart}, "this folder is a Helm chart, so its files are not read",
                        "pipe in the output of `helm template`");
    }
    for (const std::string& file : listing.files) add_file(file, listing.patches);
  }

  void add_file(const std::string& path, const std::set<fs::path>& patches) {
    const fs::path identity = canonical_path(path);
    if (!seen_.insert(identity).second) return;
    const Found found = named_.contains(identity) ? Found::by_name : Found::in_folder;
    if (found == Found::in_folder && patches.contains(identity)) {
      reader_.pass_over({path}, "this is a Kustomize patch, so it is neither read nor applied",
                        "pipe in the output of `kubectl kustomize`");
    } else if (found == Found::in_folder && identity.filename() == replay_table_name) {
      replays_.push_back(path);
    } else {
      gathering_faults([&] { add(read_file(path), path, found); });
    }
  }

  const ReadOptions& options_;
  Monitor& monitor_;
  ManifestReader reader_;
  JobTableReader tables_;
  std::set<fs::path>
      named_;  ///< A file that is named is held to be input, even if a folder leads to it first.
  std::set<fs::path> seen_;
  std::vector<std::string> replays_;
};

}  // namespace

Scenario read_scenario(const std::vector<Source>& sources, const ReadOptions& options,
                       const Control* control) {
  Monitor monitor(control);
  monitor.set_stage("reading");
  SourceReader reader(options, monitor);
  reader.add_all(sources);
  return reader.finish(nullptr);
}

Scenario read_exported(std::span<const ExportFile> files, ReadOptions options, const Catalog* known,
                       Monitor& monitor) {
  options.table = {};
  SourceReader reader(options, monitor);
  for (const ExportFile& file : files) reader.add(file.text, file.name, Found::in_folder);
  return reader.finish(known);
}

}  // namespace poolwright
