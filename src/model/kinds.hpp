// What the kind of a workload says about its pods.
#pragma once

#include <poolwright/model/workload.hpp>

#include <string_view>

namespace poolwright {

/// Whether its pods answer requests: they run all the time, and are replaced at little loss.
bool is_serving(const Workload& workload);

/// False only for kinds that are known to have no `scale` subresource.
bool may_be_scaled(std::string_view kind);

/// Whether the pods of an owner of this kind are one distributed job.
bool is_distributed_kind(std::string_view kind);

/// Whether it replaces a pod that ends, so that the end is no job's.
bool is_lasting_kind(std::string_view kind);

}  // namespace poolwright
