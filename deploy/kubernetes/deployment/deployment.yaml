apiVersion: apps/v1
kind: Deployment
metadata:
  name: snowlink
spec:
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
