apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gotemplates.gotemplating.fn.crossplane.io
spec:
  group: gotemplating.fn.crossplane.io
  names:
    kind: GoTemplate
    listKind: GoTemplateList
    plural: gotemplates
    singular: gotemplate
    categories: [crossplane]
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: The input of a pipeline step that renders resources from Go templates.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            source:
              description: Which field locates the templates. Left out, the server's --default-source is used.
              type: string
              enum: [Inline, FileSystem, Environment]
            inline:
              description: Templates that are written in the Composition.
              type: object
              properties:
                template:
                  description: One template. Wins over `templates`.
                  type: string
                templates:
                  description: Several templates, each of which starts a new YAML document.
                  type: array
                  items: {type: string}
            fileSystem:
              description: Templates that are files in the function's container.
              type: object
              properties:
                dirPath:
                  description: The folder that holds them.
                  type: string
            environment:
              description: A template that an earlier step has put in the pipeline's environment.
              type: object
              properties:
                key:
                  description: The key whose value is the template.
                  type: string
            delims:
              description: Other marks around actions than double braces. Ignored unless both are set.
              type: object
              properties:
                left: {type: string}
                right: {type: string}
            options:
              description: Each is `missingkey=` with `default`, `zero` or `error`. Replaces the server's --default-options.
              type: array
              items: {type: string}
            ttl:
              description: How long Crossplane may cache the response, such as `5m`. Replaces the server's --ttl.
              type: string
