apiVersion: meta.pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-tenon
  annotations:
    meta.crossplane.io/description: Runs templates, WebAssembly functions and guards for Compositions.
    meta.crossplane.io/license: Apache-2.0
spec:
  capabilities: [composition]
