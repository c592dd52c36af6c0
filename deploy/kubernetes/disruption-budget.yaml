apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: eggladder
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: eggladder
