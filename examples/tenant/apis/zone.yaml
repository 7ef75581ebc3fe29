apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xzones.platform.example.org
spec:
  group: platform.example.org
  names: {kind: XZone, plural: xzones}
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
                vpcId: {type: string}
            status:
              type: object
              properties:
                subnetId: {type: string}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: zone
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1alpha1
    kind: XZone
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
            kind: Subnet
            metadata:
              annotations:
                {{ setResourceNameAnnotation "subnet" }}
            spec:
              forProvider:
                region: {{ quote $spec.region }}
                vpcId: {{ quote $spec.vpcId }}
                cidrBlock: 10.0.0.0/20
            ---
            apiVersion: ec2.aws.upbound.io/v1beta1
            kind: RouteTable
            metadata:
              annotations:
                {{ setResourceNameAnnotation "routes" }}
            spec:
              forProvider:
                region: {{ quote $spec.region }}
                vpcId: {{ quote $spec.vpcId }}
            {{- $kept := (getComposedResource . "association").spec.forProvider }}
            {{- $subnet := (getComposedResource . "subnet").status.atProvider.id | default $kept.subnetId }}
            {{- $routes := (getComposedResource . "routes").status.atProvider.id | default $kept.routeTableId }}
            {{- if and $subnet $routes }}
            ---
            apiVersion: ec2.aws.upbound.io/v1beta1
            kind: RouteTableAssociation
            metadata:
              annotations:
                {{ setResourceNameAnnotation "association" }}
            spec:
              forProvider:
                region: {{ quote $spec.region }}
                subnetId: {{ quote $subnet }}
                routeTableId: {{ quote $routes }}
            {{- end }}
            {{- with $subnet }}
            ---
            apiVersion: platform.example.org/v1alpha1
            kind: XZone
            status:
              subnetId: {{ quote . }}
            {{- end }}
    - step: ready
      functionRef:
        name: function-auto-ready
