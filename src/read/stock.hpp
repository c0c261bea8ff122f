// What the cloud has left to sell: our own Stock manifest, and measured traces of spot capacity.
#pragma once

#include <poolwright/model/job.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "document/field.hpp"

namespace poolwright {

struct SpotTrace {
  Stock stock;        ///< Of no type or zone yet. Its origin names the file.
  bool used = false;  ///< Whether a rule applies it.
};

/// For text that does not parse.
bool looks_like_spot_trace(std::string_view text);
/// Whether the document is a trace as SkyPilot publishes them.
bool is_spot_trace(const Field& root);
SpotTrace read_spot_trace(const Field& root);

/// Adds a trace that no rule applies, for the zone and type in its file's name. Throws InputError if that
/// names none.
void add_spot_trace(const SpotTrace& trace, std::vector<Stock>& stock, std::vector<NotModelled>& notes);

}  // namespace poolwright
