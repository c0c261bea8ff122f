"""Invented instance types and pools. Nodes are built from these facts, not from what a plan says of them."""

from dataclasses import dataclass, field
from decimal import Decimal

from . import manifests
from .manifests import DISK, EFA, GPU, HOST, MODEL, NEURON, POOL, TYPE, ZONE, Manifest

ZONES = ("zone-a", "zone-b", "zone-c")


@dataclass(frozen=True)
class Type:
    price: Decimal
    vcpus: int
    cpu_milli: int  # This and the rest are allocatable.
    memory_mib: int
    pods: int
    gpus: int = 0
    model: str = ""
    efa: int = 0
    neurons: int = 0


TYPES = {
    "c1.small": Type(Decimal("0.1"), 2, 2000, 6144, 6),
    "c1.large": Type(Decimal("0.35"), 8, 7750, 28672, 14),
    "g1.small": Type(Decimal("1"), 8, 7750, 28672, 8, 1, "l4"),
    "g2.large": Type(Decimal("3.4"), 16, 15500, 61440, 16, 4, "a10g", 1),
    "p1.large": Type(Decimal("9"), 32, 31500, 122880, 24, 8, "h100", 4),
    "inf1.small": Type(Decimal("0.8"), 8, 7750, 28672, 8, neurons=2),
}


def catalog_text() -> str:
    rows = [
        "instance_type,on_demand_usd_per_hour,vcpus,allocatable_cpu_milli,allocatable_memory_mib,"
        "allocatable_pods,gpu_count,gpu_name,gpu_manufacturer,efa,accelerator_count,accelerator_name"
    ]
    for name, one in TYPES.items():
        machine = (name, one.price, one.vcpus, one.cpu_milli, one.memory_mib, one.pods)
        devices = (
            one.gpus,
            one.model,
            one.gpus and "nvidia",
            one.efa,
            one.neurons,
            one.neurons and "inferentia",
        )
        rows.append(",".join(str(cell or "") for cell in machine + devices))
    return "\n".join(rows) + "\n"


@dataclass(frozen=True)
class Pool:
    name: str
    types: tuple[str, ...]
    zones: tuple[str, ...] = ZONES
    taints: tuple[Manifest, ...] = ()
    limits: dict[str, int] = field(default_factory=dict)
    disk_gib: int = 20

    def manifests(self) -> list[Manifest]:
        allowed = {TYPE: self.types, ZONE: self.zones, "karpenter.sh/capacity-type": ["on-demand"]}
        template = {
            "requirements": [{"key": k, "operator": "In", "values": list(v)} for k, v in allowed.items()],
            "taints": list(self.taints),
            "nodeClassRef": {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": self.name},
        }
        pool = {"template": {"spec": template}, "limits": self.limits}
        disks = [{"deviceName": "/dev/xvda", "ebs": {"volumeSize": f"{self.disk_gib}Gi"}}]
        node_class = {"amiSelectorTerms": [{"alias": "al2023@latest"}], "blockDeviceMappings": disks}
        return [
            manifests.manifest("karpenter.sh/v1", "NodePool", self.name, spec=pool),
            manifests.manifest("karpenter.k8s.aws/v1", "EC2NodeClass", self.name, spec=node_class),
        ]

    def node(self, name: str, type_name: str, zone: str) -> Manifest:
        if type_name not in self.types or zone not in self.zones:
            raise ValueError(f"pool {self.name} cannot launch a {type_name} in {zone}")
        one = TYPES[type_name]
        labels = {HOST: name, ZONE: zone, TYPE: type_name, POOL: self.name}
        allocatable = {
            "cpu": f"{one.cpu_milli}m",
            "memory": f"{one.memory_mib}Mi",
            "pods": one.pods,
            DISK: f"{self.disk_gib * 9 // 10 - 1}Gi",  # The kubelet keeps a tenth, and 1Gi.
        }
        devices = {GPU: one.gpus, EFA: one.efa, NEURON: one.neurons}
        made = manifests.node(
            name,
            labels | ({MODEL: one.model} if one.model else {}),
            allocatable | {resource: count for resource, count in devices.items() if count},
            self.taints,
        )
        made["status"]["capacity"]["cpu"] = str(one.vcpus)
        return made
