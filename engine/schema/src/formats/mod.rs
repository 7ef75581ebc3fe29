//! The string formats that the API server checks. It ignores all others.

mod email;
mod network;

use std::sync::LazyLock;

use regex_automata::meta::Regex;
use tenon_value::go;

/// A value of a schema's `format`.
#[derive(Debug)]
pub(crate) struct Format {
    name: &'static str,
    /// What it asks for, to follow "must be".
    pub description: &'static str,
    /// Whether a string is in the format.
    pub allows: fn(&str) -> bool,
}

const fn format(name: &'static str, description: &'static str, allows: fn(&str) -> bool) -> Format {
    Format { name, description, allows }
}

static FORMATS: [Format; 24] = [
    format("bsonobjectid", "24 hexadecimal digits", |text| is_hex(text, 24)),
    format("byte", "base64, padded and on one line", is_base64),
    format("cidr", "an address range such as `10.0.0.0/16`", network::is_cidr),
    format("creditcard", "a credit card number", is_card_number),
    format("date", "a date such as `2030-01-31`", is_date),
    format("datetime", "a time such as `2030-01-31T12:00:00Z`", is_date_time),
    format("duration", "a duration such as `1h30m`", is_duration),
    format("email", "an email address", email::is_address),
    format("hexcolor", "a colour such as `#ff8000`", is_hex_colour),
    format("hostname", "a host name", network::is_hostname),
    format("ipv4", "an IPv4 address", network::is_ipv4),
    format("ipv6", "an IPv6 address", network::is_ipv6),
    format("isbn", "an ISBN", |text| is_isbn10(text) || is_isbn13(text)),
    format("isbn10", "an ISBN of 10 digits", is_isbn10),
    format("isbn13", "an ISBN of 13 digits", is_isbn13),
    format("mac", "a MAC address", network::is_mac),
    format("password", "a string", |_| true),
    format("rgbcolor", "a colour such as `rgb(255, 128, 0)`", is_rgb_colour),
    format("ssn", "a social security number", is_social_security_number),
    format("uri", "an absolute URI or path", is_uri),
    format("uuid", "a UUID", is_uuid),
    format("uuid3", "a UUID of version 3", |text| uuid_marks(text).is_some_and(|marks| marks.0 == b'3')),
    format("uuid4", "a UUID of version 4", |text| is_standard_uuid(text, b'4')),
    format("uuid5", "a UUID of version 5", |text| is_standard_uuid(text, b'5')),
];

impl Format {
    /// The format of a name, in which dashes do not count.
    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name.bytes().eq(name.bytes().filter(|&byte| byte != b'-')))
    }
}

/// A pattern of our own, compiled when it is first needed.
type Fixed = LazyLock<Regex>;

fn fixed(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A number written in digits alone.
fn number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

pub(crate) fn is_uri(text: &str) -> bool {
    go::url::Url::parse_request_uri(text.as_bytes()).is_ok()
}

pub(crate) fn is_base64(text: &str) -> bool {
    let data = text.trim_end_matches('=');
    !text.is_empty()
        && text.len().is_multiple_of(4)
        && text.len() - data.len() <= 2
        && data.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'))
}

pub(crate) fn is_date(text: &str) -> bool {
    let part = |range| text.get(range).and_then(number);
    let (Some(year), Some(month), Some(day)) = (part(0..4), part(5..7), part(8..10)) else { return false };
    matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _])
        && jiff::civil::Date::new(year as i16, month as i8, day as i8).is_ok()
}

/// Looser than RFC 3339: any character may start the fraction, and nothing after a second `T` is read.
pub(crate) fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['T', 't']);
    let (Some(date), Some(time)) = (parts.next(), parts.next()) else { return false };
    let digits = u8::is_ascii_digit;
    let time = match time.as_bytes() {
        [.., b'Z' | b'z'] => &time[..time.len() - 1],
        [.., b'+' | b'-', a, b, b':', c, d] if [a, b, c, d].into_iter().all(digits) => {
            &time[..time.len() - 6]
        }
        _ => return false,
    };
    let Some((clock, fraction)) = time.split_at_checked(8) else { return false };
    let is_below = |range, limit| clock.get(range).and_then(number).is_some_and(|part| part < limit);
    let is_fraction = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_date(date)
        && matches!(clock.as_bytes(), [_, _, b':', _, _, b':', _, _])
        && (is_below(0..2, 24) && is_below(3..5, 60) && is_below(6..8, 60))
        && (fraction.is_empty() || fraction.strip_prefix(|first| first != '\n').is_some_and(is_fraction))
}

