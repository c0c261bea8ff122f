#include "pulumi/resources.hpp"

#include <algorithm>
#include <map>

#include "document/field.hpp"
#include "document/tree.hpp"
#include "pulumi/hidden.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// `project:///infra/pools.py#12`. One outside the project is in a library, and helps nobody.
std::optional<Place> source_place(std::string_view position) {
  constexpr std::string_view scheme = "project:///";
  const std::size_t hash = position.rfind('#');
  if (!position.starts_with(scheme) || hash == std::string_view::npos) return std::nullopt;
  const std::string_view path = position.substr(scheme.size(), hash - scheme.size());
  const std::string_view numbers = position.substr(hash + 1);
  const auto line = parse_integer(numbers.substr(0, numbers.find(',')));
  const bool library = path.starts_with("..") || matches_glob("*site-packages/*", path) ||
                       matches_glob("*node_modules/*", path);
  if (!line || *line < 1 || *line > INT32_MAX || path.empty() || library) return std::nullopt;
  return Place{cat(path), static_cast<int>(*line), 1};
}

StackResource resource_of(const Field& state) {
  StackResource one{.urn = state["urn"].required().text(),
                    .type = state["type"].required().text(),
                    .place = state.place(),
                    .state = state.node(),
                    .inputs = state["inputs"] ? state["inputs"].node() : tree::map({}),
                    .outputs = tree::get(state.node(), {"outputs"})};
  // urn:pulumi:STACK::PROJECT::TYPES::NAME, and a name may hold `::` too.
  const std::size_t type_at = one.urn.find(cat(one.type, "::"));
  one.name = type_at == std::string::npos ? one.urn : one.urn.substr(type_at + one.type.size() + 2);
  if (matches_glob("azure-native:*/v*:*", one.type))
    one.type.erase(one.type.find('/'), one.type.rfind(':') - one.type.find('/'));
  if (const auto place = source_place(state["sourcePosition"].text())) {
    one.place = *place;
    one.in_program = true;
  }
  return one;
}

std::vector<StackResource> resources_of_state(const Field& root) {
  if (const std::int64_t version = root["version"].integer(0); version != 3 && version != 4) {
    root["version"].fail("bad-value", cat("a Pulumi state of version ", version, " is not read"),
                         "export it with a release of Pulumi that writes version 3 or 4");
  }
  std::vector<StackResource> all;
  for (const Field& state : root["deployment"]["resources"].items()) {
    if (!state["delete"].boolean() && !state["external"].boolean()) all.push_back(resource_of(state));
  }
  return all;
}

/// Absent where the step says nothing about what the stack owns on that side.
std::optional<Field> state_in_step(const Field& step, StackSide side) {
  const std::string op = step["op"].required().text();
  Field state = step[side == StackSide::before ? "oldState" : "newState"];
  // The other steps of a replacement repeat what its `replace` step says.
  const bool repeated = op == "delete-replaced" || op == "discard-replaced" || op == "remove-pending-replace";
  const bool ends = op == "delete" || op == "discard";
  if (!state || repeated || op == "refresh" || state["external"].boolean()) return std::nullopt;
  if (ends && (side == StackSide::after || state["delete"].boolean())) return std::nullopt;
  return state;
}

std::vector<StackResource> resources_of_preview(const Field& root, StackSide side) {
  std::vector<StackResource> all;
  std::map<std::string, std::size_t> by_urn;
  for (const Field& step : root["steps"].items()) {
    const std::optional<Field> state = state_in_step(step, side);
    if (!state) continue;
    StackResource one = resource_of(*state);
    if (const std::string op = step["op"].text(); op == "same" || op == "update")
      one.outputs = tree::get(step.node(), {"oldState", "outputs"});
    if (by_urn.try_emplace(one.urn, all.size()).second) all.push_back(std::move(one));
  }
  return all;
}

std::string why_partial(const Field& root) {
  const auto is_error = [](const Field& one) { return one["severity"].text() == "error"; };
  if (!root["changeSummary"] || std::ranges::any_of(root["diagnostics"].items(), is_error))
    return "the preview failed, so it may not list every resource; run `pulumi preview` to see why";
  const auto unlisted = [&](std::string_view op) {
    const auto is_one = [&](const Field& step) { return step["op"].text() == op; };
    return root["changeSummary"][op].integer(0) - std::ranges::count_if(root["steps"].items(), is_one);
  };
  if (unlisted("create") > 0 || unlisted("update") > 0)
    return "the preview counts changes that it does not list; give all that `pulumi preview --json` prints";
  const std::int64_t missing = unlisted("same");
  if (missing <= 0) return "";
  return cat("the preview leaves out ", counted(missing, "unchanged resource"),
             "; run `pulumi preview --json --show-sames`");
}

