"""The folders of src are layers, in the order that docs/architecture.md lists them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
LAYERS = re.findall(r"^\| `src/(\w+)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


def forbidden_includes(text, allowed):
    """The headers that `text` includes from layers outside `allowed`, or by a path that hides its layer."""
    return [
        header
        for mark, header in re.findall(r'^\s*#\s*include\s*(["<])([^">]+)', text, re.MULTILINE)
        if (folder := header.partition("/")[0]) not in allowed and (mark == '"' or folder in LAYERS)
    ]


def test_an_upward_include_is_found():
    headers = ["<vector>", '"model/names.hpp"', '"plan/tree.hpp"', "<plan/dive.hpp>", '"../plan/deal.hpp"']
    text = "".join(f"#include {header}\n" for header in headers)
    assert forbidden_includes(text, ["model"]) == ["plan/tree.hpp", "plan/dive.hpp", "../plan/deal.hpp"]


def test_each_folder_is_listed_once():
    assert sorted(LAYERS) == sorted({path.parent.name for path in ROOT.glob("src/*/*pp")})


def test_no_file_includes_a_higher_layer():
    found = [
        f"{path.relative_to(ROOT)} includes {header}"
        for rank, layer in enumerate(LAYERS, 1)
        for path in ROOT.glob(f"src/{layer}/*pp")
        for header in forbidden_includes(path.read_text(), LAYERS[:rank])
    ]
    assert found == []


def test_public_headers_include_no_layer():
    for path in ROOT.glob("include/**/*.h*"):
        assert forbidden_includes(path.read_text(), []) == [], path
