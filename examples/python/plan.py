"""Prices one training job on each of three GPU models."""

import poolwright as pw

pool = pw.NodePool("gpu", taints=[pw.Taint("nvidia.com/gpu")])

for model in ("t4", "l4", "a10g"):
    job = pw.Workload(
        "train",
        replicas=6,
        cpu=6,
        memory="24Gi",
        gpus=1,
        node_selector={"karpenter.k8s.aws/instance-gpu-name": model},
        tolerations=[pw.Toleration("nvidia.com/gpu")],
    )
    plan = pw.plan(pool, job)
    nodes = ", ".join(f"{node.count} x {node.instance_type}" for node in plan.nodes)
    karpenter = plan.baselines.karpenter
    print(f"{model}: {nodes}, ${plan.cost_per_hour} an hour (Karpenter: ${karpenter.cost_per_hour})")
