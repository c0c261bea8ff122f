name: hpa-workers
description: GPU workers under an HPA, in an AKS cluster that exists
runtime: python
config:
  cluster: {type: string, description: "The cluster's name"}
  resourceGroup: {type: string, description: "Its resource group"}
  context: {type: string, description: "The cluster's context in your kubeconfig"}
