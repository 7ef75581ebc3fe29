//! Go's quoted strings.

use std::io::Write;

use tenon_value::go::text::runes;

use super::unicode::is_print;
use crate::limits::Limit;
use crate::meter;

/// Which characters may stand unescaped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Charset {
    Printable,
    Ascii,
}

impl Charset {
    pub(super) fn of(ascii_only: bool) -> Self {
        if ascii_only { Self::Ascii } else { Self::Printable }
    }
}

/// `strconv.Quote`, with the given quotation mark.
pub fn write_quoted(out: &mut Vec<u8>, text: &[u8], quote: u8, charset: Charset) -> Result<(), Limit> {
    out.reserve(text.len() + 2);
    out.push(quote);
    let plain = text
        .iter()
        .take_while(|&&byte| matches!(byte, b' '..=b'~') && byte != quote && byte != b'\\')
        .count();
    out.extend_from_slice(&text[..plain]);
    meter::work(text.len() / 8)?;
    for (c, bytes) in runes(&text[plain..]) {
        meter::allow_text(out.len())?;
        _ = match u32::from(c) {
            _ if bytes == [quote] || c == '\\' => write!(out, "\\{c}"),
            0xFFFD if bytes.len() == 1 => write!(out, "\\x{:02x}", bytes[0]),
            _ if is_print(c) && (c.is_ascii() || charset == Charset::Printable) => out.write_all(bytes),
            code @ 7..=13 => out.write_all(&[b'\\', b"abtnvfr"[code as usize - 7]]),
            code @ ..=0x7F => write!(out, "\\x{code:02x}"),
            code @ ..=0xFFFF => write!(out, "\\u{code:04x}"),
            code => write!(out, "\\U{code:08x}"),
        };
    }
    out.push(quote);
    meter::allow_text(out.len())
}

/// Whether the text can stand between backquotes on one line.
pub(super) fn can_backquote(text: &[u8]) -> bool {
    std::str::from_utf8(text).is_ok_and(|text| {
        !text.contains(|c: char| (c.is_ascii_control() && c != '\t') || c == '`' || c == '\u{feff}')
    })
}
