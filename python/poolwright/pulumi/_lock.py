"""Keeps pools as they are while prices and poolwright change."""

import os
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .._errors import refusal
from .._fleet import Plan
from .._options import as_number
from .._tuning import Export, Tuning
from ._drift import PoolChange, changes_between, digest_of, with_locked_names
from ._lock_file import State, body_of, read_lock, state_in, write_lock
from ._planned import Choice, choices_of, still_allowed
from ._pools import Form, Pools, check_source, extended, in_order, of_plan, planned, pools_of
from ._sizes import at_full_scale, left_out, runs_on
from ._steering import steered_again
from ._work import Manifest, Work, key_of, simulate


@dataclass(frozen=True, slots=True)
class Lock(Pools):
    """The pools to create, and how they differ from those that were locked."""

    changes: tuple[PoolChange, ...]
    reason: str  #: Why they were kept or changed, as a sentence.
    saving_share: float | None  #: Of the cost, that fresh pools would save. None if it was not measured.


def _intent_of(source: Plan | Export, work: Work) -> str:
    """A digest of what the user decides about the pools. Workloads are no part of it."""
    written = work if isinstance(source, (Plan, Tuning)) else Work.of_export(source)
    return digest_of([type(source).__name__, in_order(written.pools), work.allows_spot])


def _originals(work: Work, steered: Sequence[Manifest]) -> Sequence[Manifest]:
    keys = {key_of(one) for one in steered}
    return in_order(one for one in work.others if key_of(one) in keys)


def _steered(work: Work, state: State) -> Work:
    steered = {key_of(one): one for one in state.workloads}
    others = [steered.pop(key_of(one), one) for one in work.others]
    return replace(work, others=(*others, *steered.values()))


def _stuck(work: Work, state: State) -> set[str]:
    return {*left_out(runs_on(at_full_scale(_steered(work, state)), state.pools))}


def _saving(work: Work, old: State, new: State) -> float:
    def cost_of(state: State) -> float:
        scenario = _steered(work, state).scenario(state.pools)
        return float(simulate(scenario, seeds=3).comparison[0].cost.median)

    before = cost_of(old)
    return 1 - cost_of(new) / before if before else 0


def _choices_for(work: Work, names: Collection[str]) -> list[Choice]:
    """What a plan buys for these workloads alone."""
    full = at_full_scale(work)
    rest = {(one.kind, one.name) for one in full.inspect().workloads if one.name not in names}

    def stays(manifest: Manifest) -> bool:
        kind, namespace, name = key_of(manifest)
        return (kind, f"{namespace or 'default'}/{name}") not in rest

    alone = replace(full, others=tuple(filter(stays, full.others)))
    return choices_of(alone.plan(), alone.inspect())


def _plan_to_keep(
    work: Work, old: State, fresh: State, form: Form, *, same_intent: bool
) -> tuple[State, str]:
    """The least that must change for the input as it is now: nothing, then sizes, then more kinds of node."""
    if not same_intent and not old.choices:  # As when a tuning was locked.
        return fresh, "The input's pools have changed."
    unavoidable = _stuck(work, fresh)
    if same_intent and _stuck(work, old) <= unavoidable:
        return old, "The locked pools are kept."
    cause = "The pods have outgrown the locked pools" if same_intent else "The input's pools have changed"
    choices = old.choices if same_intent else still_allowed(work, old.choices)
    # A pool that is new, or has lost its choices, takes the plan's. A NodePool that was left wide stays so.
    wide = {name for kind, _, name in map(key_of, old.pools) if kind == "NodePool"}
    settled = {one.pool for one in choices} | (wide - {one.pool for one in old.choices})
    chosen_afresh = [one for one in fresh.choices if not same_intent and one.pool not in settled]
    choices = [*choices, *chosen_afresh]
    pools, stuck = planned(work, choices, form)
    if stuck.keys() <= unavoidable:
        return State(pools, (), choices), f"{cause}. The locked types are kept where they are still allowed."
    # A fresh plan may put new pods on GPU nodes beside the old, which would take the taint off a locked pool.
    apart = _choices_for(work, stuck.keys() - unavoidable)
    choices = extended(work, choices, [*dict.fromkeys([*apart, *fresh.choices])], form)
    return State(planned(work, choices, form)[0], (), choices), f"{cause}, and need other instance types."


def _export_to_keep(work: Work, old: State, fresh: State, *, same_intent: bool) -> tuple[State, str]:
    if not same_intent:
        return fresh, "The input's pools have changed."
    workloads = in_order(steered_again(old.originals, old.workloads, work.others))
    kept = State(old.pools, workloads, (), _originals(work, workloads))
    if _stuck(work, kept) <= _stuck(work, fresh):
        return kept, "The locked pools are kept."
    return fresh, "The pods have outgrown the locked pools."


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
    share = as_number("threshold", threshold)
    if share is None or not 0 <= share <= 1:
        raise refusal(
            "bad-option", "this is out of range", "use a share from 0 to 1, such as 0.1", field="threshold"
        )
    path, cloud = Path(path), source.catalog.cloud
    body = read_lock(path)
    if body is not None and (body["form"], body["cloud"]) != (form, cloud):
        message = f"this lock holds {body['form']} on {body['cloud']}, not {form} on {cloud}"
        raise refusal("bad-lock", message, "give each component a lock of its own", file=str(path))
    work = Work.of_input(source._asked)
    pools, choices = of_plan(source, form) if isinstance(source, Plan) else (pools_of(source, form), [])
    fresh = State(pools.manifests, pools.workloads, choices, _originals(work, pools.workloads))
    intent, saving = _intent_of(source, work), None

    if body is None:
        old, state, reason = State(()), fresh, "There was no lock."
    else:
        old, same_intent = state_in(body), body["intent"] == intent
        if isinstance(source, Plan):
            state, reason = _plan_to_keep(work, old, fresh, form, same_intent=same_intent)
        else:
            state, reason = _export_to_keep(work, old, fresh, same_intent=same_intent)
        saving = 0 if in_order(state.pools) == fresh.pools else _saving(work, state, fresh)
        if saving > share:
            state, reason = (
                fresh,
                f"Fresh pools save {saving:.1%}, which is over the threshold of {share:.1%}.",
            )

    state = replace(state, pools=in_order(with_locked_names(state.pools, old.pools, cloud)))
    changes = tuple(changes_between(old.pools, state.pools, cloud))
    result = Lock(cloud, form, tuple(state.pools), tuple(state.workloads), changes, reason, saving)
    new_body = body_of(state, form, cloud, intent)
    if not _tell_pulumi(path, result) and new_body != body:
        write_lock(path, new_body)
    return result
