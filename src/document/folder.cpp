#include "document/folder.hpp"

#include <poolwright/error.hpp>

#include <algorithm>

#include "document/field.hpp"
#include "document/text.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

namespace fs = std::filesystem;

/// The paths as written. A patch that is given in place names no file, and so matches none.
std::vector<std::string> patches_listed_in(const std::string& file) {
  std::vector<std::string> paths;
  try {
    Subject subject{.file = file};
    for (const NodePtr& document : parse_documents(decode_text(read_file(file), file), file)) {
      for (const char* key : {"patches", "patchesStrategicMerge", "patchesJson6902"}) {
        std::ranges::transform(
            Field(document, subject)[key].items(), std::back_inserter(paths),
            [](const Field& item) { return (item.is(Node::Kind::map) ? item["path"] : item).text(); });
      }
    }
  } catch (const InputError&) {
    return paths;  // The file is also read as any other is, and its faults are judged there.
  }
  return paths;
}

/// Returns whether the folder is a Helm chart.
bool add_chart(const fs::path& folder, FolderListing& listing) {
  std::error_code ignored;
  const fs::path chart = folder / "Chart.yaml";
  if (!fs::is_regular_file(chart, ignored)) return false;
  listing.charts.push_back(chart.string());
  return true;
}

void add_file(const fs::path& path, FolderListing& listing) {
  const std::string ending = lowercase(path.extension().string());
  const bool known = ending == ".yaml" || ending == ".yml" || ending == ".json" || has_table_ending(path);
  std::error_code ignored;
  if (known || fs::is_regular_file(path, ignored))
    (known ? listing.files : listing.other_files).push_back(path.string());
  const std::string name = path.filename().string();
  if (name != "kustomization.yaml" && name != "kustomization.yml" && name != "Kustomization") return;
  for (const std::string& patch : patches_listed_in(path.string())) {
    listing.patches.insert(canonical_path(path.parent_path() / patch));
  }
}

/// Hidden files and folders are passed over, as are pipes, which would block.
void search(const std::string& folder, FolderListing& listing) {
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    std::error_code ignored;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_directory(ignored)) {
      if (!entry->is_symlink() && add_chart(entry->path(), listing)) entry.disable_recursion_pending();
    } else if (!entry->is_other(ignored)) {
      add_file(entry->path(), listing);
    }
  }
}

}  // namespace

fs::path canonical_path(const fs::path& path) {
  std::error_code error;
  const fs::path canonical = fs::canonical(path, error);
  return error ? path : canonical;
}

bool has_table_ending(const fs::path& path) {
  const std::string ending = lowercase(path.extension().string());
  return ending == ".csv" || ending == ".tsv";
}

FolderListing search_folder(const std::string& folder) {
  FolderListing listing;
  try {
    if (!add_chart(folder, listing)) search(folder, listing);
  } catch (const fs::filesystem_error& error) {
    throw InputError({.code = "unreadable-file",
                      .place = {folder},
                      .message = cat("cannot list all of this folder: ", lowercase(error.code().message())),
                      .remedy = "name the files or folders in it that you may read"});
  }
  std::ranges::sort(listing.files);
  std::ranges::sort(listing.charts);
  return listing;
}

FolderListing list_folder(const std::string& folder) {
  FolderListing listing = search_folder(folder);
  if (listing.files.empty() && listing.charts.empty()) {
    throw InputError({.code = "no-manifests",
                      .place = {folder},
                      .message = "this folder holds no .yaml, .yml, .json, .csv or .tsv file",
                      .remedy = "check the path, or name the files"});
  }
  return listing;
}

}  // namespace poolwright
