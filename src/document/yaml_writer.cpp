#include "document/yaml_writer.hpp"

#include <poolwright/error.hpp>

#include <yaml.h>

#include <algorithm>
#include <new>
#include <stdexcept>

#include "document/json_writer.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::size_t longest_flow = 72;  ///< Bytes of text in a list or map that goes on one line.

/// Whether every YAML reader takes it for text without quotes. Some take `1:30` or `2026-01-01` for more.
bool reads_as_text(const std::string& text) {
  if (text.empty() || text == "<<" || text == "=") return false;
  if (is_digit(text[0]) && text.find_first_of(":-") != std::string::npos) return false;
  if (text.find_first_not_of("abcdefghijklmnopqrstuvwxyz/") == std::string::npos && text.size() > 5)
    return true;
  try {
    const std::vector<NodePtr> read = parse_yaml(text, "");
    return read.size() == 1 && read[0]->kind == Node::Kind::string && read[0]->text == text;
  } catch (const InputError&) {
    return false;
  }
}

bool is_collection(const Node& node) { return node.kind == Node::Kind::list || node.kind == Node::Kind::map; }

std::size_t flow_width(const Node& node) {
  std::size_t width = node.text.find('\n') == std::string::npos ? node.text.size() + 2 : longest_flow + 1;
  for (const auto& [key, child] : node.children)
    width += key.size() + (child->kind == Node::Kind::map ? longest_flow : flow_width(*child));
  return width;
}

class YamlWriter {
 public:
  YamlWriter() {
    if (yaml_emitter_initialize(&emitter_) == 0) throw std::bad_alloc();
    yaml_emitter_set_output(&emitter_, append_to, &text_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
  }
  ~YamlWriter() { yaml_emitter_delete(&emitter_); }
  YamlWriter(const YamlWriter&) = delete;
  YamlWriter& operator=(const YamlWriter&) = delete;

  std::string write(const Node& document) {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    write_value(document, false);
    emit(yaml_document_end_event_initialize(&event_, 1));
    emit(yaml_stream_end_event_initialize(&event_));
    return text_;
  }

 private:
  static int append_to(void* text, unsigned char* bytes, std::size_t size) noexcept {
    try {
      static_cast<std::string*>(text)->append(bytes, bytes + size);
      return 1;
    } catch (const std::bad_alloc&) {
      return 0;
    }
  }

  void emit(int made) {
    if (made == 0 || yaml_emitter_emit(&emitter_, &event_) == 0)
      throw std::runtime_error("cannot write YAML");
  }

  void write_scalar(const std::string& text, yaml_scalar_style_t style) {
    const std::vector<yaml_char_t> bytes(text.c_str(), text.c_str() + text.size() + 1);
    emit(yaml_scalar_event_initialize(&event_, nullptr, nullptr, bytes.data(), static_cast<int>(text.size()),
                                      1, 1, style));
  }

  void write_text(const std::string& text) {
    // A literal that kept trailing blank lines would have to end the document.
    const bool lines = text.find('\n') < text.size() - 1 && !text.ends_with("\n\n");
    const yaml_scalar_style_t quoted = lines ? YAML_LITERAL_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    write_scalar(text, reads_as_text(text) ? YAML_PLAIN_SCALAR_STYLE : quoted);
  }

  void write_value(const Node& node, bool is_item) {
    const bool brief = flow_width(node) <= longest_flow;
    if (node.kind == Node::Kind::string) {
      write_text(node.text);
    } else if (!is_collection(node)) {
      write_scalar(node.kind == Node::Kind::null ? "null" : node.value, YAML_PLAIN_SCALAR_STYLE);
    } else if (node.kind == Node::Kind::list) {
      emit(yaml_sequence_start_event_initialize(
          &event_, nullptr, nullptr, 1, brief ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE));
      for (const Node::Child& item : node.children) write_value(*item.node, true);
      emit(yaml_sequence_end_event_initialize(&event_));
    } else {
      emit(yaml_mapping_start_event_initialize(
          &event_, nullptr, nullptr, 1,
          brief && is_item ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE));
      for (const auto& [key, value] : node.children) {
        write_text(key);
        write_value(*value, false);
      }
      emit(yaml_mapping_end_event_initialize(&event_));
    }
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string text_;
};

Json json_of_node(const Node& node) {
  if (node.kind == Node::Kind::string) return node.text;
  if (!is_collection(node)) return node.kind == Node::Kind::null ? Json() : Json::as_written(node.value);
  if (node.kind == Node::Kind::list)
    return Json::array_of(node.children, [](const Node::Child& item) { return json_of_node(*item.node); });
  Json::Members members;
  members.reserve(node.children.size());
  for (const auto& [key, value] : node.children) members.emplace_back(key, json_of_node(*value));
  return Json::object(members);
}

}  // namespace

std::string to_yaml(const Node& document) { return YamlWriter().write(document); }

std::string to_json_text(const Node& document) { return json_of_node(document).document(); }

}  // namespace poolwright
