"""The rules of `check` as a Pulumi CrossGuard policy pack. See docs/pulumi.md."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

from ._check import check
from ._errors import InputError
from ._extras import need
from ._inputs import Input
from ._options import Catalog
from ._report import Finding, Report
from ._report_tables import cost_lines

need("pulumi_policy", "poolwright.policy", extra="policy")

import pulumi_policy as crossguard  # noqa: E402
from pulumi_policy import proxy  # noqa: E402

__all__ = ["policies"]

_STACK = "<stack>"  #: What messages call the document that is made of the resources.
_UNKNOWNS = {value for name, value in vars(proxy).items() if name.startswith("UNKNOWN_")}

_Violation = tuple[str, str | None]  #: A message, and the URN that it is about.


def _masked(value: object) -> object:
    """As a preview shows it. Values are taken from under the SDK's proxies, which unwrap secrets, and which
    end the whole policy at the first unknown."""
    if isinstance(value, crossguard.Secret):
        return "[secret]"
    if isinstance(value, Mapping):
        fields = value if isinstance(value, dict) else value["__target"]
        return {key: _masked(item) for key, item in fields.items()}
    if isinstance(value, list):
        return [_masked(item) for item in value]
    if isinstance(value, str):
        return proxy.UNKNOWN_STRING_VALUE if value in _UNKNOWNS else value
    return value if isinstance(value, (int, float)) else None  # An asset or an archive.


def _state(resource: crossguard.PolicyResource, inputs: object) -> dict[str, object]:
    return {
        "urn": resource.urn,
        "type": resource.resource_type,
        "inputs": inputs,
        "parent": resource.parent and resource.parent.urn,
        "provider": resource.provider and resource.provider.urn,
        "dependencies": [one.urn for one in resource.dependencies],
        "ignoreChanges": list(resource.opts.ignore_changes),
    }


class _Stack:
    """A state document with a line for each resource, so that a place gives a URN."""

    def __init__(self, resources: Iterable[crossguard.PolicyResource], inputs: Mapping[str, object]) -> None:
        owned = sorted((one for one in resources if one.urn in inputs), key=lambda one: one.urn)
        self._urns = {line: one.urn for line, one in enumerate(owned, 2)}
        lines = ",\n".join(json.dumps(_state(one, inputs[one.urn])) for one in owned)
        self._text = f'{{"version": 3, "deployment": {{"resources": [\n{lines}\n]}}}}'
        self.name = _STACK

    def read(self) -> str:
        return self._text

    def urn_at(self, file: str | None, line: int | None) -> str | None:
        return self._urns.get(line or 0) if file == _STACK else None

    def violations(self, findings: Iterable[Finding]) -> Iterator[_Violation]:
        for finding in findings:
            for one in (finding, *finding.also):
                message = f"[{finding.rule}] {one.object}: {finding.message}. Fix: {finding.fix}."
                yield message, self.urn_at(one.file, one.line)


def _errors(stack: _Stack, outcome: Report | InputError) -> Iterator[_Violation]:
    if isinstance(outcome, InputError):
        yield from ((one.text, stack.urn_at(one.file, one.line)) for one in outcome.diagnostics)
    else:
        yield from stack.violations(one for one in outcome.findings if one.severity == "error")


def _advice(stack: _Stack, outcome: Report | InputError) -> Iterator[_Violation]:
    if isinstance(outcome, InputError):
        return
    yield from stack.violations(one for one in outcome.findings if one.severity == "warning")
    for note in outcome.not_modelled:
        message = ": ".join(filter(None, (note.object, note.field, note.message)))
        yield f"[not-modelled] {message}", stack.urn_at(note.file, note.line)
    if outcome.cost:
        yield "[cost] " + "; ".join(" ".join(line) for line in cost_lines(outcome.cost)), None


def policies(
    *inputs: Input,
    catalog: Catalog = None,
    region: str | None = None,
    spot: bool | None = None,
    ignore: str | Iterable[str] = (),
    budget_per_hour: float | Decimal | None = None,
) -> list[crossguard.Policy]:
    """The policies for a `pulumi_policy.PolicyPack`. Errors stop an update; the rest is advice.

    Args:
        inputs: What to read beside the stack, such as an Overrides manifest.
        catalog: As for `check`.
        region: As for `check`.
        spot: As for `check`.
        ignore: As for `check`.
        budget_per_hour: As for `check`.
    """
    recorded: dict[str, object] = {}
    outcomes: dict[str, Report | InputError] = {}
    options: dict[str, Any] = {
        "catalog": catalog,
        "region": region,
        "spot": spot,
        "budget_per_hour": budget_per_hour,
    }

    # A stack policy is given outputs, with secrets in the clear. Only a remediation sees the inputs, and
    # which of them are secret. This one changes nothing.
    def record(args: crossguard.ResourceValidationArgs) -> None:
        recorded[args.urn] = _masked(args.props)

    def judge(select: Callable[[_Stack, Report | InputError], Iterator[_Violation]]) -> Any:
        def validate(args: crossguard.StackValidationArgs, report: crossguard.ReportViolation) -> None:
            if not recorded:
                report("nothing was checked: leave poolwright-inputs at the level `remediate`", None)
                return
            stack: Any = _Stack(args.resources, recorded)
            text = stack.read()
            if text not in outcomes:
                try:
                    outcomes[text] = check(stack, *inputs, ignore=ignore, **options)
                except InputError as error:
                    outcomes[text] = error
            for message, urn in select(stack, outcomes[text]):
                report(message, urn)

        return validate

    level = crossguard.EnforcementLevel
    return [
        crossguard.ResourceValidationPolicy(
            "poolwright-inputs",
            "Reads each resource's inputs, and changes none.",
            remediate=record,
            enforcement_level=level.REMEDIATE,
        ),
        crossguard.StackValidationPolicy(
            "poolwright-errors", "Pools and pods work, within the budget.", judge(_errors), level.MANDATORY
        ),
        crossguard.StackValidationPolicy(
            "poolwright-advice", "Cost, waste, and what was not checked.", judge(_advice), level.ADVISORY
        ),
    ]
