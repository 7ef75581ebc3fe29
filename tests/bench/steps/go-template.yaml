apiVersion: gotemplating.fn.crossplane.io/v1beta1
kind: GoTemplate
source: Inline
inline:
  template: |
    {{- define "common" }}
      providerConfigRef:
        name: {{ .providerConfig | quote }}
      forProvider:
        region: {{ .region | quote }}
    {{- end }}
    {{- $xr := .observed.composite.resource }}
    {{- $spec := $xr.spec }}
    ---
    apiVersion: ec2.aws.upbound.io/v1beta1
    kind: VPC
    metadata:
      annotations:
        {{ setResourceNameAnnotation "vpc" }}
    spec:
      {{- template "common" $spec }}
        cidrBlock: {{ $spec.cidr | quote }}
        enableDnsHostnames: true
        instanceTenancy: {{ $spec.tenancy | default "default" | quote }}
        tags:
          Name: {{ $xr.metadata.name | quote }}
          {{- $spec.tags | toYaml | nindent 6 }}
    {{- range $type := list "public" "private" }}
    ---
    apiVersion: ec2.aws.upbound.io/v1beta1
    kind: RouteTable
    metadata:
      annotations:
        {{ setResourceNameAnnotation (print "table-" $type) }}
      labels:
        access: {{ $type }}
    spec:
      {{- template "common" $spec }}
        vpcIdSelector:
          matchControllerRef: true
    {{- end }}
    {{- range $spec.subnets }}
    ---
    apiVersion: ec2.aws.upbound.io/v1beta1
    kind: Subnet
    metadata:
      annotations:
        {{ setResourceNameAnnotation (printf "subnet-%s-%s" .type .zone) }}
      labels:
        access: {{ .type | quote }}
        zone: {{ .zone | quote }}
    spec:
      {{- template "common" $spec }}
        availabilityZone: "{{ $spec.region }}{{ .zone }}"
        cidrBlock: {{ .cidr | quote }}
        {{- if eq .type "public" }}
        mapPublicIpOnLaunch: true
        {{- end }}
        vpcIdSelector:
          matchControllerRef: true
        tags:
          Name: "{{ $xr.metadata.name }}-{{ .type | upper }}-{{ .zone }}"
          {{- $spec.tags | toYaml | nindent 6 }}
    ---
    apiVersion: ec2.aws.upbound.io/v1beta1
    kind: RouteTableAssociation
    metadata:
      annotations:
        {{ setResourceNameAnnotation (printf "association-%s-%s" .type .zone) }}
    spec:
      {{- template "common" $spec }}
        routeTableIdSelector:
          matchControllerRef: true
          matchLabels:
            access: {{ .type | quote }}
        subnetIdSelector:
          matchControllerRef: true
          matchLabels:
            access: {{ .type | quote }}
            zone: {{ .zone | quote }}
    {{- end }}
    ---
    apiVersion: {{ $xr.apiVersion }}
    kind: {{ $xr.kind }}
    status:
      vpcId: {{ dig "resources" "vpc" "resource" "status" "atProvider" "id" "" .observed | quote }}
