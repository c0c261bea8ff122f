name: gke-auto-provisioning
description: A new GKE cluster that provisions GPUs and TPUs for its jobs
runtime: python
config:
  project: {type: string, description: "The project's ID"}
