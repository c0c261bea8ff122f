// What the search works from: the input as files, its pools, the kinds of node that lanes may have, and its
// pods in classes.
#pragma once

#include <poolwright/tune.hpp>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "export/bundle.hpp"
#include "schedule/resource_matrix.hpp"
#include "tune/trial.hpp"

namespace poolwright::tuning {

/// What a pool is written as, and so what a lane of it becomes.
enum class Form {
  node_pool,
  node_group,
  eksctl_group,
  auto_provisioning,  ///< Its lanes are ComputeClasses.
  absent,             ///< The input has no pools. Lanes are NodeGroups.
  fixed,              ///< It is left as it is.
};

[[nodiscard]] inline bool is_group(Form form) {
  return form == Form::node_group || form == Form::eksctl_group || form == Form::absent;
}

struct Base {
  NodePool pool{};
  Form form = Form::fixed;
  /// False if a pool of another name would escape its limits, its DaemonSets, or what refers to it by name.
  bool divisible = true;
  bool keeps_types = false;  ///< Whether it has `minValues`, and so asks for a wide choice.
  bool used = false;         ///< Whether any pod fits it.
  bool has_spot = false;     ///< Whether it may buy spot nodes.
  std::int64_t units = 1;    ///< Of a group: the accelerators, or else the CPUs, of one of its nodes.
};

/// One instance type of one base.
struct NodeKind {
  std::size_t base = 0;
  const InstanceType* type = nullptr;
  Money price{};
  Amounts room{};
  bool is_base = false;  ///< Whether its base is a group of just this type.

  [[nodiscard]] const std::string& machine() const;  ///< As the cloud names it.
  [[nodiscard]] std::int64_t units() const;
};

/// Pods that ask for the same, and fit the same nodes.
struct PodClass {
  PodSpec pod{};
  Amounts request{};
  std::vector<bool> fits{};  ///< By kind.
  std::int64_t most_per_node = INT32_MAX;
  std::vector<std::int64_t> running{};  ///< At each of a few moments that the search may see.
  double mean = 0;                      ///< Over all that time.
  std::vector<std::pair<std::string, Place>>
      templates{};  ///< Workloads that can be patched, and their pod specs.
  std::int64_t table_jobs = 0;
};

class Study {
 public:
  /// Throws InputError.
  Study(const std::vector<Source>& sources, ReadOptions read_options, TuneOptions tune_options,
        const Control* control);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;
  ~Study() = default;

  [[nodiscard]] const Base& base_of(std::size_t kind) const { return bases[kinds[kind].base]; }
  /// Dollars, in the unit of Outcome::cost, for a month of the period's jobs.
  [[nodiscard]] double monthly(Money cost, const Period& period) const;

  ReadOptions reading;
  TuneOptions options;
  Scenario original;  ///< As the sources give it.
  Bundle bundle;      ///< Without job tables, upgraded, and with a Karpenter pool if it needed one.
  Autoscaler autoscaler = Autoscaler::karpenter;
  Scenario scenario;  ///< Of the bundle and all the jobs. Its places are the bundle's.
  Scenario market;    ///< The same, but a group may have any type that is like its own.
  Period training{};
  Period held_out{};  ///< The same as `training` if there are too few jobs to hold any out.
  std::optional<std::int64_t> middle{};  ///< Of `training`, if it has jobs enough for halves.
  std::vector<Base> bases;
  std::vector<NodeKind> kinds;
  std::vector<PodClass> classes;  ///< In Karpenter's order: by CPU, then memory, largest first.
  /// The jobs of tables, each with its class if it has just one.
  std::vector<std::pair<std::size_t, std::optional<std::size_t>>> table_jobs;

 private:
  void read_back(Monitor& monitor);
  void split_jobs();
  void list_bases();
};

/// In classes.cpp. Fills in `kinds`, `classes`, `table_jobs`, and what bases learn from them.
void classify(Study& study, Monitor& monitor);

}  // namespace poolwright::tuning
