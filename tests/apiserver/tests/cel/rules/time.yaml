# Timestamps and durations.
schema:
  type: object
  properties:
    at: {type: string, format: date-time}
    wait: {type: string, format: duration}
    text: {type: string}
    zone: {type: string}
self: {at: "2024-03-31T01:30:45.678Z", wait: 2h3m4.5s, text: soon, zone: Europe/Berlin}
holds: |
  self.at.getFullYear() == 2024 && self.at.getMonth() == 2 && self.at.getDate() == 31 && self.at.getDayOfMonth() == 30
  self.at.getDayOfYear() == 90 && self.at.getDayOfWeek() == 0 && self.at.getHours() == 1 && self.at.getMinutes() == 30
  self.at.getSeconds() == 45 && self.at.getMilliseconds() == 678 && int(self.at) == 1711848645
  self.at.getHours(self.zone) == 3 && (self.at - duration('1h')).getHours(self.zone) == 1 && self.at.getHours('UTC') == 1
  self.at.getDate('-08:00') == 30 && self.at.getMinutes('+05:45') == 15 && self.at.getMinutes('-00:30') == 0 && self.at.getHours('02:00') == 3
  self.at.getDayOfWeek('America/New_York') == 6 && self.at.getFullYear('') == 2024 && self.at.getMonth('+23:00') == 3
  timestamp('2024-01-01T00:30:00+01:00').getFullYear() == 2023 && timestamp('2024-01-01T01:00:00+01:00') == timestamp(1704067200)
  self.wait.getHours() == 2 && self.wait.getMinutes() == 123 && self.wait.getSeconds() == 7384 && self.wait.getMilliseconds() == 7384500
  self.at + self.wait > self.at && self.wait + self.at == self.at + self.wait && self.at + self.wait - self.at == self.wait
  self.wait + self.wait - duration('1ns') < duration('4h6m9s') && duration('-1.5h') <= duration('0') && int(duration('1us')) == 1000
  string(self.wait) == '7384.5s' && string(duration('-1ms')) == '-0.001s' && string(self.at) == '2024-03-31T01:30:45.678Z'
  string(timestamp('9999-12-31T23:59:59.999999999Z')) == '9999-12-31T23:59:59.999999999Z' && int(timestamp('0001-01-01T00:00:00Z')) < 0
  string(timestamp('1969-12-31T23:59:59.25-03:30')) == '1969-12-31T23:59:59.25-03:30' && timestamp('1969-12-31T23:59:59.25Z').getMilliseconds() == 250
  timestamp(self.at) == self.at && duration(self.wait) == self.wait && self.at != null
fails: |
  self.at < timestamp('2024-01-01T00:00:00Z')
  self.wait >= duration('3h')
errors: |
  timestamp(self.text) == self.at
  timestamp('2023-02-29' + 'T00:00:00Z') == self.at
  timestamp('2024-01-01' + 'T00:00:00') == self.at
  timestamp('2024-01-01' + 't00:00:00z') == self.at
  timestamp(int(self.at) * 1000) == self.at
  duration(self.text) == self.wait
  duration('1' + 'd') == self.wait
  self.at.getHours(self.text) == 1
  self.at.getHours('europe/berlin') == 3
  timestamp('9999-12-31T23:59:59Z') + self.wait > self.at
  self.at - timestamp('0001-01-01T00:00:00Z') > self.wait
  duration('2562047h') + self.wait > self.wait
refused: |
  duration('1d') > self.wait
  timestamp('2024-01-01') < self.at
  self.at + self.at > self.at
  self.wait * 2 > self.wait
  self.at > 0
  self.wait.getDate() == 1
