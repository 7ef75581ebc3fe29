# Literals, arithmetic, comparison, logic and conversions.
schema:
  type: object
  properties:
    zero: {type: integer}
    three: {type: integer}
    ratio: {type: number}
    whole: {type: number}
    word: {type: string}
    digits: {type: string}
    sure: {type: boolean}
    absent: {type: integer}
    port: {x-kubernetes-int-or-string: true}
    share: {x-kubernetes-int-or-string: true}
self: {zero: 0, three: 3, ratio: 2.5, whole: 4, word: héllo, digits: "-42", sure: true, port: 80, share: 50%}
holds: |
  self.three + 4 * 2 - 1 == 10 && -self.three == -3 && --self.three == 3
  7 / self.three == 2 && -7 / self.three == -2 && -7 % self.three == -1
  uint(self.three) * 2u - 1u == 5u && 7u / 2u == 3u && 7u % 2u + 1u == 2u
  self.ratio * 2.0 + 1.0 - 0.5 == 5.5 && self.whole / 8.0 == .5 && -self.ratio < 0.0
  self.ratio / 0.0 > 1e308 && 0.0 / 0.0 != 0.0 / 0.0
  0x1F == 31 && 0xFFu == 255u && -9223372036854775808 < 0 && 1e3 == 1000.0
  self.three < 3.5 && self.ratio > 2 && self.three <= 3u && 2u < self.ratio && -1 < 0u && self.whole >= 4
  dyn(self.three) == 3.0 && dyn(self.whole) == 4u && dyn(self.three) != 'x'
  'a' < 'b' && 'é' > 'z' && b'a' <= b'ab' && false < true && self.word >= 'h'
  self.word + '!' == "héllo!" && b'a' + b'\xff' == b'a\377'
  '\u00e9\x41\101\n' == "éAA\n" && r'\n' == '\\n' && '''a'b''' == "a'b" && size('\U0001F600') == 1
  size(self.word) == 5 && self.word.size() == 5 && size(bytes(self.word)) == 6 && b'ab'.size() == 2
  self.sure && !!self.sure && !(self.three > 3) // a comment
  (self.sure ? self.three : self.absent) == 3 && (!self.sure ? 1 : self.zero == 0 ? 2 : 3) == 2
  self.absent == 1 || self.sure
  !(1 / self.zero == 1 && !self.sure)
  self.sure || self.absent == 1
  self.three in [1, 2, 3] && !(self.word in ['a']) && !(self.zero in []) && self.three in [self.zero, self.three]
  self.port in [80, 443] && !(self.share in [80]) && dyn(self.whole) in [4]
  self.word in {'héllo': 1} && {1: 'a', self.three: 'b'}[3] == 'b' && {true: 1}[self.sure] == 1 && {'a': 1}.a == 1
  [1, 2] + [self.three] == [1, 2, 3] && [1, 2] != [2, 1] && {'a': 1, 'b': 2} == {'b': 2, 'a': 1} && [[1], []][0][self.zero] == 1
  {'a': 1} != {'a': 2} && {'a': 1} != {'b': 1} && size({}) == 0 && [1,].size() == 1
  int(self.digits) == -42 && int(self.ratio) == 2 && int(-self.ratio) == -2 && int(3u) == 3 && int('+1') == 1
  uint('7') == 7u && uint(self.ratio) == 2u && double(self.three) == 3.0 && double(self.digits) == -42.0 && double(1u) == 1.0
  string(self.three) == '3' && string(self.ratio) == '2.5' && string(self.whole) == '4' && string(self.sure) == 'true' && string(1u) == '1'
  string(self.ratio * 1e6) == '2.5e+06' && string(self.ratio / 1e6) == '2.5e-06' && string(self.ratio / 0.0) == '+Inf'
  string(bytes(self.word)) == self.word && bool('T') && !bool('false') && bool(self.sure) && double('-inf') < 0.0
  type(self.three) == int && type(self.whole) == double && type(self.word) == string && type(self.sure) == bool
  type([]) == list && type({}) == map && type(null) == null_type && type(int) == type && type(1u) == uint && type(b'') == bytes
  type(self.port) == int && type(self.share) == string && type(self.three) != string && type(self) == map
  type(self.share) == string ? self.share.endsWith('%') : self.share > 0
  self.port + 1 == 81 && self.port < 100 && self.share == '50%' && self.port != '80' && size(self.share) == 3
  self.share + 'abcdefghijklmnopqrstuvwxyz' > self.share + self.share && int(self.port) == 80 && string(self.port) == '80'
  null == null && dyn(self.three) != null && self != null
fails: |
  self.three > 3
  self.ratio <= 2
  self.word == 'hello'
  self.absent == 1 && !self.sure
  self.port == '80'
  self.sure ? self.zero == 1 : true
  dyn(1) == 1.5
errors: |
  self.absent == 1
  self.absent == 1 || !self.sure
  self.sure && self.absent == 1
  (self.absent == 1 ? 1 : 2) > 0
  1 / self.zero == 0
  1 % self.zero == 0
  1u / uint(self.zero) == 0u
  9223372036854775807 + self.three > 0
  -9223372036854775807 - self.three < 0
  4611686018427387904 * self.three > 0
  -(-9223372036854775808 + self.zero) > 0
  -9223372036854775808 / (self.zero - 1) > 0
  -9223372036854775808 % (self.zero - 1) == 0
  uint(self.zero) - 1u > 0u
  18446744073709551615u + uint(self.three) > 0u
  uint(-self.three) > 0u
  uint(-self.ratio) > 0u
  uint(self.digits) > 0u
  int(self.ratio * 1e19) > 0
  int(18446744073709551615u - uint(self.three)) > 0
  int(self.word) > 0
  double(self.word) > 0.0
  bool(self.word)
  string(bytes(self.word) + b'\xff') != ''
  0.0 / 0.0 < self.ratio
  self.share > 1
  self.port.startsWith('8')
  self.port + 1.0 > 0.0
  self.port && self.sure
  [1][self.three] == 1
  [1][self.zero - 1] == 1
  {'a': 1}[self.word] == 1
refused: |
  self.three >
  self.word == 'unclosed
  self.three = 3
  9223372036854775808 > 0
  other.three == 3
  self.thre == 3
  has(self.thre)
  true || self.thre == 3
  false ? self.word.sizes() == 1 : true
  nothing(self.three)
  self.three
  self.word
  self.port
  self.three == 3.0
  self.three == '3'
  self.three == 3u
  self.three + 1.0 > 0.0
  self.word + 1 == ''
  self.word < 1
  self.word == null
  self.ratio % 2.0 == 0.0
  -1u < 0
  !self.three
  self.three && true
  (self.three ? 1 : 2) == 1
  (self.sure ? 1 : 'a') == 1
  self.three in ['3']
  self.three.value == 1
  self.word[0] == 'h'
  self['three'] == 3
  'three' in self
  size(self) > 0
  size(self.three) > 0
  self.word.size(1) > 0
  [1, 'a'].size() == 2
  [1, self.port].size() == 2
  {'a': 1, 'b': 'c'}.size() == 2
  [1]['a'] == 1
  int('x') == 1
  has(self)
  self.word.startsWith(1)
  startsWith(self.word, 'h')
