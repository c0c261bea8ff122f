#include "export/bundle.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <utility>

#include "document/folder.hpp"
#include "document/text.hpp"
#include "document/tree.hpp"
#include "document/yaml_writer.hpp"
#include "export/diff.hpp"
#include "export/splice.hpp"
#include "pulumi/stacks.hpp"
#include "read/helm_output.hpp"
#include "read/job_table.hpp"
#include "read/load_series.hpp"
#include "read/manifests.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

namespace fs = std::filesystem;

bool is_json_text(std::string_view text) {
  try {
    return (trim(text).starts_with('{') || trim(text).starts_with('[')) && !parse_json(text, "").empty();
  } catch (const InputError&) {
    return false;
  }
}

bool is_list_of_objects(const NodePtr& node) {
  return node->kind == Node::Kind::list ||
         (tree::text_at(node, {"kind"}).ends_with("List") && tree::get(node, {"items"}));
}

NodePtr with_objects_edited(const NodePtr& node, const Bundle::Edit& change) {
  if (!node) return node;
  if (!is_list_of_objects(node)) return node->kind == Node::Kind::map ? change(node) : node;
  const NodePtr old = node->kind == Node::Kind::list ? node : tree::get(node, {"items"});
  std::vector<NodePtr> items = tree::items(old);
  for (NodePtr& item : items) item = with_objects_edited(item, change);
  if (items == tree::items(old)) return node;
  return old == node ? tree::with_items(old, items)
                     : tree::with(node, {"items"}, tree::with_items(old, items));
}

/// Null if no map within it is at that place. Within an object, aliases may put several there.
NodePtr edited_at(const NodePtr& node, const Place& place, const Bundle::Edit& change) {
  if (node->line == 0 || std::pair(node->line, node->column) > std::pair(place.line, place.column))
    return nullptr;
  if (!is_list_of_objects(node) && tree::get(node, {"kind"})) {
    bool found = false;
    const NodePtr edited = tree::rewritten(node, [&](const NodePtr& one) -> NodePtr {
      if (one->kind != Node::Kind::map || one->line != place.line || one->column != place.column)
        return nullptr;
      found = true;
      return change(one);
    });
    return found ? edited : nullptr;
  }
  if (node->kind == Node::Kind::map && node->line == place.line && node->column == place.column)
    return change(node);
  for (std::size_t k = node->children.size(); k-- > 0;) {
    if (NodePtr child = edited_at(node->children[k].node, place, change)) {
      auto copy = std::make_shared<Node>(*node);
      copy->children[k].node = std::move(child);
      return copy;
    }
  }
  return nullptr;
}

/// Whether it is an object, a spot trace or a Prometheus reply, as Helm's values are not.
bool holds_input(const NodePtr& document) {
  const std::string kind = tree::text_at(document, {"kind"});
  if (kind == "Kustomization" || tree::get(document, {"schema"})) return false;
  return !kind.empty() || tree::get(document, {"data"}) ||
         (document->kind == Node::Kind::list && std::ranges::any_of(tree::items(document), holds_input));
}

/// A name under which a folder's reader finds it.
std::string with_ending(std::string name, std::string_view usual, bool is_table) {
  name.erase(0, name.find_first_not_of('.'));
  const std::string ending = lowercase(fs::path(name).extension().string());
  const bool fits =
      is_table ? has_table_ending(name) : ending == usual || (usual == ".yaml" && ending == ".yml");
  return fits ? name : cat(name, usual);
}

}  // namespace

std::vector<Source> rereadable(std::vector<Source> sources) {
  for (Source& source : sources) {
    std::error_code ignored;
    if (!source.text && fs::is_other(source.name, ignored)) source.text = read_file(source.name);
  }
  return sources;
}

Bundle::Bundle(const std::vector<Source>& sources, TableOptions table) : table_(std::move(table)) {
  const auto load_file = [&](const std::string& path, const fs::path& name, bool in_folder) {
    if (inputs_.insert(canonical_path(path).string()).second)
      load(path, name.generic_string(), read_file(path), in_folder);
  };
  for (const Source& source : sources) {
    std::error_code ignored;
    if (source.text) {
      const bool nameless = source.name.starts_with('<') || source.name.starts_with("/dev/");
      load(source.name, nameless ? "input" : fs::path(source.name).filename().string(), *source.text, false);
    } else if (fs::is_directory(source.name, ignored)) {
      const FolderListing listing = list_folder(source.name);
      for (const std::string& path : listing.files) {
        if (!listing.patches.contains(canonical_path(path)))
          load_file(path, fs::path(path).lexically_relative(source.name), true);
      }
    } else {
      load_file(source.name, fs::path(source.name).filename(), false);
    }
  }
  edit_objects([&](const NodePtr& object) {
    if (tree::text_at(object, {"kind"}) != "Secret") return object;
    note("Secrets are not copied.");
    return NodePtr();
  });
  settle();
  for (auto& [name, file] : files_) {  // So that no diff shows one.
    Written written = *file.written;
    written.original = written.text;
    file.written = std::make_shared<const Written>(std::move(written));
  }
}

