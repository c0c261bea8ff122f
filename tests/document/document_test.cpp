#include "document/document.hpp"

#include "document/field.hpp"
#include "document/text.hpp"
#include "read/options.hpp"
#include "support/scenarios.hpp"

namespace poolwright::test {
namespace {

using namespace std::string_literals;

/// Scalars as resolved, with strings in quotes; maps by key, with the value that counts.
std::string show(const Field& field) {
  std::vector<std::string> parts;
  if (field.is(Node::Kind::list)) {
    for (const Field& item : field.items()) parts.push_back(show(item));
    return cat('[', join(parts), ']');
  }
  if (field.is(Node::Kind::map)) {
    for (const auto& [key, value] : field.entries()) parts.push_back(cat(key, ": ", show(value)));
    return cat('{', join(parts), '}');
  }
  if (!field) return "null";
  return field.is(Node::Kind::string) ? cat('\'', field.text(), '\'') : field.node()->value;
}

std::string parsed(const std::string& text) {
  Subject subject;
  std::vector<std::string> parts;
  for (const NodePtr& node : parse_documents(text, "in")) parts.push_back(show(Field(node, subject)));
  return join(parts);
}

std::string parse_refusal(const std::string& text) {
  return refusal_of([&] { parse_documents(decode_text(text, "in"), "in"); });
}

std::string parse_remedy(const std::string& text) {
  return faults_of([&] { parse_documents(text, "in"); }).at(0).remedy;
}

std::string repeated(std::string_view text, int times) {
  std::string out;
  for (int i = 0; i < times; ++i) out += text;
  return out;
}

TEST_CASE("plain YAML scalars resolve as kubectl resolves them") {
  CHECK(parsed("v: [yes, n, off, On, yEs, 'yes', !!str no]") ==
        "{v: [true, false, false, true, 'yEs', 'yes', 'no']}");
  CHECK(parsed("v: [0755, 0o17, 0x10, 0b11, -010, 1_000, 09]") == "{v: [493, 15, 16, 3, -8, 1000, 09]}");
  CHECK(parsed("v: ['1', 1:30, 2024-01-01, 1.2.3, 0x, ~, null]") ==
        "{v: ['1', '1:30', '2024-01-01', '1.2.3', '0x', null, null]}");
  Subject subject;
  CHECK(Field(parse_yaml("1e3", "in").at(0), subject).integer(0) == 1000);
}

TEST_CASE("the last of two equal keys wins") {
  CHECK(parsed("a: 1\na: 2") == "{a: 2}");
  Subject subject;
  CHECK(Field(parse_json(R"({"a": 1, "a": 2})", "in").at(0), subject)["a"].integer(0) == 2);
}

TEST_CASE("a merge overrides the keys above it, and of several maps the first wins") {
  CHECK(parsed("- &m {a: 1, b: 1}\n- {a: 2, <<: *m, b: 2}") == "[{a: 1, b: 1}, {a: 1, b: 2}]");
  CHECK(parsed("<<: [{a: 1}, {a: 2, b: 2}]") == "{a: 1, b: 2}");
  CHECK(parsed("'<<': 1") == "{<<: 1}");
  CHECK(parse_refusal("a: 1\n<<: 2") == "bad-yaml 2");
}

TEST_CASE("an alias needs an anchor that is complete and in its own document") {
  CHECK(parse_refusal("a: *b") == "bad-yaml 1");
  CHECK(parse_refusal("a: &a [*a]") == "bad-yaml 1");
  CHECK(parse_refusal("a: &a 1\n---\nb: *a") == "bad-yaml 3");
}

TEST_CASE("nesting is capped, through aliases too") {
  const auto nest = [](int depth, const char* core) {
    return cat(repeated("[", depth), core, repeated("]", depth));
  };
  CHECK(parse_refusal(nest(150, "1")) == "accepted");
  CHECK(parse_refusal(repeated("[", 5000)) == "too-large 1");
  CHECK(parse_refusal(repeated(R"({"a":)", 5000)) == "too-large 1");
  CHECK(parse_refusal(cat("a: &a ", nest(150, "1"), "\nb: ", nest(150, "*a"))) == "too-large 2");
}

TEST_CASE("aliases and merges cannot blow a small file up") {
  // Level n holds 10^n copies of the first.
  const auto levels = [](int count, const std::string& first, const char* open, const char* close) {
    std::string text = cat("- &a0 ", first, '\n');
    for (int n = 1; n <= count; ++n) {
      text += cat("- &a", n, ' ', open, repeated(cat("*a", n - 1, ','), 10), close, '\n');
    }
    return text;
  };
  CHECK(parse_refusal(levels(5, "x", "[", "]")) == "accepted");
  CHECK(parse_refusal(levels(9, "x", "[", "]")) == "too-large 8");
  const std::string wide = cat('{', std::string(960, 'k'), ": 1}");
  CHECK(parse_refusal(levels(9, wide, "{<<: [", "]}")).starts_with("too-large"));
  // Few values, but 1 GB of text.
  CHECK(parse_refusal(levels(4, std::string(100'000, 'x'), "[", "]")) == "too-large 5");
  // One alias, whose 10,000 keys are copied at each of 100 levels: 1 GB again.
  CHECK(parse_refusal(cat(levels(4, wide, "{<<: [", "]}"), "- ", repeated("{<<: ", 100), "*a4",
                          repeated("}", 100))) == "too-large 6");
}

TEST_CASE("broken YAML is refused at its line, with the likely cause") {
  CHECK(parse_refusal("a: 1\n b: 2\n") == "bad-yaml 2");
  CHECK(parse_refusal("a: 1\nb: \x01\n") == "bad-yaml 2");
  CHECK(parse_refusal("a: 1\n{{- if .Values.b }}\nb: 2\n") == "unexpanded-template 2");
  CHECK(parse_remedy("a:\n\tb: 1\n") == "indent with spaces, not tabs");
  CHECK(parse_remedy("```yaml\na: 1\n```\n") == "remove the Markdown fence");
  CHECK(parse_remedy("a:\u00A01\nb: 2\n").starts_with("replace the non-breaking space"));
  CHECK(parse_remedy("// note\n{\n  \"a\": 1\n}\n").starts_with("remove the `//` comment"));
}

TEST_CASE("JSON values may follow one another, and YAML's flow style is not taken for broken JSON") {
  CHECK(parsed(R"({"a": 1}{"a": [2.50,true,null]})"
               "\n[\"x\"]\n") == "{a: 1}, {a: [2.50, true, null]}, ['x']");
  CHECK(parsed("{a: yes}") == "{a: true}");
  CHECK(parsed("{\"a\": 1}\n---\n{\"a\": 2}") == "{a: 1}, {a: 2}");
  CHECK(parsed("").empty());
  CHECK(parse_refusal("{\n\"a\": 1\n\"b\": 2}") == "bad-json 3");
  CHECK(parse_refusal("{\"a\": [1,\n2") == "bad-json 2");
}

TEST_CASE("JSON and YAML give a value the same line and column, counted in characters") {
  const std::string text = "{\"é\": 1, \"b\": [10,2.5],\n  \"c\":\n    {\"d\": null}}";
  for (const auto parse : {parse_json, parse_yaml}) {
    Subject subject;
    const Field root(parse(text, "in").at(0), subject);
    const auto at = [](const Field& field) { return cat(field.place().line, ':', field.place().column); };
    CHECK(at(root["b"]) == "1:15");
    CHECK(at(root["b"].items().at(1)) == "1:19");
    CHECK(at(root["c"]["d"]) == "3:11");
    CHECK(at(root["c"]["absent"]) == "3:5");
  }
}

TEST_CASE("options may have Windows line ends") {
  CHECK(parse_plan_options("{\"effort\":\r\n  0.25\r\n}\r\n").effort == 0.25);
}

TEST_CASE("text is decoded from the ways that editors and shells save it") {
  CHECK(decode_text("\xEF\xBB\xBFx\r\ny\rz\xEF\xBB\xBF", "in") == "x\ny\nz");
  CHECK(decode_text("\xFF\xFEx\0\xE9\0\x3D\xD8\x00\xDE"s, "in") == "xé\U0001F600");
  CHECK(decode_text("\xFE\xFF\0x\0\r\0\n"s, "in") == "x\n");
  CHECK(decode_text("x\0y\0"s, "in") == "xy");
  CHECK(decode_text("caf\xE9 ", "in") == "café ");
  CHECK(parse_refusal("\x1F\x8B\x08\0\0"s) == "not-text 1");
}

}  // namespace
}  // namespace poolwright::test
