//! URLs as Go's `net/url` takes them apart. A WHATWG parser would normalise what Go leaves alone.

use std::net::Ipv6Addr;

use super::binding::Table;
use crate::data::{Dict, Element, Text, Val};
use crate::error::Outcome;
use crate::meter;

pub fn register(table: &mut Table) {
    table.add("urlParse", |url: Text| parse(&url));
    table.add("urlJoin", join);
    table
        .add("getHostByName", |_: Text| -> Outcome<Val> { Err("templates cannot reach the network".into()) });
}

/// The part of a URL that text stands in, which decides what must be escaped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    User,
    Host,
    Path,
    Query,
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

fn unescape(text: &[u8], part: Part) -> Outcome<Vec<u8>> {
    let (mut out, mut bytes) = (Vec::with_capacity(text.len()), text.iter().copied());
    while let Some(byte) = bytes.next() {
        let mut digit = || {
            bytes.next().and_then(|digit| char::from(digit).to_digit(16)).ok_or("a `%` escape is malformed")
        };
        let decoded = if byte == b'%' { (digit()? * 16 + digit()?) as u8 } else { byte };
        let fits_host = !decoded.is_ascii() || if byte == b'%' { decoded == b'%' } else { part.allows(byte) };
        if part == Part::Host && !fits_host {
            return Err("the host name has an invalid character".into());
        }
        out.push(decoded);
    }
    Ok(out)
}

fn cut(text: &[u8], separator: u8) -> (&[u8], Option<&[u8]>) {
    memchr::memchr(separator, text).map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])))
}

fn parse(url: &[u8]) -> Outcome<Dict> {
    meter::work(url.len() / 4)?;
    let (url, fragment) = cut(url, b'#');
    if url.iter().any(u8::is_ascii_control) {
        return Err("the URL has a control character".into());
    }
    let is_scheme = |name: &[u8]| {
        name.first().is_some_and(u8::is_ascii_alphabetic)
            && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
    };
    let (scheme, rest) = match cut(url, b':') {
        (scheme, Some(rest)) if is_scheme(scheme) => (scheme, rest),
        _ => (&[][..], url),
    };
    let (mut path, query) = cut(rest, b'?');
    let (mut opaque, mut authority) = (&[][..], &[][..]);
    match path.strip_prefix(b"//") {
        Some(after) if !scheme.is_empty() || !after.starts_with(b"/") => {
            (authority, path) = after.split_at(cut(after, b'/').0.len());
        }
        _ if path.starts_with(b"/") => {}
        _ if !scheme.is_empty() => opaque = std::mem::take(&mut path),
        _ if cut(path, b'/').0.contains(&b':') => {
            return Err("a URL without a scheme cannot have a `:` before its first `/`".into());
        }
        _ => {}
    }
    let at_sign = memchr::memrchr(b'@', authority);
    let host = parse_host(&authority[at_sign.map_or(0, |at| at + 1)..])?;
    let parts: [(&str, Val); 8] = [
        ("scheme", scheme.to_ascii_lowercase().into()),
        ("hostname", host_name(&host).into()),
        ("host", host.into()),
        ("path", unescape(path, Part::Path)?.into()),
        ("query", query.unwrap_or_default().into()),
        ("opaque", opaque.into()),
        ("fragment", unescape(fragment.unwrap_or_default(), Part::Fragment)?.into()),
        ("userinfo", normalise_user(&authority[..at_sign.unwrap_or(0)])?.into()),
    ];
    Ok(Dict::new(Element::Any, parts.map(|(key, value)| (key.into(), value))))
}

fn without_port(host: &[u8]) -> &[u8] {
    let colon = memchr::memrchr(b':', host).filter(|&colon| host[colon + 1..].iter().all(u8::is_ascii_digit));
    &host[..colon.unwrap_or(host.len())]
}

fn host_name(host: &[u8]) -> &[u8] {
    let name = without_port(host);
    name.strip_prefix(b"[").and_then(|name| name.strip_suffix(b"]")).unwrap_or(name)
}

fn parse_host(host: &[u8]) -> Outcome<Vec<u8>> {
    let decoded = unescape(host, Part::Host)?;
    if host.contains(&b'[') {
        let (address, zone) = cut(host_name(&decoded), b'%');
        let is_address = String::from_utf8_lossy(address).parse::<Ipv6Addr>().is_ok();
        if !is_address
            || zone.is_some_and(|zone| zone.is_empty() || zone.contains(&b'['))
            || !host.starts_with(b"[")
        {
            return Err("the host is not an IPv6 address in brackets".into());
        }
    } else if host.contains(&b':') && without_port(host).len() == host.len() {
        return Err("the port is not a number".into());
    }
    Ok(decoded)
}

/// The user and password, escaped in Go's way.
fn normalise_user(user: &[u8]) -> Outcome<Vec<u8>> {
    if !user.iter().all(|byte| Part::User.allows(*byte) || b":!'()*%@".contains(byte)) {
        return Err("the user or password has a character that must be escaped".into());
    }
    let parts =
        user.splitn(2, |&byte| byte == b':').map(|part| Ok(escape(&unescape(part, Part::User)?, Part::User)));
    Ok(parts.collect::<Outcome<Vec<_>>>()?.join(&b':'))
}

fn join(parts: Dict) -> Outcome<Vec<u8>> {
    let part = |name: &str| -> Outcome<Text> {
        let Some(value) = parts.get(name.as_bytes()) else { return Ok(Text::default()) };
        meter::work(value.len().unwrap_or(0) / 4)?;
        Ok(value
            .as_text()
            .cloned()
            .ok_or_else(|| format!("`{name}` must be a string, not {}", value.describe()))?)
    };
    let (scheme, host, path, opaque) = (part("scheme")?, part("host")?, part("path")?, part("opaque")?);
    let (user, query, fragment) = (normalise_user(&part("userinfo")?)?, part("query")?, part("fragment")?);
    let mut url = Vec::new();
    let mut add = |before: &[u8], text: &[u8], after: &[u8]| {
        if !text.is_empty() {
            url.extend([before, text, after].concat());
        }
    };
    add(b"", &scheme, b":");
    if opaque.is_empty() {
        let has_authority = !host.is_empty() || !user.is_empty() || (!scheme.is_empty() && !path.is_empty());
        add(b"", if has_authority { b"//" } else { b"" }, b"");
        add(b"", &user, b"@");
        add(b"", &escape(&host, Part::Host), b"");
        let lead: &[u8] = match () {
            () if !host.is_empty() && !path.starts_with(b"/") => b"/",
            () if !has_authority && cut(&path, b'/').0.contains(&b':') => b"./",
            () => b"",
        };
        add(lead, &if *path == *b"*" { path.to_vec() } else { escape(&path, Part::Path) }, b"");
    }
    add(b"", &opaque, b"");
    add(b"?", &query, b"");
    add(b"#", &escape(&fragment, Part::Fragment), b"");
    Ok(url)
}
