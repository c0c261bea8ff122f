"""Prices one training job on each of three GPU models."""

import poolwright as pw

for model in ("T4", "L4", "A10G"):
    job = pw.Workload("train", replicas=6, cpu=6, memory="24Gi", gpus=1, gpu_models=model)
    plan = pw.plan(job)
    nodes = ", ".join(f"{node.count} x {node.instance_type}" for node in plan.nodes)
    karpenter = plan.baselines.karpenter
    print(f"{model}: {nodes}, ${plan.cost_per_hour} an hour (Karpenter: ${karpenter.cost_per_hour})")
