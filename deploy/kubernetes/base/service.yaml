apiVersion: v1
kind: Service
metadata:
  name: snowlink
spec:
  ports:
    - name: http
      port: 80
      targetPort: http
