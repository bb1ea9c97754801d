# What the Deployment and the StatefulSet have in common.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
patches:
  - path: pod.yaml
    target:
      kind: Deployment|StatefulSet
configMapGenerator:
  - name: snowlink
    literals:
      - SNOWLINK_BASE_URL=https://go.example.com
      - SNOWLINK_LOG_FORMAT=json
      - SNOWLINK_METRICS_LISTEN=0.0.0.0:9090
      - SNOWLINK_SPOOL_DIR=/tmp
labels:
  - pairs:
      app.kubernetes.io/name: snowlink
    includeSelectors: true
