apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hashlane
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: hashlane}
