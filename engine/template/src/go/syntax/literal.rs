//! The values of Go's string, character and number literals.

use tenon_value::go::number::{parse_float, parse_int};

use super::ast::{Notation, Number};

/// The bytes of `"…"` or `` `…` ``.
pub fn string(literal: &str) -> Option<Vec<u8>> {
    let mut rest = &literal[1..literal.len() - 1];
    if literal.starts_with('`') {
        return Some(rest.replace('\r', "").into_bytes());
    }
    let mut bytes = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        match unit(&mut rest, '"')? {
            Unit::Byte(byte) => bytes.push(byte),
            Unit::Character(c) => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    Some(bytes)
}

/// The code point of `'…'`.
pub fn character(literal: &str) -> Option<Number> {
    let mut rest = &literal[1..literal.len() - 1];
    let code = match unit(&mut rest, '\'')? {
        Unit::Byte(byte) => u32::from(byte),
        Unit::Character(c) => u32::from(c),
    };
    rest.is_empty().then(|| Number::integer(code.into()))
}

enum Unit {
    Byte(u8),
    Character(char),
}

/// Takes one character or escape sequence off the front.
fn unit(rest: &mut &str, quote: char) -> Option<Unit> {
    let mut characters = rest.chars();
    let first = characters.next()?;
    let escape = if first == '\\' { Some(characters.next()?) } else { None };
    let whole = std::mem::replace(rest, characters.as_str());
    let mut digits = |skip: usize, count: usize, radix: u32| {
        let digits = whole.get(skip..skip + count).filter(|digits| !digits.starts_with('+'))?;
        *rest = &whole[skip + count..];
        u32::from_str_radix(digits, radix).ok()
    };
    Some(match escape {
        None => Unit::Character(first),
        Some('x') => Unit::Byte(digits(2, 2, 16)? as u8),
        Some('0'..='7') => Unit::Byte(digits(1, 3, 8)?.try_into().ok()?),
        Some('u') => Unit::Character(char::from_u32(digits(2, 4, 16)?)?),
        Some('U') => Unit::Character(char::from_u32(digits(2, 8, 16)?)?),
        Some(letter) if letter == quote || letter == '\\' => Unit::Character(letter),
        Some(letter) => Unit::Byte(b"\x07\x08\x0c\n\r\t\x0b"["abfnrtv".find(letter)?]),
    })
}

/// The value of a number in any of Go's notations.
pub fn number(literal: &str) -> Option<Number> {
    if let Some(parts) = literal.strip_suffix('i') {
        let follows_exponent = |at: usize| literal[..at].ends_with(['e', 'E', 'p', 'P']);
        let sign =
            parts.rmatch_indices(['+', '-']).map(|(at, _)| at).find(|&at| at > 0 && !follows_exponent(at));
        let real = sign.map_or(Some(0.0), |at| parse_float(&parts[..at]))?;
        return Some(Number::new(real, parse_float(&parts[sign.unwrap_or(0)..])?, Notation::Complex));
    }
    // Go looks for an `e` to spot a float, and exempts only hexadecimal numbers that have no sign.
    let looks_like_float = literal.contains(['.', 'e', 'E', 'p', 'P']);
    match parse_int(literal) {
        Some(integer) if looks_like_float && !literal.starts_with('0') => {
            Some(Number { written_as: Notation::Float, ..Number::integer(integer) })
        }
        Some(integer) => Some(Number::integer(integer)),
        None if looks_like_float => Some(Number::new(parse_float(literal)?, 0.0, Notation::Float)),
        None => None,
    }
}

impl Number {
    fn integer(value: i128) -> Self {
        Self { integer: Some(value), real: value as f64, imaginary: 0.0, written_as: Notation::Integer }
    }

    fn new(real: f64, imaginary: f64, written_as: Notation) -> Self {
        Self {
            integer: (real.fract() == 0.0 && imaginary == 0.0).then_some(real as i128),
            real,
            imaginary,
            written_as,
        }
    }
}
