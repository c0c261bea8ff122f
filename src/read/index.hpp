// The objects of the input, and the references by which one finds another.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "document/field.hpp"

namespace poolwright {

/// An object's top-level map, and what identifies it.
struct Object {
  Field root;
  std::string kind;
  std::string name;         ///< Unique within its kind; `namespace/name` where the kind has namespaces.
  std::string api_version;  ///< That of its row in the table of kinds.
};

/// What two versions of one object have in common.
struct Identity {
  std::string group;
  std::string kind;
  std::string name;

  friend auto operator<=>(const Identity&, const Identity&) = default;
};

Identity identity_of(std::string_view api_version, std::string kind, std::string name);
Identity identity_of(const Object& object);

class ObjectIndex {
 public:
  /// The object must outlive the index.
  void add(const Object& object);

  /// Null if it is not in the input.
  [[nodiscard]] const Object* find(const Identity& identity) const;

  [[nodiscard]] bool has_kind(const std::string& group, const std::string& kind) const;

  /// Every namespace that the input defines or has an object in.
  [[nodiscard]] const std::set<std::string>& namespaces() const { return namespaces_; }

 private:
  std::map<Identity, const Object*> objects_;
  std::set<std::string> namespaces_;
};

/// The controllers above an object.
struct Ancestry {
  const Object* present = nullptr;  ///< The highest that is in the input, which counts this object's pods.
  std::optional<Identity> named;    ///< The highest that is known to exist. Unset if nothing owns the object.
  std::optional<Identity> nearest;  ///< The lowest.
};

/// Follows `ownerReferences` upwards. Labels and names bridge the owners that a dump leaves out.
Ancestry ancestry_of(const Object& object, const ObjectIndex& index);

}  // namespace poolwright
