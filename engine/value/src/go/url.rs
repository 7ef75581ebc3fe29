//! URLs as Go's `net/url` takes them apart. A WHATWG parser would normalise what Go leaves alone.

use std::net::Ipv6Addr;

type Parsed<T> = Result<T, &'static str>;

/// The parts of a URL. One that is absent is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Url {
    /// The scheme, in lower case.
    pub scheme: Vec<u8>,
    /// What follows the scheme, if that does not start with `/`.
    pub opaque: Vec<u8>,
    /// The user and password, escaped.
    pub user: Vec<u8>,
    /// The host with its port.
    pub host: Vec<u8>,
    /// The path, without escapes.
    pub path: Vec<u8>,
    /// The query as it was written.
    pub query: Vec<u8>,
    /// The fragment, without escapes.
    pub fragment: Vec<u8>,
    written_path: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Reference,
    Request,
}

impl Url {
    /// Go's `url.Parse`: the URL may be relative.
    pub fn parse(text: &[u8]) -> Parsed<Self> {
        let (url, fragment) = cut(text, b'#');
        let url = Self::read(url, Form::Reference)?;
        Ok(Self { fragment: unescape(fragment.unwrap_or_default(), Part::Fragment)?, ..url })
    }

    /// Go's `url.ParseRequestURI`: an absolute URL or an absolute path, in which `#` means nothing.
    pub fn parse_request_uri(text: &[u8]) -> Parsed<Self> {
        Self::read(text, Form::Request)
    }

    fn read(url: &[u8], form: Form) -> Parsed<Self> {
        if url.iter().any(u8::is_ascii_control) {
            return Err("the URL has a control character");
        }
        let (scheme, rest) = match cut(url, b':') {
            (scheme, Some(rest)) if is_scheme(scheme) => (scheme, rest),
            _ => (&[][..], url),
        };
        let (mut path, query) = cut(rest, b'?');
        let (mut opaque, mut authority) = (&[][..], &[][..]);
        match path.strip_prefix(b"//") {
            Some(after) if !scheme.is_empty() || (form == Form::Reference && !after.starts_with(b"/")) => {
                (authority, path) = after.split_at(cut(after, b'/').0.len());
            }
            _ if path.starts_with(b"/") || url == b"*" => {}
            _ if !scheme.is_empty() => opaque = std::mem::take(&mut path),
            _ if form == Form::Request => return Err("it is neither an absolute URL nor an absolute path"),
            _ if cut(path, b'/').0.contains(&b':') => {
                return Err("a URL without a scheme cannot have a `:` before its first `/`");
            }
            _ => {}
        }
        let at_sign = memchr::memrchr(b'@', authority);
        Ok(Self {
            scheme: scheme.to_ascii_lowercase(),
            opaque: opaque.to_vec(),
            host: parse_host(&authority[at_sign.map_or(0, |at| at + 1)..])?,
            path: unescape(path, Part::Path)?,
            user: normalise_user(&authority[..at_sign.unwrap_or(0)])?,
            query: query.unwrap_or_default().to_vec(),
            fragment: Vec::new(),
            written_path: path.to_vec(),
        })
    }

    /// The host without its port or brackets.
    pub fn host_name(&self) -> &[u8] {
        host_name(&self.host)
    }

    /// The digits of the port.
    pub fn port(&self) -> &[u8] {
        self.host.get(without_port(&self.host).len() + 1..).unwrap_or_default()
    }

    /// The path as it was written if that is a valid way to write it, or else escaped anew.
    pub fn escaped_path(&self) -> Vec<u8> {
        let is_valid = |byte: &u8| Part::Path.allows(*byte) || b"!'()*[]%".contains(byte);
        if self.written_path.iter().all(is_valid) {
            self.written_path.clone()
        } else {
            escape(&self.path, Part::Path)
        }
    }

    /// The keys and values of the query, less the pairs that are malformed.
    pub fn query_pairs(&self) -> impl Iterator<Item = (Vec<u8>, Vec<u8>)> {
        let pairs = self.query.split(|&byte| byte == b'&');
        pairs.filter(|pair| !pair.is_empty() && !pair.contains(&b';')).filter_map(|pair| {
            let (key, value) = cut(pair, b'=');
            unescape(key, Part::Query).ok().zip(unescape(value.unwrap_or_default(), Part::Query).ok())
        })
    }
}

