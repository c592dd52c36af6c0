apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
labels:
  - pairs:
      app.kubernetes.io/name: eggladder
    includeSelectors: true
# Add newName, with the registry that you pushed the image to.
images:
  - name: eggladder
    newTag: 0.2.0