/// Go's syntax, or any text that has a number and a known unit somewhere in it: `3 days`.
fn is_duration(text: &str) -> bool {
    static AMOUNT: Fixed = Fixed::new(|| fixed(r"[0-9]+[\t\n\f\r ]*[A-Za-zµ]+"));
    const SYMBOLS: [&str; 11] = ["ns", "us", "µs", "ms", "s", "m", "h", "hr", "d", "w", "wk"];
    const WORDS: [&str; 8] = ["nano", "micro", "milli", "sec", "min", "hour", "day", "week"];
    if go::duration::parse(text).is_some() {
        return true;
    }
    let mut has_unit = false;
    for amount in AMOUNT.find_iter(text).map(|found| &text[found.range()]) {
        let unit = amount.trim_start_matches(|first: char| first.is_ascii_digit());
        if amount[..amount.len() - unit.len()].parse::<i64>().is_err() {
            return false;
        }
        let unit = unit.trim_start().to_ascii_lowercase();
        has_unit |= SYMBOLS.contains(&unit.as_str()) || WORDS.iter().any(|word| unit.starts_with(word));
    }
    has_unit
}

pub(crate) fn is_uuid(text: &str) -> bool {
    uuid_marks(text).is_some()
}

fn is_standard_uuid(text: &str, version: u8) -> bool {
    uuid_marks(text).is_some_and(|marks| marks.0 == version && b"89abAB".contains(&marks.1))
}

/// The version and variant digits of a UUID, whose dashes are each optional.
fn uuid_marks(text: &str) -> Option<(u8, u8)> {
    let (mut rest, mut first_digits) = (text, [0; 5]);
    for (index, length) in [8, 4, 4, 4, 12].into_iter().enumerate() {
        let start = rest.strip_prefix('-').filter(|_| index > 0).unwrap_or(rest);
        let (group, after) = start.split_at_checked(length).filter(|(group, _)| is_hex(group, length))?;
        (rest, first_digits[index]) = (after, group.as_bytes()[0]);
    }
    rest.is_empty().then_some((first_digits[2], first_digits[3]))
}

fn is_hex_colour(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or(text);
    is_hex(digits, 3) || is_hex(digits, 6)
}

fn is_rgb_colour(text: &str) -> bool {
    let is_level = |level: &str| {
        let level = level.trim_ascii();
        level.parse::<u8>().is_ok_and(|parsed| parsed.to_string() == level)
    };
    let levels = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')'));
    levels.is_some_and(|levels| levels.split(',').count() == 3 && levels.split(',').all(is_level))
}

fn is_social_security_number(text: &str) -> bool {
    let groups = || text.split(['-', ' ']);
    groups().map(str::len).eq([3, 2, 4]) && groups().all(|group| number(group).is_some())
}

/// The sum of an ISBN's digits by weight, if it has `length` of them.
fn isbn_sum(text: &str, length: u32, weight: fn(u32) -> u32) -> Option<u32> {
    let digits = text.chars().filter(|&digit| digit != '-' && !digit.is_ascii_whitespace());
    if digits.clone().count() != length as usize {
        return None;
    }
    let value = |place, digit: char| {
        if (place, length, digit) == (10, 10, 'X') { Some(10) } else { digit.to_digit(10) }
    };
    (1..).zip(digits).map(|(place, digit)| Some(weight(place) * value(place, digit)?)).sum()
}

fn is_isbn10(text: &str) -> bool {
    isbn_sum(text, 10, |place| place).is_some_and(|sum| sum % 11 == 0)
}

fn is_isbn13(text: &str) -> bool {
    isbn_sum(text, 13, |place| if place % 2 == 0 { 3 } else { 1 }).is_some_and(|sum| sum % 10 == 0)
}

/// The digits, whatever is between them, have a known issuer's start and length and pass Luhn's check.
fn is_card_number(text: &str) -> bool {
    let digits: Vec<u32> = text.chars().filter_map(|digit| digit.to_digit(10)).collect();
    let is_issued = matches!(
        (digits.len(), digits.as_slice()),
        (13 | 16, [4, ..])
            | (14, [3, 0, 0..=5, ..] | [3, 6 | 8, ..])
            | (15, [3, 4 | 7, ..] | [2, 1, 3, 1, ..] | [1, 8, 0, 0, ..])
            | (16, [5, 1..=5, ..] | [6, 0, 1, 1, ..] | [6, 5, ..] | [3, 5, ..])
    );
    let weighted =
        || digits.iter().rev().zip([1, 2].into_iter().cycle()).map(|(digit, weight)| digit * weight);
    is_issued && weighted().map(|product| product / 10 + product % 10).sum::<u32>() % 10 == 0
}
