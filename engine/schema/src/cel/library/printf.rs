//! `'%s of %d'.format([a, b])`, in the version of the strings library that Kubernetes pins.

use super::conversions::to_text;
use super::duration::split_while;
use super::strings::quote;
use super::{READS_FIRST, Table};
use crate::cel::deeper;
use crate::cel::meter::{Fault, Meter, Outcome};
use crate::cel::types::Type;
use crate::cel::val::Val;

const DEFAULT_PRECISION: u16 = 6;
const MISFIT: Fault = Fault::Error("an argument of `format` does not fit its clause");
const TOO_FEW: Fault = Fault::Error("`format` has fewer arguments than clauses");

enum Piece<'t> {
    Text(&'t str),
    Clause { verb: char, precision: u16 },
}

pub(super) fn register(table: &mut Table) {
    table.add("string.format(list<dyn>) -> string", READS_FIRST, |args, meter| {
        let (mut out, mut arguments) = (String::new(), args[1].list()?.to_vec(meter)?.into_iter());
        for piece in pieces(args[0].text()?)? {
            let text = match piece {
                Piece::Text(text) => text.to_owned(),
                Piece::Clause { verb, precision } => {
                    clause(verb, precision, &arguments.next().ok_or(TOO_FEW)?, meter)?
                }
            };
            meter.build::<u8>(text.len())?;
            out += &text;
        }
        Ok(out.into())
    });
}

/// Checks a template against the types of its arguments.
pub fn check(template: &str, arguments: &[Type]) -> Outcome<()> {
    let mut arguments = arguments.iter();
    for piece in pieces(template)? {
        let Piece::Clause { verb, .. } = piece else { continue };
        let taken = match verb {
            'd' | 'o' => "int uint",
            'b' => "int uint bool",
            'x' | 'X' => "int uint string bytes",
            'f' | 'e' => "double string",
            _ => "int uint double bool string bytes timestamp duration type null",
        };
        let fits = match arguments.next().ok_or(TOO_FEW)? {
            Type::Dyn | Type::Open => true,
            Type::List(_) | Type::Map(..) => verb == 's',
            of => taken.split(' ').filter_map(Type::named).any(|taken| taken.is(of)),
        };
        if !fits {
            return Err(MISFIT);
        }
    }
    arguments.next().map_or(Ok(()), |_| Err(Fault::Error("`format` has more arguments than clauses")))
}

fn pieces(mut template: &str) -> Outcome<Vec<Piece<'_>>> {
    const MALFORMED: Fault = Fault::Error("a clause of `format` is malformed");
    let mut pieces = Vec::new();
    while let Some((text, clause)) = template.split_once('%') {
        let (digits, rest) =
            clause.strip_prefix('.').map(|rest| split_while(rest, |c| c.is_ascii_digit())).unzip();
        let precision = digits.map_or(Ok(DEFAULT_PRECISION), str::parse).map_err(|_| MALFORMED)?;
        let mut rest = rest.unwrap_or(clause).chars();
        let piece = match rest.next() {
            Some('%') if digits.is_none() => Piece::Text("%"),
            Some(verb) if "sdfebxXo".contains(verb) => Piece::Clause { verb, precision },
            _ => return Err(MALFORMED),
        };
        pieces.extend([Piece::Text(text), piece]);
        template = rest.as_str();
    }
    pieces.push(Piece::Text(template));
    Ok(pieces)
}

