"""Amounts, money and lists, as tables show them."""

from collections.abc import Mapping, Sequence
from decimal import ROUND_FLOOR, Decimal

from ._layout import Row, Section

MOST_ROWS = 20


def prose(head: str, body: str) -> Row:
    return [head], body.split(" ")


def bullets(title: str, lines: Sequence[str], most: int = MOST_ROWS) -> Section:
    more = [f"and {len(lines) - most:,} more: see -o json"] if len(lines) > most else []
    return Section(title, [prose("-", line) for line in [*lines[:most], *more]])


def listed(items: Sequence[str], most: int | None = None) -> list[str]:
    shown = items[:most]
    more = [f"and {len(items) - len(shown)} more"] if len(items) > len(shown) else []
    return [*(f"{item}," for item in shown[:-1]), *shown[-1:], *more]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def show_amount(resource: str, amount: int) -> str:
    if resource == "cpu":
        return f"{Decimal(amount) / 1000:f}"
    if resource in ("memory", "ephemeral-storage") or resource.startswith("hugepages-"):
        for power, suffix in ((30, "Gi"), (20, "Mi")):
            if amount >= 2**power:
                return f"{amount / 2**power:.2f}".rstrip("0").rstrip(".") + suffix
    return str(amount)


def show_amounts(amounts: Mapping[str, int]) -> list[str]:
    return [f"{name} {show_amount(name, amount)}" for name, amount in amounts.items()]


def short_name(resource: str) -> str:
    return {"nvidia.com/gpu": "GPUs", "google.com/tpu": "TPUs", "ephemeral-storage": "disk"}.get(
        resource, resource
    )


def accelerators(model: str | None, count: int) -> str:
    if model is None:
        return ""
    return model if "-1of" in model else f"{count} x {model}"


def dollars(amount: Decimal) -> str:
    return f"{'-' * (amount < 0)}${abs(amount):,.2f}"


def hourly(price: Decimal, *, estimated: bool = False) -> str:
    return f"{'~' * estimated}${price:,.4f}"


def show_bound(bound: Decimal, cost: Decimal) -> str:
    """Rounded down, to stay true, unless it is the cost that is shown beside it."""
    return hourly(bound if bound == cost else bound.quantize(Decimal("0.0001"), ROUND_FLOOR))


def bill(price: Decimal) -> str:
    return f"{hourly(price)} an hour, ${price * 730:,.0f} a month"


def span(seconds: float) -> str:
    """In its two largest units, rounded down: `45s`, `3m 10s`, `2d 4h`."""
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    parts = [*zip((*divmod(hours, 24), minute, second), "dhms", strict=True)]
    first = next((k for k, (count, _) in enumerate(parts) if count), None)
    if first is None:
        return "0s"
    return " ".join(f"{count:,}{unit}" for count, unit in parts[first : first + 2] if count)


def autoscaler_title(name: str, *, approximate: bool) -> str:
    titles = {
        "karpenter": "Karpenter",
        "cluster-autoscaler": "Cluster Autoscaler",
        "gke": "GKE",
        "node-per-pod": "One node per pod",
    }
    return titles.get(name, name) + " (approximate)" * approximate
