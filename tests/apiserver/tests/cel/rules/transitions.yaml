# Transition rules on an update.
schema:
  type: object
  properties:
    size: {type: integer}
    class: {type: string}
    added: {type: string}
    zones: {type: array, x-kubernetes-list-type: set, items: {type: string}}
    tags: {type: object, additionalProperties: {type: string}}
    disk: {type: object, properties: {kind: {type: string}, iops: {type: number}}}
old: {size: 2, class: gold, zones: [a, b], tags: {a: x}, disk: {kind: ssd, iops: 1}}
self: {size: 3, class: gold, added: new, zones: [b, a], tags: {a: x, b: z}, disk: {kind: ssd, iops: 1.5}}
holds:
- {rule: self.size >= oldSelf.size && self.class == oldSelf.class}
- {rule: self.zones == oldSelf.zones && self != oldSelf}
- {rule: "oldSelf.tags.all(k, v, k in self.tags && self.tags[k] == v)"}
- {rule: "!has(oldSelf.added) || has(self.added)"}
- {rule: oldSelf.value().size == 2 && oldSelf.size.hasValue(), optionalOldSelf: true}
- {rule: "oldSelf.optMap(o, o.size < self.size).orValue(false)", optionalOldSelf: true}
fails:
- {rule: self == oldSelf, message: it is immutable}
- {rule: self.disk == oldSelf.disk, fieldPath: .disk}
- {rule: self.tags == oldSelf.tags}
- {rule: self.size == oldSelf.size, messageExpression: "'it was %d'.format([oldSelf.size])"}
- {rule: "!oldSelf.hasValue()", optionalOldSelf: true}
- {rule: "!oldSelf.hasValue()", optionalOldSelf: true, message: plain, messageExpression: oldSelf.value().class}
- {rule: self.size < 3}
errors:
- {rule: self.added == oldSelf.added}
