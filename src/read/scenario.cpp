// Finds the files behind each source, and the catalog.
#include <poolwright/read.hpp>

#include <algorithm>
#include <filesystem>
#include <set>

#include "model/validate.hpp"
#include "read/catalog_csv.hpp"
#include "read/manifests.hpp"
#include "read/text.hpp"
#include "support/monitor.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

namespace fs = std::filesystem;
using Found = ManifestReader::Found;

/// The YAML and JSON files below `folder`, sorted. Hidden files and folders are passed over, as are pipes,
/// which would block.
std::vector<std::string> manifests_in(const std::string& folder) {
  std::vector<std::string> files;
  try {
    for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
      const std::string ending = lowercase(entry->path().extension().string());
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if ((ending == ".yaml" || ending == ".yml" || ending == ".json") && !entry->is_directory() &&
                 !entry->is_other()) {
        files.push_back(entry->path().string());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError({.code = "unreadable-file",
                      .place = {folder},
                      .message = cat("cannot list all of this folder: ", lowercase(error.code().message())),
                      .remedy = "name the files or folders in it that you may read"});
  }
  if (files.empty()) {
    throw InputError({.code = "no-manifests",
                      .place = {folder},
                      .message = "this folder holds no .yaml, .yml or .json file",
                      .remedy = "check the path, or name the files"});
  }
  std::ranges::sort(files);
  return files;
}

Catalog read_catalog(const std::string& name) {
  std::error_code ignored;
  const bool bare_word = name.find_first_of("./") == std::string::npos;
  if (name == "aws" || (bare_word && !fs::exists(name, ignored))) return builtin_catalog(name);
  return read_catalog_csv(decode_text(read_file(name), name), name);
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
  std::set<fs::path> seen;
  const auto add_file = [&](const std::string& path, Found found) {
    std::error_code error;
    const fs::path identity = fs::canonical(path, error);
    if (error || seen.insert(identity).second)
      gathering_faults([&] { reader.add(read_file(path), path, found); });
  };

  for (const Source& source : sources) {
    gathering_faults([&] {
      std::error_code ignored;
      if (source.text) {
        reader.add(*source.text, source.name, Found::by_name);
      } else if (fs::is_directory(source.name, ignored)) {
        for (const std::string& file : manifests_in(source.name)) add_file(file, Found::in_folder);
      } else {
        add_file(source.name, Found::by_name);
      }
    });
  }
  Catalog catalog;
  gathering_faults([&] { catalog = read_catalog(options.catalog); });
  Scenario scenario = reader.finish();
  scenario.catalog = std::move(catalog);
  validate(scenario);
  return scenario;
}

}  // namespace poolwright
