# Requests for tests/serve/guard.rs. A case with no `schemas` is from a Crossplane that cannot supply them.
objects:
  - &map {apiVersion: v1, kind: ConfigMap, metadata: {name: m}}
  - &going {apiVersion: v1, kind: Namespace, metadata: {name: g, deletionTimestamp: "2024-01-01T00:00:00Z"}}
  - &usage {apiVersion: protection.crossplane.io/v1beta1, kind: Usage}
  - &bucket {apiVersion: s3.aws.upbound.io/v1beta1, kind: Bucket, metadata: {name: b}, spec: {forProvider: {}}}
  - &bucket2 {apiVersion: s3.aws.m.upbound.io/v1beta1, kind: Bucket, spec: {forProvider: {}}}
  - &role {apiVersion: iam.aws.m.upbound.io/v1beta1, kind: Role}
  - &object {apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object}
  - &wrapper
    <<: *object
    metadata: {name: wrapper}
    spec: {forProvider: {manifest: {apiVersion: v1, kind: Namespace, metadata: {name: tenant}}}}
  - &annotated {metadata: {annotations: {tenon.fn.crossplane.io/approved-deletions: "data, old,"}}}
  - &widget {apiVersion: example.org/v1, kind: Widget}
  - &schemas
    example.org/v1/Widget:
      type: object
      properties:
        metadata: {type: object, properties: {name: {type: string}}}
        spec:
          type: object
          required: [size]
          properties:
            size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf, message: it cannot shrink}]}
            colour: {type: string}
    example.org/v1/Gadget: null

