apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [deployment.yaml, services.yaml, autoscaler.yaml, disruption-budget.yaml]

labels:
  - pairs: {app.kubernetes.io/name: hashlane}
    includeSelectors: true

# No image is published: push your own, and name it here.
images:
  - {name: hashlane, newName: registry.example/hashlane, newTag: 0.2.0}

# You write the file `tokens`, so that no two installations share a token.
secretGenerator:
  - name: hashlane-tokens
    files: [tokens]
    # The server reloads it, so a change needs no new pods.
    options: {disableNameSuffixHash: true}
