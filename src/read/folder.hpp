// Which files of a folder may be manifests.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace poolwright {

struct FolderListing {
  std::vector<std::string> files;   ///< YAML and JSON, sorted.
  std::vector<std::string> charts;  ///< The `Chart.yaml` of each Helm chart, whose files are not listed.
  std::set<std::filesystem::path> patches;  ///< The canonical paths that a kustomization lists as patches.
};

/// Searches to any depth. Throws InputError if the folder cannot be listed, or holds nothing to read.
FolderListing list_folder(const std::string& folder);

/// The same for every path to one file, and the path itself if there is no such file.
std::filesystem::path canonical_path(const std::filesystem::path& path);

}  // namespace poolwright
