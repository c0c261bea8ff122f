#pragma once

#include <poolwright/export.hpp>

#include <optional>

#include "document/field.hpp"

namespace poolwright {

/// The files of a tuning or an export that to_json wrote. Unset if the source is something else.
std::optional<Export> read_saved_export(const Source& source);

/// From a list of `{name, text}`.
std::vector<ExportFile> read_export_files(const Field& list);

}  // namespace poolwright
