"""A result's input as objects, to try other pools on."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import yaml

from .. import _core
from .._calls import translating_failures
from .._decode import decode_result
from .._fleet import Plan
from .._inspection import Inspection
from .._results import Asked
from .._simulation import Simulation
from .._tuning import Export

Manifest: TypeAlias = dict[str, Any]

POOL_KINDS = ("AutoProvisioning", "ClusterConfig", "ComputeClass", "EC2NodeClass", "NodeGroup", "NodePool")


class _Loader(yaml.SafeLoader):
    """To Kubernetes a timestamp is text."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def _objects(document: object) -> Iterator[Manifest]:
    if isinstance(document, dict) and not str(document.get("kind")).endswith("List"):
        yield document
    elif isinstance(document, (dict, list)):
        for item in (document.get("items") or ()) if isinstance(document, dict) else document:
            yield from _objects(item)


def key_of(manifest: Manifest) -> tuple[str, str, str]:
    metadata = manifest.get("metadata") or {}
    return str(manifest["kind"]), str(metadata.get("namespace") or ""), str(metadata.get("name") or "")


@dataclass(frozen=True, slots=True)
class Work:
    pools: tuple[Manifest, ...]
    others: tuple[Manifest, ...]
    tables: tuple[tuple[bytes, bytes], ...]  #: Jobs, loads and spot traces, by name.
    reading: str

    @staticmethod
    def of_export(export: Export) -> "Work":
        objects, tables = [], []
        for file in export.files:
            is_table = file.name.lower().endswith((".csv", ".tsv"))
            found = (
                []
                if is_table
                else [one for text in yaml.load_all(file.text, _Loader) for one in _objects(text)]
            )
            objects += [one for one in found if "kind" in one]
            if not any("kind" in one for one in found):
                tables.append((file.name.encode(), file.text.encode()))
        # The exported tables need no options.
        prices = {key: json.loads(export._asked.reading).get(key) for key in ("region", "spot")}
        catalog = json.loads(export._asked.reading)["catalog"] or [export.catalog.cloud]
        return Work(
            tuple(one for one in objects if one["kind"] in POOL_KINDS),
            tuple(one for one in objects if one["kind"] not in POOL_KINDS),
            tuple(tables),
            json.dumps({"catalog": catalog, **prices}),
        )

    @staticmethod
    def of_input(asked: Asked) -> "Work":
        with translating_failures():
            document = _core.export(asked.sources, asked.reading, "", None)
        return Work.of_export(decode_result(Export, document, _asked=asked))

    @property
    def allows_spot(self) -> bool:
        return json.loads(self.reading)["spot"] is not False

    def scenario(self, pools: Iterable[Manifest]) -> _core.Scenario:
        items = [*pools, *self.others]
        text = json.dumps({"apiVersion": "v1", "kind": "List", "items": items}).encode()
        with translating_failures():
            return _core.Scenario([(b"<pools>", text), *self.tables], self.reading, None, None)

    def plan(self) -> Plan:
        with translating_failures():
            document = self.scenario(self.pools).plan("{}", None)
        return decode_result(Plan, document, _asked=None)

    def inspect(self) -> Inspection:
        return decode_result(Inspection, self.scenario(self.pools).inspect("", None))


def simulate(scenario: _core.Scenario, **options: object) -> Simulation:
    with translating_failures():
        return decode_result(Simulation, scenario.simulate(json.dumps(options), None), configurations={})
