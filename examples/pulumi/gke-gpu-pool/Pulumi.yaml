name: gke-gpu-pool
description: A GPU pool for a job, in a GKE cluster that exists
runtime: python
config:
  cluster: {type: string, description: "The cluster's name"}
  location: {type: string, description: "Its region or zone"}
  serviceAccount: {type: string, description: "The email address of the nodes' account"}
  context: {type: string, description: "The cluster's context in your kubeconfig"}
