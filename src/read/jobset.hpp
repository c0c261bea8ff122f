// The parts of a JobSet that a TrainJob shares.
#pragma once

#include <string>
#include <vector>

#include "read/drafts.hpp"

namespace poolwright {

/// One role for each of the `replicatedJobs` in the `spec` of a JobSet with this name, in their order.
std::vector<Role> replicated_jobs(const Field& spec, const std::string& name);

/// Takes the Jobs that have succeeded out of each role. `statuses` lists them by name.
void drop_succeeded_jobs(const Field& statuses, std::vector<Role>& roles);

/// Jobs that wait for others to complete never run beside them. Leaves pods only to the largest set of jobs
/// that can overlap, and notes the rest.
void keep_largest_stage(std::vector<Role>& roles);

}  // namespace poolwright
