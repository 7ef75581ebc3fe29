apiVersion: platform.example.org/v1alpha1
kind: Workspace
metadata:
  name: analytics
  namespace: acme
spec:
  zones: [a, b]
  owner: "Data: platform #2"
  tags:
    cost-centre: "0042"
