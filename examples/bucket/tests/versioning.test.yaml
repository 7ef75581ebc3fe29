# yaml-language-server: $schema=../../../schemas/test.json
version: 1
tests:
  - name: versioning is off by default
    claim: acme/invoices
    patch:
      spec: {versioned: null}
    assert:
      - "!has(resources.versioning)"
      - resources.bucket.spec.forProvider.region == 'eu-west-1'

  - name: the ARN is reported once the bucket has one
    claim: acme/invoices
    converge: false
    snapshot: false
    observedResources:
      - apiVersion: s3.aws.upbound.io/v1beta2
        kind: Bucket
        metadata:
          name: invoices
          annotations: {crossplane.io/composition-resource-name: bucket}
        status:
          atProvider: {arn: "arn:aws:s3:::invoices"}
    assert:
      - xr.status.arn == 'arn:aws:s3:::invoices'
