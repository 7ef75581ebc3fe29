//! Chooses how to quote a string, and writes it.

use std::borrow::Cow;
use std::fmt::Write;

use super::pad;
use crate::go::base64;
use crate::yaml::scalar::{Dialect, Scalar, resolve_plain};

/// The characters that have a one-letter escape in double quotes, and their letters.
pub const ESCAPES: [(char, char); 15] = [
    ('\0', '0'),
    ('\u{7}', 'a'),
    ('\u{8}', 'b'),
    ('\t', 't'),
    ('\n', 'n'),
    ('\u{b}', 'v'),
    ('\u{c}', 'f'),
    ('\r', 'r'),
    ('\u{1b}', 'e'),
    ('"', '"'),
    ('\\', '\\'),
    ('\u{85}', 'N'),
    ('\u{a0}', '_'),
    ('\u{2028}', 'L'),
    ('\u{2029}', 'P'),
];

const BINARY_TAG: &str = "!!binary";
const BINARY_LINE: usize = 70;
const MAX_KEY_BYTES: usize = 128;

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Plain,
    Single,
    Double,
    Literal,
}

pub struct Text<'a> {
    text: Cow<'a, str>,
    quoting: Quoting,
    binary: bool,
}

impl<'a> Text<'a> {
    pub fn new(bytes: &'a [u8], dialect: Dialect) -> Self {
        if let Ok(text) = std::str::from_utf8(bytes) {
            return Self { text: text.into(), quoting: choose_quoting(text, dialect), binary: false };
        }
        let encoded = base64::encode(bytes);
        if encoded.len() < BINARY_LINE {
            return Self { text: encoded.into(), quoting: Quoting::Plain, binary: true };
        }
        let line = |start: usize| [&encoded[start..encoded.len().min(start + BINARY_LINE)], "\n"];
        let lines = (0..encoded.len()).step_by(BINARY_LINE).flat_map(line).collect();
        Self { text: lines, quoting: Quoting::Literal, binary: true }
    }

    pub fn fits_a_key(&self) -> bool {
        self.text.len() <= MAX_KEY_BYTES && (self.quoting == Quoting::Plain || !self.text.contains(is_break))
    }

    /// Writes the string; lines after the first are indented by `indent`.
    pub fn write(&self, out: &mut String, indent: usize, indent_hint: usize) {
        if self.binary {
            out.extend([BINARY_TAG, " "]);
        }
        let text = self.text.as_ref();
        match self.quoting {
            Quoting::Plain => out.push_str(text),
            Quoting::Double => write_double_quoted(out, text),
            Quoting::Single => {
                out.push('\'');
                write_lines(out, &text.replace('\'', "''"), indent, false);
                out.push('\'');
            }
            Quoting::Literal => {
                out.push('|');
                if text.starts_with(|c| c == ' ' || is_break(c)) {
                    _ = write!(out, "{indent_hint}");
                }
                match text.strip_suffix(is_break) {
                    None => out.push('-'),
                    Some(body) if body.is_empty() || body.ends_with(is_break) => out.push('+'),
                    Some(_) => {}
                }
                // yaml.v3 lets a leading line break double as the end of the header, and so loses it.
                if indent_hint != Dialect::V3.step() || !text.starts_with(is_break) {
                    out.push('\n');
                }
                write_lines(out, text, indent, true);
            }
        }
    }
}

pub fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// go-yaml escapes everything outside the basic plane, emoji included.
fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}'
}

fn choose_quoting(text: &str, dialect: Dialect) -> Quoting {
    let is_word_byte = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'/' | b'_');
    if text.len() > 5 && text.as_bytes()[0].is_ascii_alphabetic() && text.bytes().all(is_word_byte) {
        return Quoting::Plain;
    }
    let pairs = || text.chars().zip(text.chars().skip(1));
    if text.contains(|c| c != '\t' && !is_printable(c)) || pairs().any(|(a, b)| a == ' ' && is_break(b)) {
        return Quoting::Double;
    }
    if text.contains('\n') {
        // A block whose first line starts with a tab cannot be read back; only `toYaml` has to write one.
        let unreadable = dialect == Dialect::Kubernetes && text.contains('\t');
        return if text.ends_with(' ') || unreadable { Quoting::Double } else { Quoting::Literal };
    }
    let changes_type = resolve_plain(text, Dialect::Kubernetes) != Scalar::Text
        || is_base_60(text)
        || (dialect == Dialect::Kubernetes && matches!(text, "<<" | "="));
    if changes_type || text.contains('\t') || pairs().any(|(a, b)| is_break(a) && b == ' ') {
        return Quoting::Double;
    }
    if reads_as_syntax(text) { Quoting::Single } else { Quoting::Plain }
}

fn reads_as_syntax(text: &str) -> bool {
    text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || text.ends_with([' ', ':'])
        || matches!(text, "-" | "?")
        || ["---", "...", "- ", "? "].iter().any(|start| text.starts_with(start))
        || text.contains(": ")
        || text.contains(" #")
        || text.contains(is_break)
}

/// Whether YAML 1.1 would read a number in base 60, such as `1:30`. go-yaml does not, but quotes them.
fn is_base_60(text: &str) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let Some((first, rest)) = whole.split_once(':') else { return false };
    first.starts_with(|c: char| c.is_ascii_digit())
        && is_digits(first)
        && is_digits(fraction)
        && rest.split(':').all(|part| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
}

fn write_lines(out: &mut String, text: &str, indent: usize, indent_first: bool) {
    for (index, line) in text.split_inclusive(is_break).enumerate() {
        if (index > 0 || indent_first) && !line.starts_with(is_break) {
            pad(out, indent);
        }
        out.push_str(line);
    }
}

fn write_double_quoted(out: &mut String, text: &str) {
    // go-yaml escapes every character of a string that starts with a byte order mark.
    let escape_all = text.starts_with('\u{feff}');
    out.push('"');
    for c in text.chars() {
        if is_printable(c) && !is_break(c) && !matches!(c, '"' | '\\') && !escape_all {
            out.push(c);
        } else if let Some((_, letter)) = ESCAPES.iter().find(|(escaped, _)| *escaped == c) {
            out.extend(['\\', *letter]);
        } else {
            _ = match u32::from(c) {
                code @ ..=0xFF => write!(out, "\\x{code:02X}"),
                code @ ..=0xFFFF => write!(out, "\\u{code:04X}"),
                code => write!(out, "\\U{code:08X}"),
            };
        }
    }
    out.push('"');
}
