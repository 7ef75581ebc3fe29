//! The verbs for numbers. Each function gives nothing if the verb is not one of its own.

use tenon_value::go::number::{Decimal, SHORTEST_THRESHOLD};

use super::quote::{Charset, write_quoted};
use super::spec::Spec;
use super::{append, unicode};
use crate::limits::Limit;
use crate::meter;

type Written = Option<Result<(), Limit>>;

pub fn write_integer(out: &mut Vec<u8>, spec: &Spec, number: i128, signed: bool) -> Written {
    let size = number.unsigned_abs();
    let character = u32::try_from(number).ok().and_then(char::from_u32);
    let shown = character.unwrap_or(char::REPLACEMENT_CHARACTER).to_string();
    let (digits, prefix) = match spec.verb {
        'v' if spec.go_syntax && !signed => (format!("{size:x}"), "0x"),
        'v' | 'd' => (size.to_string(), ""),
        'b' => (format!("{size:b}"), if spec.sharp { "0b" } else { "" }),
        'o' => (format!("{size:o}"), ""),
        'O' => (format!("{size:o}"), "0o"),
        'x' => (format!("{size:x}"), if spec.sharp { "0x" } else { "" }),
        'X' => (format!("{size:X}"), if spec.sharp { "0X" } else { "" }),
        'c' => return Some(spec.pad(out, shown.as_bytes())),
        'q' => {
            let mut quoted = Vec::new();
            let written = write_quoted(&mut quoted, shown.as_bytes(), b'\'', Charset::of(spec.plus));
            return Some(written.and_then(|()| spec.pad(out, &quoted)));
        }
        'U' => {
            let code = zero_filled(&format!("{:X}", number as u64), spec.precision.unwrap_or(0).max(4));
            let sample = character.filter(|&c| spec.sharp && unicode::is_print(c)).map(|c| format!(" '{c}'"));
            return Some(spec.pad_with_spaces(out, &format!("U+{code}{}", sample.unwrap_or_default())));
        }
        _ => return None,
    };
    let sign = spec.sign(number < 0);
    let digits = match spec.precision {
        Some(0) if number == 0 => return Some(spec.pad_with_spaces(out, "")),
        Some(precision) => zero_filled(&digits, precision),
        None if spec.fills_with_zeros() => zero_filled(&digits, spec.width.saturating_sub(sign.len())),
        None => digits,
    };
    let octal_zero =
        if spec.sharp && matches!(spec.verb, 'o' | 'O') && !digits.starts_with('0') { "0" } else { "" };
    Some(spec.pad_with_spaces(out, &[sign, prefix, octal_zero, &digits].concat()))
}

fn zero_filled(digits: &str, length: usize) -> String {
    "0".repeat(length.saturating_sub(digits.len())) + digits
}

pub fn write_complex(out: &mut Vec<u8>, spec: &Spec, real: f64, imaginary: f64) -> Written {
    let mut text = vec![b'('];
    let real = write_float(&mut text, spec, real)?;
    let imaginary = write_float(&mut text, &Spec { plus: true, ..*spec }, imaginary)?;
    text.extend(b"i)");
    Some(real.and(imaginary).and_then(|()| append(out, &text)))
}

pub fn write_float(out: &mut Vec<u8>, spec: &Spec, number: f64) -> Written {
    if !"vbgGxXfFeE".contains(spec.verb) {
        return None;
    }
    if !number.is_finite() {
        let sign = spec.sign(number < 0.0);
        let text =
            if number.is_nan() { [sign, "NaN"] } else { [if sign.is_empty() { "+" } else { sign }, "Inf"] };
        return Some(spec.pad_with_spaces(out, &text.concat()));
    }
    meter::count(4 + 2 * spec.precision.unwrap_or(0).min(2000));
    let mut digits = unsigned_float(number.abs(), spec.verb.to_ascii_lowercase(), spec.precision);
    if spec.sharp && spec.verb != 'b' {
        digits = with_point_and_zeros(&digits, spec);
    }
    if matches!(spec.verb, 'E' | 'G' | 'X') {
        digits.make_ascii_uppercase();
    }
    let sign = spec.sign(number.is_sign_negative());
    if spec.fills_with_zeros() {
        digits = zero_filled(&digits, spec.width.saturating_sub(sign.len()));
    }
    Some(spec.pad_with_spaces(out, &[sign, &digits].concat()))
}

fn unsigned_float(number: f64, verb: char, precision: Option<usize>) -> String {
    /// No double has a digit further after the point, and Rust refuses a very large precision.
    const LAST_PLACE: usize = 1100;
    match (verb, precision) {
        ('e', _) => Decimal::rounded(number, precision.unwrap_or(6) + 1).scientific(),
        ('f', _) => {
            let places = precision.unwrap_or(6);
            format!("{number:.*}", places.min(LAST_PLACE)) + &"0".repeat(places.saturating_sub(LAST_PLACE))
        }
        ('b', _) => {
            let (mantissa, exponent) = binary_parts(number);
            format!("{mantissa}p{exponent:+}")
        }
        ('x', _) => hexadecimal_float(number, precision),
        (_, None) => Decimal::shortest(number).general(SHORTEST_THRESHOLD),
        (_, Some(digits)) => Decimal::rounded(number, digits).trimmed().general(digits.max(1) as i32),
    }
}

/// The number as `mantissa × 2^exponent`.
fn binary_parts(number: f64) -> (u64, i32) {
    let (fraction, biased) = (number.to_bits() & ((1 << 52) - 1), (number.to_bits() >> 52) as i32);
    if biased == 0 { (fraction, -1074) } else { (fraction | 1 << 52, biased - 1075) }
}

/// `0x1.8p+01`.
fn hexadecimal_float(number: f64, precision: Option<usize>) -> String {
    let (mut mantissa, mut exponent) = binary_parts(number);
    if mantissa == 0 {
        exponent = 0;
    } else {
        let shift = mantissa.leading_zeros() - 11;
        (mantissa, exponent) = (mantissa << shift, exponent + 52 - shift as i32);
    }
    if let Some(digits @ 0..13) = precision {
        let unit = 1u64 << (52 - 4 * digits);
        let (kept, dropped) = (mantissa / unit, mantissa % unit);
        mantissa = (kept + u64::from(2 * dropped > unit || (2 * dropped == unit && kept % 2 == 1))) * unit;
        if mantissa == 1 << 53 {
            (mantissa, exponent) = (1 << 52, exponent + 1);
        }
    }
    let all = format!("{:013x}", mantissa & ((1 << 52) - 1));
    let mut fraction = all.trim_end_matches('0').to_owned();
    fraction.push_str(&"0".repeat(precision.unwrap_or(0).saturating_sub(fraction.len())));
    let point = if fraction.is_empty() { "" } else { "." };
    format!("0x{}{point}{fraction}p{exponent:+03}", mantissa >> 52)
}

/// The `#` flag: always a point, and `%g` keeps the zeros that make up its precision.
fn with_point_and_zeros(digits: &str, spec: &Spec) -> String {
    let marker = if matches!(spec.verb, 'x' | 'X') { 'p' } else { 'e' };
    let (mantissa, exponent) = digits.split_at(digits.find(marker).unwrap_or(digits.len()));
    let wanted = if matches!(spec.verb, 'v' | 'g' | 'G' | 'x') { spec.precision.unwrap_or(6) } else { 0 };
    let significant =
        if mantissa == "0" { 1 } else { mantissa.replace('.', "").trim_start_matches('0').len() };
    let point = if mantissa.contains('.') { "" } else { "." };
    [mantissa, point, &"0".repeat(wanted.saturating_sub(significant)), exponent].concat()
}
