"""Reading and writing a lock: JSON with a version, and a digest that shows damage."""

import json
import os
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .._errors import InputError, refusal
from .._inputs import read_bytes
from ._drift import digest_of
from ._planned import Choice
from ._work import Manifest

SCHEMA = "poolwright.lock/v1"
#: What a lock of that schema holds of each choice. Another key needs another schema.
_CHOICE_KEYS = (
    "pool", "instance_type", "capacity_type", "zone", "reservation", "labels", "accelerator", "nvidia",
    "taintable", "hosts", "twin",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class State:
    pools: Sequence[Manifest]
    workloads: Sequence[Manifest] = ()
    choices: Sequence[Choice] = ()
    originals: Sequence[Manifest] = ()  #: The workloads before they were steered.


def state_in(body: dict[str, Any]) -> State:
    stored = [Choice(**{key: one[key] for key in _CHOICE_KEYS}) for one in body["choices"]]
    choices = [replace(one, labels=tuple((key, value) for key, value in one.labels)) for one in stored]
    return State(body["pools"], body["workloads"], choices, body["originals"])


def body_of(state: State, form: str, cloud: str, intent: str) -> dict[str, Any]:
    """As `read_lock` would give it back."""
    stored = {
        "schema": SCHEMA,
        "form": form,
        "cloud": cloud,
        "intent": intent,
        "pools": state.pools,
        "workloads": state.workloads,
        "choices": [{key: getattr(one, key) for key in _CHOICE_KEYS} for one in state.choices],
        "originals": state.originals,
    }
    body: dict[str, Any] = json.loads(json.dumps(stored))
    return body


def _damaged(path: Path, cause: str) -> InputError:
    remedy = "restore it from version control; or delete it to choose pools afresh, which may replace them"
    return refusal("bad-lock", f"this lock is damaged: {cause}", remedy, file=str(path))


def read_lock(path: Path) -> dict[str, Any] | None:
    """None if there is no such file."""
    if not os.path.lexists(path):
        return None
    try:
        document = json.loads(read_bytes(path))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise _damaged(path, f"it is not JSON ({error})") from None
    schema = document.get("schema") if isinstance(document, dict) else None
    if schema != SCHEMA and str(schema).startswith("poolwright.lock/"):
        raise refusal(
            "newer-lock",
            f"this is a {schema}, and this release reads {SCHEMA}",
            "upgrade poolwright",
            file=str(path),
        )
    if schema != SCHEMA:
        raise _damaged(path, f"its `schema` is not {SCHEMA}")
    body = {key: value for key, value in document.items() if key != "digest"}
    if document.get("digest") != digest_of(body):
        raise _damaged(path, "its content is not what was written, as after an edit or a merge")
    return body


def write_lock(path: Path, body: dict[str, Any]) -> None:
    body = {"schema": SCHEMA, **body}
    text = json.dumps({**body, "digest": digest_of(body)}, indent=2) + "\n"
    target = path.resolve()  # A link stays a link.
    temporary = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        with temporary.open("x", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        message = f"cannot write the lock: {str(error.strerror).lower()}"
        raise refusal(
            "cannot-write", message, "give a path in a folder that you may write to", file=str(path)
        ) from None
    finally:
        if os.path.lexists(temporary):
            temporary.unlink()
