# Lets a Deployment's pods put their clicks aside on a ReadWriteMany claim, which outlives them.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: snowlink
      spec:
        template:
          spec:
            securityContext:
              fsGroup: 10001
            containers:
              - name: snowlink
                env: [{name: SNOWLINK_SPOOL_DIR, value: /spool}]
                volumeMounts: [{name: spool, mountPath: /spool}]
            volumes: [{name: spool, persistentVolumeClaim: {claimName: snowlink-spool}}]
