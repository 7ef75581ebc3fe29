//! A rule's `fieldPath`, such as `.spec['a.b']`.

use tenon_value::{Path, Value};

/// Reads a path, which must lead to a field that the schema has.
pub fn parse(mut text: &str, mut schema: &Value) -> Option<Path> {
    let mut path = Path::default();
    while !text.is_empty() {
        let (name, rest) = match text.strip_prefix("['") {
            Some(quoted) => unquote(quoted)?,
            None => {
                let plain = text.strip_prefix('.')?;
                let (name, rest) = plain.split_at(plain.find(['.', '[', ']']).unwrap_or(plain.len()));
                (Some(name).filter(|name| !name.is_empty())?.to_owned(), rest)
            }
        };
        schema = match schema.get("properties") {
            Some(properties) => properties.get(&name)?,
            None => schema.get("additionalProperties")?,
        };
        (path, text) = (path.field(&name), rest);
    }
    Some(path)
}

/// The name before the closing `']`, and what follows that.
fn unquote(text: &str) -> Option<(String, &str)> {
    let (mut name, mut characters) = (String::new(), text.chars());
    loop {
        name.push(match characters.next()? {
            '\'' => return Some((name, characters.as_str().strip_prefix(']')?)),
            '\\' => char::from(b"\x07\x08\x0c\n\r\t\x0b'\\"["abfnrtv'\\".find(characters.next()?)?]),
            other => other,
        });
    }
}
