apiVersion: storage.example.org/v1alpha1
kind: Bucket
metadata:
  name: invoices
  namespace: acme
spec:
  versioned: true
  tags:
    cost-centre: "0042"
