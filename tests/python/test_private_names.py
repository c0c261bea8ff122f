"""Each folder is compiled as one file, where a private function could take another file's calls unnoticed."""

import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[2]
# clang-format starts what is at namespace scope, and nothing else, in the first column.
FUNCTION = re.compile(r"^(?!static_assert)[\w\[][^=(\n]*[ *&](\w+)\(", re.MULTILINE)
PRIVATE = re.compile(r"^namespace \{$.*?^\}  // namespace$", re.MULTILINE | re.DOTALL)


def clashes(sources, headers):
    """Private functions of `sources` whose name another of them, or a header, also has."""
    owners = defaultdict(set)
    for name, text in (sources | headers).items():
        for function in FUNCTION.findall(text):
            owners[function].add(name)
    return sorted(
        f"{function} in {name} and {other}"
        for name, text in sources.items()
        for function in set(FUNCTION.findall("\n".join(PRIVATE.findall(text))))
        for other in owners[function] - {name}
    )


def texts(paths):
    return {str(path.relative_to(ROOT)): path.read_text() for path in paths}


def included(sources):
    """The project's headers that `sources` reach."""
    found, pending = {}, list(sources.values())
    while pending:
        for name in re.findall(r'^#include ["<](.+\.hpp)[">]', pending.pop(), re.MULTILINE):
            paths = (ROOT / folder / name for folder in ("include", "src", "tests"))
            for header, text in texts(path for path in paths if path.exists()).items():
                if header not in found:
                    found[header] = text
                    pending.append(text)
    return found


def test_a_clash_is_found():
    private = "namespace {\nconst Node& size(int count) {\n  return other(count);\n}\n}  // namespace\n"
    assert clashes({"a": private, "b": "int other(int);\n"}, {}) == []
    assert clashes({"a": private}, {"h": "inline int size(long count);\n"}) == ["size in a and h"]


def test_private_functions_have_names_of_their_own():
    found = []
    for folder in [*ROOT.glob("src/*"), *ROOT.glob("tests/*")]:
        sources = texts(folder.glob("*.cpp"))
        found += clashes(sources, included(sources))
    assert not found, "rename one of each:\n" + "\n".join(found)
