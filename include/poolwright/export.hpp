#pragma once

#include <poolwright/control.hpp>
#include <poolwright/read.hpp>

#include <string>
#include <vector>

namespace poolwright {

struct ExportOptions {
  std::string cluster{};  ///< Its name, for the role and the tags of an EC2NodeClass that has to be made.
};

struct ExportFile {
  std::string name{};  ///< A relative path, with `/` between its parts.
  std::string text{};
};

/// A configuration as files to commit. Together they are a complete input.
struct Export {
  std::vector<ExportFile> files{};    ///< By name.
  std::string diff{};                 ///< Unified, against the input.
  std::vector<std::string> notes{};   ///< What to know or do before applying them.
  std::vector<std::string> inputs{};  ///< The canonical paths that they were made from.
  Basis basis{};
};

/// The sources in the API versions that are served today, with any node class that they lack. If the only
/// source is a saved Tuning, its files. Throws InputError or Cancelled.
Export export_files(const std::vector<Source>& sources, const ReadOptions& reading = {},
                    const ExportOptions& options = {}, const Control* control = nullptr);

/// Writes the files and `changes.diff`, each atomically. It replaces only what an earlier call wrote and
/// nobody has changed, and never an input; otherwise it throws InputError, and changes nothing.
void write_files(const Export& exported, const std::string& folder);

/// The result as a document with schema `poolwright.export/v1`.
std::string to_json(const Export& exported);

}  // namespace poolwright
