//! Go's strings are bytes, which need not be UTF-8.

use std::borrow::Cow;

/// The text with each invalid byte replaced by U+FFFD. Rust's own conversion would merge some of them.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => runes(bytes).map(|(rune, _)| rune).collect(),
    }
}

/// The characters as Go's `range` gives them, each with the bytes that it was read from.
pub fn runes(bytes: &[u8]) -> impl Iterator<Item = (char, &[u8])> {
    bytes.utf8_chunks().flat_map(|chunk| {
        let valid = chunk.valid();
        let characters =
            valid.char_indices().map(move |(at, c)| (c, &valid.as_bytes()[at..at + c.len_utf8()]));
        characters.chain(chunk.invalid().chunks(1).map(|byte| (char::REPLACEMENT_CHARACTER, byte)))
    })
}
