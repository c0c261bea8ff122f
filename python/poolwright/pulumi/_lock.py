"""Keeps pools as they are while prices and poolwright change."""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from .._calls import as_number
from .._errors import refusal
from .._results import Plan
from .._tuning import Export
from ._drift import PoolChange, changes_between, digest_of
from ._lock_file import SCHEMA, read_lock, write_lock
from ._planned import Choice, choices_of
from ._pools import Form, Pools, check_source, in_order, planned, pools_of
from ._sizes import at_full_scale, left_out, runs_on
from ._work import Manifest, Work, key_of, simulate

_PRICES = ("Overrides", "NodeOverlay")


@dataclass(frozen=True, slots=True)
class Lock(Pools):
    """The pools to create, and how they differ from those that were locked."""

    changes: tuple[PoolChange, ...]
    reason: str  #: Why they were kept or changed, as a sentence.
    saving: float | None  #: What fresh pools would save, as a share of the cost. None if it was not measured.


@dataclass(frozen=True, slots=True)
class _State:
    pools: Sequence[Manifest]
    workloads: Sequence[Manifest] = ()
    choices: Sequence[Choice] = ()


def _state_in(body: dict[str, Any]) -> _State:
    choices = [Choice(**one | {"labels": tuple(map(tuple, one["labels"]))}) for one in body["choices"]]
    return _State(body["pools"], body["workloads"], choices)


def _intent_of(source: Plan | Export, work: Work) -> str:
    """A digest of what the user decides about the pools. A tuning's depend on all of its work."""
    rest = [] if isinstance(source, Plan) else [one for one in work.others if one["kind"] not in _PRICES]
    tables = [] if isinstance(source, Plan) else sorted(text.decode() for _, text in work.tables)
    return digest_of([in_order(work.pools), in_order(rest), tables])


def _saving(work: Work, old: _State, new: _State) -> float:
    def cost_of(state: _State) -> float:
        patched = {key_of(one): one for one in state.workloads}
        scenario = work.scenario(state.pools, [patched.get(key_of(one), one) for one in work.others])
        return float(simulate(scenario, seeds=3).comparison[0].cost.median)

    before = cost_of(old)
    return 1 - cost_of(new) / before if before else 0


def _made_to_fit(
    work: Work, old: _State, fresh: _State, form: Form, *, same_intent: bool
) -> tuple[_State, str]:
    """The least that must change for the input as it is now: nothing, then sizes, then more kinds of node."""
    full = at_full_scale(work)
    unavoidable = left_out(runs_on(full, fresh.pools)).keys()
    if same_intent and left_out(runs_on(full, old.pools)).keys() <= unavoidable:
        return old, "The locked pools are kept."
    cause = "The pods have outgrown the locked pools" if same_intent else "The input's pools have changed"
    pools, stuck = planned(work, old.choices, form)
    if stuck.keys() <= unavoidable:
        return _State(pools, (), old.choices), f"{cause}. The locked instance types are kept."
    both = sorted({*old.choices, *fresh.choices})
    return _State(planned(work, both, form)[0], (), both), f"{cause}, and need more instance types."


def _tell_pulumi(path: Path, result: Lock) -> bool:
    """Returns whether this is a preview."""
    pulumi = sys.modules.get("pulumi")
    if pulumi is None or pulumi.runtime.settings.get_monitor() is None:
        return False
    for change in result.changes:
        log = pulumi.log.warn if change.effect in ("recreates-nodes", "replaces") else pulumi.log.info
        log(f"{path}: {change}. {result.reason}")
    return bool(pulumi.runtime.is_dry_run())


def lock(path: str | os.PathLike[str], source: Plan | Export, form: Form, *, threshold: float = 0.1) -> Lock:
    """The pools that are in the lock, unless the input has outgrown them or fresh ones would save enough.

    It writes the file if it is absent or the pools change, but not in a preview. Commit it.

    Args:
        path: The lock file.
        source: A plan, a tuning or an export, made from today's input and prices.
        form: Which component the pools are for.
        threshold: The share of the cost that fresh pools must save. At 1, no price changes a pool.

    Raises:
        InputError: If the file is damaged, is of a newer release, or holds pools of another form or cloud.
            It is then left as it is.
    """
    check_source(source, form, None)
    if not isinstance(source, (Plan, Export)):
        raise TypeError("the source is locked already; give the plan or the tuning")
    if not 0 <= (as_number("threshold", threshold) or 0) <= 1:
        raise refusal(
            "bad-option", "this is out of range", "use a share from 0 to 1, such as 0.1", field="threshold"
        )
    path, cloud = Path(path), source.catalog.cloud
    body = read_lock(path)
    if body is not None and (body["form"], body["cloud"]) != (form, cloud):
        message = f"this lock holds {body['form']} on {body['cloud']}, not {form} on {cloud}"
        raise refusal("bad-lock", message, "give each component a lock of its own", file=str(path))
    pools, work = pools_of(source, form), Work.of_input(source._asked)
    fresh = _State(
        pools.manifests,
        pools.workloads,
        choices_of(source, work.inspect()) if isinstance(source, Plan) else (),
    )
    intent, saving = _intent_of(source, work), None

    if body is None:
        old, state, reason = _State(()), fresh, "There was no lock."
    else:
        old, same_intent = _state_in(body), body["intent"] == intent
        if isinstance(source, Plan):
            state, reason = _made_to_fit(work, old, fresh, form, same_intent=same_intent)
        else:
            state, reason = (
                (old, "The locked pools are kept.") if same_intent else (fresh, "The input has changed.")
            )
        saving = 0 if in_order(state.pools) == fresh.pools else _saving(work, state, fresh)
        if saving > threshold:
            state, reason = (
                fresh,
                f"Fresh pools save {saving:.1%}, which is over the threshold of {threshold:.1%}.",
            )

    state = replace(state, pools=in_order(state.pools))
    changes = tuple(changes_between(old.pools, state.pools, cloud))
    result = Lock(cloud, form, tuple(state.pools), tuple(state.workloads), changes, reason, saving)
    stored = {"pools": state.pools, "workloads": state.workloads, "choices": [*map(asdict, state.choices)]}
    new_body = json.loads(
        json.dumps({"schema": SCHEMA, "form": form, "cloud": cloud, "intent": intent, **stored})
    )
    if not _tell_pulumi(path, result) and new_body != body:
        write_lock(path, new_body)
    return result
