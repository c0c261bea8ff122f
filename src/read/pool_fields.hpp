// The kinds of value that pools and overrides share.
#pragma once

#include <poolwright/model/constraints.hpp>
#include <poolwright/model/units.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "document/field.hpp"

namespace poolwright {

/// The `spec` of one of our own manifests, which may hold only these keys.
Field own_spec(const Field& root, std::string_view keys);

/// Itself. A list that was emptied is refused, as it would widen its rule to every node.
Field filled_condition(const Field& field);

/// The text of one value, or of each in a list. None may be empty, or a list run together.
std::vector<std::string> read_names(const Field& field);

/// The same, as nodes' labels have them. Azure's own tools give only the number.
std::vector<std::string> read_zone_names(const Field& field);

/// US dollars for one hour, with or without `$`.
Money read_price(const Field& field);
/// Bytes. A bare `100` is refused, as gigabytes were meant.
std::int64_t read_disk_bytes(const Field& field);

/// Refuses a name that the table of accelerators lacks.
void check_accelerator(const std::string& name, const Field& field);

struct AcceleratorChoice {
  std::string name;
  std::int64_t count = 0;  ///< 0 if it is not given.
};
/// `V100`, `V100:2` or `{type: V100, count: 2}`.
AcceleratorChoice read_accelerator(const Field& field);

/// Such as `4x4`. Empty if absent.
std::string read_tpu_topology(const Field& field);

/// A list of taints as Kubernetes, the clouds' APIs or `kubectl taint` write them, or eksctl's map of
/// `key: value:Effect`.
std::vector<Taint> read_group_taints(const Field& field);

}  // namespace poolwright
