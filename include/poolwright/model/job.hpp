// Work that arrives and ends, and the nodes that a cloud has left to sell. `simulate` replays both.
#pragma once

#include <poolwright/model/catalog.hpp>
#include <poolwright/model/origin.hpp>
#include <poolwright/model/workload.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace poolwright {

/// Identical pods of one job.
struct JobRole {
  std::shared_ptr<const PodSpec> pod{};  ///< Jobs may share one.
  std::int64_t replicas = 1;
};

/// A gang: its pods run in one zone, and only while all of them do.
struct Job {
  std::string name{};                 ///< Unique in a scenario; `namespace/name` when read from a file.
  std::int64_t submit_seconds = 0;    ///< On any clock. Timestamps are seconds since 1970, UTC.
  std::int64_t duration_seconds = 0;  ///< If nothing interrupts it.
  std::vector<JobRole> roles{};
  /// How often it saves its work; 0 is never. If unset, Conditions::checkpoint_seconds.
  std::optional<std::int64_t> checkpoint_seconds{};
  std::vector<std::string> after{};  ///< Jobs that must finish first.
  std::string queue{};               ///< Its Kueue LocalQueue, if it has one.
  Place place{};
};

namespace detail {

/// The batch work that a dump of finished jobs caught unfinished. Only `simulate` looks at it.
struct UnfinishedWork {
  std::vector<std::string> workloads{};  ///< These are left out,
  std::vector<Job> jobs{};               ///< and these are run: the same work, as far as it had got.
};

}  // namespace detail

/// How many nodes the cloud will run at once, of those that meet all of its conditions. Nodes that no Stock
/// covers never run out.
struct Stock {
  struct Level {
    std::int64_t from_seconds = 0;  ///< Since the run began.
    std::int64_t nodes = 0;
  };
  std::vector<std::string> instance_types{};    ///< `*` stands for any text. None is every type.
  std::vector<std::string> zones{};             ///< None is every zone, all counted together.
  std::optional<CapacityType> capacity_type{};  ///< Unset is both. A reservation is always in stock.
  /// In order of time, the first from 0. When it falls, the newest spot nodes above it are interrupted.
  std::vector<Level> levels{};
  std::optional<std::int64_t> repeat_seconds{};  ///< If set, the levels start again after this long.
  Origin origin{};
};

}  // namespace poolwright
