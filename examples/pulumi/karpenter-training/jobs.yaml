apiVersion: batch/v1
kind: Job
metadata:
  name: finetune
  annotations: {pulumi.com/skipAwait: "true"}  # Or Pulumi waits for the job to end.
spec:
  parallelism: 2
  completions: 2
  completionMode: Indexed
  template:
    metadata:
      annotations: {karpenter.sh/do-not-disrupt: "true"}
    spec:
      restartPolicy: Never
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: main
          image: example.com/finetune:1
          resources:
            limits: {cpu: "40", memory: 160Gi, nvidia.com/gpu: "4"}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sweep
  annotations: {pulumi.com/skipAwait: "true"}  # Or Pulumi waits for the job to end.
spec:
  parallelism: 6
  completions: 6
  completionMode: Indexed
  template:
    metadata:
      annotations: {karpenter.sh/do-not-disrupt: "true"}
    spec:
      restartPolicy: Never
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: main
          image: example.com/sweep:1
          resources:
            limits: {cpu: "3", memory: 12Gi, nvidia.com/gpu: "1"}
