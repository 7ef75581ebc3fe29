//! Base64 and base32. Sprig gives a decoding error as the result, and templates have come to rely on that.

use std::sync::LazyLock;

use data_encoding::{BASE32, BASE32_NOPAD, Encoding};
use tenon_value::go::base64;

use super::binding::Table;
use crate::data::Text;

pub fn register(table: &mut Table) {
    table.add("b64enc", |text: Text| base64::encode(&text));
    table.add("b64dec", |text: Text| {
        base64::decode(&text).unwrap_or_else(|error| error.to_string().into_bytes())
    });
    table.add("b32enc", |text: Text| BASE32.encode(&text));
    table.add("b32dec", |text: Text| {
        decode_base32(&text)
            .unwrap_or_else(|at| format!("illegal base32 data at input byte {at}").into_bytes())
    });
}

/// Gives the position that Go reports for a fault, which does not count line breaks.
fn decode_base32(text: &[u8]) -> Result<Vec<u8>, usize> {
    static LENIENT: LazyLock<Encoding> = LazyLock::new(|| {
        let mut specification = BASE32_NOPAD.specification();
        specification.check_trailing_bits = false;
        specification.encoding().expect("a variation of a valid specification")
    });
    let text: Vec<u8> = text.iter().copied().filter(|byte| !matches!(byte, b'\r' | b'\n')).collect();
    let end = text.iter().position(|byte| !matches!(byte, b'A'..=b'Z' | b'2'..=b'7')).unwrap_or(text.len());
    let (partial, padding) = (end % 8, &text[end..]);
    match padding.first() {
        None if partial > 0 => return Err(end - partial),
        None => {}
        Some(&first) if first != b'=' || partial < 2 || padding.len() > 8 => return Err(end),
        Some(_) if padding.len() < 8 - partial => return Err(text.len()),
        Some(_) if let Some(stray) = padding[..8 - partial].iter().position(|&byte| byte != b'=') => {
            return Err(end + stray - 1);
        }
        Some(_) => {}
    }
    LENIENT.decode(&text[..end]).map_err(|_| end)
}
