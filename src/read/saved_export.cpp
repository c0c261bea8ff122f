#include "read/saved_export.hpp"

#include <filesystem>

#include "document/folder.hpp"
#include "document/text.hpp"
#include "model/labels.hpp"
#include "support/strings.hpp"

namespace poolwright {

std::vector<ExportFile> read_export_files(const Field& list) {
  std::vector<ExportFile> files;
  for (const Field& file : list.items())
    files.push_back({file["name"].required().text(), file["text"].text()});
  return files;
}

std::optional<Export> read_saved_export(const Source& source) {
  std::error_code ignored;
  if (!source.text && std::filesystem::is_directory(source.name, ignored)) return std::nullopt;
  const std::string text = decode_text(source.text ? *source.text : read_file(source.name), source.name);
  const auto has = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  if (!trim(text).starts_with('{') || (!has("\"poolwright.tuning/v1\"") && !has("\"poolwright.export/v1\"")))
    return std::nullopt;
  Subject subject{.file = source.name};
  const Field root(parse_json(text, source.name).at(0), subject);
  if (!root["schema"]) return std::nullopt;
  Export saved{.files = read_export_files(root["files"]), .diff = root["diff"].text()};
  for (const Field& note : root["notes"].items()) saved.notes.push_back(note.text());
  for (const Field& input : root["inputs"].items()) saved.inputs.push_back(input.text());
  if (!source.text) saved.inputs.push_back(canonical_path(source.name).string());
  const Field catalog = root["catalog"];
  saved.basis = {.catalog = catalog["name"].text(),
                 .region = catalog["region"].text(),
                 .price_date = catalog["price_date"].text()};
  if (catalog["cloud"]) saved.basis.cloud = catalog["cloud"].choice(cloud_names);
  return saved;
}

}  // namespace poolwright
