apiVersion: tenon.fn.crossplane.io/v1alpha1
kind: Template
files:
  aws.j2: |
    {% macro common() %}
    providerConfigRef:
      name: {{ spec.providerConfig }}
    forProvider:
      region: {{ spec.region }}
    {% endmacro %}
resources:
  - name: vpc
    template: |
      {% from "aws.j2" import common %}
      apiVersion: ec2.aws.upbound.io/v1beta1
      kind: VPC
      spec:
        {{ common() }}
          cidrBlock: {{ spec.cidr }}
          enableDnsHostnames: true
          instanceTenancy: {{ spec.tenancy | default("default") }}
          tags:
            Name: {{ xr.metadata.name }}
            <<: {{ spec.tags }}
  - name: table-{{ item }}
    forEach: [public, private]
    template: |
      {% from "aws.j2" import common %}
      apiVersion: ec2.aws.upbound.io/v1beta1
      kind: RouteTable
      metadata:
        labels:
          access: {{ item }}
      spec:
        {{ common() }}
          vpcIdSelector:
            matchControllerRef: true
  - name: subnet-{{ item.type }}-{{ item.zone }}
    forEach: spec.subnets
    template: |
      {% from "aws.j2" import common %}
      apiVersion: ec2.aws.upbound.io/v1beta1
      kind: Subnet
      metadata:
        labels:
          access: {{ item.type }}
          zone: {{ item.zone }}
      spec:
        {{ common() }}
          availabilityZone: {{ spec.region }}{{ item.zone }}
          cidrBlock: {{ item.cidr }}
          {% if item.type == "public" %}
          mapPublicIpOnLaunch: true
          {% endif %}
          vpcIdSelector:
            matchControllerRef: true
          tags:
            Name: {{ xr.metadata.name }}-{{ item.type | upper }}-{{ item.zone }}
            <<: {{ spec.tags }}
  - name: association-{{ item.type }}-{{ item.zone }}
    forEach: spec.subnets
    template: |
      {% from "aws.j2" import common %}
      apiVersion: ec2.aws.upbound.io/v1beta1
      kind: RouteTableAssociation
      spec:
        {{ common() }}
          routeTableIdSelector:
            matchControllerRef: true
            matchLabels:
              access: {{ item.type }}
          subnetIdSelector:
            matchControllerRef: true
            matchLabels:
              access: {{ item.type }}
              zone: {{ item.zone }}
status: |
  vpcId: {{ observed.vpc.status.atProvider.id | default("") }}
