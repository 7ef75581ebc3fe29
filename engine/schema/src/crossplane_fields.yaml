# The fields that Crossplane adds to the kinds of an XRD. `derived.rs` says which kind gets which.
selection:
  compositionRef: &named
    type: object
    required: [name]
    properties: {name: &text {type: string}}
  compositionRevisionRef: *named
  compositionSelector: &selector
    type: object
    required: [matchLabels]
    properties: {matchLabels: {type: object, additionalProperties: *text}}
  compositionRevisionSelector: *selector
  compositionUpdatePolicy: {type: string, enum: [Automatic, Manual]}
composite:
  resourceRefs:
    type: array
    x-kubernetes-list-type: atomic
    items:
      type: object
      required: [apiVersion, kind]
      properties: {apiVersion: *text, kind: *text, name: *text, namespace: *text}
legacyComposite:
  claimRef:
    type: object
    required: [apiVersion, kind, namespace, name]
    properties: {apiVersion: *text, kind: *text, name: *text, namespace: *text}
  writeConnectionSecretToRef:
    type: object
    required: [name, namespace]
    properties: {name: *text, namespace: *text}
claim:
  compositeDeletePolicy: {type: string, enum: [Background, Foreground]}
  resourceRef:
    type: object
    required: [apiVersion, kind, name]
    properties: {apiVersion: *text, kind: *text, name: *text}
  writeConnectionSecretToRef: *named
# Crossplane 2 has dropped these.
crossplane1:
  environmentConfigRefs:
    type: array
    items:
      type: object
      required: [apiVersion, kind]
      properties: {apiVersion: *text, kind: *text, name: *text}
  publishConnectionDetailsTo:
    type: object
    required: [name]
    properties:
      name: *text
      configRef: {type: object, properties: {name: *text}}
      metadata:
        type: object
        properties:
          annotations: &texts {type: object, additionalProperties: *text}
          labels: *texts
          type: *text
status:
  conditions:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [type]
    items:
      type: object
      required: [lastTransitionTime, reason, status, type]
      properties:
        lastTransitionTime: &time {type: string, format: date-time}
        message: *text
        observedGeneration: {type: integer, format: int64}
        reason: *text
        status: *text
        type: *text
legacyStatus:
  claimConditionTypes: {type: array, x-kubernetes-list-type: set, items: *text}
  connectionDetails: {type: object, properties: {lastPublishedTime: *time}}
