apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: wasms.tenon.fn.crossplane.io
spec:
  group: tenon.fn.crossplane.io
  names:
    kind: Wasm
    listKind: WasmList
    plural: wasms
    singular: wasm
    categories: [crossplane]
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: The input of a pipeline step that runs a WebAssembly module in a sandbox.
          type: object
          required: [module]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            module:
              description: Where the module is.
              type: object
              x-kubernetes-validations:
                - rule: (has(self.path)?1:0) + (has(self.oci)?1:0) + (has(self.inline)?1:0) == 1
                  message: expected exactly one of path, oci and inline
                - rule: >-
                    !has(self.type) || self.type == (has(self.path) ? 'Path' : has(self.oci) ? 'OCI' : 'Inline')
                  message: type must name the field that is set
              properties:
                type:
                  description: Which field locates the module. It may be left out.
                  type: string
                  enum: [Path, OCI, Inline]
                path:
                  description: A file. Offline it is relative to the Composition, and in the server to --module-root.
                  type: string
                  minLength: 1
                inline:
                  description: The module in base64, gzipped or not.
                  type: string
                  minLength: 1
                oci:
                  description: An artifact in a registry.
                  type: object
                  required: [ref]
                  properties:
                    ref:
                      description: REGISTRY/REPOSITORY@sha256:DIGEST. A tag may stand before the digest.
                      type: string
                      pattern: '^[^@\s]+@sha256:[a-f0-9]{64}$'
                    credentials:
                      description: The name of the step's credentials for the registry. The module does not get them.
                      type: string
            limits:
              description: Lower limits than the server's, for one call.
              type: object
              properties:
                timeout:
                  description: How long the module may run, such as `5s`. At most the server's --module-timeout.
                  type: string
                memory:
                  description: How much memory it may take, such as `64Mi`. At most the server's --module-memory-limit.
                  x-kubernetes-int-or-string: true
                concurrency:
                  description: A call waits while this many calls of the same module are running.
                  type: integer
                  minimum: 1
            config:
              description: Whatever the module reads. tenon only passes it on.
              x-kubernetes-preserve-unknown-fields: true