cases:
  - {name: nothing before and nothing after, passes: true}
  - {name: empty, observed: {a: *map, b: *map}}
  - {name: empty but for a Usage, observed: {a: *map, u: *usage}, desired: {u: *usage}, input: {deletions: {maxPercent: 100}}}
  - {name: empty where there were only Usages, observed: {u: *usage}}
  - {name: empty and approved, observed: {a: *map, u: *usage}, input: {deletions: {approved: [a]}}, passes: true}
  - {name: empty and allowed, observed: {a: *map}, input: {deletions: {allowEmpty: true}}, passes: true}
  - {name: empty and allowed but protected, observed: {a: *map, b: *bucket}, input: {deletions: {allowEmpty: true}}}
  - {name: empty where all is being deleted, observed: {g: *going}, input: {deletions: {approved: [g]}}, passes: true}

  - {name: just the share, observed: {a: *map, b: *map}, desired: {a: *map}, passes: true}
  - {name: over the share, observed: {a: *map, b: *map, c: *map}, desired: {a: *map}}
  - {name: a share of none, observed: {a: *map, b: *map}, desired: {a: *map}, input: {deletions: {maxPercent: 0}}}
  - {name: partly approved, observed: {a: *map, b: *map, c: *map}, desired: {a: *map}, input: {deletions: {approved: [b]}}}
  - {name: dropped Usages do not count, observed: {a: *map, u: *usage, v: *usage}, desired: {a: *map}, passes: true}
  - name: kept Usages and what is being deleted do not pad the total
    observed: {a: *map, b: *map, c: *map, g: *going, u: *usage}
    desired: {a: *map, g: *going, u: *usage}

  - {name: renamed, observed: {a: *map, data: *bucket}, desired: {a: *map, store: *bucket}}
  - {name: another group, observed: {a: *map, data: *bucket}, desired: {a: *map, data: *bucket2}}
  - name: another version and metadata.name
    observed: {data: *bucket}
    desired: {data: {apiVersion: s3.aws.upbound.io/v1beta2, kind: Bucket, metadata: {name: other}}}
    passes: true
  - {name: wrapped and dropped, observed: {a: *map, ns: *wrapper}, desired: {a: *map}}
  - {name: wrapped and kept, observed: {ns: *wrapper}, desired: {ns: *wrapper}, passes: true}
  - name: wrapped and named after its Object
    observed: {ns: {<<: *object, metadata: {name: x}, spec: &nameless {forProvider: {manifest: {apiVersion: v1, kind: Namespace}}}}}
    desired: {ns: {<<: *object, spec: *nameless}}
    passes: true
  - name: wrapped and renamed
    observed: {a: *map, ns: *wrapper}
    desired: {a: *map, ns: {<<: *object, spec: {forProvider: {manifest: {apiVersion: v1, kind: Namespace, metadata: {name: new}}}}}}
  - name: more protected kinds
    observed: {a: *map, data: *bucket, role: *role, u: *usage}
    desired: {a: *map}
    input: {deletions: {maxPercent: 100, protectedKinds: [Role.iam.aws.upbound.io, Usage.*]}}
  - {name: no default kinds, observed: {a: *map, data: *bucket}, desired: {a: *map}, input: {deletions: {protectDefaultKinds: false}}, passes: true}

  - {name: an annotation that is not allowed, xr: *annotated, observed: {data: *bucket}}
  - {name: an annotation, xr: *annotated, observed: {data: *bucket}, input: {deletions: {approveByAnnotation: true}}, passes: true}
  - name: an annotation has no wildcard
    xr: {metadata: {annotations: {tenon.fn.crossplane.io/approved-deletions: "*"}}}
    observed: {data: *bucket}
    input: {deletions: {approveByAnnotation: true}}
  - {name: stale approvals, observed: {a: *map}, desired: {a: *map}, input: {deletions: {approved: [z, a]}}, passes: true}

  - {name: just the count, desired: {a: *map}, input: {maxResources: 1}, passes: true}
  - name: kinds and the count
    desired: {a: *map, b: *bucket, c: *bucket2, d: *wrapper, e: {apiVersion: example.org/v1, kind: ConfigMap}}
    input: {maxResources: 4, allowed: {kinds: [ConfigMap, "*.s3.aws.upbound.io", Object.kubernetes.*]}}
  - {name: an empty list, desired: {a: *map}, input: {allowed: {kinds: []}}}
  - name: namespaces
    xr: {metadata: {labels: {crossplane.io/claim-namespace: team}}}
    observed: {stays: {<<: *map, metadata: {namespace: old}}}
    desired:
      cluster: *bucket
      own: {<<: *map, metadata: {namespace: team}}
      shared: {<<: *map, metadata: {namespace: shared-1}}
      stays: {<<: *map, metadata: {namespace: team}}
      namespace: *wrapper
      wrapped: {<<: *object, spec: {forProvider: {manifest: {<<: *map, metadata: {namespace: kube-system}}}}}
      patched: {<<: *object, spec: {forProvider: {manifest: *map}, references: [{patchesFrom: {fieldPath: data.a}, toFieldPath: metadata.namespace}]}}
      chart: {apiVersion: helm.crossplane.io/v1beta1, kind: Release, spec: {forProvider: {namespace: charts}}}
      secret: {<<: *bucket, spec: {writeConnectionSecretToRef: {namespace: secrets}}}
    input: {allowed: {namespaces: [$own, shared-*]}}
  - name: a namespaced XR composes in its own namespace
    xr: {metadata: {namespace: team}}
    desired: {a: {<<: *map, metadata: {namespace: other}}}
    input: {allowed: {namespaces: [team]}}
    passes: true
  - name: provider configs
    desired:
      plain: *map
      v1-absent: *bucket
      v2-absent: *bucket2
      v1-named: {<<: *bucket, spec: {providerConfigRef: {name: team-a}}}
      v2-local: {<<: *bucket2, spec: {providerConfigRef: {kind: ProviderConfig, name: default}}}
      wrapped: {<<: *object, spec: {providerConfigRef: {name: team-a}, forProvider: {manifest: *bucket}}}
    input: {allowed: {providerConfigs: [team-*, ClusterProviderConfig/default]}}

  - {name: valid, desired: {w: {<<: *widget, metadata: {labels: {a: b}}, spec: {size: 1}}}, input: &validate {schemas: {validate: true}}, schemas: *schemas, passes: true}
  - name: invalid
    observed: {shrunk: {<<: *widget, metadata: {name: s}, spec: {size: 2}}}
    desired: {shrunk: {<<: *widget, spec: {size: 1}}, typo: {<<: *widget, spec: {color: red}}, unknown: {<<: *widget, kind: Gadget}, void: {}}
    input: *validate
    schemas: *schemas
  - {name: unknown kinds allowed, desired: {g: {<<: *widget, kind: Gadget}}, input: {schemas: {validate: true, allowUnknownKinds: true}}, schemas: *schemas, passes: true}
  - {name: a Crossplane with no schemas, desired: {a: *map}, input: {schemas: {validate: true, allowUnknownKinds: true}}}

  - {name: a misspelt setting, input: {deletions: {aproved: [a]}}}
  - {name: a wildcard approval, input: {deletions: {approved: ["subnet-*"]}}}
  - {name: too large a share, input: {deletions: {maxPercent: 101}}}
  - {name: a negative count, input: {maxResources: -1}}
  - {name: a kind with no group, input: {deletions: {protectedKinds: [Namespace, Bucket]}}}
  - {name: a plural, input: {allowed: {kinds: [buckets.s3.aws.upbound.io]}}}
  - {name: a kind with a version, input: {deletions: {protectedKinds: [Deployment.apps/v1]}}}
  - {name: an unknown variable, input: {allowed: {namespaces: [$xr]}}}
  - {name: an unknown kind of config, input: {allowed: {providerConfigs: [Config/a]}}}
