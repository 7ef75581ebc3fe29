//! PEM as Go reads it: lines of any width, and any text before and after the block, which strict readers refuse.

use tenon_value::go::base64;

use super::charge_for_reading;
use crate::data::Text;
use crate::error::Outcome;
use crate::meter;

const LINE_WIDTH: usize = 64;

pub struct Block<'a> {
    pub label: &'a [u8],
    pub der: Vec<u8>,
}

pub fn encode(label: &str, der: &[u8]) -> Outcome<Text> {
    let mut text = format!("-----BEGIN {label}-----\n");
    for line in der.chunks(LINE_WIDTH / 4 * 3) {
        text.extend([&base64::encode(line), "\n"]);
    }
    text.extend(["-----END ", label, "-----\n"]);
    meter::allow_text(text.len())?;
    Ok(text.into())
}

/// The first block that is intact.
pub fn first_block(text: &[u8]) -> Outcome<Option<Block<'_>>> {
    charge_for_reading(text)?;
    let mut open = None;
    let mut body = Vec::new();
    for line in text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end) {
        if let Some(label) = label_after(b"-----BEGIN ", line) {
            open = Some(label);
            body.clear();
        } else if let Some(label) = label_after(b"-----END ", line) {
            if open.take() == Some(label)
                && let Ok(der) = base64::decode(&body)
            {
                return Ok(Some(Block { label, der }));
            }
        } else {
            let is_header = body.is_empty() && line.contains(&b':');
            if !is_header {
                body.extend(line.iter().filter(|byte| !matches!(byte, b' ' | b'\t')));
            }
        }
    }
    Ok(None)
}

fn label_after<'a>(boundary: &[u8], line: &'a [u8]) -> Option<&'a [u8]> {
    line.strip_prefix(boundary)?.strip_suffix(b"-----")
}
