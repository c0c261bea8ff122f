"""What the built-in catalogs know of a machine or an accelerator, and GKE's names for them."""

from dataclasses import dataclass
from functools import cache

from .._model import NodeGroup, Override
from .._select import select

# With a price on everything, types that have none are listed too.
_PRICED = Override(price=1)
_NOT_NVIDIA = ("MI", "V520", "V620", "V710", "Gaudi", "Inferentia", "Trainium", "TPU")
# The first name is the usual one.
_GKE_NAMES = {
    "P4": ["nvidia-tesla-p4"],
    "P100": ["nvidia-tesla-p100"],
    "V100-16GB": ["nvidia-tesla-v100"],
    "T4": ["nvidia-tesla-t4"],
    "L4": ["nvidia-l4"],
    "A100-40GB": ["nvidia-tesla-a100"],
    "A100-80GB": ["nvidia-a100-80gb"],
    "H100-80GB": ["nvidia-h100-80gb", "nvidia-h100-mega-80gb"],
    "H200": ["nvidia-h200-141gb"],
    "B200": ["nvidia-b200"],
    "GB200": ["nvidia-gb200"],
    "GB300": ["nvidia-gb300"],
    "RTX-PRO-6000": ["nvidia-rtx-pro-6000"],
    "TPU-v3": ["tpu-v3-slice", "tpu-v3-device"],
    "TPU-v4": ["tpu-v4-podslice"],
    "TPU-v5e": ["tpu-v5-lite-podslice", "tpu-v5-lite-device"],
    "TPU-v5p": ["tpu-v5p-slice"],
    "TPU-v6e": ["tpu-v6e-slice"],
    "TPU-7x": ["tpu7x"],
}


@dataclass(frozen=True, slots=True)
class Machine:
    model: str | None  #: Of its own accelerators. A fraction of a GPU goes by the whole one's name.
    count: int

    @property
    def nvidia(self) -> bool:
        return self.model is not None and not self.model.startswith(_NOT_NVIDIA)


def _whole(model: str | None) -> str | None:
    return model and model.partition("-1of")[0]


@cache
def machine(cloud: str, instance_type: str) -> Machine | None:
    group = NodeGroup("one", instance_type=instance_type, max_nodes=1)
    found = select(group, _PRICED, pool="one", cpu="1m", catalog=cloud).candidates
    # N1 is listed bare and with each GPU that can be attached.
    bare = min(found, key=lambda one: one.accelerator_count, default=None)
    return Machine(_whole(bare.accelerator), bare.accelerator_count) if bare else None


def gke_names(accelerator: str) -> list[str]:
    """For any name of a model. There are two for `A100`, and none for what GKE does not sell."""
    if any(accelerator in names for names in _GKE_NAMES.values()):
        return [accelerator]
    if "mega" in accelerator.lower():
        return _GKE_NAMES["H100-80GB"][1:]
    if accelerator in _GKE_NAMES:
        return _GKE_NAMES[accelerator][:1]
    found = select(_PRICED, cpu="1m", gpu_models=accelerator, catalog="gcp").candidates
    models = {_whole(one.accelerator) for one in found}
    return [names[0] for model, names in _GKE_NAMES.items() if model in models]
