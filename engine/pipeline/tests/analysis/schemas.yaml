# The schemas of the tests' kinds, by apiVersion and kind.
example.org/v1 XApp:
  type: object
  properties:
    apiVersion: {type: string}
    kind: {type: string}
    metadata: &metadata
      type: object
      properties:
        name: {type: string}
        namespace: {type: string}
        labels: &strings {type: object, additionalProperties: {type: string}}
        annotations: *strings
    spec:
      type: object
      properties:
        claimRef: {type: object, properties: {name: {type: string}}}
        note: {type: string}
        replicas: {type: integer}
        public: {type: boolean}
        size: {type: string, enum: [small, large]}
        region: {type: string, pattern: '^[a-z]+-\w{1,63}$'}
        prefix: {type: string, pattern: '^[a-z]+'}
        folder: {type: string, pattern: '^[^/]+$'}
        since: {type: string, format: date}
        owner: {type: string, x-kubernetes-validations: [{rule: "self.matches('^[a-z]+$')"}]}
        fixed: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
        host: {type: string, x-kubernetes-validations: [{rule: "size(self) < 60 && self.size() >= 1"}]}
        short: {type: string, x-kubernetes-validations: [{rule: "size(self) < 9 && self.matches('^a+$')"}]}
        zones: {type: array, items: {type: string}}
        tags: *strings
        network: {type: object, properties: {cidr: {type: string}}}
        users:
          type: array
          items: {type: object, properties: {name: {type: string}, role: {type: string}}}
        databases:
          type: object
          additionalProperties: {type: object, properties: {engine: {type: string}}}
        values:
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            image: {type: object, properties: {tag: {type: string}}}
        extra: {type: object}
    status: {type: object, properties: {url: {type: string}}}
example.org/v1 Bucket:
  type: object
  properties:
    apiVersion: {type: string}
    kind: {type: string}
    metadata: *metadata
    spec:
      type: object
      properties:
        forProvider:
          type: object
          properties:
            region: {type: string}
            policy: {type: string}
            tags: *strings
            rules:
              type: array
              items: {type: object, properties: {id: {type: string}, days: {type: integer}}}
    status: {type: object, properties: {atProvider: {type: object, properties: {arn: {type: string}}}}}
example.org/v1 Queue:
  type: object
  properties:
    apiVersion: {type: string}
    kind: {type: string}
    metadata: *metadata
    spec: {type: object, properties: {fifo: {type: boolean}}}
    status: {type: object, properties: {depth: {type: integer}}}
kubernetes.crossplane.io/v1alpha2 Object:
  type: object
  properties:
    apiVersion: {type: string}
    kind: {type: string}
    metadata: *metadata
    spec: {type: object, properties: {forProvider: &holder {type: object, properties: {manifest: {type: object}}}}}
    status: {type: object, properties: {atProvider: *holder}}
