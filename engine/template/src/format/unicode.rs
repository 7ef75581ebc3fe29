//! Go's `unicode` package: classes by general category, and case mappings of one character to one.
//!
//! Rust's own methods differ: its classes are wider, and it turns `ß` into `SS`.

use unicode_general_category::{GeneralCategory, get_general_category};

fn class(c: char) -> u8 {
    get_general_category(c).abbreviation().as_bytes()[0]
}

pub fn is_letter(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphabetic() } else { class(c) == b'L' }
}

pub fn is_digit(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_digit() } else { get_general_category(c) == GeneralCategory::DecimalNumber }
}

pub fn is_punctuation(c: char) -> bool {
    class(c) == b'P'
}

pub fn is_print(c: char) -> bool {
    c == ' ' || !matches!(class(c), b'C' | b'Z')
}

pub fn is_upper(c: char) -> bool {
    get_general_category(c) == GeneralCategory::UppercaseLetter
}

pub fn is_lower(c: char) -> bool {
    get_general_category(c) == GeneralCategory::LowercaseLetter
}

pub fn is_title(c: char) -> bool {
    get_general_category(c) == GeneralCategory::TitlecaseLetter
}

pub fn to_lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

pub fn to_upper(c: char) -> char {
    let shifted = |by: u32| char::from_u32(u32::from(c) + by).unwrap_or(c);
    let mut upper = c.to_uppercase();
    match c {
        _ if upper.len() == 1 => upper.next().unwrap_or(c),
        // Greek letters with a subscript iota have a one-character capital too.
        '\u{1f80}'..='\u{1f87}' | '\u{1f90}'..='\u{1f97}' | '\u{1fa0}'..='\u{1fa7}' => shifted(8),
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => shifted(9),
        _ => c,
    }
}

pub fn to_title(c: char) -> char {
    match c {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but does not start words with them.
        '\u{10d0}'..='\u{10ff}' => c,
        _ => to_upper(c),
    }
}
