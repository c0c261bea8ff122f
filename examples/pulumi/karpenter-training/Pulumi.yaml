name: karpenter-training
description: Training jobs on Karpenter, in an EKS cluster that exists
runtime: python
config:
  cluster: {type: string, description: "The cluster's name"}
  context: {type: string, description: "The cluster's context in your kubeconfig"}
  ami: {type: string, description: "A release of the EKS image, such as al2023@v20260903"}
