# Rules that pass the cost limit of one rule before their value reaches its maximum size.
pairs:
  type: array
  maxItems: 1100
  items: {type: integer}
  x-kubernetes-validations:
  - rule: self.all(a, a in self)
sets:
  type: array
  maxItems: 800
  items: {type: integer}
  x-kubernetes-validations:
  - rule: sets.equivalent(self, self)
search:
  type: string
  maxLength: 900000
  x-kubernetes-validations:
  - rule: self.matches('^(x|[a-w]+|a very long alternative that makes it dear)')
message:
  type: array
  maxItems: 1100
  items: {type: integer}
  x-kubernetes-validations:
  - rule: self.size() < 0
    messageExpression: "sets.contains(self, self) ? 'yes' : 'no'"
