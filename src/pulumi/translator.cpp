#include "pulumi/translator.hpp"

#include <algorithm>

#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {

StackTranslator::StackTranslator(const StackResource& one, std::span<const StackResource> every,
                                 PoolOwners& owners, IsRead reads, Translation& into)
    : resource(one),
      all(every),
      is_read(reads),
      subject_{.file = one.place.file, .object = cat(one.type, ' ', quote(one.name))},
      owners_(owners),
      into_(into) {}

std::optional<Field> StackTranslator::visible(const NodePtr& part, std::string_view path,
                                              std::string_view needed, std::string_view used) {
  const Visible seen = without_hidden(part);
  const auto field_of = [&](const HiddenValue& one) {
    return cat(path, path.empty() || one.path.empty() ? "" : ".", one.path);
  };
  for (const HiddenValue& one : seen.hidden) {
    if (!one.touches(needed)) continue;
    leave_out(field_of(one), cat(field_of(one), " is ", one.what(), " and not checked"),
              "give a plain value");
    return std::nullopt;
  }
  for (const HiddenValue& one : seen.hidden) {
    if (!one.touches(used)) continue;
    note(field_of(one), cat("this is ", one.what(), ", so it is not checked"));
    doubt(field_of(one));
  }
  return Field(tree::placed_at(*(seen.node ? seen.node : tree::map({})), resource.place, resource.in_program),
               subject_);
}

void StackTranslator::note(std::string_view field, std::string message) {
  into_.not_modelled.push_back({resource.place, subject_.object, cat(field), std::move(message)});
}

void StackTranslator::leave_out(std::string_view field, std::string_view cause, std::string_view remedy) {
  note(field, cat(cause, ", so its nodes are left out", remedy.empty() ? "" : "; ", remedy));
  into_.gaps.push_back(cat(subject_.object, ": ", cause));
  if (into_.doubt.empty()) into_.doubt = cat(subject_.object, " has nodes that are left out");
}

void StackTranslator::doubt(std::string_view field) {
  if (into_.doubt.empty()) into_.doubt = cat(field, " of ", subject_.object, " is not checked");
}

void StackTranslator::mistake(std::string_view rule, Severity severity, std::string message,
                              std::string fix) {
  into_.mistakes.push_back(
      {rule, severity, resource.type, resource.name, resource.place, std::move(message), std::move(fix)});
}

void StackTranslator::refused(std::string message, std::string fix) {
  mistake("cloud-refuses", Severity::error, std::move(message), std::move(fix));
}

void StackTranslator::check_taint_effect(const std::string& effect, bool upper_case) {
  for (const auto& [camel, upper] :
       {std::pair("NoSchedule", "NO_SCHEDULE"), std::pair("PreferNoSchedule", "PREFER_NO_SCHEDULE"),
        std::pair("NoExecute", "NO_EXECUTE")}) {
    if (effect != (upper_case ? camel : upper)) continue;
    refused(cat("this cloud does not spell a taint's effect ", quote(effect)),
            cat("write ", quote(upper_case ? upper : camel)));
  }
}

void StackTranslator::add(const NodePtr& manifest) {
  const NodePtr named =
      tree::with(manifest, {"metadata", "annotations", resource_annotation}, tree::text(resource.name));
  into_.manifests.push_back(
      {tree::placed_at(*named, resource.place, resource.in_program), resource.place.file});
}

void StackTranslator::add_pool(std::string_view kind, const std::string& name, const NodePtr& spec) {
  const std::string owner = cat(resource.urn, '#', ++pools_);
  std::string own = name;
  for (int number = 2; owners_.try_emplace(own, owner).first->second != owner; ++number)
    own = cat(name, '-', number);
  add(tree::object(own_api_version, kind, own, spec));
}

std::string text_or(const Field& field, std::string_view fallback) {
  return field.has_content() ? field.text() : cat(fallback);
}

NodePtr content_of(const Field& field) { return field.has_content() ? field.node() : nullptr; }

NodePtr gibibytes_node(std::int64_t size) { return size > 0 ? tree::text(cat(size, "Gi")) : nullptr; }

NodePtr taints_node(StackTranslator& translator, const Field& taints) {
  std::vector<NodePtr> known;
  for (const Field& taint : taints.items()) {
    if (!taint["key"] || !taint["effect"]) continue;
    translator.check_taint_effect(taint["effect"].text(), true);
    known.push_back(taint.node());
  }
  return known.empty() ? nullptr : tree::list(known);
}

}  // namespace poolwright
