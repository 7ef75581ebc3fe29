//! `camelcase`, `snakecase` and `kebabcase`. Resource names depend on their every quirk.

use crate::format::unicode::{is_letter, is_punctuation, is_upper, to_lower, to_upper};

fn is_connector(c: char) -> bool {
    matches!(c, '-' | '_') || c.is_whitespace()
}

/// A letter of a script that writes words with several of them, which Chinese does not.
fn is_alphabetic(c: char) -> bool {
    is_letter(c)
        && !matches!(c, '\u{3400}'..='\u{4d85}' | '\u{4e00}'..='\u{9fcc}' | '\u{20000}'..='\u{2b81d}')
}

/// One connector between two words is dropped; a word that starts in capitals keeps only the first.
pub fn pascal_case(name: &str) -> String {
    let body = name.trim_start_matches(is_connector);
    let mut out = name[..name.len() - body.len()].to_owned();
    if body.is_empty() {
        // Upstream writes the last of a name of only connectors twice.
        out.extend(name.chars().last());
    }
    let (mut starts_word, mut in_capitals) = (true, false);
    let mut characters = body.chars().peekable();
    while let Some(c) = characters.next() {
        if is_connector(c) {
            out.extend(characters.peek().is_none_or(|&next| is_connector(next)).then_some(c));
        } else {
            in_capitals = is_upper(c) && (starts_word || in_capitals);
            out.push(if starts_word {
                to_upper(c)
            } else if in_capitals {
                to_lower(c)
            } else {
                c
            });
        }
        starts_word = is_connector(c);
    }
    out
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Connector,
    Punctuation,
    Capitalised,
    Lower,
    Number,
    Other,
}

/// Splits a name into runs: `HTTPServer2x` is `HTTP`, `Server`, `2`, `x`.
fn words(mut name: &str) -> impl Iterator<Item = (Kind, &str)> {
    std::iter::from_fn(move || {
        let first = name.chars().next()?;
        let after_first = &name[first.len_utf8()..];
        let run = |belongs: fn(char) -> bool| name.len() - after_first.trim_start_matches(belongs).len();
        let lower = |c| is_alphabetic(c) && !is_upper(c);
        let (kind, length) = match first {
            _ if is_connector(first) => (Kind::Connector, run(is_connector)),
            _ if is_punctuation(first) => (Kind::Punctuation, run(is_punctuation)),
            _ if is_upper(first) && after_first.starts_with(is_upper) => {
                let capitals = run(is_upper);
                let starts_next_word = name[capitals..].starts_with(is_alphabetic);
                (
                    Kind::Capitalised,
                    if starts_next_word { name.floor_char_boundary(capitals - 1) } else { capitals },
                )
            }
            _ if is_upper(first) => (Kind::Capitalised, run(lower)),
            _ if is_alphabetic(first) => (Kind::Lower, run(lower)),
            _ if first.is_numeric() => (Kind::Number, run(char::is_numeric)),
            _ => (
                Kind::Other,
                run(|c| !(is_connector(c) || is_alphabetic(c) || c.is_numeric() || is_punctuation(c))),
            ),
        };
        let word;
        (word, name) = name.split_at(length);
        Some((kind, word))
    })
}

/// The name in lower case, with `connector` between its words.
///
/// A number belongs to the word before it, unless lower-case letters follow: `Http2` is `http2`, but
/// `Duration2m3s` is `duration_2m3s`.
pub fn separated(name: &str, connector: char) -> String {
    let mut out = String::with_capacity(name.len() + 4);
    let (mut previous, mut in_quantity) = (Kind::Connector, false);
    let mut words = words(name).peekable();
    while let Some((kind, word)) = words.next() {
        let is_joint = |kind| matches!(kind, Kind::Connector | Kind::Punctuation);
        let has_unit = kind == Kind::Number && words.peek().is_some_and(|(next, _)| *next == Kind::Lower);
        let continues = match kind {
            Kind::Number => in_quantity || !has_unit,
            Kind::Lower => in_quantity,
            _ => false,
        };
        if !continues && !is_joint(previous) && !is_joint(kind) {
            out.push(connector);
        }
        match kind {
            Kind::Connector => out.extend(word.chars().map(|_| connector)),
            Kind::Capitalised => out.extend(word.chars().map(|c| if is_upper(c) { to_lower(c) } else { c })),
            _ => out.push_str(word),
        }
        in_quantity = has_unit || (in_quantity && continues);
        previous = kind;
    }
    out
}
