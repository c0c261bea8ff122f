apiVersion: batch/v1
kind: Job
metadata:
  name: finetune
  annotations: {pulumi.com/skipAwait: "true"}  # Or Pulumi waits for the job to end.
spec:
  parallelism: 3
  completions: 3
  completionMode: Indexed
  template:
    spec:
      restartPolicy: Never
      nodeSelector: {cloud.google.com/gke-accelerator: nvidia-l4}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: main
          image: example.com/finetune:1
          resources:
            limits: {cpu: "6", memory: 24Gi, nvidia.com/gpu: "1"}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: pretrain
  annotations: {pulumi.com/skipAwait: "true"}  # Or Pulumi waits for the job to end.
spec:
  parallelism: 4
  completions: 4
  completionMode: Indexed
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        cloud.google.com/gke-tpu-accelerator: tpu-v5-lite-podslice
        cloud.google.com/gke-tpu-topology: 4x4
      tolerations:
        - {key: google.com/tpu, operator: Exists}
      containers:
        - name: main
          image: example.com/pretrain:1
          resources:
            limits: {cpu: "100", memory: 160Gi, google.com/tpu: "4"}
