"""Puts objects on the control plane, and gets verdicts from it that do not depend on timing."""

import re
import uuid
from collections import Counter
from collections.abc import Iterable

from . import manifests
from .api import Api, ApiError, collection, path_of, wait_for
from .manifests import Manifest

POLICIES = ("Namespace", "PriorityClass", "LimitRange", "ResourceQuota")  # In the order of creation.
MARKER = "example.com/marker"


def reasons_in(message: str) -> Counter[str]:
    """How many nodes gave each reason, from a message such as `0/3 nodes are available: 2 this, 1 that.`"""
    listed = message.partition("available: ")[2].partition(". ")[0].removesuffix(".")
    return Counter({reason: int(nodes) for nodes, reason in re.findall(r"(\d+) ([^,]+)", listed)})


def _refusal(pod: Manifest) -> str:
    conditions = pod["status"].get("conditions", [])
    return next((one["message"] for one in conditions if one.get("reason") == "Unschedulable"), "")


def _tried(pod: Manifest) -> bool:
    return "nodeName" in pod["spec"] or bool(_refusal(pod))


class Cluster:
    def __init__(self, api: Api) -> None:
        self._api = api

    def add_policies(self, objects: Iterable[Manifest]) -> None:
        """Creates those of the objects that admission reads. They outlive `clear`."""
        policies = [one for one in objects if one["kind"] in POLICIES]
        for policy in sorted(policies, key=lambda one: POLICIES.index(one["kind"])):
            try:
                self._api.create(policy)
            except ApiError as error:
                if error.code != 409:
                    raise
        for quota in (one for one in policies if one["kind"] == "ResourceQuota"):
            wait_for("a quota to be counted", lambda quota=quota: self._is_unused(quota))

    def _is_unused(self, quota: Manifest) -> bool:
        return set(self._api.get(path_of(quota))["status"].get("used", {}).values()) == {"0"}

    def set_up(self, nodes: Iterable[Manifest], running: Iterable[Manifest] = ()) -> None:
        """Returns once the scheduler knows these nodes, and the pods that are bound to them."""
        for one in (*nodes, *running):
            self.create(one)
        # It learns of nodes in order, and of pods too, so it has seen them all when it binds one more pod to
        # one more node. That node is in no topology domain, and its taint keeps every other pod off.
        name = f"marker-{uuid.uuid4().hex}"
        taint = {"key": MARKER, "effect": "NoSchedule"}
        self.create(manifests.node(name, {MARKER: name}, {"pods": 1}, [taint]))
        spec = manifests.pod_spec(nodeSelector={MARKER: name}, tolerations=[manifests.toleration(taint)])
        marker = manifests.pod("default", name, {}, spec)
        self.create(marker)
        wait_for("the scheduler", lambda: "nodeName" in self._api.get(path_of(marker))["spec"])

    def create(self, manifest: Manifest, *, dry_run: bool = False) -> None:
        """Raises `ApiError` if it is refused."""

        def created() -> bool:
            try:
                self._api.create(manifest, dry_run=dry_run)
            except ApiError as error:
                # Admission reads policies from a cache, which may be a moment behind.
                if re.search("status unknown for quota|no PriorityClass with name", error.message):
                    return False
                raise
            return True

        wait_for("admission to learn of a policy", created)

    def refusal_to_admit(self, pod: Manifest) -> str:
        """The API server's message, or nothing if it would admit the pod."""
        try:
            self.create(pod, dry_run=True)
        except ApiError as error:
            return error.message
        return ""

    def first_verdict(self, pod: Manifest) -> str:
        """Creates the pod. Returns why the scheduler left it pending, or nothing if it bound it."""
        self.create(pod)
        found = wait_for("a verdict", lambda: _tried(now := self._api.get(path_of(pod))) and now)
        return _refusal(found)

    def pending(self) -> dict[str, str]:
        """The pods that will never bind, with the scheduler's message for each.

        A pod may have to wait for others, so those that are left are tried again until that changes nothing.
        """
        left = self._unbound()
        idle_rounds = 0
        while left and idle_rounds < 2:  # The first may see a verdict that was already on its way.
            for pod in left:
                self._retry(pod)
            before, left = len(left), self._unbound()
            idle_rounds = idle_rounds + 1 if len(left) == before else 0
        return {pod["metadata"]["name"]: _refusal(pod) for pod in left}

    def _unbound(self) -> list[Manifest]:
        def all_tried() -> Manifest | None:
            found = self._api.get("/api/v1/pods?fieldSelector=spec.nodeName%3D")
            return found if all(map(_tried, found["items"])) else None

        return [
            {"apiVersion": "v1", "kind": "Pod", **pod} for pod in wait_for("verdicts", all_tried)["items"]
        ]

    def _retry(self, pod: Manifest) -> None:
        """Wipes the verdict. The marker's taint refused the pod, so a new toleration gets it another try."""
        unused = {"key": f"example.com/retry-{uuid.uuid4().hex}", "operator": "Exists"}
        self._api.call("PATCH", f"{path_of(pod)}/status", {"status": {"conditions": None}})
        self._api.call(
            "PATCH", path_of(pod), {"spec": {"tolerations": [*pod["spec"]["tolerations"], unused]}}
        )

    def bindings(self) -> dict[str, str | None]:
        """Each pod's node."""
        pods = self._api.get("/api/v1/pods")["items"]
        return {
            pod["metadata"]["name"]: pod["spec"].get("nodeName")
            for pod in pods
            if MARKER not in pod["spec"].get("nodeSelector", {})
        }

    def remove(self, manifest: Manifest) -> None:
        self._api.delete(path_of(manifest))

    def clear(self) -> None:
        pods = self._api.get("/api/v1/pods")["items"]
        for path in {collection({"apiVersion": "v1", "kind": "Pod", **pod}) for pod in pods}:
            self._api.delete(path)
        self._api.delete("/api/v1/nodes")
