//! Changing the case of letters and the style of names.

mod names;

use super::binding::Table;
use crate::data::Text;
use crate::format::unicode::{
    is_digit, is_letter, is_lower, is_title, is_upper, to_lower, to_title, to_upper,
};
use crate::limits::Limit;
use crate::meter;

pub fn register(table: &mut Table) {
    table.add("upper", |text: Text| recase(&text, <[u8]>::to_ascii_uppercase, to_upper));
    table.add("lower", |text: Text| recase(&text, <[u8]>::to_ascii_lowercase, to_lower));
    table.add("title", |text: Text| {
        by_character(&text, |previous, c| if separates_words(previous) { to_title(c) } else { c })
    });
    table.add("untitle", |text: Text| {
        by_character(&text, |previous, c| if previous.is_whitespace() { to_lower(c) } else { c })
    });
    table.add("swapcase", |text: Text| by_character(&text, swap_case));
    table.add("camelcase", |text: Text| charge(&text).map(|()| names::pascal_case(&text.lossy())));
    table.add("snakecase", |text: Text| charge(&text).map(|()| names::separated(&text.lossy(), '_')));
    table.add("kebabcase", |text: Text| charge(&text).map(|()| names::separated(&text.lossy(), '-')));
    table.add("nospace", no_space);
    table.add("initials", |text: Text| {
        meter::count(text.len() / 8);
        let after_space =
            bytes_as_characters(b" ").chain(bytes_as_characters(&text)).zip(bytes_as_characters(&text));
        after_space
            .filter(|(previous, c)| previous.is_whitespace() && !c.is_whitespace())
            .map(|(_, c)| c)
            .collect::<String>()
    });
}

fn charge(text: &[u8]) -> Result<(), Limit> {
    meter::work(text.len() / 2)
}

fn recase(text: &Text, ascii: fn(&[u8]) -> Vec<u8>, any: fn(char) -> char) -> Result<Vec<u8>, Limit> {
    if text.is_ascii() { Ok(ascii(text)) } else { by_character(text, |_, c| any(c)).map(String::into_bytes) }
}

/// Maps each character, given the one before it; a space stands before the first.
fn by_character(text: &Text, map: impl Fn(char, char) -> char) -> Result<String, Limit> {
    charge(text)?;
    let text = text.lossy();
    Ok(" ".chars().chain(text.chars()).zip(text.chars()).map(|(previous, c)| map(previous, c)).collect())
}

fn separates_words(c: char) -> bool {
    if c.is_ascii() { !is_letter(c) && !is_digit(c) && c != '_' } else { c.is_whitespace() }
}

fn swap_case(previous: char, c: char) -> char {
    match c {
        _ if is_upper(c) || is_title(c) => to_lower(c),
        _ if is_lower(c) && previous.is_whitespace() => to_title(c),
        _ if is_lower(c) => to_upper(c),
        _ => c,
    }
}

/// Sprig's `nospace` and `initials` take each byte for a character, which garbles all but ASCII.
fn bytes_as_characters(text: &[u8]) -> impl Iterator<Item = char> {
    text.iter().map(|&byte| char::from(byte))
}

fn no_space(text: Text) -> Text {
    if !bytes_as_characters(&text).any(char::is_whitespace) {
        return text;
    }
    bytes_as_characters(&text).filter(|c| !c.is_whitespace()).collect::<String>().into()
}
