apiVersion: platform.example.org/v1alpha1
kind: Tenant
metadata:
  name: main
  namespace: acme
spec: {}
