use std::fmt::Write;

use crate::Value;
use crate::go::number::format_json;

/// Which characters a JSON string escapes beyond those that it must.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escape {
    /// None.
    Minimal,
    /// `<`, `>` and `&`, as Go does by default.
    Html,
}

/// The value on one line.
pub fn to_string(value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value, None);
    out
}

/// The value indented by two spaces a level.
pub fn to_string_pretty(value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value, Some(0));
    out
}

fn write_value(out: &mut String, value: &Value, depth: Option<usize>) {
    match value {
        Value::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Value::Int(value) => out.push_str(itoa::Buffer::new().format(*value)),
        Value::Float(value) if value.is_finite() => out.push_str(&format_json(*value)),
        Value::Null | Value::Float(_) => out.push_str("null"),
        Value::String(text) => write_string(out, text.as_bytes(), Escape::Minimal),
        Value::List(items) => write_members(out, ['[', ']'], items.iter().map(|item| (None, item)), depth),
        Value::Map(map) => {
            write_members(out, ['{', '}'], map.iter().map(|(key, item)| (Some(key.as_str()), item)), depth);
        }
    }
}

fn write_members<'v>(
    out: &mut String,
    [open, close]: [char; 2],
    members: impl Iterator<Item = (Option<&'v str>, &'v Value)>,
    depth: Option<usize>,
) {
    let new_line = |out: &mut String, depth: Option<usize>| {
        if let Some(depth) = depth {
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", depth));
        }
    };
    let inner = depth.map(|depth| depth + 1);
    out.push(open);
    let mut empty = true;
    for (key, value) in members {
        if !std::mem::take(&mut empty) {
            out.push(',');
        }
        new_line(out, inner);
        if let Some(key) = key {
            write_string(out, key.as_bytes(), Escape::Minimal);
            out.push_str(if depth.is_some() { ": " } else { ":" });
        }
        write_value(out, value, inner);
    }
    if !empty {
        new_line(out, depth);
    }
    out.push(close);
}

/// Appends a JSON string. Each byte that is not UTF-8 becomes `\ufffd`.
pub fn write_string(out: &mut String, text: &[u8], escape: Escape) {
    out.push('"');
    for chunk in text.utf8_chunks() {
        for c in chunk.valid().chars() {
            match c {
                '"' => out.push_str("\\\""),
                '\\' => out.push_str("\\\\"),
                '\n' => out.push_str("\\n"),
                '\r' => out.push_str("\\r"),
                '\t' => out.push_str("\\t"),
                '\u{8}' => out.push_str("\\b"),
                '\u{c}' => out.push_str("\\f"),
                '<' | '>' | '&' if escape == Escape::Minimal => out.push(c),
                '\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                    _ = write!(out, "\\u{:04x}", u32::from(c))
                }
                _ => out.push(c),
            }
        }
        out.extend(chunk.invalid().iter().map(|_| "\\ufffd"));
    }
    out.push('"');
}
