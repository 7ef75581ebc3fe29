apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xtenants.platform.example.org
spec:
  group: platform.example.org
  names: {kind: XTenant, plural: xtenants}
  claimNames: {kind: Tenant, plural: tenants}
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
                region: {type: string, default: eu-west-1}
            status:
              type: object
              properties:
                instanceId: {type: string}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: tenant
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1alpha1
    kind: XTenant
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
            apiVersion: platform.example.org/v1alpha1
            kind: XNetwork
            metadata:
              annotations:
                {{ setResourceNameAnnotation "network" }}
            spec:
              region: {{ quote $spec.region }}
            {{- /* Once the server exists it is kept, with the subnet that it has, whatever becomes of the network. */}}
            {{- $server := getComposedResource . "server" }}
            {{- with or (getComposedResource . "network").status.subnetId $server.spec.forProvider.subnetId }}
            ---
            apiVersion: ec2.aws.upbound.io/v1beta1
            kind: Instance
            metadata:
              annotations:
                {{ setResourceNameAnnotation "server" }}
            spec:
              forProvider:
                region: {{ quote $spec.region }}
                instanceType: t3.small
                subnetId: {{ quote . }}
            {{- end }}
            {{- with $server.status.atProvider.id }}
            ---
            apiVersion: platform.example.org/v1alpha1
            kind: XTenant
            status:
              instanceId: {{ quote . }}
            {{- end }}
    - step: ready
      functionRef:
        name: function-auto-ready
