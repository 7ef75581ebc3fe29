# Strings, regular expressions and `format`.
schema:
  type: object
  properties:
    text: {type: string}
    csv: {type: string}
    pattern: {type: string}
    broken: {type: string}
    clause: {type: string}
    words: {type: array, items: {type: string}}
    n1: {type: integer}
    big: {type: number}
self: {text: Grüße grüße, csv: "a,b,,c", pattern: "^[a-c,]+$", broken: "(", clause: "%d %d", words: [x, yz], n1: -1, big: 1234567.891}
holds: |
  self.text.contains('üß') && self.text.contains('') && self.text.startsWith('Gr') && self.text.endsWith('ße') && !self.text.contains('x')
  self.text.charAt(2) == 'ü' && self.text.charAt(11) == ''
  self.text.indexOf('ß') == 3 && self.text.indexOf('ß', 4) == 9 && self.text.indexOf('x') == -1 && self.text.indexOf('', 5) == 5
  self.text.indexOf('e', 11) == -1 && self.text.indexOf('e', 50) == -1 && ''.indexOf('a') == -1
  self.text.lastIndexOf('ß') == 9 && self.text.lastIndexOf('üß', 7) == 2 && self.text.lastIndexOf('üß', 8) == 8 && self.text.lastIndexOf('') == 11
  self.text.lastIndexOf('x') == -1 && self.text.lastIndexOf('e', 11) == -1 && ''.lastIndexOf('a') == -1
  self.text.lowerAscii() == 'grüße grüße' && self.text.upperAscii() == 'GRüßE GRüßE'
  ' \t a b\n\u00a0'.trim() == 'a b' && '\u200b'.trim() != ''
  self.text.substring(6) == 'grüße' && self.text.substring(2, 4) == 'üß' && self.text.substring(11) == '' && self.text.substring(1, 1) == ''
  self.csv.replace(',', ';') == 'a;b;;c' && self.csv.replace(',', '', 2) == 'ab,c' && self.csv.replace(',', '', 0) == self.csv
  'aü'.replace('', '-') == '-a-ü-' && self.csv.replace(',', '', -1) == 'abc'
  self.csv.split(',') == ['a', 'b', '', 'c'] && self.csv.split(',', 2) == ['a', 'b,,c'] && self.csv.split(',', 0) == [] && self.csv.split(',', -1).size() == 4
  'aüc'.split('') == ['a', 'ü', 'c'] && 'aüc'.split('', 2) == ['a', 'üc'] && ''.split(',') == [''] && ''.split('') == []
  self.words.join() == 'xyz' && self.words.join(', ') == 'x, yz'
  strings.quote('a"\\\n\x01ü') == '"a\\"\\\\\\n\x01ü"'
  self.csv.matches('b,+c') && self.csv.matches(self.pattern) && matches(self.text, '(?i)^grüße') && !self.text.matches('^\\w+ ')
  self.text.matches(r'^\p{L}+\s\pL{5}$') && 'a{'.matches('a{') && 'a.b'.matches(r'^\Qa.b\E$') && '1'.matches('[[:digit:]]')
  self.csv.find('[b-z]') == 'b' && self.csv.find('x') == '' && self.csv.find(self.pattern) == self.csv
  self.csv.findAll('[a-z]') == ['a', 'b', 'c'] && self.csv.findAll('[a-z]', 2) == ['a', 'b'] && self.csv.findAll('x') == [] && self.csv.findAll('a', 0) == []
  'baab'.findAll('a*') == ['', 'aa', '']
  '%s: %d%%'.format([self.text, self.n1]) == 'Grüße grüße: -1%' && 'none'.format([]) == 'none' && '%s'.format(self.words) == 'x'
  '%b %b %o %x %X %x %X %d'.format([5, true, 8, -255, 255u, 'hi', b'\xab', 3u]) == '101 1 10 -ff FF 6869 AB 3'
  '%f %.2f %.0f %.1f'.format([0.5, self.big, 2.5, -0.25]) == '0.500000 1,234,567.89 2 -0.2'
  '%e %.2e'.format([self.big, 0.00125]) == '1.234568×10⁰⁶ 1.250000×10⁻⁰³'
  '%f %f %f'.format(['NaN', 'Infinity', -1.0 / 0.0]) == 'NaN ∞ -∞'
  '%s %s %s %s %s %s'.format([null, true, 1.5, b'a', int, duration('90s')]) == 'null true 1.5 a int 90s'
  '%s'.format([[1, 'a"', 2.5, b'b', null, [true], duration('1s')]]) == '[1, "a\\"", 2.500000, b"b", null, [true], duration("1s")]'
  '%s'.format([{'b': self.words, 'a': 1, 3: timestamp(0)}]) == '{"a":1, "b":["x", "yz"], 3:timestamp("1970-01-01T00:00:00Z")}'
fails: |
  self.text.startsWith('g')
  self.csv.matches('^b')
  self.csv.split(',').size() == 3
errors: |
  self.text.charAt(12) == ''
  self.text.charAt(self.n1) == ''
  self.text.indexOf('e', self.n1) == 4
  self.text.lastIndexOf('e', self.n1) == 4
  self.text.substring(12) == ''
  self.text.substring(3, 2) == ''
  self.text.substring(0, 12) == ''
  self.text.matches(self.broken)
  self.text.find(self.broken) == ''
  self.text.findAll(self.broken) == []
  self.clause.format([1]) == ''
  self.clause.format([1, 'a']) == ''
  '%d'.format(self.words) == ''
  '%f'.format([self.text]) == ''
refused: |
  self.text.matches('(')
  self.text.matches('(?=a)')
  self.text.find('[') == ''
  self.text.reverse() == ''
  self.text.toLowerCase() == ''
  [1].join() == '1'
  '%d'.format([self.text]) == ''
  '%f'.format([1]) == ''
  '%d %d'.format([1]) == ''
  '%d'.format([1, 2]) == ''
  '%q'.format([1]) == ''
