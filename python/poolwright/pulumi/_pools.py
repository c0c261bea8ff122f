"""The pools that a plan or an exported configuration stands for."""

import copy
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

from .._errors import InputError, refusal
from .._results import Plan
from .._tuning import Export, Tuning
from . import _planned
from ._planned import UNBOUNDED, Choice
from ._sizes import at_full_scale, sized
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


def planned(work: Work, choices: Sequence[Choice], form: Form) -> tuple[list[Manifest], Mapping[str, str]]:
    """Sized pools for these kinds of node, and what does not run on them."""
    make = {
        "karpenter": _planned.node_pools,
        "node-groups": _planned.node_groups,
        "auto-provisioning": _planned.auto_provisioning,
    }[form]
    return sized(
        at_full_scale(work), [*make(work, choices)], {one.accelerator for one in choices if one.accelerator}
    )


def _of_plan(plan: Plan, form: Form) -> Pools:
    work = Work.of_input(plan._asked)
    pools, stuck = planned(work, _planned.choices_of(plan, work.inspect()), form)
    for share in plan.shares:
        reason = stuck.get(share.workload, "")
        if reason and not any(word in reason.lower() for word in ("quota", "limit", "maximum")):
            raise _refusal(
                f"as {form}, the plan's pools do not run {share.workload}: {reason}",
                "plan with pools of that form",
            )
    return Pools(plan.catalog.cloud, form, in_order(pools), ())


def _of_export(export: Export, form: Form) -> Pools:
    work = Work.of_export(export)
    if form == "node-groups":
        pools = [*_planned.node_groups(work, ())]
        if any(one["spec"]["maxNodes"] == UNBOUNDED for one in pools):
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
    pools = _of_plan(source, form) if isinstance(source, Plan) else _of_export(source, form)
    if not pools.of_kind(_MAIN_KINDS[form]):
        raise _refusal(
            f"there is no {_MAIN_KINDS[form]} to create",
            "give pools of that kind, or workloads that need a node",
        )
    return pools
