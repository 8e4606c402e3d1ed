apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [deployment.yaml, services.yaml, autoscaler.yaml, disruption-budget.yaml]

labels:
  - pairs: {app.kubernetes.io/name: hashlane}
    includeSelectors: true

# No image is published: push your own, and name it here.
images:
  - {name: hashlane, newName: registry.example/hashlane, newTag: 0.3.0}

# You write the files below, so that no two installations share a token or a key.
secretGenerator:
  - name: hashlane-tokens
    files: [tokens]
  - name: hashlane-tls
    type: kubernetes.io/tls
    files: [tls.crt, tls.key]

# What clients trust. It stands apart, so that their pods never get the key.
configMapGenerator:
  - name: hashlane-ca
    files: [ca.crt]

# The server reloads its files, so a change needs no new pods.
generatorOptions: {disableNameSuffixHash: true}
