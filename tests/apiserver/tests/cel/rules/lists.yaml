# Kubernetes' list functions, and the extensions for sets and lists.
schema:
  type: object
  properties:
    numbers: {type: array, items: {type: integer}}
    ratios: {type: array, items: {type: number}}
    none: {type: array, items: {type: number}}
    words: {type: array, items: {type: string}}
    waits: {type: array, items: {type: string, format: duration}}
    mixed: {type: array, items: {x-kubernetes-int-or-string: true}}
self: {numbers: [3, 1, 2, 1], ratios: [0.5, 2], none: [], words: [a, the longest of all these words, z], waits: [1s, 1m], mixed: [1, 2]}
holds: |
  !self.numbers.isSorted() && self.ratios.isSorted() && self.words.isSorted() && self.none.isSorted() && [1, 1].isSorted()
  self.numbers.sum() == 7 && self.ratios.sum() == 2.5 && self.none.sum() == 0.0 && self.waits.sum() == duration('61s') && [1u].sum() == 1u
  self.numbers.min() == 1 && self.numbers.max() == 3 && self.words.max() == 'z' && self.waits.min() == duration('1s') && [true, false].max()
  self.numbers.indexOf(1) == 1 && self.numbers.lastIndexOf(1) == 3 && self.words.indexOf('q') == -1 && self.none.lastIndexOf(1.0) == -1
  self.mixed.sum() == 3 && self.mixed.max() == 2 && self.mixed.indexOf(2) == 1 && 2 in self.mixed && !('2' in self.mixed)
  sets.contains(self.numbers, [1, 3]) && sets.contains(self.none, []) && !sets.contains(self.numbers, [1, 4])
  sets.equivalent(self.numbers, [1, 2, 3]) && !sets.equivalent(self.numbers, [1, 2]) && !sets.equivalent([1], self.numbers)
  sets.intersects(self.words, ['z', 'y']) && !sets.intersects(self.words, []) && sets.intersects([[1]], [[2], [1]])
fails: |
  self.numbers.isSorted()
  sets.intersects(self.numbers, [4])
errors: |
  self.none.min() == 0.0
  self.none.max() == 0.0
  (self.numbers + [9223372036854775807]).sum() > 0
refused: |
  self.words.sum() == ''
  [[1]].isSorted()
  self.numbers.indexOf('1') == 1
  sets.contains(self.numbers, self.words)
  self.numbers.contains(1)
newer: |
  self.numbers.sort() == [1, 1, 2, 3] && self.none.sort() == [] && ['b', 'a'].sort() == ['a', 'b']
  self.words.sortBy(w, -w.size())[0].startsWith('the')
  self.numbers.distinct() == [3, 1, 2] && [[1], [1]].distinct() == [[1]]
  self.numbers.reverse() == [1, 2, 1, 3]
  self.numbers.slice(1, 3) == [1, 2] && self.numbers.slice(4, 4) == []
  [self.numbers, [5]].flatten() == [3, 1, 2, 1, 5] && [[[1]], [[2]]].flatten(2) == [1, 2] && [[1]].flatten(0) == [[1]]
  lists.range(3) == [0, 1, 2] && lists.range(-1) == []
