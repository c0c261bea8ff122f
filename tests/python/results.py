"""One result of each kind, for the tests of their views."""

import functools

import poolwright as pw
from support import MANIFESTS, ROOT

EXAMPLES = ROOT / "examples"
ONE_GPU = pw.NodeGroup("gpu", instance_type="g5.xlarge", max_nodes=1)

#: What HTML, TeX and legends would each take for their own.
ODD_NAMES = ["<script>", "</svg><img src=x>", r"$\nope$", "_a&amp;b"]

_MAKERS = {
    "plan": lambda: pw.plan(MANIFESTS),
    "selection": lambda: pw.select(cpu=2, memory="13Gi", gpus=1),
    "report": lambda: pw.check(EXAMPLES / "training"),
    "inspection": lambda: pw.inspect(EXAMPLES / "training"),
    "verification": lambda: pw.verify(result("plan"), MANIFESTS),
    "simulation": lambda: pw.simulate(EXAMPLES / "week", log=True),
    "service": lambda: pw.simulate(EXAMPLES / "serving", forecast=True),
    "decision": lambda: pw.decide(EXAMPLES / "cluster"),
    "usage": lambda: pw.usage(EXAMPLES / "usage"),
    "tuning": lambda: pw.tune(EXAMPLES / "week", effort=0.1),
    "export": lambda: pw.export(EXAMPLES / "week"),
    "odd names": lambda: pw.plan(
        pw.Workload(name, cpu=2, gpus=1, gpu_models=model)
        for name, model in zip(ODD_NAMES, ["T4", "L4", "A10G", "L40S"], strict=True)
    ),
}
KINDS = [*_MAKERS]


@functools.cache
def result(kind):
    return _MAKERS[kind]()


def jobs_table(*rows):
    """Each row is a name, a submission time, a duration and GPUs."""
    return "name,submit,duration,gpus,cpu,memory\n" + "".join(f"{row},1,1Gi\n" for row in rows)
