"""A namespace whose pods can hold only so many GPUs."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import pulumi
import pulumi_kubernetes as k8s

from ._component import Component, Overrides, plain
from ._spelling import GPU

Amount: TypeAlias = pulumi.Input[int | float | str]

_OBJECTS = (
    "configmaps", "persistentvolumeclaims", "pods", "replicationcontrollers", "resourcequotas", "secrets",
    "services", "services.loadbalancers", "services.nodeports",
)  # fmt: skip


def _text(amount: Amount) -> Any:
    if isinstance(amount, int | float | str):
        return str(amount)
    return pulumi.Output.format("{}", amount)


def _quota_key(resource: str) -> str:
    """The API server accepts any other key for a GPU, and never enforces it."""
    if resource in ("gpu", "gpus") or resource.startswith(("requests.", "limits.")):
        raise ValueError(f'"{resource}" is not a resource; name it as a pod does, such as "{GPU}"')
    # With the prefix, a count of objects would be refused or never enforced.
    return resource if resource in _OBJECTS or resource.startswith("count/") else f"requests.{resource}"


class TeamNamespace(Component):
    """A namespace, a ResourceQuota, and a LimitRange that gives requests to containers that have none.

    Args:
        gpus: Of ``nvidia.com/gpu``, for all of its pods together.
        resources: Other totals, such as ``{"cpu": 64, "memory": "512Gi", "google.com/tpu": 8}``.
            ``nvidia.com/gpu.shared`` is 0 unless it is here.
        max_gpus_per_container: Larger containers are refused.
        namespace: Its name. By default the component's.
    """

    namespace: pulumi.Output[str]  #: Its name. Whatever uses this is created after the quota.

    def __init__(
        self,
        name: str,
        *,
        gpus: pulumi.Input[int],
        resources: Mapping[str, Amount] | None = None,
        max_gpus_per_container: pulumi.Input[int] | None = None,
        namespace: pulumi.Input[str] | None = None,
        overrides: Overrides | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        plain(resources=list(resources) if isinstance(resources, Mapping) else resources)
        if isinstance(gpus, int | float) and (gpus < 0 or gpus % 1):
            raise ValueError(f"`gpus` must be a whole number, 0 or more, not {gpus}")
        if GPU in (resources or {}):
            raise ValueError(f'give "{GPU}" as `gpus`, not in `resources`')
        totals: dict[str, Amount] = {GPU: gpus, f"{GPU}.shared": 0, **(resources or {})}
        hard = {_quota_key(key): _text(totals[key]) for key in sorted(totals)}
        # A quota on CPU or memory refuses a container that requests none.
        limits: dict[str, Any] = {"type": "Container", "default_request": {"cpu": "100m", "memory": "128Mi"}}
        if max_gpus_per_container is not None:
            # Without a default of 0, the maximum is given to every container that asks for no GPU.
            limits |= {"max": {GPU: _text(max_gpus_per_container)}, "default": {GPU: "0"}}
            limits["default_request"][GPU] = "0"

        super().__init__("poolwright:kubernetes:TeamNamespace", name, overrides, opts)
        namespace = name if namespace is None else namespace
        home = self._child(k8s.core.v1.Namespace, "namespace", metadata={"name": namespace})
        metadata = {"name": "team", "namespace": namespace}
        after = pulumi.ResourceOptions(depends_on=[home])
        ranges = self._child(
            k8s.core.v1.LimitRange, "limits", after, metadata=metadata, spec={"limits": [limits]}
        )
        quota = self._child(k8s.core.v1.ResourceQuota, "quota", after, metadata=metadata, spec={"hard": hard})
        # URNs carry the dependency and, unlike ids, are known in a preview.
        self.namespace = pulumi.Output.all(namespace, ranges.urn, quota.urn).apply(lambda known: known[0])
        self._done(namespace=self.namespace)
