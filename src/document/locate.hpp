// Finds a field again in the document that an object was read from.
#pragma once

#include <poolwright/model/origin.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poolwright {

/// Map keys, each at any depth below the one before, so that one trail serves every kind and version. The
/// last may also be a value.
using Trail = std::vector<std::string_view>;

struct Written {
  Place place;
  std::string text;  ///< Empty for a list or a map.
};

/// In the order written. An object's status and metadata are not searched.
std::vector<Written> find_written(const Origin& origin, const Trail& trail);

/// Where the first trail that leads anywhere does, or else the object's own place.
Place locate(const Origin& origin, const std::vector<Trail>& trails);

/// Of a top-level field, such as `apiVersion`, or else of the object.
Place locate_top(const Origin& origin, std::string_view key);

/// The part of an object that holds the pod template of one role, or the whole if none does.
Origin part_for_role(const Origin& origin, std::string_view role);

std::optional<Written> find_annotation(const Origin& origin, std::string_view key);

}  // namespace poolwright
