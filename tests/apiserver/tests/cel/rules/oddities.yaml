# Corners of the syntax and of the type checker, and habits of the server that look like bugs.
schema:
  type: object
  properties:
    one: {type: integer}
    big: {type: number}
    text: {type: string}
    port: {x-kubernetes-int-or-string: true}
    any: {type: object, additionalProperties: true}
    numbers: {type: array, x-kubernetes-list-type: set, items: {type: number}}
    days: {type: array, x-kubernetes-list-type: set, items: {type: string, format: date}}
    objects: {type: array, items: {type: object, nullable: true, properties: {a-b: {type: string, nullable: true}, c: {type: string}}}}
    list: {type: array, items: {type: integer}}
    map: {type: object, additionalProperties: {type: integer}}
self: {one: 1, big: 1234567.891, text: abc, port: 80, any: {a: 1}, numbers: [1, 2.5], days: ["2024-01-01"], objects: [{a-b: x}, {a-b: z}, null, {a-b: null}, {c: d}], list: [1, 2], map: {a: 1}}
holds: |
  self.numbers != self.numbers && self.days != self.days && (self.numbers + self.numbers).size() == 3
  has(self.any) && [1, 2][dyn(1u)] == 2
  self.objects[0] != self.objects[1] && self.objects[2] == null && self.objects[0] != null
  self.objects[3] == self.objects[4]
  self.objects[4] != self.objects[3]
  !has(self.objects[2].c)
  !self.objects[2].?c.hasValue()
  quantity('0').add(1).isLessThan(quantity('1').add(1))
  dyn(self.list) != dyn(1) && !(dyn(1) == dyn(self.list))
  self.map == {'a': 1} && {'a': 1} == self.map && [1, 2] == self.list
  {1.5: 1}[1.5] == 1
  {'a': 1, 'a': 2}.a == 2
  self.list.map(x, x).filter(x, x > 1).size() == 1
  self.list.exists(x, x == 1 ? true : false)
  [[], [1]].size() == 2 && [[1], []].size() == 2
  [null, null].size() == 2
  [].all(x, x > 0) && [].size() == 0 && ([] + self.list)[0] == 1
  (self.one == 1 ? self.port : 1) == 80
  [dyn(1), dyn('a')].size() == 2
  .self.one == 1
  self.text.matches('[a-z]{2,300}')
  type(self.objects[0]) in [type(self.map)]
  self.text.format([]) == 'abc'
  -(1) == -1 && - 1 == -1 && -1.5 < 0.0 && 1-1 == 0 && -(-1) == 1 && !!!false
  "\?\`" == '?`' && b"\303\277" == b'ÿ' && R"\d" == '\\d' && "\X41" == 'A'
  """a""" == 'a' && br'\n' == b'\\n' && 1E3 == 1000.0 && 007 == 7 && 1U == 1u
  self.text.size() in [3] && self.list.size() in {2: 1}
  string(1e21) == '1e+21' && string(100000.0) == '100000' && string(-0.0) == '-0'
  optional.none().orValue(1) == 1 && optional.of(1).optMap(x, x + 1).value() == 2
  self.port.all(x, true) || true
  dyn(self.map).all(k, k == 'a') && dyn(self.list).exists(i, v, v == 2)
  dyn(self.map).a == 1 && dyn(self.list)[0] == 1 && dyn(self.list).size() == 2 && 1 in dyn(self.list)
  dyn(self.list).sum() == 3 && dyn(self.text).indexOf('b') == 1 && dyn(self.list).indexOf(2) == 1
fails:
- {rule: "false", messageExpression: "'%e %.2e %.20e|%f %f %.1f %.0f %f'.format([self.big, 0.00125, -1.0, -0.0, 1e21, 0.05, 0.5, -0.0000001])"}
- {rule: "false", messageExpression: "'%s %s'.format([dyn(self.objects[0]), self.map])"}
- {rule: "false", messageExpression: "'%s'.format([[self.text + '\\u200b\\x7f\\u00a0']])"}
- {rule: "false", messageExpression: "'%s'.format([type(self.one)])"}
- {rule: "self.one ==\n  2", message: two lines}
errors: |
  quantity('1') == quantity('0').add(1)
  self.list[dyn(1u)] == 2
  self.list[dyn(1.0)] == 2
  uint(-0.5 * double(self.one)) == 0u
  dyn(self.list) == dyn(1)
  dyn(self.map) == dyn(1)
  duration(self.one) == duration('1ns')
  1 in dyn(self.map)
refused: |
  self.any.a == 1
  self.`one` == 1
  type(self.one) == dyn
  [1].all(if, true)
  [self.text, null].size() == 2
  self.list.all(x, x > 0,)
  '%s'.format([self.objects[0]]) == ''
  '%d'.format([self.text + 'a']) == ''
  '%d'.format([self.objects[0].c]) == ''
  self.list.all(__result__, true)
  timestamp(0) == null && 1 == null
  self.port ? true : 1
  self.map.all(k, v, v == '')
  type(self.text) == kubernetes.URL
