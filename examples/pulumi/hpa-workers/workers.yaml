# It has no `replicas`, which are the HPA's to set.
apiVersion: apps/v1
kind: Deployment
metadata: {name: embed, namespace: default}
spec:
  selector:
    matchLabels: {app: embed}
  template:
    metadata:
      labels: {app: embed}
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: worker
          image: example.com/embed:1
          resources:
            limits: {cpu: "3", memory: 16Gi, nvidia.com/gpu: "1"}
