# Each pod's ordinal is its worker id.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - statefulset.yaml
components:
  - ../base
patches:
  - target:
      kind: HorizontalPodAutoscaler
    patch: |
      - op: replace
        path: /spec/scaleTargetRef/kind
        value: StatefulSet
  - target:
      kind: StatefulSet
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: SNOWLINK_WORKER_ID_STRATEGY, value: ordinal}
