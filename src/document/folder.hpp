// Which files of a folder may be input.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace poolwright {

struct FolderListing {
  std::vector<std::string> files;   ///< YAML, JSON and tables, sorted.
  std::vector<std::string> charts;  ///< The `Chart.yaml` of each Helm chart, whose files are not listed.
  std::set<std::filesystem::path> patches;  ///< The canonical paths that a kustomization lists as patches.
  std::vector<std::string> other_files;     ///< With any other ending.
};

/// Searches to any depth. Throws InputError if the folder cannot be listed.
FolderListing search_folder(const std::string& folder);
/// The same, and throws if it holds no manifest or table.
FolderListing list_folder(const std::string& folder);

bool has_table_ending(const std::filesystem::path& path);

/// The same for every path to one file, and the path itself if there is no such file.
std::filesystem::path canonical_path(const std::filesystem::path& path);

}  // namespace poolwright
