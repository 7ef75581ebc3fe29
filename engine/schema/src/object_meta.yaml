type: object
properties:
  name: {type: string, description: Unique among the objects of its kind in its namespace.}
  generateName: {type: string, description: "The start of a name that the server completes, if `name` is not set."}
  namespace: {type: string, description: The namespace that holds the object.}
  labels:
    type: object
    description: Short values that selectors match.
    additionalProperties: {type: string}
  annotations:
    type: object
    description: Values that tools read.
    additionalProperties: {type: string}
  finalizers:
    type: array
    description: What must be cleaned up before the object is removed.
    x-kubernetes-list-type: set
    items: {type: string}
  ownerReferences:
    type: array
    description: The objects with which this one is deleted.
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [uid]
    items:
      type: object
      x-kubernetes-map-type: atomic
      properties:
        apiVersion: {type: string}
        kind: {type: string}
        name: {type: string}
        uid: {type: string, default: ""}
        controller: {type: boolean}
        blockOwnerDeletion: {type: boolean}
  uid: {type: string}
  selfLink: {type: string}
  resourceVersion: {type: string}
  generation: {type: integer}
  creationTimestamp: {type: string, format: date-time, nullable: true}
  deletionTimestamp: {type: string, format: date-time, nullable: true}
  deletionGracePeriodSeconds: {type: integer}
  managedFields:
    type: array
    items:
      type: object
      properties:
        apiVersion: {type: string}
        fieldsType: {type: string}
        fieldsV1: {type: object, x-kubernetes-preserve-unknown-fields: true}
        manager: {type: string}
        operation: {type: string}
        subresource: {type: string}
        time: {type: string, format: date-time}
