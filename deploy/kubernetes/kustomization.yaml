# Kafka, PostgreSQL, Prometheus and the Secret `windvane` are yours to provide.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: windvane
resources: [enrich.yaml, track.yaml, console.yaml]

images:
  - name: windvane
    newName: windvane # put the name that you pushed it under; there is no public image
    newTag: latest

configMapGenerator:
  - name: windvane
    files: [windvane.toml=settings.toml]

labels:
  - pairs: {app.kubernetes.io/name: windvane}
    includeSelectors: true

patches:
  - path: pod.yaml
    target: {kind: Deployment}
