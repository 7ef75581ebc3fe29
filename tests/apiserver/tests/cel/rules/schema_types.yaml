# How a schema shapes what a rule sees.
schema:
  type: object
  properties:
    blob: {type: string, format: byte}
    odd: {type: string, format: byte}
    day: {type: string, format: date}
    at: {type: string, format: date-time}
    wait: {type: string, format: duration}
    long: {type: string, format: duration}
    id: {type: string, format: uuid}
    nothing: {type: string, nullable: true}
    holes: {type: array, items: {type: string, nullable: true}}
    gaps: {type: object, additionalProperties: {type: string, nullable: true}}
    defaulted: {type: integer, default: 7}
    a-b: {type: integer}
    a.b/c: {type: integer}
    a__b: {type: integer}
    a_b: {type: integer}
    namespace: {type: string}
    if: {type: string}
    labels: {type: object, additionalProperties: {type: string}}
    free: {x-kubernetes-preserve-unknown-fields: true}
    open: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: integer}}}
    opens: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    pod: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
    set: {type: array, x-kubernetes-list-type: set, items: {type: string}}
    plain: {type: array, items: {type: string}}
    ports:
      type: array
      items:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [name]
        items: {type: object, required: [name], properties: {name: {type: string}, port: {type: integer}}}
self:
  blob: aGk=
  odd: "+/8="
  day: "2024-02-29"
  at: "2024-02-29T12:30:00.5+01:00"
  wait: 1h30m
  long: 1 week 2d
  id: 123e4567-e89b-12d3-a456-426614174000
  nothing: null
  holes: [a, null]
  gaps: {a: null}
  a-b: 1
  a.b/c: 2
  a__b: 3
  a_b: 4
  namespace: team
  if: x
  labels: {a-b: dash, a__dash__b: literal}
  free: {a: 1}
  open: {known: 1, unknown: 2}
  opens: [{a: 1}, {a: 1}, {a: 2}]
  pod: {apiVersion: v1, kind: Pod, metadata: {name: web, labels: {a: b}}, spec: {}}
  set: [a, b]
  plain: [b, a]
  ports:
  - [{name: a, port: 1}, {name: b, port: 2}]
  - [{name: b, port: 2}, {name: a, port: 1}]
  - [{name: b, port: 3}, {name: c}]
holds: |
  self.blob == b'hi' && size(self.blob) == 2
  self.day == timestamp('2024-02-29T00:00:00Z') && self.at - self.day == duration('11h30m0.5s')
  string(self.at) == '2024-02-29T12:30:00.5+01:00' && type(self.at) == google.protobuf.Timestamp
  self.wait == duration('90m') && self.long == duration('216h') && type(self.wait) == google.protobuf.Duration
  self.id.size() == 36 && self.defaulted == 7
  !has(self.nothing) && !self.?nothing.hasValue() && type(self.holes[1]) == null_type && dyn(self.holes[1]) == null
  has(self.gaps.a) && 'a' in self.gaps && dyn(self.gaps.a) == null && self.holes[1] != 'a'
  self.a__dash__b == 1 && self.a__dot__b__slash__c == 2 && self.a__underscores__b == 3 && self.a_b == 4
  self.__namespace__ == 'team' && self.__if__ == 'x' && has(self.__namespace__)
  self.namespace == 'team' && self.if == 'x'
  self.labels['a-b'] == 'dash' && self.labels.a__dash__b == 'literal' && size(self.labels) == 2
  self.open.known == 1 && self.opens[0] == self.opens[1] && self.opens[0] != self.opens[2]
  self.pod.apiVersion == 'v1' && self.pod.kind == 'Pod' && self.pod.metadata.name == 'web' && !has(self.pod.metadata.generateName)
  self.set == ['b', 'a'] && self.set == self.plain && self.plain != self.set && self.set != ['a', 'c'] && self.set != ['a']
  self.plain + self.set == ['b', 'a', 'a', 'b'] && (self.set + ['c', 'a']).map(s, s) == ['a', 'b', 'c']
  self.ports[0] == self.ports[1] && self.ports[0] != self.ports[2] && self.ports[0][0] == self.ports[1][1]
  (self.ports[0] + self.ports[2]).map(p, p.?port.orValue(0)) == [1, 3, 0]
  self.ports[0][0] in self.ports[1] && !(self.ports[0][0] in self.ports[2]) && self.ports[1].indexOf(self.ports[0][0]) == 1
  dyn(self.open).known == 1 && !has(dyn(self.open).unknown) && dyn(self)['a__dash__b'] == 1
fails: |
  self.plain == ['a', 'b']
  has(self.nothing)
  self.ports[1] == self.ports[2]
errors: |
  self.nothing == ''
  self.holes[1].size() == 0
  self.odd.size() == 2
  dyn(self.open).unknown == 2
refused: |
  self.blob == 'aGk='
  self.day.startsWith('2024')
  self.wait == '1h30m'
  self.a__b == 3
  has(self.free)
  self.open.unknown == 2
  self.pod.metadata.labels.a == 'b'
  has(self.pod.spec)
  self.open == self.pod
  self.plain == null
  self.labels[1] == ''
