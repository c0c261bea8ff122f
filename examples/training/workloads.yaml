# One full node of A100s.
apiVersion: batch/v1
kind: Job
metadata: {name: pretrain, namespace: ml}
spec:
  parallelism: 1
  completions: 1
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        karpenter.k8s.aws/instance-gpu-name: a100
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: main
          image: example.com/pretrain:1
          resources:
            requests: {cpu: 80, memory: 900Gi, ephemeral-storage: 200Gi}
            limits: {nvidia.com/gpu: 8}
---
# Any GPU with over 20,000 MiB of memory.
apiVersion: batch/v1
kind: Job
metadata: {name: finetune, namespace: ml}
spec:
  parallelism: 6
  completions: 6
  template:
    spec:
      restartPolicy: Never
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: karpenter.k8s.aws/instance-gpu-memory, operator: Gt, values: ["20000"]}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: main
          image: example.com/finetune:1
          resources:
            requests: {cpu: 6, memory: 26Gi}
            limits: {nvidia.com/gpu: 1}
---
# Small trials, on any GPU.
apiVersion: batch/v1
kind: Job
metadata: {name: sweep, namespace: ml}
spec:
  parallelism: 10
  completions: 10
  template:
    spec:
      restartPolicy: Never
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: main
          image: example.com/sweep:1
          resources:
            requests: {cpu: 3, memory: 12Gi}
            limits: {nvidia.com/gpu: 1}
---
# Data preparation, without GPUs.
apiVersion: batch/v1
kind: Job
metadata: {name: tokenize, namespace: ml}
spec:
  parallelism: 5
  completions: 5
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/tokenize:1
          resources:
            requests: {cpu: 7, memory: 20Gi}
---
# The experiment tracker.
apiVersion: apps/v1
kind: Deployment
metadata: {name: tracker, namespace: ml}
spec:
  replicas: 2
  selector:
    matchLabels: {app: tracker}
  template:
    metadata:
      labels: {app: tracker}
    spec:
      containers:
        - name: main
          image: example.com/tracker:1
          resources:
            requests: {cpu: 500m, memory: 2Gi}
