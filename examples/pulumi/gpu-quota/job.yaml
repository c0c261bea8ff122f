apiVersion: batch/v1
kind: Job
metadata:
  name: sweep
  annotations: {pulumi.com/skipAwait: "true"}  # Or Pulumi waits for the job to end.
spec:
  parallelism: 4
  completions: 4
  completionMode: Indexed
  template:
    spec:
      restartPolicy: Never
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: main
          image: example.com/sweep:1
          resources:
            limits: {cpu: "3", memory: 12Gi, nvidia.com/gpu: "1"}
