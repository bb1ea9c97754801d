apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: snowlink
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: snowlink
  minReplicas: 3
  # A pod opens up to 12 connections, and PostgreSQL allows 100 by default.
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 80
