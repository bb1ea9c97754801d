apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: snowlink
spec:
  serviceName: snowlink-pods
  podManagementPolicy: Parallel
  # Where a pod puts its clicks aside if it stops while the database is down.
  volumeClaimTemplates:
    - metadata:
        name: spool
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 1Gi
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
