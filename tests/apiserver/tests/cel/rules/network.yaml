# URLs, IP addresses and CIDR blocks.
schema:
  type: object
  properties:
    link: {type: string}
    v4: {type: string}
    v6: {type: string}
    block: {type: string}
    text: {type: string}
self: {link: "HTTPS://me:pw@Example.com:8443/a b/c%2Fd?k=1&k=2+3&e&bad=%zz#top", v4: 192.168.1.7, v6: "2001:DB8::1", block: 192.168.1.9/24, text: example.com}
holds: |
  url(self.link).getScheme() == 'https' && url(self.link).getHost() == 'Example.com:8443'
  url(self.link).getHostname() == 'Example.com' && url(self.link).getPort() == '8443'
  url(self.link).getEscapedPath() == '/a%20b/c/d' && url('/c%2Fd').getEscapedPath() == '/c%2Fd' && url('https://a').getEscapedPath() == ''
  url(self.link).getQuery() == {'k': ['1', '2 3'], 'e': ['']} && url('/p').getQuery() == {} && url('/p?a=1;b=2').getQuery() == {}
  url('/p').getHost() == '' && url('/p').getScheme() == '' && url('https://a/').getPort() == '' && url('//a/b').getHost() == 'a'
  url('http://[::1]:80/').getHostname() == '::1' && url('http://[::1]/').getHost() == '[::1]' && url('mailto:a@b').getScheme() == 'mailto'
  isURL(self.link) && isURL('/p') && isURL('*') && !isURL(self.text) && !isURL('') && !isURL('../a') && !isURL('https://a:b/')
  !isURL('https://a b/') && !isURL('https://a#b') && !isURL('/%zz') && !isURL(':a') && isURL('a:')
  url('https://a/b') == url('HTTPS://a/b') && url('https://a/b') != url('https://a/c')
  isIP(self.v4) && isIP(self.v6) && !isIP(self.text) && !isIP('1.2.3.04') && !isIP('::ffff:1.2.3.4') && !isIP('fe80::1%eth0') && !isIP('1.2.3')
  ip(self.v4).family() == 4 && ip(self.v6).family() == 6 && string(ip(self.v6)) == '2001:db8::1' && type(ip(self.v4)) == net.IP
  ip.isCanonical(self.v4) && !ip.isCanonical(self.v6) && ip.isCanonical('1:0:0:2::3') && !ip.isCanonical('1::2:3:4:5:6:7') && ip.isCanonical('::102:304')
  ip('0.0.0.0').isUnspecified() && ip('::').isUnspecified() && ip('127.1.1.1').isLoopback() && ip('::1').isLoopback() && !ip(self.v4).isLoopback()
  ip('224.0.0.9').isLinkLocalMulticast() && ip('ff12::1').isLinkLocalMulticast() && !ip('224.0.1.1').isLinkLocalMulticast()
  ip('169.254.0.1').isLinkLocalUnicast() && ip('fe80::1').isLinkLocalUnicast() && !ip(self.v6).isLinkLocalUnicast()
  ip(self.v4).isGlobalUnicast() && ip(self.v6).isGlobalUnicast() && !ip('255.255.255.255').isGlobalUnicast() && !ip('ff00::1').isGlobalUnicast()
  ip(self.v6) == ip('2001:db8:0::1') && !(ip(self.v6) == ip('::1'))
  isCIDR(self.block) && isCIDR('::/0') && !isCIDR(self.v4) && !isCIDR('1.2.3.4/33') && !isCIDR('1.2.3.4/08') && !isCIDR('::ffff:1.2.3.4/120')
  cidr(self.block).prefixLength() == 24 && cidr(self.block).ip() == ip('192.168.1.9') && string(cidr(self.block).masked()) == '192.168.1.0/24'
  !(cidr(self.block) == cidr(self.block).masked()) && cidr('::1/128') == cidr('::1/128').masked() && type(cidr(self.block)) == net.CIDR
  cidr(self.block).containsIP(self.v4) && cidr('2001:db8::/32').containsIP(ip(self.v6)) && !cidr('0.0.0.0/0').containsIP(self.v6)
  cidr('192.168.0.0/16').containsCIDR(self.block) && cidr(self.block).containsCIDR(cidr(self.block)) && !cidr(self.block).containsCIDR('192.168.1.0/23')
fails: |
  isURL(self.text)
  cidr('10.0.0.0/8').containsIP(self.v4)
errors: |
  url(self.text).getHost() == ''
  ip(self.text).family() == 4
  ip.isCanonical(self.text)
  cidr(self.v4).prefixLength() == 32
  cidr(self.block).containsIP(self.text)
  cidr(self.block).containsCIDR(self.v4)
refused: |
  url(self.link).getPath() == ''
  self.link.getHost() == ''
  ip(self.v4) == self.v4
  ip(self.v4).isCanonical()
  string(url(self.link)) == ''
