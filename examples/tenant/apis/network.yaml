apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xnetworks.platform.example.org
spec:
  group: platform.example.org
  names: {kind: XNetwork, plural: xnetworks}
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                region: {type: string}
            status:
              type: object
              properties:
                subnetId: {type: string}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: network
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1alpha1
    kind: XNetwork
  mode: Pipeline
  pipeline:
    - step: render
      functionRef:
        name: function-go-templating
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{- $spec := (getCompositeResource .).spec }}
            ---
            apiVersion: ec2.aws.upbound.io/v1beta1
            kind: VPC
            metadata:
              annotations:
                {{ setResourceNameAnnotation "vpc" }}
            spec:
              forProvider:
                region: {{ quote $spec.region }}
                cidrBlock: 10.0.0.0/16
            {{- $zone := getComposedResource . "zone" }}
            {{- with or (getComposedResource . "vpc").status.atProvider.id $zone.spec.vpcId }}
            ---
            apiVersion: platform.example.org/v1alpha1
            kind: XZone
            metadata:
              annotations:
                {{ setResourceNameAnnotation "zone" }}
            spec:
              region: {{ quote $spec.region }}
              vpcId: {{ quote . }}
            {{- end }}
            {{- with $zone.status.subnetId }}
            ---
            apiVersion: platform.example.org/v1alpha1
            kind: XNetwork
            status:
              subnetId: {{ quote . }}
            {{- end }}
    - step: ready
      functionRef:
        name: function-auto-ready
