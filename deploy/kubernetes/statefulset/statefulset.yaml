apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: snowlink
spec:
  serviceName: snowlink-pods
  podManagementPolicy: Parallel
---
apiVersion: v1
kind: Service
metadata:
  name: snowlink-pods
spec:
  clusterIP: None
  ports:
    - name: metrics
      port: 9090
