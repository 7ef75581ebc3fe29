//! Values that are secret by the name that they go under, though no Secret holds them.

use tenon_value::Value;

/// Endings that leave no doubt. `key`, `secret` and `secretKey` are not among them, as they mostly name things.
const SECRET: [&str; 8] =
    ["password", "passwd", "passphrase", "token", "clientsecret", "apikey", "privatekey", "secretaccesskey"];

/// Tokens that only make a request safe to repeat.
const HARMLESS: [&str; 3] = ["clienttoken", "creationtoken", "idempotencytoken"];

/// The text of a value, if its name says that it is a secret.
pub fn secret<'v>(name: &str, value: &'v Value) -> Option<&'v str> {
    let text = value.as_str()?;
    let is_named_so = ends_in(name, &SECRET) && !ends_in(name, &HARMLESS);
    (is_named_so && !matches!(text, "" | "true" | "false") && !is_placeholder(text)).then_some(text)
}

/// In any case, and with any marks between the words.
fn ends_in(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| {
        let letters = name.bytes().rev().filter(u8::is_ascii_alphanumeric);
        letters.map(|byte| byte.to_ascii_lowercase()).take(ending.len()).eq(ending.bytes().rev())
    })
}

/// What another tool fills in later.
fn is_placeholder(text: &str) -> bool {
    let brackets = [("{{", "}}"), ("${", "}"), ("$(", ")")];
    brackets.iter().any(|(open, close)| text.starts_with(open) && text.ends_with(close))
}
