apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: bucket
spec:
  compositeTypeRef:
    apiVersion: storage.example.org/v1alpha1
    kind: XBucket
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
            {{- $xr := getCompositeResource . }}
            {{- $tenant := index $xr.metadata.labels "crossplane.io/claim-namespace" }}
            apiVersion: s3.aws.upbound.io/v1beta2
            kind: Bucket
            metadata:
              annotations:
                {{ setResourceNameAnnotation "bucket" }}
            spec:
              forProvider:
                region: {{ quote $xr.spec.region }}
                tags: {{ merge (dict "tenant" $tenant) $xr.spec.tags | toJson }}
            {{- if $xr.spec.versioned }}
            ---
            apiVersion: s3.aws.upbound.io/v1beta1
            kind: BucketVersioning
            metadata:
              annotations:
                {{ setResourceNameAnnotation "versioning" }}
            spec:
              forProvider:
                region: {{ quote $xr.spec.region }}
                bucketSelector:
                  matchControllerRef: true
                versioningConfiguration:
                  - status: Enabled
            {{- end }}
            {{- with (getComposedResource . "bucket").status.atProvider.arn }}
            ---
            apiVersion: {{ $xr.apiVersion }}
            kind: {{ $xr.kind }}
            status:
              arn: {{ quote . }}
            {{- end }}
    - step: ready
      functionRef:
        name: function-auto-ready
