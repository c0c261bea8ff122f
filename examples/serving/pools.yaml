apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: serving}
spec:
  template:
    spec:
      requirements:
        - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
        - {key: node.kubernetes.io/instance-type, operator: In, values: [g6.xlarge]}
      taints:
        - {key: nvidia.com/gpu, effect: NoSchedule}
  disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 5m}
