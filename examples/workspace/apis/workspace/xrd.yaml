apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xworkspaces.platform.example.org
spec:
  group: platform.example.org
  names: {kind: XWorkspace, plural: xworkspaces}
  claimNames: {kind: Workspace, plural: workspaces}
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [zones]
              properties:
                region: {type: string, default: eu-west-1}
                cidr: {type: string, default: 10.0.0.0/16}
                zones:
                  description: The letters of the availability zones.
                  type: array
                  items: {type: string, enum: [a, b, c, d]}
                storage: {type: boolean, default: true}
                owner: {type: string}
                tags: {type: object, additionalProperties: {type: string}}
            status:
              type: object
              properties:
                vpcId: {type: string}
                subnetIds: {type: array, items: {type: string}}
