# Runs on every node, so every node has that much less room.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: log-agent, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: log-agent}
  template:
    metadata:
      labels: {app: log-agent}
    spec:
      tolerations:
        - operator: Exists
      containers:
        - name: main
          image: example.com/log-agent:1
          resources:
            requests: {cpu: 150m, memory: 256Mi}
