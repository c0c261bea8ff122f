"""Completes the EC2NodeClasses that NodePools name: their image, their disk and where they launch."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pulumi

from ._groups import cannot_create
from ._pools import Pools

Ids: TypeAlias = pulumi.Input[Sequence[pulumi.Input[str]]]

_DISCOVERY = "karpenter.sh/discovery"
_STAND_IN = [{"tags": {_DISCOVERY: "my-cluster"}}]  # What `export` writes when it is told no cluster.
_EXPORTED_CLASS = "poolwright"  # And the class that it makes for a pool with none.


def class_name(pool: Mapping[str, Any]) -> str:
    reference = pool["spec"]["template"]["spec"]["nodeClassRef"]
    if reference.get("kind", "EC2NodeClass") != "EC2NodeClass":
        why = f"a {reference['kind']} is not for Karpenter's AWS provider"
        field = "spec.template.spec.nodeClassRef"
        raise cannot_create("NodePool", pool["metadata"]["name"], field, why, "name an EC2NodeClass")
    return str(reference["name"])


def _image(name: str, spec: Mapping[str, Any], ami: str | None) -> Any:
    terms = spec.get("amiSelectorTerms")
    family, _, release = terms[0].get("alias", "").partition("@") if terms else ("", "", "latest")
    if release != "latest" or family.startswith("windows"):  # Windows has no other release.
        return terms
    if name == _EXPORTED_CLASS:
        family = ""
    family = family or spec.get("amiFamily", "").lower()
    if ami is None or (family and not ami.startswith(f"{family}@")):
        why = "its image is not pinned, so each new release would replace every node"
        remedy = f'give ami="{family or "al2023"}@VERSION", or pin it in the class'
        raise cannot_create("EC2NodeClass", name, "spec.amiSelectorTerms", why, remedy)
    return [{"alias": ami}]


def _selector(own: Any, ids: Ids | None, cluster_name: pulumi.Input[str]) -> Any:
    if own and own != _STAND_IN:
        return own
    if ids is None:
        return [{"tags": {_DISCOVERY: cluster_name}}]
    return pulumi.Output.all(ids).apply(lambda known: [{"id": one} for one in sorted(known[0])])


def node_classes(
    pools: Pools,
    *,
    cluster_name: pulumi.Input[str],
    ami: str | None,
    subnet_ids: Ids | None,
    security_group_ids: Ids | None,
) -> dict[str, dict[str, Any]]:
    """By name, each with neither a role nor an instance profile."""
    if ami is not None and not re.fullmatch(r"(al2023|al2|bottlerocket)@v\d[\d.]*", ami):
        raise ValueError(f'`ami` must be a pinned alias such as "al2023@v20260903", not {ami!r}')
    given = {one["metadata"]["name"]: one for one in pools.of_kind("EC2NodeClass")}
    classes = {}
    for name in sorted({*given, *map(class_name, pools.of_kind("NodePool"))}):
        manifest: dict[str, Any] = given.get(name, {"metadata": {"name": name}, "spec": {}})
        spec = {k: v for k, v in manifest["spec"].items() if k not in ("role", "instanceProfile")}
        spec["amiSelectorTerms"] = _image(name, spec, ami)
        for field, ids in (("subnet", subnet_ids), ("securityGroup", security_group_ids)):
            spec[f"{field}SelectorTerms"] = _selector(spec.get(f"{field}SelectorTerms"), ids, cluster_name)
        if name not in given or name == _EXPORTED_CLASS:
            # The default of 20Gi holds no training image. Bottlerocket keeps images on its second disk.
            second = spec["amiSelectorTerms"][0].get("alias", "").startswith("bottlerocket@")
            ebs = {"volumeSize": "200Gi", "volumeType": "gp3", "encrypted": True}
            spec.setdefault(
                "blockDeviceMappings", [{"deviceName": f"/dev/xvd{'b' if second else 'a'}", "ebs": ebs}]
            )
        classes[name] = {
            **manifest,
            "apiVersion": "karpenter.k8s.aws/v1",
            "kind": "EC2NodeClass",
            "spec": spec,
        }
    return classes
