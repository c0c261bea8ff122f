"""Checks recorded inputs, which mocks do not: against the SDKs' input types, or Karpenter's CRDs."""

import enum
import importlib
import inspect
import sys
import typing
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import jsonschema
import pulumi
import yaml
from pulumi import _types

from pulumi_mocks import UNKNOWN, Recorded
from support import shared

CRDS = {
    "kubernetes:karpenter.sh/v1:NodePool": "karpenter.sh_nodepools.yaml",
    "kubernetes:karpenter.k8s.aws/v1:EC2NodeClass": "karpenter.k8s.aws_ec2nodeclasses.yaml",
}
NO_SCHEMA = {"kubernetes:cloud.google.com/v1:ComputeClass"}


def _arguments_of(token: str) -> type:
    package, module, kind = token.split(":")
    if package == "pulumi":
        return importlib.import_module(f"pulumi_{kind}").ProviderArgs
    if package == "kubernetes":
        group, version = module.split("/")
        module = f"{group.partition('.')[0]}.{version}"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        found = importlib.import_module(f"pulumi_{package.replace('-', '_')}.{module.partition('/')[0]}")
        return getattr(found, f"{kind}InitArgs", None) or getattr(found, f"{kind}Args")


@cache
def _fields(kind: type) -> dict[str, tuple[Any, bool]]:
    """By the name that is sent: each one's type, and whether it is required."""
    scope = vars(sys.modules[kind.__module__])
    parameters = inspect.signature(kind).parameters
    return {
        sent: (typing.get_type_hints(field.fget, scope)["return"], parameters[name].default is not None)
        for name, sent, field in _types._py_properties(kind)
    }


def _choices(hint: Any) -> list[Any]:
    """The types that a value may have, without the ways in which Input wraps them."""
    if typing.get_origin(hint) is typing.Union:
        return [choice for one in typing.get_args(hint) for choice in _choices(one)]
    wrapper = getattr(typing.get_origin(hint), "__name__", "") in ("Awaitable", "Output")
    return [] if wrapper or hint is type(None) or hint is pulumi.Output else [hint]


def _against(kind: Any, value: Any, path: str) -> Iterator[str]:
    origin = typing.get_origin(kind)
    if kind is Any:
        return
    if origin is Sequence and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _mismatches(typing.get_args(kind)[0], item, f"{path}[{index}]")
    elif origin is Mapping and isinstance(value, dict):
        for key, item in value.items():
            yield from _mismatches(typing.get_args(kind)[1], item, f"{path}.{key}")
    elif _types.is_input_type(kind) and isinstance(value, dict):
        fields = _fields(kind)
        yield from (f"{path}.{key}: no such field" for key in value if key not in fields)
        for key, (hint, required) in fields.items():
            if key in value:
                yield from _mismatches(hint, value[key], f"{path}.{key}")
            elif required:
                yield f"{path}.{key}: missing"
    elif origin is typing.Literal:
        if value not in typing.get_args(kind):
            yield f"{path}: {value!r} is not {kind}"
    elif isinstance(kind, enum.EnumMeta):
        if value not in [one.value for one in kind]:
            yield f"{path}: {value!r} is not a {kind.__name__}"
    elif type(value) is not kind and (kind, type(value)) != (float, int):
        yield f"{path}: {value!r} is not a {getattr(kind, '__name__', kind)}"


def _mismatches(hint: Any, value: Any, path: str) -> list[str]:
    if value == UNKNOWN:
        return []
    choices = _choices(hint)
    # Azure's SDK takes any string beside an enum, which would hide a wrong one.
    choices = [one for one in choices if isinstance(one, enum.EnumMeta)] or choices
    return min((list(_against(one, value, path)) for one in choices), key=len)


def _closed(schema: Any) -> Any:
    """An API server drops a field that the CRD lacks; here that is a fault."""
    schema = dict(schema)
    if "properties" in schema:
        schema["properties"] = {key: _closed(one) for key, one in schema["properties"].items()}
        schema["required"] = [
            k for k in schema.get("required", []) if "default" not in schema["properties"][k]
        ]
        schema.setdefault("additionalProperties", False)
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _closed(schema[key])
    return schema


@cache
def _validator(token: str) -> jsonschema.Draft7Validator:
    crd = yaml.safe_load(shared(f"data/crds/{CRDS[token]}").read_text())
    (version,) = [one for one in crd["spec"]["versions"] if one["name"] == "v1"]
    return jsonschema.Draft7Validator(_closed(version["schema"]["openAPIV3Schema"]))


def faults(resource: Recorded) -> list[str]:
    """Skips the test if it needs a CRD that is absent. A CRD's CEL rules are not run."""
    if not resource.custom or resource.token in NO_SCHEMA:
        return []
    if resource.token in CRDS:
        errors = _validator(resource.token).iter_errors(resource.inputs)
        return [
            f"{resource.name}{one.json_path[1:]}: {one.message}" for one in errors if one.instance != UNKNOWN
        ]
    inputs = resource.inputs
    if resource.token.startswith("pulumi:providers:"):  # The SDK adds these, and sends the rest as JSON.
        inputs = {key: value for key, value in inputs.items() if key in ("context", "kubeconfig")}
    return _mismatches(_arguments_of(resource.token), inputs, resource.name)
