apiVersion: batch/v1
kind: Job
metadata:
  name: finetune
  annotations: {pulumi.com/skipAwait: "true"}  # Or Pulumi waits for the job to end.
spec:
  parallelism: 4
  completions: 4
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
