apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xenvironments.platform.example.org
spec:
  group: platform.example.org
  names: {kind: XEnvironment, plural: xenvironments}
  claimNames: {kind: Environment, plural: environments}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                region: {type: string, default: eu-west-1}
                nodes: {type: integer, default: 3}
                backups: {type: boolean, default: true}
