name: gpu-quota
description: GPU node groups, a team's quota and GPU tracking, in an EKS cluster that runs Cluster Autoscaler
runtime: python
config:
  cluster: {type: string, description: "The cluster's name"}
  nodeRoleArn: {type: string, description: "The role of its nodes"}
  subnet: {type: string, description: "The ID of a private subnet"}
  context: {type: string, description: "The cluster's context in your kubeconfig"}