fn is_scheme(name: &[u8]) -> bool {
    name.first().is_some_and(u8::is_ascii_alphabetic)
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
}

/// The part of a URL that text stands in, which decides what must be escaped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// The user or the password.
    User,
    /// The host and port.
    Host,
    /// The path.
    Path,
    /// A key or a value of the query.
    Query,
    /// What follows `#`.
    Fragment,
}

impl Part {
    fn allows(self, byte: u8) -> bool {
        let reserved: &[u8] = match self {
            Self::User => b"$&+,;=",
            Self::Host => b"!$&'()*+,;=:[]<>\"",
            Self::Path => b"$&+,/:;=@",
            Self::Query => b"",
            Self::Fragment => b"$&+,/:;=?@!()*",
        };
        byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) || reserved.contains(&byte)
    }
}

/// Writes what a part cannot hold as `%` escapes.
pub fn escape(text: &[u8], part: Part) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    for &byte in text {
        match byte {
            b' ' if part == Part::Query => out.push(b'+'),
            _ if part.allows(byte) => out.push(byte),
            _ => out.extend([
                b'%',
                b"0123456789ABCDEF"[usize::from(byte >> 4)],
                b"0123456789ABCDEF"[usize::from(byte & 15)],
            ]),
        }
    }
    out
}

fn unescape(text: &[u8], part: Part) -> Parsed<Vec<u8>> {
    let (mut out, mut bytes) = (Vec::with_capacity(text.len()), text.iter().copied());
    while let Some(byte) = bytes.next() {
        let mut digit = || {
            bytes.next().and_then(|digit| char::from(digit).to_digit(16)).ok_or("a `%` escape is malformed")
        };
        let decoded = match byte {
            b'%' => (digit()? * 16 + digit()?) as u8,
            b'+' if part == Part::Query => b' ',
            _ => byte,
        };
        let fits_host = !decoded.is_ascii() || if byte == b'%' { decoded == b'%' } else { part.allows(byte) };
        if part == Part::Host && !fits_host {
            return Err("the host name has an invalid character");
        }
        out.push(decoded);
    }
    Ok(out)
}

fn cut(text: &[u8], separator: u8) -> (&[u8], Option<&[u8]>) {
    memchr::memchr(separator, text).map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])))
}

fn without_port(host: &[u8]) -> &[u8] {
    let colon = memchr::memrchr(b':', host).filter(|&colon| host[colon + 1..].iter().all(u8::is_ascii_digit));
    &host[..colon.unwrap_or(host.len())]
}

fn host_name(host: &[u8]) -> &[u8] {
    let name = without_port(host);
    name.strip_prefix(b"[").and_then(|name| name.strip_suffix(b"]")).unwrap_or(name)
}

fn parse_host(host: &[u8]) -> Parsed<Vec<u8>> {
    let decoded = unescape(host, Part::Host)?;
    if host.contains(&b'[') {
        let (address, zone) = cut(host_name(&decoded), b'%');
        let is_address = String::from_utf8_lossy(address).parse::<Ipv6Addr>().is_ok();
        if !is_address
            || zone.is_some_and(|zone| zone.is_empty() || zone.contains(&b'['))
            || !host.starts_with(b"[")
        {
            return Err("the host is not an IPv6 address in brackets");
        }
    } else if host.contains(&b':') && without_port(host).len() == host.len() {
        return Err("the port is not a number");
    }
    Ok(decoded)
}

/// The user and password, escaped in Go's way.
pub fn normalise_user(user: &[u8]) -> Parsed<Vec<u8>> {
    if !user.iter().all(|byte| Part::User.allows(*byte) || b":!'()*%@".contains(byte)) {
        return Err("the user or password has a character that must be escaped");
    }
    let parts =
        user.splitn(2, |&byte| byte == b':').map(|part| Ok(escape(&unescape(part, Part::User)?, Part::User)));
    Ok(parts.collect::<Parsed<Vec<_>>>()?.join(&b':'))
}
