// Finds the files behind each source, and the catalog.
#include <poolwright/read.hpp>

#include <filesystem>
#include <set>

#include "model/validate.hpp"
#include "prices/catalogs.hpp"
#include "read/folder.hpp"
#include "read/home.hpp"
#include "read/job_table.hpp"
#include "read/manifests.hpp"
#include "read/text.hpp"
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

/// Gives a file to the reader that its content calls for.
void add_by_content(std::string_view bytes, const std::string& file, Found found, ManifestReader& reader,
                    JobTableReader& tables) {
  const TableKind kind = tables.kind_of(bytes, file);
  if (kind != TableKind::jobs && kind != TableKind::prices && looks_like_load_table(bytes, file)) {
    reader.add_series(bytes, file, found);
  } else if (kind == TableKind::jobs || (kind == TableKind::unknown && found == Found::by_name)) {
    tables.add(bytes, file);
    reader.expect_none();
  } else if (found == Found::by_name || !has_table_ending(file)) {
    reader.add(bytes, file, found);
  } else if (kind == TableKind::prices) {
    reader.pass_over_quietly({file}, "this is a price table", "give it as the catalog");
  } else {
    reader.pass_over({file}, "this file has no columns for when jobs come and how long they run",
                     "if it is a job table, name it to see what it lacks");
  }
}

}  // namespace

Scenario read_scenario(const std::vector<Source>& sources, const ReadOptions& options,
                       const Control* control) {
  Monitor monitor(control);
  monitor.set_stage("reading");
  ManifestReader reader;
  const auto gathering_faults = [&](const auto& step) {
    monitor.poll();
    try {
      step();
    } catch (const InputError& error) {
      reader.add_fault(error);
    }
  };
  JobTableReader tables(options.table, monitor);
  // A file that is named is held to be input, even if a folder leads to it first.
  const std::set<fs::path> named = named_paths(sources);
  std::set<fs::path> seen;
  const auto add_file = [&](const std::string& path, const std::set<fs::path>& patches) {
    const fs::path identity = canonical_path(path);
    if (!seen.insert(identity).second) return;
    const Found found = named.contains(identity) ? Found::by_name : Found::in_folder;
    if (found == Found::in_folder && patches.contains(identity)) {
      reader.pass_over({path}, "this is a Kustomize patch, so it is neither read nor applied",
                       "pipe in the output of `kubectl kustomize`");
    } else {
      gathering_faults([&] { add_by_content(read_file(path), path, found, reader, tables); });
    }
  };
  const auto add_folder = [&](const FolderListing& listing) {
    for (const std::string& chart : listing.charts) {
      reader.pass_over({chart}, "this folder is a Helm chart, so its files are not read",
                       "pipe in the output of `helm template`");
    }
    for (const std::string& file : listing.files) add_file(file, listing.patches);
  };

  for (const Source& source : sources) {
    gathering_faults([&] {
      std::error_code ignored;
      if (source.text) {
        add_by_content(*source.text, source.name, Found::by_name, reader, tables);
      } else if (fs::is_directory(source.name, ignored)) {
        for (const std::string& file : source.except) seen.insert(canonical_path(file));
        if (!source.except.empty()) reader.expect_none();
        add_folder(list_folder(source.name));
      } else {
        add_file(source.name, {});
      }
    });
  }
  CatalogReader catalog_reader(options);
  for (const std::string& entry : options.catalogs) gathering_faults([&] { catalog_reader.add(entry); });

  Scenario scenario = reader.finish();
  tables.finish(scenario);
  std::vector<Catalog> catalogs = catalog_reader.finish(home_of(scenario));
  scenario.catalog = std::move(catalogs.front());
  catalogs.erase(catalogs.begin());
  scenario.other_catalogs = std::move(catalogs);
  scenario.spot = options.spot;
  scenario.today = options.today;
  validate(scenario);
  return scenario;
}

}  // namespace poolwright
