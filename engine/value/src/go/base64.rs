//! Padded standard base64, as Go's `encoding/base64` reads it.

use std::sync::LazyLock;

use data_encoding::{BASE64, Encoding};

/// Text that is not base64.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("illegal base64 data at input byte {position}")]
pub struct Corrupt {
    /// Where Go reports the fault.
    pub position: usize,
    /// The bytes that Go returns beside its error.
    pub decoded: Vec<u8>,
}

/// Go does not mind stray bits in the last character.
static LENIENT: LazyLock<Encoding> = LazyLock::new(|| {
    let mut specification = BASE64.specification();
    specification.check_trailing_bits = false;
    specification.padding = None;
    specification.encoding().expect("a variation of a valid specification")
});

/// Encodes bytes.
pub fn encode(bytes: &[u8]) -> String {
    BASE64.encode(bytes)
}

/// Decodes text, ignoring line breaks.
pub fn decode(text: &[u8]) -> Result<Vec<u8>, Corrupt> {
    let is_break = |byte: u8| matches!(byte, b'\r' | b'\n');
    let is_symbol = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let end = text.iter().position(|&byte| !is_symbol(byte) && !is_break(byte)).unwrap_or(text.len());
    let symbols: Vec<u8> = text[..end].iter().copied().filter(|&byte| !is_break(byte)).collect();
    let partial = symbols.len() % 4;
    let bytes = |count: usize| LENIENT.decode(&symbols[..count]).unwrap_or_default();
    let corrupt = |position| Err(Corrupt { position, decoded: bytes(symbols.len() - partial) });

    let mut rest = (end..text.len()).filter(|&position| !is_break(text[position]));
    match (rest.next(), partial) {
        (None, 0) => return Ok(bytes(symbols.len())),
        (None, _) => return corrupt(text.len() - partial),
        (Some(first), _) if text[first] != b'=' || partial < 2 => return corrupt(first),
        (Some(_), 2) => match rest.next() {
            None => return corrupt(text.len()),
            Some(second) if text[second] != b'=' => return corrupt(second - 1),
            Some(_) => {}
        },
        (Some(_), _) => {}
    }
    let decoded = bytes(symbols.len());
    match rest.next() {
        Some(position) => Err(Corrupt { position, decoded }),
        None => Ok(decoded),
    }
}
