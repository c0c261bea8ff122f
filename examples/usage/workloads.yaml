# The workloads and quotas of the cluster in metrics.csv.
apiVersion: apps/v1
kind: Deployment
metadata: {name: embed, namespace: search}
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: server
          resources:
            requests: {cpu: 1, memory: 6Gi}
            limits: {nvidia.com/gpu: 1}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: notebook, namespace: research}
spec:
  replicas: 1
  template:
    spec:
      containers:
        - name: jupyter
          resources:
            requests: {cpu: 2, memory: 12Gi}
            limits: {nvidia.com/gpu: 1}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: gpus, namespace: search}
spec:
  hard: {requests.nvidia.com/gpu: 8}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: gpus, namespace: research}
spec:
  hard: {requests.nvidia.com/gpu: 2}
