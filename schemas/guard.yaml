apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: guards.tenon.fn.crossplane.io
spec:
  group: tenon.fn.crossplane.io
  names:
    kind: Guard
    listKind: GuardList
    plural: guards
    singular: guard
    categories: [crossplane]
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: The input of a last pipeline step that stops the reconcile if the desired state would do harm.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            deletions:
              description: Which removals of observed resources need approval.
              type: object
              properties:
                allowEmpty:
                  description: Whether an empty desired state needs no approval.
                  type: boolean
                maxPercent:
                  description: The share of the observed resources that may be dropped at once. Left out, it is 50.
                  type: integer
                  minimum: 0
                  maximum: 100
                protectedKinds:
                  description: Kinds whose removal always needs approval, as `Kind.group`, with `*` for any text.
                  type: array
                  items: {type: string}
                protectDefaultKinds:
                  description: Whether namespaces, volumes, CRDs, clusters and data stores are protected too. Left out, they are.
                  type: boolean
                approved:
                  description: The exact names in the Composition of resources that may be removed.
                  type: array
                  items: {type: string, pattern: '^[^*]*$'}
                approveByAnnotation:
                  description: Whether the XR's annotation `tenon.fn.crossplane.io/approved-deletions` approves too.
                  type: boolean
            allowed:
              description: What desired resources may use. A list that is left out allows anything. `*` is any text.
              type: object
              properties:
                kinds:
                  description: Kinds, as `Kind.group`.
                  type: array
                  items: {type: string}
                namespaces:
                  description: Namespaces. `$own` is that of the XR or its claim.
                  type: array
                  items: {type: string}
                providerConfigs:
                  description: Provider configs, as `NAME`, `ProviderConfig/NAME` or `ClusterProviderConfig/NAME`.
                  type: array
                  items: {type: string}
            maxResources:
              description: How many desired resources there may be.
              type: integer
              minimum: 0
            schemas:
              description: Validation against schemas that Crossplane 2.2 or later supplies.
              type: object
              properties:
                validate:
                  description: Whether to validate. Crossplane then loads each kind's schema on every reconcile.
                  type: boolean
                allowUnknownKinds:
                  description: Whether a kind with no schema gives a warning in place of a fatal result.
                  type: boolean
