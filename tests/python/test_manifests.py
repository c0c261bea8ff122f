"""Manifests from other projects, cluster dumps, and the typed inputs that stand for them."""

import pytest

import poolwright as pw
from support import listed, shared

# Pods and GPUs, worked out from each file. Every other file makes no pod.
TOTALS = {
    "aws-distributed-training/1-imagenet-gpu-team-a.yaml": (1 + 3, 3),
    "aws-distributed-training/nccl-tests.yaml": (1 + 2, 2 * 8),
    "dumps-k9s/po_sidecar.json": (1, 0),
    "dumps-troubleshoot/message-pending-pod-resources.json": (1, 5),
    "gke-samples/big-super-slice.yaml": (192, 0),
    "gke-samples/finetune.yaml": (1, 8),
    "gke-samples/job-team-a.yaml": (3, 3),
    "jobset/resnet.yaml": (4, 0),
    "jobset/v6e-jax-workload.yaml": (2 * 4, 0),
    "karpenter-aws/disruption-budget.yaml": (10, 0),
    "karpenter-azure/samples-mnist.yaml": (1, 1),
    "kubeflow-mpi-operator/tensorflow-benchmarks.yaml": (1 + 2, 2),
    "kubeflow-trainer/01-multi-node.yaml": (3, 0),
    "kubeflow-trainer/lammps-train-gpus.yaml": (2, 2),
    "kubeflow-training-v1/imagenet.yaml": (2, 0),
    "kubeflow-training-v1/multi_worker_tfjob.yaml": (2, 2),
    "kubeflow-training-v1/pytorch_job_mnist_nccl.yaml": (1 + 1, 2),
    "kubeflow-training-v1/tensorflow-mnist.yaml": (1 + 2, 0),
    "kubeflow-training-v1/tf_job_mnist.yaml": (1 + 1 + 2, 0),
    "kuberay/ray-cluster.autoscaler.yaml": (1, 0),
    "kuberay/ray-cluster.tpu-v6e-16-multihost.yaml": (1 + 4, 0),
    "kuberay/ray-cluster.verl.yaml": (1, 4),
    "kuberay/ray-job.pytorch-distributed-training.yaml": (1 + 1, 1),
    "kueue/sample-job.yaml": (3, 3),
    "kueue/sample-leaderworkerset-tas.yaml": (2 * 3, 2 * 2),
    "nvidia-dra/gpu-test1.yaml": (2, 0),
}
UNRENDERED = "aws-distributed-training/llama3_1_70b-fsdp.yaml"


def totals(found):
    gpus = sum(one.replicas * one.requests.get("nvidia.com/gpu", 0) for one in found.workloads)
    return sum(one.replicas for one in found.workloads), gpus


def test_every_reference_manifest_has_its_pods_and_gpus_and_no_false_typo():
    folder = shared("data/manifests")
    paths = {path.relative_to(folder).as_posix(): path for path in folder.glob("*/*")}
    del paths[UNRENDERED]
    found = {name: pw.inspect(path) for name, path in paths.items()}
    assert {name: totals(one) for name, one in found.items() if totals(one) != (0, 0)} == TOTALS
    notes = [note for one in found.values() for note in one.not_modelled]
    assert [note for note in notes if "not a known field" in note.message] == []
    claims = found["nvidia-dra/gpu-test1.yaml"].not_modelled
    assert [note.field for note in claims].count("spec.resourceClaims") == 2


def test_a_reference_template_is_refused_until_it_is_rendered():
    path = shared(f"data/manifests/{UNRENDERED}")
    with pytest.raises(pw.InputError) as caught:
        pw.inspect(path)
    assert caught.value.diagnostics[0].code == "unexpanded-template"
    text = path.read_text().replace("$NUM_NODES", "4").replace("$GPU_PER_NODE", "8")
    assert totals(pw.inspect(text.replace("$EFA_PER_NODE", "32"))) == (4, 32)


TRAINING = """\
---
# Source: chart/templates/empty.yaml
---
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: train}
spec:
  pytorchReplicaSpecs:
    Master: &role
      template:
        metadata:
          labels: {version: 2, canary: no}
        spec:
          containers:
            - image: ${IMAGE}
              resources: {limits: {cpu: 1.5, nvidia.com/gpu: 2}}
    Worker:
      <<: *role
      replicas: 3
---
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_job_is_the_same_however_it_is_saved(encoding, newline):
    found = pw.inspect(TRAINING.replace("\n", newline).encode(encoding))
    requests = {"cpu": 1500, "nvidia.com/gpu": 2}
    assert [(one.name, one.replicas, one.requests) for one in found.workloads] == [
        ("default/train/master", 1, requests),
        ("default/train/worker", 3, requests),
    ]
    assert not found.not_modelled


def test_a_dump_of_thousands_of_pods_is_one_workload_for_each_owner():
    def node(number):
        status = {"allocatable": {"cpu": "64", "memory": "256Gi", "pods": "110"}}
        return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": f"n{number}"}, "status": status}

    def pod(number):
        owner = {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": f"app{number % 50}"}
        metadata = {"name": f"p{number}", "labels": {"index": str(number)}, "ownerReferences": [owner]}
        spec = {"nodeName": f"n{number // 50}", "containers": [{"resources": {"requests": {"cpu": "1"}}}]}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}

    found = pw.inspect(listed(*map(node, range(100)), *map(pod, range(5000))))
    assert {one.name: one.replicas for one in found.workloads} == {f"default/app{k}": 100 for k in range(50)}
