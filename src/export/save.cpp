// Writes an export to a folder. A ledger there has a digest of each file that was written, so that a later
// export can tell its own files from those that someone has changed or added.
#include <poolwright/error.hpp>
#include <poolwright/export.hpp>

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <map>

#include "document/folder.hpp"
#include "document/text.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view ledger_name = ".poolwright-export";

std::string digest_of(std::string_view bytes) { return cat(fnv1a(bytes)); }

[[noreturn]] void refuse_to_write(const fs::path& path, std::string message, std::string remedy) {
  throw InputError({.code = "cannot-write",
                    .place = {path.string()},
                    .message = std::move(message),
                    .remedy = std::move(remedy)});
}

bool stays_inside(const fs::path& name) {
  return !name.empty() && name.is_relative() &&
         std::ranges::none_of(name, [](const fs::path& part) { return part == ".."; });
}

/// The files of the last export that are still as it left them.
std::vector<std::string> untouched_files(const fs::path& folder) {
  std::vector<std::string> names;
  if (!fs::is_regular_file(folder / ledger_name)) return names;
  for (const std::string& line : lines_of(read_file(folder / ledger_name))) {
    const std::string name = line.substr(line.find(' ') + 1);
    if (stays_inside(name) && fs::is_regular_file(fs::symlink_status(folder / name)) &&
        line == cat(digest_of(read_file(folder / name)), ' ', name))
      names.push_back(name);
  }
  return names;
}

void write_durably(const fs::path& path, std::string_view text) {
  std::FILE* const file = std::fopen(path.c_str(), "wbxe");
  const bool written = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                       std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  const std::error_code error(errno, std::generic_category());
  if (file != nullptr) static_cast<void>(std::fclose(file));
  if (!written) throw fs::filesystem_error("write", path, error);
}

void refuse_to_lose(const Export& exported, const fs::path& folder, std::span<const ExportFile> files,
                    std::span<const std::string> ours) {
  const auto refuse_input = [&](const std::string& name) {
    if (std::ranges::count(exported.inputs, canonical_path(folder / name).string()) > 0)
      refuse_to_write(folder / name, "this is an input, and inputs are never overwritten",
                      "write to another folder");
  };
  std::ranges::for_each(ours, refuse_input);
  for (const ExportFile& file : files) {
    if (!stays_inside(file.name))
      refuse_to_write(file.name, "this name leads out of the folder", "export the configuration again");
    refuse_input(file.name);
    if (fs::exists(fs::symlink_status(folder / file.name)) && std::ranges::count(ours, file.name) == 0) {
      refuse_to_write(folder / file.name, "this file was not written by an export, or has been changed since",
                      "move it away, or write to another folder");
    }
  }
}

void save(const Export& exported, const fs::path& folder, std::map<fs::path, fs::path>& staged) {
  std::vector<ExportFile> files = exported.files;
  files.push_back({"changes.diff", exported.diff});
  const std::vector<std::string> ours = untouched_files(folder);
  refuse_to_lose(exported, folder, files, ours);
  std::string ledger;
  for (const ExportFile& file : files) ledger += cat(digest_of(file.text), ' ', file.name, '\n');
  files.push_back({cat(ledger_name), ledger});

  // All are written, under hidden names, before any takes its place.
  for (const ExportFile& file : files) {
    const fs::path path = folder / file.name;
    fs::create_directories(path.parent_path());
    write_durably(staged[path] = path.parent_path() / cat(".poolwright-", getpid(), '-', staged.size()),
                  file.text);
  }
  for (const auto& [path, temporary] : staged) fs::rename(temporary, path);
  for (const std::string& name : ours) {
    if (!staged.contains(folder / name)) fs::remove(folder / name);
  }
}

}  // namespace

void write_files(const Export& exported, const std::string& folder) {
  if (folder.empty()) refuse_to_write(folder, "the folder has no name", "give one");
  std::map<fs::path, fs::path> staged;
  try {
    save(exported, folder, staged);
  } catch (const fs::filesystem_error& error) {
    std::error_code ignored;
    for (const auto& [path, temporary] : staged) fs::remove(temporary, ignored);
    refuse_to_write(folder, cat("cannot write here: ", lowercase(error.code().message())),
                    "name a folder that you may write to");
  }
}

}  // namespace poolwright
