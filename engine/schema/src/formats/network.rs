//! Addresses and host names.

use std::net::{IpAddr, Ipv6Addr};

use super::{Fixed, fixed, is_hex, number};

/// An address whose numbers may have leading zeros, as Go allowed before 1.17 and Kubernetes still does.
fn padded_address(text: &str) -> Option<IpAddr> {
    let unpadded = text.split_inclusive(['.', ':']).map(|mut part| {
        while matches!(part.as_bytes(), [b'0', next, ..] if next.is_ascii_hexdigit()) {
            part = &part[1..];
        }
        part
    });
    text.parse().or_else(|_| unpadded.collect::<String>().parse()).ok()
}

pub(super) fn is_ipv4(text: &str) -> bool {
    text.contains('.') && padded_address(text).is_some()
}

pub(super) fn is_ipv6(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
}

pub(super) fn is_cidr(text: &str) -> bool {
    let Some((address, prefix)) = text.split_once('/') else { return false };
    let bits = padded_address(address).map(|address| if address.is_ipv4() { 32 } else { 128 });
    bits.zip(number(prefix)).is_some_and(|(bits, prefix)| prefix <= bits)
}

pub(super) fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, digits)| {
        let bytes = text.split(separator).count() * digits / 2;
        matches!(bytes, 6 | 8 | 20) && text.split(separator).all(|group| is_hex(group, digits))
    })
}

/// Letters and symbols of any script count. A name of one label may have a dash only as its second character.
pub(super) fn is_hostname(text: &str) -> bool {
    static HOSTNAME: Fixed = Fixed::new(|| {
        let plain = r"[0-9\pS\pL]";
        fixed(&format!(r"^(?:{plain}-?{plain}*|(?:{plain}+(?:-+{plain}+)*\.)+\pL\pL+)$"))
    });
    text.len() <= 255 && text.split('.').all(|label| label.len() <= 63) && HOSTNAME.is_match(text)
}
