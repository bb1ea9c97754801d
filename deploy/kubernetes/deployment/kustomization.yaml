# Pods lease their worker ids: from Redis if the secret has a REDIS_URL, else from the database.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
components:
  - ../base
