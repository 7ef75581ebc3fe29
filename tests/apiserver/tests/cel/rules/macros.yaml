# Macros of one and two variables, and optionals.
schema:
  type: object
  properties:
    numbers: {type: array, items: {type: integer}}
    none: {type: array, items: {type: integer}}
    sizes: {type: object, additionalProperties: {type: integer}}
    name: {type: string}
    unset: {type: string}
    inner: {type: object, properties: {set: {type: string}, unset: {type: string}}}
    outer: {type: object, properties: {set: {type: string}}}
self: {numbers: [2, 0, 4], none: [], sizes: {a: 1, b: 2}, name: web, inner: {set: x}}
holds: |
  has(self.name) && !has(self.unset) && has(self.inner.set) && !has(self.inner.unset) && has(self.sizes.a) && !has(self.sizes.c)
  self.numbers.all(n, n % 2 == 0) && self.none.all(n, false) && self.sizes.all(k, self.sizes[k] > 0)
  self.numbers.exists(n, n == 0) && !self.none.exists(n, true) && !self.sizes.exists(k, k == 'c')
  self.numbers.exists_one(n, n > 2) && !self.numbers.exists_one(n, n > 0) && self.sizes.exists_one(k, k == 'a')
  self.numbers.map(n, n + 1) == [3, 1, 5] && self.numbers.map(n, n > 0, 8 / n) == [4, 2] && self.numbers.map(n, 1) == [1, 1, 1]
  self.numbers.filter(n, n > 0) == [2, 4] && self.sizes.filter(k, k != 'a') == ['b'] && self.sizes.map(k, k).size() == 2
  self.numbers.exists(n, 4 / n == 1)
  !self.numbers.all(n, 4 / n == 2)
  self.numbers.all(n, self.numbers.exists(m, m >= n) && [n].all(n, n < 5))
  [1].all(self, self == 1) && self.name == 'web'
  self.numbers[self.numbers[1]] == 2 && self.numbers[self.numbers.size() - 1] == 4 && self.numbers.map(n, [n])[2][0] == 4
  (self.name == '' ? self.sizes : {'a': 5}).a == 5
  self.numbers.all(i, n, self.numbers[i] == n) && self.sizes.all(k, v, self.sizes[k] == v)
  self.numbers.exists(i, n, i == 1 && n == 0) && !self.sizes.exists(k, v, v > 2)
  self.numbers.existsOne(i, n, i == n + 1) && self.sizes.exists_one(k, v, k == 'b' && v == 2)
  self.numbers.transformList(i, n, i * n) == [0, 0, 8] && self.numbers.transformList(i, n, n > 0, i) == [0, 2]
  self.sizes.transformList(k, v, v).sum() == 3
  self.sizes.transformMap(k, v, v * 2) == {'a': 2, 'b': 4} && self.numbers.transformMap(i, n, n > 0, n) == {0: 2, 2: 4}
  self.sizes.transformMapEntry(k, v, {v: k}) == {1: 'a', 2: 'b'} && self.numbers.transformMapEntry(i, n, n > 2, {n: i}) == {4: 2}
  self.?name.hasValue() && !self.?unset.hasValue() && self.?name.value() == 'web' && self.?name in [optional.of('web')]
  self.?outer.set.orValue('d') == 'd' && self.?inner.unset.orValue('d') == 'd' && self.?inner.?set.orValue('d') == 'x'
  self.sizes[?'c'].or(self.sizes[?'b']).value() == 2 && self.numbers[?7] in [optional.none()] && self.numbers[?0].value() == 2
  self.?sizes['a'].hasValue() && !self.?numbers[9].hasValue() && !self.sizes[?self.name].hasValue()
  self.?name.orValue(self.unset) == 'web' && self.?name.or(optional.of(self.unset)).hasValue()
  has(self.?inner.set) && !has(self.?outer.set) && !has(self.?inner.unset)
  self.?name.optMap(n, n.size()).value() == 3 && !self.?unset.optMap(n, n.size()).hasValue()
  self.?inner.optFlatMap(i, i.?set).value() == 'x' && !self.?inner.optFlatMap(i, i.?unset).hasValue()
  [?self.?name, ?self.?unset, 'z'] == ['web', 'z'] && {?'a': self.?name, ?'b': self.?unset} == {'a': 'web'}
  !optional.ofNonZeroValue('').hasValue() && !optional.ofNonZeroValue([]).hasValue() && optional.ofNonZeroValue(self.name).hasValue()
  !optional.ofNonZeroValue(self.numbers[1]).hasValue() && optional.ofNonZeroValue(self.none).hasValue()
  self.numbers.first().value() == 2 && self.numbers.last().value() == 4 && !self.none.first().hasValue() && !self.none.last().hasValue()
  optional.unwrap([self.?name, self.?unset]) == ['web'] && [self.?unset].unwrapOpt() == []
  type(self.?name) in [optional_type] && !(self.?unset in [self.?name])
fails: |
  has(self.unset)
  self.numbers.all(n, n > 0)
  self.numbers.exists(n, n > 4)
  self.none.exists_one(n, true)
  self.numbers.all(i, n, i < n)
  self.?unset.orValue('') != ''
errors: |
  has(self.outer.set)
  self.numbers.all(n, 4 / n > 0)
  self.numbers.exists(n, 4 / n > 2)
  self.numbers.exists_one(n, 4 / n == 2)
  self.numbers.map(n, 4 / n).size() == 3
  self.numbers.filter(n, 4 / n > 0).size() == 2
  self.sizes.transformMapEntry(k, v, {'same': v}).size() == 1
  self.?unset.value() == ''
  self.outer.?set.hasValue()
  self.sizes.c == 1
  self.numbers[3] == 1
refused: |
  self.name.all(c, true)
  self.inner.all(k, true)
  self.numbers.all(n, n)
  self.numbers.all(n, m > 0)
  self.numbers.all(n, n == 'a')
  self.numbers.all(n, true) && n > 0
  self.numbers.all(n.m, true)
  self.numbers.all(n, n, true)
  self.numbers.map(n, n)
  self.numbers.filter(n, n).size() > 0
  self.numbers.transformMapEntry(i, n, n).size() > 0
  self.?nmae.hasValue()
  self.?name == 'web'
  self.?name.orValue(1) == 1
  self.name.hasValue()
  self.name.orValue('') == ''
  [?self.name].size() == 1
  cel.bind(n, 1, n == 1)
  math.greatest(1, 2) == 2
  base64.encode(b'a') == 'YQ=='
