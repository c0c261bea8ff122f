#pragma once

#include <poolwright/model/scenario.hpp>

#include <cstdint>

namespace poolwright {

// Together these keep every sum of prices or of a node's resources inside 64 bits.
inline constexpr std::int64_t most_pods = 1'000'000;
inline constexpr std::int64_t most_capacity = std::int64_t{1} << 53;
inline constexpr Money highest_price{100'000'000'000};
inline constexpr std::int64_t most_group_nodes = 1'000'000;  ///< Of a group, a reservation or a slice.
inline constexpr std::int64_t most_gpu_shares = 10'000;
inline constexpr std::int64_t most_markup_millionths = 1'000'000'000;
inline constexpr std::int64_t most_job_pods = 100'000;
inline constexpr std::int64_t most_pods_of_all_jobs = 20'000'000;
inline constexpr std::int64_t most_seconds = std::int64_t{1} << 40;

// These bound the work of a call.
inline constexpr std::size_t most_shapes = 50'000;
inline constexpr std::int64_t longest_run = std::int64_t{3650} * 24 * 3600;  ///< Simulated seconds.

/// Throws InputError unless the scenario holds what the verbs rely on. The reader gives better messages for
/// most of these faults; this covers scenarios built in code.
void validate(const Scenario& scenario);

}  // namespace poolwright
