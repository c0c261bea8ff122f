"""Writes resources as the documents of `pulumi preview --json --show-sames` and `pulumi stack export`."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
SIGNATURE, SECRET = "4dabf18193072939515e22adb298388d", "1b47061264138c4ac30d75fd1eb44270"

#: The type token, the name and the inputs, as Pulumi's mocks record them.
Resource = tuple[str, str, dict[str, Any]]


def secret(value: Any) -> dict[str, Any]:
    return {SIGNATURE: SECRET, "value": value}


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        is_secret = value.get(SIGNATURE) == SECRET
        return "[secret]" if is_secret else {key: _masked(item) for key, item in value.items()}
    return [_masked(item) for item in value] if isinstance(value, list) else value


def _state(resource: Resource) -> dict[str, Any]:
    token, name, inputs = resource
    return {"urn": f"urn:pulumi:dev::ml::{token}::{name}", "custom": True, "type": token, "inputs": inputs}


def state_of(resources: Iterable[Resource]) -> dict[str, Any]:
    return {"version": 3, "deployment": {"manifest": {}, "resources": [_state(one) for one in resources]}}


def preview_of(resources: Iterable[Resource], before: Iterable[Resource] = ()) -> dict[str, Any]:
    """The preview of going from `before` to `resources`."""
    old, new = ({one["urn"]: _masked(one) for one in map(_state, side)} for side in (before, resources))
    steps = []
    for urn in {**new, **old}:
        op = "create" if urn not in old else "delete" if urn not in new else "update"
        states = {key: side[urn] for key, side in (("oldState", old), ("newState", new)) if urn in side}
        steps.append({"op": "same" if old.get(urn) == new.get(urn) else op, "urn": urn, **states})
    return {"steps": steps, "duration": 1, "changeSummary": dict(Counter(step["op"] for step in steps))}
