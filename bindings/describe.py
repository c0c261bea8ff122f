"""Writes Go's result types and the JSON Schemas of the documents, from Python's result classes.

Run it after a change to a result; a test fails until then.
"""

import dataclasses
import inspect
import json
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import poolwright as pw

ROOT = Path(__file__).resolve().parents[1]
#: By the name in each document's `schema`.
DOCUMENTS: dict[str, type] = {
    "decision": pw.Decision,
    "export": pw.Export,
    "inspection": pw.Inspection,
    "plan": pw.Plan,
    "report": pw.Report,
    "selection": pw.Selection,
    "simulation": pw.Simulation,
    "tuning": pw.Tuning,
    "usage": pw.Usage,
    "verification": pw.Verification,
    "diagnostics": dataclasses.make_dataclass("Diagnostics", [("diagnostics", tuple[pw.Diagnostic, ...])]),
    "trials": dataclasses.make_dataclass("Trials", [("done", float), ("trials", tuple[str, ...])]),
}
_PLAIN = {
    bool: ("boolean", "bool"),
    int: ("integer", "int64"),
    float: ("number", "float64"),
    Decimal: ("number", "Money"),
    str: ("string", "string"),
}
_CAPITALS = {
    "cpu": "CPU",
    "gpu": "GPU",
    "gpus": "GPUs",
    "id": "ID",
    "ip": "IP",
    "mib": "MiB",
    "mig": "MIG",
    "gb": "GB",
    "qos": "QoS",
    "uuid": "UUID",
    "vcpus": "VCPUs",
    "efa": "EFA",
}


def _fields(kind: Any) -> Iterator[tuple[str, Any, str]]:
    """The name, type and comment of each field that is in the document. Only Python joins configurations."""
    sources = [inspect.getsource(one) for one in kind.__mro__ if one.__module__.startswith("poolwright")]
    for field in dataclasses.fields(kind):
        if field.name.startswith("_") or field.name == "configurations":
            continue
        found = re.search(
            rf"((?:^    #: .*\n)*)^    {field.name}: [^#\n]*(?:#: (.*))?", "".join(sources), re.MULTILINE
        )
        comment = found[2] or found[1].replace("#:", "") if found else ""
        yield field.name, field.type, _neutral(comment)


def _neutral(text: str) -> str:
    return re.sub(r"\bNone\b", "Null", " ".join(text.split())).replace("``", "`")


def _summary(kind: Any) -> str:
    """The first paragraph. Later ones are for Python alone."""
    text = (inspect.getdoc(kind) or "").partition("\n\n")[0]
    return "" if text.startswith(f"{kind.__name__}(") else _neutral(text)


def _schema_of(kind: Any, definitions: dict[str, Any], argument: Any = None) -> dict[str, Any]:
    origin, parts = get_origin(kind), get_args(kind)
    if isinstance(kind, TypeVar):
        return _schema_of(argument, definitions)
    if origin in (UnionType, Union):
        return {"anyOf": [_schema_of(parts[0], definitions), {"type": "null"}]}
    if origin in (tuple, Sequence):
        return {"type": "array", "items": _schema_of(parts[0], definitions)}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": _schema_of(parts[1], definitions)}
    if origin is Literal or kind in _PLAIN:  # A later release may add words.
        return {"type": _PLAIN.get(kind, ("string",))[0]}
    own = origin or kind
    name = own.__name__ + "".join(one.__name__.capitalize() for one in parts)
    if name not in definitions:
        properties = {
            key: _schema_of(field, definitions, *parts) | ({"description": comment} if comment else {})
            for key, field, comment in _fields(own)
        }
        described = {"description": _summary(own)} if _summary(own) else {}
        definitions[name] = {
            **described,
            "type": "object",
            "required": [*properties],
            "properties": properties,
        }
    return {"$ref": f"#/$defs/{name}"}


