# Two Karpenter pools: one for GPU pods, kept free of others by a taint, and one for everything else.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: accelerated
spec:
  limits:
    nvidia.com/gpu: 64
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: training}
      taints:
        - key: nvidia.com/gpu
          effect: NoSchedule
      requirements:
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
        - key: karpenter.k8s.aws/instance-family
          operator: In
          values: [g4dn, g5, g6, g6e, p4d, p4de, p5]
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: training}
      requirements:
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
        - key: karpenter.k8s.aws/instance-family
          operator: In
          values: [c6a, c6i, c7i, m6a, m6i, m7i, r6a, r6i, r7i]
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: training
spec:
  role: training-node
  amiSelectorTerms:
    - alias: al2023@latest
  subnetSelectorTerms:
    - tags: {karpenter.sh/discovery: training}
  securityGroupSelectorTerms:
    - tags: {karpenter.sh/discovery: training}
  blockDeviceMappings:
    - deviceName: /dev/xvda
      ebs: {volumeSize: 300Gi, volumeType: gp3}
