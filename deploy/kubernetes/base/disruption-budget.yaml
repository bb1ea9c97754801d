apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: snowlink
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: snowlink