void Bundle::load(const std::string& source, std::string name, const std::string& bytes, bool in_folder) {
  Monitor unwatched;
  const TableKind kind = JobTableReader(table_, unwatched).kind_of(bytes, source);
  if (kind == TableKind::prices) return;
  if (kind != TableKind::jobs && looks_like_load_table(bytes, source)) {
    const std::string text = decode_text(bytes, source);
    files_[unused_name(with_ending(name, ".csv", true))] = {
        std::make_shared<Written>(Written{source, text, text})};
    return;
  }
  if (kind == TableKind::jobs || (kind == TableKind::unknown && !in_folder)) {
    job_tables_.insert(source);
    return;
  }
  const bool crlf = bytes.find("\r\n") != std::string::npos && bytes.find("\r\n") + 1 == bytes.find('\n');
  Written written{.source = source, .marked = bytes.starts_with(utf8_mark), .crlf = crlf};
  try {
    written.text = without_helm_messages(decode_text(bytes, source));
    written.documents = parse_documents(written.text, source);
  } catch (const InputError&) {
    return;  // The scenario has a note on it.
  }
  if (const auto manifests = with_stacks_translated(written.documents, source, is_read_object)) {
    for (const NodePtr& object : *manifests) add("stack.yaml", object);
    note(
        "stack.yaml has a Pulumi stack's resources as manifests, without secret or unknown values. "
        "Make its changes in the program.");
    return;
  }
  if (std::ranges::none_of(written.documents, holds_input)) return;
  const bool json = is_json_text(written.text);
  if (name == "input" && json) {  // Objects that a program made, which a person is now to keep.
    for (const NodePtr& document : written.documents) {
      with_objects_edited(document, [&](const NodePtr& object) {
        add("objects.yaml", object);
        return object;
      });
    }
    return;
  }
  name = unused_name(with_ending(name, json ? ".json" : ".yaml", false));
  files_[name].documents = written.documents;
  files_[name].written = std::make_shared<Written>(std::move(written));
}

std::string Bundle::unused_name(const std::string& wanted) const {
  const fs::path path(wanted);
  std::string name = wanted;
  for (int number = 2; files_.contains(name); ++number)
    name = (path.parent_path() / cat(path.stem().string(), '-', number, path.extension().string()))
               .generic_string();
  return name;
}

void Bundle::edit(const Place& place, const Edit& change) {
  for (NodePtr& document : files_.at(place.file).documents | std::views::reverse) {
    if (NodePtr edited = document ? edited_at(document, place, change) : nullptr) {
      document = std::move(edited);
      return;
    }
  }
}

NodePtr Bundle::at(const Place& place) const {
  NodePtr found;
  Bundle(*this).edit(place, [&](const NodePtr& node) { return found = node; });
  return found;
}

void Bundle::edit_objects(const Edit& change) {
  for (auto& [name, file] : files_) {
    for (NodePtr& document : file.documents) document = with_objects_edited(document, change);
  }
}

std::vector<NodePtr> Bundle::objects() const {
  std::vector<NodePtr> all;
  for (const auto& [name, file] : files_) {
    for (const NodePtr& document : file.documents)
      with_objects_edited(document, [&](const NodePtr& object) { return all.emplace_back(object); });
  }
  return all;
}

void Bundle::add(const std::string& name, const NodePtr& object) {
  File& file = files_[added_.try_emplace(name, unused_name(name)).first->second];
  if (!file.written) file.written = std::make_shared<Written>();
  file.documents.push_back(object);
}

void Bundle::add_text(const std::string& name, std::string text) {
  files_[unused_name(name)] = {std::make_shared<Written>(Written{.text = std::move(text)})};
}

void Bundle::note(std::string sentence) {
  if (std::ranges::count(notes_, sentence) == 0) notes_.push_back(std::move(sentence));
}

std::string Bundle::text_of(const std::string& name, const File& file) {
  const Written& written = *file.written;
  if (file.documents == written.documents) return written.text;
  const bool json = lowercase(name).ends_with(".json");
  const std::size_t old = json ? 0 : written.documents.size();
  std::string text =
      old == 0 ? "" : spliced(written.text, written.documents, std::span(file.documents).first(old));
  for (const NodePtr& document : std::span(file.documents).subspan(old)) {
    if (document)
      text += json ? to_json_text(*document) : cat(text.empty() ? "" : "---\n", to_yaml(*document));
  }
  return text;
}

std::string Bundle::Written::as_saved(std::string_view plain) const {
  std::string bytes(marked ? utf8_mark : "");
  for (const char letter : plain) {
    if (crlf && letter == '\n') bytes += '\r';
    bytes += letter;
  }
  return bytes;
}

void Bundle::settle() {
  for (auto& [name, file] : files_) {
    if (file.documents == file.written->documents) continue;
    Written written = *file.written;
    written.text = text_of(name, file);
    file.documents = written.documents = parse_documents(written.text, name);
    file.written = std::make_shared<const Written>(std::move(written));
  }
}

std::vector<ExportFile> Bundle::files() const {
  std::vector<ExportFile> all;
  for (const auto& [name, file] : files_) {
    if (const std::string text = text_of(name, file); !trim(text).empty())
      all.push_back({name, file.written->as_saved(text)});
  }
  return all;
}

Export Bundle::exported() const {
  Export result{.files = files(), .notes = notes_, .inputs = {inputs_.begin(), inputs_.end()}};
  for (const auto& [name, file] : files_) {
    if (has_table_ending(name)) continue;
    const Written& written = *file.written;
    result.diff += unified_diff(written.original.empty() ? "/dev/null" : cat("a/", name),
                                written.as_saved(written.original), cat("b/", name),
                                written.as_saved(text_of(name, file)));
  }
  return result;
}

}  // namespace poolwright
