# Each pod's ordinal is its worker id, and it has a volume of its own.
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
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: SNOWLINK_SPOOL_DIR, value: /spool}
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: spool, mountPath: /spool}
      - op: add
        path: /spec/template/spec/securityContext/fsGroup
        value: 10001
