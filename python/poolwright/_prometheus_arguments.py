"""The options that make `usage` query a live Prometheus."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._errors import refusal

if TYPE_CHECKING:
    from ._prometheus import Prometheus

TOKEN_VARIABLE = "POOLWRIGHT_PROMETHEUS_TOKEN"
_LONGEST_TOKEN = 1 << 16

#: By the library's name for each option.
PROMETHEUS_FLAGS = {
    **{name: f"--{name}" for name in ("start", "end", "last", "step", "timeout", "retries")},
    "ca_file": "--ca-file",
    "headers": "--header",
    "labels": "--label",
    "queries": "--query",
    "token": f"--token-file or ${TOKEN_VARIABLE}",
    "token_file": "--token-file",
    "url": "--prometheus",
}


def add_prometheus(verb: argparse.ArgumentParser) -> None:
    add = verb.add_argument_group(
        "a live Prometheus",
        "A WHEN is such as 2026-03-01T09:30:00Z. A TIME is seconds, or such as 90m, 12h or 30d.",
    ).add_argument
    add("--prometheus", metavar="URL", help="the server to query, with any path prefix")
    add("--last", metavar="TIME", help="how long before the end to start (default 7d)")
    add("--start", metavar="WHEN", help="in place of --last")
    add("--end", metavar="WHEN", help="default: now")
    add("--step", metavar="TIME", help="between points (default 30s)")
    add(
        "--label",
        dest="labels",
        action="append",
        metavar="NAME=VALUE",
        help="only series with this label, such as exported_namespace=ml; repeat it",
    )
    add(
        "--query",
        dest="queries",
        action="append",
        metavar="PROMQL",
        help="in place of the DCGM metrics of utilisation and memory; repeat it",
    )
    add("--token-file", metavar="FILE", help=f"holds a bearer token (default: ${TOKEN_VARIABLE})")
    add(
        "--header",
        dest="headers",
        action="append",
        metavar="NAME=VALUE",
        help="an HTTP header that is no secret, such as X-Scope-OrgID=team; repeat it",
    )
    add("--ca-file", metavar="FILE", help="the certificates to trust (default: the system's)")
    add("--timeout", metavar="TIME", help="for each request (default 150s)")
    add("--retries", type=int, metavar="N", help="of a request whose failure may pass (default 3)")


def _pairs(option: str, texts: list[str]) -> list[tuple[str, str]]:
    """Not an argparse type, whose errors quote the value."""
    parts = [text.partition("=") for text in texts]
    if not all(equals for _, equals, _ in parts):
        raise refusal("bad-option", "there is no =", "write NAME=VALUE", field=option)
    return [(name, value) for name, _, value in parts]


def _token(file: str | None) -> str | None:
    if file is None:
        return os.environ.get(TOKEN_VARIABLE) or None
    try:
        with Path(file).open("rb") as stream:
            content = stream.read(_LONGEST_TOKEN + 1)
        if len(content) <= _LONGEST_TOKEN:
            return content.decode("utf-8-sig", errors="replace")
        cause = "it is too long for a token"
    except OSError as error:
        cause = str(error.strerror).lower()
    # The path is not shown, as a user may have given the token itself.
    remedy = "name a file that holds the token"
    raise refusal("bad-option", f"cannot read the file: {cause}", remedy, field="token_file")


def prometheus_of(args: argparse.Namespace) -> "Prometheus | None":
    from ._prometheus import Prometheus

    names = [name for name in PROMETHEUS_FLAGS if name not in ("url", "token")]
    given: dict[str, Any] = {name: value for name in names if (value := getattr(args, name)) is not None}
    if args.prometheus is None:
        if given:
            remedy = "add --prometheus URL, or leave it out"
            raise refusal("bad-option", "this is for a live server", remedy, field=next(iter(given)))
        return None
    labels: dict[str, list[str]] = {}
    for name, value in _pairs("labels", given.pop("labels", [])):
        labels.setdefault(name, []).append(value)
    headers = dict(_pairs("headers", given.pop("headers", [])))
    if any(name.lower().endswith("authorization") for name in headers):
        remedy = f"use --token-file or ${TOKEN_VARIABLE}"
        raise refusal("bad-option", "other users can see a command's arguments", remedy, field="headers")
    token = _token(given.pop("token_file", None))
    return Prometheus(args.prometheus, labels=labels, headers=headers, token=token, **given)
