"""The pools that a plan or an exported configuration stands for."""

import copy
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

from .._errors import InputError, refusal
from .._fleet import Plan
from .._tuning import Export, Tuning
from . import _planned
from ._planned import Choice
from ._sizes import at_full_scale, left_out, runs_on, sized
from ._work import Manifest, Work, key_of

Form: TypeAlias = Literal["karpenter", "node-groups", "auto-provisioning"]

_MAIN_KINDS = {"karpenter": "NodePool", "node-groups": "NodeGroup", "auto-provisioning": "AutoProvisioning"}
_CLOUDS = {"karpenter": "aws", "auto-provisioning": "gcp"}


@dataclass(frozen=True, slots=True)
class Pools:
    """Pools as manifests, ready for a component to create."""

    cloud: str
    form: Form
    manifests: tuple[Manifest, ...] = field(repr=False)  #: By kind and name.
    #: Those that a tuning steers to these pools, with their selectors. Create them in place of your own.
    workloads: tuple[Manifest, ...] = field(repr=False)

    def of_kind(self, kind: str) -> list[Manifest]:
        """Copies, which the caller may change."""
        return [copy.deepcopy(one) for one in self.manifests if one["kind"] == kind]


PoolSource: TypeAlias = Plan | Export | Pools


def _refusal(message: str, remedy: str) -> InputError:
    return refusal("bad-option", message, remedy, field="pools")


def _each_once(reason: str) -> str:
    """A simulation gives a reason for each pool, and the groups that are made from one pool share theirs."""
    before, *parts = re.split(r'(?:^|; )(pool "[^"]*"): ', reason)
    pools_by_why: dict[str, list[str]] = {}
    for pool, why in zip(parts[::2], parts[1::2], strict=True):
        pools_by_why.setdefault(why, []).append(pool)
    clauses = [
        f"{first} and {len(others)} more: {why}" if others else f"{first}: {why}"
        for why, (first, *others) in pools_by_why.items()
    ]
    return "; ".join(filter(None, (before, *clauses)))


def in_order(manifests: Iterable[Manifest]) -> tuple[Manifest, ...]:
    """As a lock gives them back, so that a first run and a later one make the same resources."""
    return tuple(json.loads(json.dumps(sorted(manifests, key=key_of), sort_keys=True)))


def check_source(source: object, form: str, cloud: str | None) -> None:
    if hasattr(source, "is_known"):  # An Output has every attribute.
        raise TypeError(
            "the pools are an Output, but they decide which resources exist, so a preview must know them; "
            "call plan or tune with plain values, outside apply"
        )
    if not isinstance(source, (Plan, Export, Pools)):
        raise TypeError(
            f"the pools must be a Plan, a Tuning, an Export or a Lock, not a {type(source).__name__}"
        )
    if form not in get_args(Form):
        raise refusal(
            "bad-option",
            f"{form!r} is not a form of pool",
            f"use one of {', '.join(get_args(Form))}",
            field="form",
        )
    own, wanted = (
        source.cloud if isinstance(source, Pools) else source.catalog.cloud,
        cloud or _CLOUDS.get(form),
    )
    if wanted not in (None, own):
        raise _refusal(f"these pools are for {own}, not {wanted}", f"plan with catalog={wanted!r}")
    if isinstance(source, Pools) and source.form != form:
        raise _refusal(
            f"these pools are locked as {source.form}, not {form}", f"give {form!r} to lock, with a new file"
        )
    if isinstance(source, Plan) and source.unplaced:
        first = source.unplaced[0]
        raise _refusal(
            f"the plan leaves out pods of {first.workload}: {first.reason}",
            "mend that, or take the workload out",
        )


def _checked(pools: Pools) -> Pools:
    if not pools.of_kind(_MAIN_KINDS[pools.form]):
        raise _refusal(
            f"there is no {_MAIN_KINDS[pools.form]} to create",
            "give pools of that kind, or workloads that need a node",
        )
    return pools


def _unbounded(work: Work, choices: Sequence[Choice], form: Form) -> list[Manifest]:
    make = {
        "karpenter": _planned.node_pools,
        "node-groups": _planned.node_groups,
        "auto-provisioning": _planned.auto_provisioning,
    }[form]
    return [*make(work, choices)]


def planned(work: Work, choices: Sequence[Choice], form: Form) -> tuple[list[Manifest], Mapping[str, str]]:
    """Sized pools for these kinds of node, and what does not run on them."""
    models = {one.accelerator for one in choices if one.accelerator}
    return sized(at_full_scale(work), _unbounded(work, choices, form), models)


def extended(work: Work, choices: Sequence[Choice], more: Sequence[Choice], form: Form) -> list[Choice]:
    """With those of `more` that some pod needs. They come last, so that earlier groups keep their names."""
    full = at_full_scale(work)

    def stuck_with(added: Sequence[Choice]) -> set[str]:
        return {*left_out(runs_on(full, _unbounded(work, [*choices, *added], form)))}

    needed = [one for one in more if one not in choices]
    least = stuck_with(needed)
    for choice in needed[::-1]:
        others = [one for one in needed if one != choice]
        if stuck_with(others) <= least:
            needed = others
    return [*choices, *needed]


def of_plan(plan: Plan, form: Form) -> tuple[Pools, list[Choice]]:
    """The pools, and the kinds of node that they were made from."""
    work = Work.of_input(plan._asked)
    full = at_full_scale(work)

    def at_most() -> list[Choice]:
        """A plan buys nothing for a workload that is scaled to zero."""
        return _planned.choices_of(full.plan(), full.inspect())

    choices = _planned.choices_of(plan, work.inspect()) or at_most()
    pools, stuck = planned(work, choices, form)
    if stuck:
        choices = extended(work, choices, at_most(), form)
        pools, stuck = planned(work, choices, form)
        unavoidable = left_out(runs_on(full, work.pools)).keys() - {one.workload for one in plan.shares}
        workloads = {one.name for one in full.inspect().workloads}
        for name, reason in stuck.items():
            if name in unavoidable or any(word in reason.lower() for word in ("quota", "limit", "maximum")):
                continue
            raise _refusal(
                f"as {form}, the plan's pools do not run {name}: {_each_once(reason)}",
                "plan with pools of that form"
                if name in workloads
                else "a plan buys nothing for a table of jobs, so give a tuning",
            )
    return _checked(Pools(plan.catalog.cloud, form, in_order(pools), ())), choices


def _of_export(export: Export, form: Form) -> Pools:
    work = Work.of_export(export)
    if form == "node-groups":
        pools = [*_planned.node_groups(work, ())]
        if any(map(_planned.is_unsized, pools)):
            pools, _ = sized(at_full_scale(work), pools, ())
    else:
        kinds = (
            ("NodePool", "EC2NodeClass")
            if form == "karpenter"
            else ("AutoProvisioning", "ComputeClass", "NodeGroup")
        )
        pools = [one for one in work.pools if one["kind"] in kinds]
    before = Work.of_input(export._asked).others if isinstance(export, Tuning) else work.others
    patched = [one for one in work.others if one not in before]
    return Pools(export.catalog.cloud, form, in_order(pools), in_order(patched))


def pools_of(source: PoolSource, form: Form, cloud: str | None = None) -> Pools:
    """Raises InputError if the source has no pools of this form, or is for another cloud."""
    check_source(source, form, cloud)
    if isinstance(source, Pools):
        return source
    return of_plan(source, form)[0] if isinstance(source, Plan) else _checked(_of_export(source, form))
