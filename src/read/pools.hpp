// What the objects that describe pools and prices are read into, before they are joined to one another.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "document/field.hpp"
#include "read/gpu_sharing.hpp"

namespace poolwright {

/// A pool before its node class, reservations and GPU sharing are looked up.
struct PoolDraft {
  NodePool pool;
  std::string alias;       ///< What it is called if another pool has its name. May be empty.
  std::string node_class;  ///< Empty if it names none that is read.
  NotModelled if_class_absent;
  std::optional<NodeClass> kubelet;  ///< Before v1, the kubelet's settings were the pool's.
  std::vector<Field> reservations;   ///< The names of those that its nodes must come from.
  bool reservations_must_exist = false;
  std::optional<BootSharing> boot_sharing;
};

struct NodeClassDraft {
  NodeClass node_class;
  std::vector<Field> reservation_terms;  ///< Its pools may use these, and buy other nodes too.
  std::optional<BootSharing> boot_sharing;
};

/// An existing group that a rule of a ComputeClass names.
struct ClassMember {
  Field group;
  std::string compute_class;
  int weight = 0;
  GroupSettings settings;  ///< The class's. Those for scale-down and migration apply to the group.
};

struct PoolObjects {
  std::vector<PoolDraft> drafts;
  std::map<std::pair<std::string, std::string>, NodeClassDraft> node_classes;  ///< By kind and name.
  std::vector<ClassMember> class_members;
  std::multimap<std::string, Override> overrides;  ///< By the name of their document, then as written.
  std::vector<NodeOverlay> overlays;
  std::vector<Reservation> reservations;
  NvidiaObjects nvidia;
};

/// Gives a pool the label and the taint that keep it for the pods of one ComputeClass.
void dedicate_to_class(NodePool& pool, const std::string& compute_class);

/// Joins the objects, and adds them to the scenario. It may add notes to any of them, or throw InputError.
void add_pools(PoolObjects objects, Scenario& scenario);

}  // namespace poolwright
