# `message`, `messageExpression`, `fieldPath` and `reason`; and transition rules when there is no old value.
schema:
  type: object
  properties:
    size: {type: integer}
    unset: {type: string}
    a.b: {type: object, properties: {c: {type: string}}}
    labels: {type: object, additionalProperties: {type: string}}
    list: {type: array, items: {type: string}}
self: {size: 3}
holds:
- {rule: self.size == 3, messageExpression: self.unset}
- {rule: self == oldSelf && false}
- {rule: "!oldSelf.hasValue()", optionalOldSelf: true}
- {rule: "oldSelf.?size.orValue(3) == self.size", optionalOldSelf: true}
fails:
- {rule: "  self.size > 3 "}
- {rule: self.size > 3, message: "  too small "}
- {rule: self.size > 3, message: unused, messageExpression: "' %d is too small '.format([self.size])"}
- {rule: self.size > 3, message: after an error, messageExpression: self.unset}
- {rule: self.size > 3, message: after a blank, messageExpression: "'  '"}
- {rule: self.size > 3, message: after two lines, messageExpression: "'a\\nb'"}
- {rule: self.size > 3, message: after a long one, messageExpression: "'aaaaaaaaaaaaaaaaaa'.replace('a', 'aaaaaaaaaaaaaaaaaa').replace('a', 'aaaaaaaaaaaaaaaaaa')"}
- {rule: self.size > 3, messageExpression: self.unset}
- {rule: self.size > 3, message: without the old value, messageExpression: "oldSelf.unset"}
- {rule: self.size > 3, fieldPath: .size, reason: FieldValueForbidden}
- {rule: has(self.unset), fieldPath: .unset, reason: FieldValueRequired, message: it is needed}
- {rule: self.size > 3, fieldPath: "['a.b'].c"}
- {rule: self.size > 3, fieldPath: .labels.team}
- {rule: self.size > 3, fieldPath: ".labels['a/b']"}
- {rule: oldSelf.hasValue(), optionalOldSelf: true}
errors:
- {rule: self.unset == '', message: not this, fieldPath: .size}
- {rule: oldSelf.value().size == 3, optionalOldSelf: true}
refused:
- {rule: "true", messageExpression: self.size}
- {rule: "true", messageExpression: self.nothing}
- {rule: "true", fieldPath: .nothing}
- {rule: "true", fieldPath: size}
- {rule: "true", fieldPath: ".list[0]"}
- {rule: "true", optionalOldSelf: true}
- {rule: oldSelf.hasValue()}
- {rule: self == oldSelf, optionalOldSelf: true}
