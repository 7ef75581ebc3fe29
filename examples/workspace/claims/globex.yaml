apiVersion: platform.example.org/v1alpha1
kind: Workspace
metadata:
  name: sandbox
  namespace: globex
spec:
  region: us-east-1
  zones: [a, c]
  storage: false
