"""Inputs of each kind that `tune` and `export` patch."""

import random

import yaml

OLD_KARPENTER = """\
# The tutorial's.
apiVersion: karpenter.sh/v1alpha5
kind: Provisioner
metadata: {name: default}
spec:
  ttlSecondsAfterEmpty: 30
  kubeletConfiguration: {maxPods: 20, systemReserved: {cpu: 1}, containerRuntime: containerd}
  limits: {resources: {cpu: 1000}}
  labels: {team: ml}
  providerRef: {name: default}
---
apiVersion: karpenter.k8s.aws/v1alpha1
kind: AWSNodeTemplate
metadata: {name: default}
spec:
  subnetSelector: {karpenter.sh/discovery: demo}
  securityGroupSelector: {aws-ids: "sg-01, sg-02"}
  blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 100Gi}}]
---
apiVersion: karpenter.sh/v1alpha5
kind: Provisioner
metadata: {name: inline}
spec:
  consolidation: {enabled: true}
  ttlSecondsUntilExpired: 604800
  weight: 5
  requirements: [{key: karpenter.k8s.aws/instance-family, operator: In, values: [c6a]}]
  provider: {amiFamily: Bottlerocket, instanceProfile: nodes, subnetSelector: {a: b}}
---
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata: {name: beta}
spec:
  disruption: {consolidationPolicy: WhenUnderutilized, expireAfter: 48h}
  template:
    spec:
      nodeClassRef: {name: beta}
      kubelet: {maxPods: 30}
      requirements: [{key: karpenter.k8s.aws/instance-family, operator: In, values: [r6a]}]
---
apiVersion: karpenter.k8s.aws/v1beta1
kind: EC2NodeClass
metadata: {name: beta}
spec:
  amiFamily: AL2023
  role: nodes
  subnetSelectorTerms: [{tags: {a: b}}]
  securityGroupSelectorTerms: [{tags: {a: b}}]
"""

EKSCTL = """\
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: ml, region: us-east-1}
managedNodeGroups:
  # For training.
  - name: gpu
    instanceType: g4dn.12xlarge
    minSize: 0
    maxSize: 20
    ssh: {allow: true}  # Not modelled.
"""

AUTO_PROVISIONING = """\
apiVersion: poolwright/v1
kind: AutoProvisioning
metadata: {name: auto}
spec:
  limits: {cpu: 2000, memory: 10Ti, T4: 100}
"""


def trace(count=80, seed=1):
    """Bursts of jobs of one or four GPUs, of unequal length."""
    rng, time, rows = random.Random(seed), 0, ["name,submit,duration,cpu,memory,gpus"]
    for k in range(count):
        time += rng.choice([0, 0, 0, 20_000])
        gpus = rng.choice([1, 1, 1, 4])
        rows.append(f"j{k},{time},{rng.randint(600, 15_000)},{3 * gpus},{13 * gpus}Gi,{gpus}")
    return "\n".join(rows) + "\n"


def objects_in(export, kind=None):
    texts = [file.text for file in export.files if file.name.endswith(".yaml")]
    return [one for text in texts for one in yaml.safe_load_all(text) if one and kind in (None, one["kind"])]
