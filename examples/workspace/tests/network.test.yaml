# yaml-language-server: $schema=../../../schemas/test.json
version: 1
tests:
  - name: subnets wait for the VPC
    claim: acme/analytics
    converge: false
    assert:
      - has(resources.vpc)
      - rule: "!resources.exists(name, name.startsWith('subnet-'))"
        message: a subnet cannot be made before its VPC has an ID

  - name: subnets are put in the VPC
    claim: acme/analytics
    snapshot: false
    fixtures:
      - apiVersion: ec2.aws.upbound.io/v1beta1
        kind: VPC
        status:
          atProvider: {id: vpc-0a1b2c3d}
    assert:
      - resources['subnet-a'].spec.forProvider.vpcId == 'vpc-0a1b2c3d'
      - xr.status.subnetIds.size() == 2

  - name: one zone gets a warning
    claim: globex/sandbox
    patch:
      spec: {zones: [a]}
    snapshot: false
    assert:
      - events.exists(event, event.type == 'Warning' && event.reason == 'SingleZone')

  - name: an unknown zone is refused
    claim: globex/sandbox
    patch:
      spec: {zones: [z]}
    expectFailure:
      message: spec.zones[0]
