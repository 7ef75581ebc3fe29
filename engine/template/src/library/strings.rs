//! Cutting, joining and padding text. Lengths and positions count bytes, as in Go.

use memchr::memmem;
use tenon_value::go::text::runes;

use super::binding::{Rest, Table};
use super::lists::to_strings;
use crate::data::{Dict, Element, List, Text, Val};
use crate::error::Outcome;
use crate::format::{self, Charset, append, write_quoted};
use crate::limits::Limit;
use crate::meter;

type Made = Result<Vec<u8>, Limit>;

pub fn register(table: &mut Table) {
    table.add("hello", || "Hello!");
    table.add("toString", |value: Val| format::to_text(&value));
    table.add("plural", |one: Text, many: Text, count: i64| if count == 1 { one } else { many });

    table.add("contains", |part: Text, text: Text| memmem::find(&text, &part).is_some());
    table.add("hasPrefix", |prefix: Text, text: Text| text.starts_with(&prefix));
    table.add("hasSuffix", |suffix: Text, text: Text| text.ends_with(&suffix));

    table.add("trim", |text: Text| trim(&text, char::is_whitespace));
    table.add("trimAll trimall", trim_all);
    table.add("trimPrefix", |prefix: Text, text: Text| {
        text.strip_prefix(&*prefix).map_or(text.clone(), Text::from)
    });
    table.add("trimSuffix", |suffix: Text, text: Text| {
        text.strip_suffix(&*suffix).map_or(text.clone(), Text::from)
    });
    table.add("trunc", trunc);
    table.add("substr", substr);
    table.add("abbrev", |width: i64, text: Text| abbreviate(0, width, &text));
    table.add("abbrevboth", |left: i64, width: i64, text: Text| abbreviate(left, width, &text));

    table.add("quote", |values: Rest<Val>| {
        words(values, |out, value| write_quoted(out, &format::to_text(value)?, b'"', Charset::Printable))
    });
    table.add("squote", |values: Rest<Val>| {
        words(values, |out, value| {
            out.push(b'\'');
            format::write(out, value).and_then(|()| append(out, b"'"))
        })
    });
    table.add("cat", |values: Rest<Val>| words(values, format::write));
    table.add("join", |separator: Text, list: Val| join_with(&separator, &to_strings(&list)?, format::write));
    table.add("repeat", repeat);
    table.add("indent", |spaces: i64, text: Text| indent(b"", spaces, &text));
    table.add("nindent", |spaces: i64, text: Text| indent(b"\n", spaces, &text));
    table.add("replace", |old: Text, new: Text, text: Text| replace(&old, &new, &text));
    table.add("wrap", |width: i64, text: Text| wrap(&text, width, b"\n", false));
    table.add("wrapWith", |width: i64, newline: Text, text: Text| {
        wrap(&text, width, if newline.is_empty() { b"\n" } else { &newline }, true)
    });

    table.add("splitList", |separator: Text, text: Text| List::of_strings(split(&separator, -1, &text)));
    table.add("split", |separator: Text, text: Text| numbered(split(&separator, -1, &text)));
    table.add("splitn", |separator: Text, count: i64, text: Text| numbered(split(&separator, count, &text)));
}

/// Writes values with a separator between them.
pub fn join_with(
    separator: &[u8],
    values: &[Val],
    write: impl Fn(&mut Vec<u8>, &Val) -> Result<(), Limit>,
) -> Made {
    meter::work(values.len())?;
    let mut out = Vec::new();
    for (index, value) in values.iter().enumerate() {
        if index > 0 {
            append(&mut out, separator)?;
        }
        write(&mut out, value)?;
    }
    Ok(out)
}

fn words(Rest(mut values): Rest<Val>, write: impl Fn(&mut Vec<u8>, &Val) -> Result<(), Limit>) -> Made {
    values.retain(|value| !value.is_nil());
    join_with(b" ", &values, write)
}

fn trim(text: &Text, unwanted: impl Fn(char) -> bool) -> Text {
    if let Ok(valid) = std::str::from_utf8(text) {
        let trimmed = valid.trim_matches(unwanted);
        return if trimmed.len() == text.len() { text.clone() } else { trimmed.into() };
    }
    let (mut kept, mut at) = (None::<std::ops::Range<usize>>, 0);
    for (c, bytes) in runes(text) {
        if !unwanted(c) {
            kept = Some(kept.map_or(at, |kept| kept.start)..at + bytes.len());
        }
        at += bytes.len();
    }
    text[kept.unwrap_or_default()].into()
}

fn trim_all(set: Text, text: Text) -> Text {
    let set: std::collections::BTreeSet<char> = runes(&set).map(|(c, _)| c).collect();
    trim(&text, |c| set.contains(&c))
}

/// The first `count` bytes, or with a negative count the last.
fn trunc(count: i64, text: Text) -> Text {
    match usize::try_from(count.unsigned_abs()).ok().filter(|&length| length < text.len()) {
        Some(length) if count < 0 => text[text.len() - length..].into(),
        Some(length) => text[..length].into(),
        None => text,
    }
}