bool is_called(const StackResource& one, const std::string& reference) {
  const NodePtr groups = tree::get(one.outputs, {"resources"});
  for (const NodePtr& entry : tree::items(groups)) {
    for (const NodePtr& group : tree::items(tree::get(entry, {"autoscalingGroups"}))) {
      if (tree::text_at(group, {"name"}) == reference) return true;
    }
  }
  return reference == tree::text_at(one.state, {"id"}) || reference == tree::text_at(one.inputs, {"name"}) ||
         reference == tree::text_at(one.outputs, {"id"}) || reference == tree::text_at(one.outputs, {"name"});
}

/// The least by `distance`, if there is just one, and it is not SIZE_MAX.
const StackResource* nearest_resource(std::span<const StackResource> all, std::string_view type,
                                      const auto& distance) {
  const StackResource* best = nullptr;
  std::size_t least = SIZE_MAX;
  for (const StackResource& one : all) {
    const std::size_t own = one.type == type ? distance(one) : SIZE_MAX;
    if (own <= least) best = own < least ? &one : nullptr;
    least = std::min(least, own);
  }
  return best;
}

}  // namespace

StackDocument stack_document_kind(const NodePtr& document) {
  const auto has = [&](tree::Path path, Node::Kind kind) {
    const NodePtr node = tree::get(document, path);
    return node && node->kind == kind;
  };
  const auto lists = [&](std::string_view key, std::string_view member) {
    const NodePtr list = tree::get(document, {key});
    return list && !list->children.empty() && tree::get(list->children[0].node, {member});
  };
  if (tree::get(document, {"kind"}) || tree::get(document, {"schema"})) return StackDocument::none;
  if (has({"changeSummary"}, Node::Kind::map) || lists("steps", "urn") || lists("diagnostics", "severity"))
    return StackDocument::preview;
  const bool deployed =
      has({"deployment", "manifest"}, Node::Kind::map) || has({"deployment", "resources"}, Node::Kind::list);
  return deployed && has({"version"}, Node::Kind::number) ? StackDocument::state : StackDocument::none;
}

StackListing list_resources(const NodePtr& document, const std::string& file, StackSide side) {
  Subject subject{.file = file};
  const Field root(document, subject);
  if (stack_document_kind(document) != StackDocument::state)
    return {resources_of_preview(root, side), why_partial(root)};
  const bool unfinished = root["deployment"]["pending_operations"].has_content();
  return {resources_of_state(root),
          unfinished ? "an update is running or was interrupted; let it end, or run `pulumi refresh`" : ""};
}

const StackResource* linked_resource(std::span<const StackResource> all, const StackResource& from,
                                     std::string_view type, const NodePtr& reference) {
  const auto only = [&](const auto& test) {
    return nearest_resource(all, type, [&](const StackResource& one) { return test(one) ? 0 : SIZE_MAX; });
  };
  if (!reference) return nullptr;
  const bool known = !is_hidden(reference) && !reference->text.empty();
  const auto* named =
      only([&](const StackResource& one) { return known && is_called(one, reference->text); });
  if (named != nullptr) return named;
  const std::vector<NodePtr> needs = tree::items(tree::get(from.state, {"dependencies"}));
  if (!needs.empty()) {
    return only([&](const StackResource& one) {
      if (known && !tree::text_at(one.state, {"id"}).empty())
        return false;  // It exists, and is not called so.
      return std::ranges::any_of(needs, [&](const NodePtr& urn) { return urn->text == one.urn; });
    });
  }
  // Pulumi's mocks record no dependencies, so their resources go by names: `gpu` and `gpu-template`.
  if (tree::get(from.state, {"provider"})) return nullptr;
  return nearest_resource(all, type, [&](const StackResource& one) {
    const auto [shorter, longer] = std::minmax(one.name, from.name);
    const bool related = cat(longer, '-').starts_with(cat(shorter, '-'));
    if (related) return longer.size() - shorter.size();
    return known ? SIZE_MAX : SIZE_MAX - 1;
  });
}

}  // namespace poolwright