fn clause(verb: char, precision: u16, value: &Val, meter: &mut Meter) -> Outcome<String> {
    match (verb, value) {
        ('s', _) => plain(value, meter),
        ('X', _) => Ok(clause('x', precision, value, meter)?.to_ascii_uppercase()),
        ('x', Val::String(text)) => Ok(hexadecimal(text.as_bytes())),
        ('x', Val::Bytes(bytes)) => Ok(hexadecimal(bytes)),
        ('b', Val::Bool(value)) => Ok(u8::from(*value).to_string()),
        ('d' | 'b' | 'o' | 'x', Val::Int(number)) => Ok(whole(verb, *number < 0, number.unsigned_abs())),
        ('d' | 'b' | 'o' | 'x', Val::Uint(number)) => Ok(whole(verb, false, *number)),
        ('f' | 'e', Val::Double(number)) => Ok(fractional(verb, precision.into(), *number)),
        ('f' | 'e', Val::String(text)) if matches!(&**text, "NaN" | "Infinity" | "-Infinity") => {
            Ok(text.replace("Infinity", "∞").to_string())
        }
        _ => Err(MISFIT),
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

fn whole(verb: char, is_negative: bool, magnitude: u64) -> String {
    let sign = if is_negative { "-" } else { "" };
    match verb {
        'b' => format!("{sign}{magnitude:b}"),
        'o' => format!("{sign}{magnitude:o}"),
        'x' => format!("{sign}{magnitude:x}"),
        _ => format!("{sign}{magnitude}"),
    }
}

/// The server writes these for an American reader: `1,234.50` and `1.234500×10⁰³`.
fn fractional(verb: char, precision: usize, number: f64) -> String {
    let sign = if number < 0.0 { "-" } else { "" };
    if !number.is_finite() {
        return if number.is_nan() { "NaN".to_owned() } else { format!("{sign}∞") };
    }
    if verb == 'e' {
        // It takes the precision for a width.
        return format!("{:>precision$}", format!("{sign}{}", scientific(number.abs())));
    }
    let digits = format!("{:.precision$}", number.abs());
    let (whole, fraction) = split_while(&digits, |c| c != '.');
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{sign}{}{fraction}", groups.join(","))
}

fn scientific(number: f64) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let written = format!("{number:.6e}");
    let (mantissa, exponent) = written.split_once('e').unwrap_or((&written, "0"));
    let (sign, exponent) = exponent.strip_prefix('-').map_or(("", exponent), |exponent| ("⁻", exponent));
    let raised: String =
        format!("{exponent:0>2}").bytes().map(|digit| RAISED[usize::from(digit - b'0')]).collect();
    format!("{mantissa}×10{sign}{raised}")
}

/// What `%s` writes.
fn plain(value: &Val, meter: &mut Meter) -> Outcome<String> {
    match value {
        Val::Null => Ok("null".to_owned()),
        Val::List(list) => {
            let items =
                list.to_vec(meter)?.iter().map(|item| nested(item, meter)).collect::<Outcome<Vec<_>>>()?;
            Ok(format!("[{}]", items.join(", ")))
        }
        Val::Map(map) => {
            let entries = map.entries(meter)?;
            let entries = entries.iter().map(|(key, value)| Ok((nested(key, meter)?, nested(value, meter)?)));
            let mut entries = entries.collect::<Outcome<Vec<_>>>()?;
            entries.sort();
            let entries: Vec<_> = entries.into_iter().map(|(key, value)| format!("{key}:{value}")).collect();
            Ok(format!("{{{}}}", entries.join(", ")))
        }
        Val::Ip(_) | Val::Cidr(_) => Err(MISFIT),
        _ => Ok(to_text(value)?.to_string()),
    }
}

/// What `%s` writes for a value within a list or a map.
fn nested(value: &Val, meter: &mut Meter) -> Outcome<String> {
    let text = deeper(|| plain(value, meter))?;
    // Quoting is slow, and can make text several times as long.
    meter.build::<u8>(4 * (size_of::<String>() + text.len()))?;
    Ok(match value {
        Val::String(_) => quote(&text, escape_unprintable),
        Val::Bytes(_) => format!("b{}", quote(&text, escape_unprintable)),
        Val::Timestamp(_) => format!("timestamp(\"{text}\")"),
        Val::Duration(_) => format!("duration(\"{text}\")"),
        Val::Double(number) if number.is_finite() => format!("{number:.6}"),
        Val::Double(_) => format!("\"{text}\""),
        _ => text,
    })
}

fn escape_unprintable(character: char, out: &mut String) {
    // After a letter, so that Rust leaves combining marks alone as Go does.
    let is_printable = || format!("a{character}").escape_debug().count() == 2;
    match u32::from(character) {
        code if character.is_ascii_control() => *out += &format!("\\x{code:02x}"),
        _ if character.is_ascii() || is_printable() => out.push(character),
        code @ ..=0xffff => *out += &format!("\\u{code:04x}"),
        code => *out += &format!("\\U{code:08x}"),
    }
}