def schemas() -> str:
    """One schema, which picks a definition by the document's `schema`. It allows fields added later."""
    definitions: dict[str, Any] = {}
    choices = [
        {
            "if": {"properties": {"schema": {"const": f"poolwright.{name}/v1"}}},
            "then": _schema_of(kind, definitions),
        }
        for name, kind in DOCUMENTS.items()
    ]
    head = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "The documents of poolwright",
        "type": "object",
        "required": ["schema"],
        "properties": {"schema": {"enum": [f"poolwright.{name}/v1" for name in DOCUMENTS]}},
        "allOf": choices,
    }

    def lines(members: Mapping[str, str], indent: str) -> str:
        inner = ",\n".join(f"{indent}  {json.dumps(key)}: {text}" for key, text in members.items())
        return f"{{\n{inner}\n{indent}}}"

    def compact(members: Mapping[str, Any]) -> dict[str, str]:
        return {key: json.dumps(value) for key, value in members.items()}

    written = {
        name: lines(compact(one) | {"properties": lines(compact(one["properties"]), " " * 6)}, " " * 4)
        for name, one in sorted(definitions.items())
    }
    return lines(compact(head) | {"$defs": lines(written, "  ")}, "") + "\n"


def _go_name(name: str) -> str:
    words = re.findall(r"[A-Z]?[a-z\d]+", name)
    return "".join(_CAPITALS.get(word.lower(), word.capitalize()) for word in words)


def _go_type(kind: Any, structs: dict[str, str]) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if isinstance(kind, TypeVar):
        return "T"
    if origin in (UnionType, Union):
        given = _go_type(parts[0], structs)
        return given if given == "string" or given.startswith(("[]", "map[")) else f"*{given}"
    if origin in (tuple, Sequence):
        return f"[]{_go_type(parts[0], structs)}"
    if origin is Mapping:
        return f"map[string]{_go_type(parts[1], structs)}"
    if origin is Literal or kind in _PLAIN:
        return _PLAIN.get(kind, ("", "string"))[1]
    own = origin or kind
    name = _go_name(own.__name__)
    if name not in structs:
        structs[name] = ""
        body = ["\tdocument"] * (own in DOCUMENTS.values())
        for key, field, comment in _fields(own):
            written = _go_type(field, structs)
            remark = comment.replace("Null", "Empty" if written == "string" else "Nil")
            written = "Autoscaler" if key == "autoscaler" else written  # As options take it.
            body.append(f'\t{_go_name(key)} {written} `json:"{key}"`' + f" // {remark}" * bool(remark))
        summary = f"// {name}: {_summary(own)}\n" * bool(_summary(own))
        structs[name] = (
            f"{summary}type {name}{'[T any]' * bool(parts)} struct {{\n" + "\n".join(body) + "\n}\n"
        )
    return name + "".join(f"[{_go_type(one, structs)}]" for one in parts)


def go_results() -> str:
    structs: dict[str, str] = {}
    for name, kind in DOCUMENTS.items():
        if name != "trials":  # Go runs them in its own process.
            _go_type(pw.Diagnostic if name == "diagnostics" else kind, structs)
    head = "// Code generated by bindings/describe.py. DO NOT EDIT.\n\npackage poolwright\n\n"
    text = head + "\n".join(structs[name] for name in sorted(structs))
    return subprocess.run(["gofmt"], input=text, capture_output=True, text=True, check=True).stdout


def main(argv: Sequence[str]) -> int:
    """With `--check`, it writes nothing, and fails if a file is out of date."""
    files = {ROOT / "docs/documents.schema.json": schemas(), ROOT / "bindings/go/results.go": go_results()}
    stale = [path for path, text in files.items() if not path.exists() or path.read_text() != text]
    for path in stale:
        if "--check" in argv:
            print(
                f"{path.relative_to(ROOT)} is out of date; run .venv/bin/python bindings/describe.py",
                file=sys.stderr,
            )
        else:
            path.write_text(files[path])
    return int(bool(stale) and "--check" in argv)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
