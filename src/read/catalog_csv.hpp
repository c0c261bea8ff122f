#pragma once

#include <poolwright/model/catalog.hpp>

#include <string>
#include <string_view>

namespace poolwright {

/// Reads a table of EC2 instance types and prices, laid out as docs/catalog.md describes. `text` comes from
/// decode_text; `file` names the catalog, in results and in diagnostics. Throws InputError.
Catalog read_catalog_csv(std::string_view text, const std::string& file);

}  // namespace poolwright