fn substr(start: i64, end: i64, text: Text) -> Outcome<Text> {
    let part = match (usize::try_from(start), usize::try_from(end)) {
        (Err(_), end) => end.ok().and_then(|end| text.get(..end)),
        (Ok(start), end) => text.get(start..end.map_or(text.len(), |end| end.min(text.len()))),
    };
    Ok(part.ok_or_else(|| format!("the bounds are out of range for a length of {}", text.len()))?.into())
}

/// Shortens text to `width` with `...`, keeping the byte at `left` in view.
fn abbreviate(left: i64, width: i64, text: &[u8]) -> Vec<u8> {
    const DOTS: &[u8] = b"...";
    if width < 4 || (left > 0 && width < 7) || text.len() as i64 <= width {
        return text.to_vec();
    }
    let room = width as usize - DOTS.len();
    match left.clamp(0, (text.len() - room) as i64) as usize {
        0..=4 => [&text[..room], DOTS].concat(),
        left if left + room < text.len() => [DOTS, &text[left..left + room - DOTS.len()], DOTS].concat(),
        _ => [DOTS, &text[text.len() - room..]].concat(),
    }
}

fn repeat(count: i64, text: Text) -> Outcome<Vec<u8>> {
    let count = usize::try_from(count).map_err(|_| "the count is negative")?;
    meter::allow_text(text.len().saturating_mul(count))?;
    Ok(text.repeat(count))
}

fn indent(lead: &[u8], spaces: i64, text: &[u8]) -> Outcome<Vec<u8>> {
    let spaces = usize::try_from(spaces).map_err(|_| "the indentation is negative")?;
    let lines = 1 + memchr::memchr_iter(b'\n', text).count();
    let length = spaces.saturating_mul(lines).saturating_add(lead.len() + text.len());
    meter::allow_text(length)?;
    meter::work(lines / 4)?;
    let mut out = Vec::with_capacity(length);
    out.extend_from_slice(lead);
    for line in text.split(|&byte| byte == b'\n') {
        out.resize(out.len() + spaces, b' ');
        out.extend_from_slice(line);
        if out.len() < length {
            out.push(b'\n');
        }
    }
    Ok(out)
}

/// An empty `old` matches before and after every character.
fn replace(old: &[u8], new: &[u8], text: &[u8]) -> Made {
    let ends = old.is_empty().then_some(&b""[..]);
    let mut out = Vec::with_capacity(text.len());
    for (index, part) in ends.into_iter().chain(split(old, -1, text)).chain(ends).enumerate() {
        meter::work(1)?;
        if index > 0 {
            append(&mut out, new)?;
        }
        append(&mut out, part)?;
    }
    Ok(out)
}

/// `strings.SplitN`: at most `count` parts unless that is negative; an empty separator gives characters.
fn split<'t>(separator: &'t [u8], count: i64, text: &'t [u8]) -> impl Iterator<Item = &'t [u8]> {
    let finder = memmem::Finder::new(separator);
    let (mut rest, mut left) = (Some(text).filter(|text| !text.is_empty() || !separator.is_empty()), count);
    std::iter::from_fn(move || {
        let text = rest.take().filter(|_| left != 0)?;
        left = left.saturating_sub(1);
        let cut = match separator {
            [] => runes(&text[..text.len().min(4)])
                .next()
                .map(|(_, bytes)| bytes.len())
                .filter(|&at| at < text.len()),
            _ => finder.find(text),
        };
        let Some(cut) = cut.filter(|_| left != 0) else { return Some(text) };
        rest = Some(&text[cut + separator.len()..]);
        Some(&text[..cut])
    })
}

/// The parts under the keys `_0`, `_1` and so on.
fn numbered<'t>(parts: impl Iterator<Item = &'t [u8]>) -> Outcome<Dict> {
    let dict = Dict::new(Element::String, []);
    for (index, part) in parts.enumerate() {
        meter::work(8)?;
        dict.insert(format!("_{index}").into(), part.into())?;
    }
    Ok(dict)
}

/// Breaks lines at spaces. Line breaks that are already in the text count as letters.
fn wrap(mut text: &[u8], width: i64, newline: &[u8], cut_long_words: bool) -> Made {
    let width = usize::try_from(width).unwrap_or(0).max(1);
    let mut out = Vec::with_capacity(text.len());
    while text.len() > width {
        meter::work(1)?;
        let (end, next) = match memchr::memrchr(b' ', &text[..=width]) {
            _ if text[0] == b' ' => {
                text = &text[1..];
                continue;
            }
            Some(space) => (space, space + 1),
            None if cut_long_words => (width, width),
            None if let Some(space) = memchr::memchr(b' ', text) => (space, space + 1),
            None => break,
        };
        append(&mut out, &text[..end])?;
        append(&mut out, newline)?;
        text = &text[next..];
    }
    append(&mut out, text)?;
    Ok(out)
}
