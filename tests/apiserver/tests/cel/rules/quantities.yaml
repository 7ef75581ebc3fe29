# Quantities, semantic versions and named formats.
schema:
  type: object
  properties:
    memory: {type: string}
    cpu: {type: string}
    version: {type: string}
    text: {type: string}
self: {memory: 2Gi, cpu: 500m, version: 1.2.3-rc.1+b7, text: Not_a.name}
holds: |
  isQuantity(self.memory) && isQuantity('1e3') && isQuantity('+.5') && isQuantity('1.') && isQuantity('-1E') && isQuantity('5n') && isQuantity('Ki')
  !isQuantity(self.text) && !isQuantity('') && !isQuantity('1K') && !isQuantity('1 Gi') && !isQuantity('1e') && !isQuantity('1.2.3') && !isQuantity('1e1.5')
  quantity(self.memory).asInteger() == 2147483648 && quantity('1.5k').asInteger() == 1500 && quantity('-2e3').asInteger() == -2000
  quantity('1').isInteger() && !quantity(self.cpu).isInteger() && !quantity('1000m').isInteger() && !quantity('1.0').isInteger()
  !quantity('1.5Gi').isInteger() && !quantity('10E').isInteger() && quantity('9E').isInteger() && !quantity('1Pi').isInteger() && quantity('99Ti').isInteger()
  quantity(self.cpu).asApproximateFloat() == 0.5 && quantity('1.5Ki').asApproximateFloat() == 1536.0 && quantity('1e30').asApproximateFloat() == 1e30
  sign(quantity(self.cpu)) == 1 && sign(quantity('-0')) == 0 && sign(quantity('-1Ki')) == -1
  quantity(self.memory).isGreaterThan(quantity('2G')) && quantity(self.cpu).isLessThan(quantity('1')) && quantity('1k').compareTo(quantity('1Ki')) == -1
  quantity(self.cpu) == quantity('0.5') && !(quantity(self.memory) == quantity('2G')) && quantity('0.1n') == quantity('1n')
  quantity('16Ei') == quantity('9223372036854775807') && quantity('123456789012345678901').isGreaterThan(quantity('123456789012345678900'))
  quantity(self.cpu).add(quantity(self.cpu)) == quantity('1') && quantity('1k').add(20).sub(quantity('1k')).sub(5).asInteger() == 15
  !quantity(self.cpu).add(quantity(self.cpu)).isInteger() && quantity('0m').add(1).isInteger() && !quantity('9E').add(quantity('9E')).isInteger()
  isSemver(self.version) && isSemver('0.0.0-a-b.0') && !isSemver('v1.2.3') && !isSemver('1.2') && !isSemver('01.2.3') && !isSemver('1.2.3-01') && !isSemver('1.2.3+') && !isSemver('1.2.3-')
  isSemver('v1', true) && isSemver('01.02.03', true) && !isSemver('1.2-rc', true) && !isSemver('v1', false) && !isSemver('', true) && !isSemver('1.2.3.4', true)
  semver(self.version).major() == 1 && semver(self.version).minor() == 2 && semver(self.version).patch() == 3 && semver('v1.02', true) == semver('1.2.0')
  semver(self.version).isLessThan(semver('1.2.3')) && semver('1.10.0').isGreaterThan(semver('1.9.0')) && semver(self.version) == semver('1.2.3-rc.1')
  semver('1.0.0-2').compareTo(semver('1.0.0-10')) == -1 && semver('1.0.0-a').compareTo(semver('1.0.0-9')) == 1 && semver('1.0.0-a').isLessThan(semver('1.0.0-a.0'))
  !format.dns1123Label().validate('1-a').hasValue() && format.dns1123Label().validate('a.b').hasValue() && format.dns1123Label().validate('a-').hasValue()
  !format.dns1123Subdomain().validate('a.b').hasValue() && format.dns1123Subdomain().validate(self.text).value().size() > 0
  !format.dns1035Label().validate('a-1').hasValue() && format.dns1035Label().validate('1-a').hasValue()
  !format.dns1123LabelPrefix().validate('a-').hasValue() && format.dns1123LabelPrefix().validate('-').hasValue() && !format.dns1123LabelPrefix().validate('a_-').hasValue()
  !format.dns1123SubdomainPrefix().validate('a.b-').hasValue() && format.dns1123SubdomainPrefix().validate('a.').hasValue()
  !format.dns1035LabelPrefix().validate('ab-').hasValue() && format.dns1035LabelPrefix().validate('1b-').hasValue()
  !format.qualifiedName().validate('a.b/' + self.text).hasValue() && format.qualifiedName().validate('a/b/c').hasValue()
  !format.labelValue().validate('').hasValue() && !format.labelValue().validate(self.text).hasValue() && format.labelValue().validate('a b').hasValue()
  !format.uri().validate('https://a/b').hasValue() && format.uri().validate(self.text).hasValue()
  !format.uuid().validate('123e4567-e89b-12d3-a456-426614174000').hasValue() && format.uuid().validate(self.text).hasValue()
  !format.byte().validate('aGk=').hasValue() && format.byte().validate('aGk').hasValue()
  !format.date().validate('2024-02-29').hasValue() && format.date().validate('2023-02-29').hasValue()
  !format.datetime().validate('2024-02-29T10:00:00Z').hasValue() && format.datetime().validate('2024-02-29').hasValue()
  format.named('labelValue').value().validate('a b').hasValue() && !format.named(self.text).hasValue()
fails: |
  quantity(self.memory).isLessThan(quantity('1Gi'))
  semver(self.version).isGreaterThan(semver('1.2.3'))
  !format.dns1123Label().validate(self.text).hasValue()
errors: |
  quantity(self.text).isInteger()
  quantity(self.cpu).asInteger() == 0
  semver(self.text).major() == 1
  semver('v' + self.version).major() == 1
refused: |
  quantity(self.cpu).sign() == 1
  quantity(self.cpu) < quantity('1')
  quantity(self.cpu).isLessThan(1)
  quantity(self.cpu).compareTo(semver('1.0.0')) == 0
  format.email().validate(self.text).hasValue()
