# A model server on one GPU a replica, scaled on how busy its GPUs are.
apiVersion: apps/v1
kind: Deployment
metadata: {name: chat, namespace: ml}
spec:
  selector:
    matchLabels: {app: chat}
  template:
    metadata:
      labels: {app: chat}
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: server
          image: example.com/chat:1
          resources:
            requests: {cpu: 2, memory: 12Gi}
            limits: {nvidia.com/gpu: 1}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: chat, namespace: ml}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: chat}
  minReplicas: 2
  maxReplicas: 24
  metrics:
    - type: Pods
      pods:
        metric: {name: DCGM_FI_DEV_GPU_UTIL}
        target: {type: AverageValue, averageValue: 70}
---
apiVersion: poolwright/v1
kind: Load
metadata: {name: chat, namespace: ml}
spec:
  type: gpu
  series: load.csv  # Made-up figures, in busy GPUs.
  startup: 3m  # To load the model.
