//! What strings hold: manifests, settings, base64 and password hashes.

use std::ops::Range;
use std::sync::LazyLock;

use data_encoding::{BASE64_NOPAD, BASE64URL_NOPAD};
use regex_automata::meta::Regex;
use tenon_value::{Value, json, yaml};

/// Shorter base64 is found only as the encoding of a whole secret.
const SHORTEST_BASE64: usize = 8;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Whether a text looks as if a Secret with data were written in it.
pub fn may_hold_secret(text: &str) -> bool {
    static KIND: LazyLock<Regex> = LazyLock::new(|| pattern(r#"kind[\\"']*\s*:\s*[\\"']*Secret(?-u:\b)"#));
    static DATA: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?:(?-u:\b)data|\\ndata|stringData)[\\"']*\s*:"#));
    text.contains("Secret") && KIND.is_match(text) && DATA.is_match(text)
}

/// The documents of a text, if it is all YAML or JSON maps and lists.
pub fn documents(text: &str) -> Option<Vec<Value>> {
    let all = yaml::documents(text.as_bytes()).map(|document| Some(document.ok()?.value));
    let mut all: Vec<Value> = all.collect::<Option<_>>()?;
    all.retain(|value| !value.is_null());
    let are_collections = all.iter().all(|value| matches!(value, Value::Map(_) | Value::List(_)));
    (are_collections && !all.is_empty()).then_some(all)
}

/// Writes documents in the notation of the text that they were read from.
pub fn written_like(text: &str, documents: &[Value]) -> String {
    match documents {
        [only] if text.trim_start().starts_with(['{', '[']) => json::to_string(only),
        _ => Vec::from_iter(documents.iter().map(yaml::to_string)).join("---\n"),
    }
}

/// What a template may take out of a secret, each with its name: fields, settings, long lines, a URL's password.
pub fn parts(text: &str) -> Vec<(String, String)> {
    let mut parts = Vec::new();
    if text.contains(':') {
        documents(text).iter().flatten().for_each(|document| leaves("", document, &mut parts));
    }
    for line in text.lines().map(str::trim) {
        if let Some((name, value)) = line.split_once('=') {
            parts.push((name.trim().to_owned(), value.trim().trim_matches(['"', '\'']).to_owned()));
        }
        if !line.contains(' ') && !line.ends_with(':') {
            parts.push((String::new(), line.to_owned()));
        }
        let login = line.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@')?.0.split_once(':'));
        parts.extend(login.map(|(_, password)| ("password".to_owned(), password.to_owned())));
    }
    parts
}

fn leaves(name: &str, value: &Value, all: &mut Vec<(String, String)>) {
    match value {
        Value::Map(map) => map.iter().for_each(|(key, value)| leaves(key, value, all)),
        Value::List(items) => items.iter().for_each(|item| leaves(name, item, all)),
        Value::String(text) => {
            all.push((name.to_owned(), text.to_string()));
            all.extend(decoded(text).map(|text| (name.to_owned(), text)));
        }
        other => all.push((name.to_owned(), json::to_string(other))),
    }
}

/// The stretches of a text that are base64 of other text, and that text.
pub fn base64_runs(text: &str) -> Vec<(Range<usize>, String)> {
    let mut runs = Vec::new();
    for symbols in [b"+/", b"-_"] {
        let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || symbols.contains(byte);
        let mut at = 0;
        for run in text.as_bytes().chunk_by(|a, b| is_digit(a) == is_digit(b)) {
            let (start, end) = (at, at + run.len());
            at = end;
            if run.len() >= SHORTEST_BASE64 && is_digit(&run[0]) {
                let padding = text[end..].bytes().take(2).take_while(|&byte| byte == b'=').count();
                runs.extend(decoded(&text[start..end]).map(|inner| (start..end + padding, inner)));
            }
        }
    }
    runs.sort_by_key(|(run, _)| (run.start, run.end));
    runs.dedup();
    runs
}

fn decoded(text: &str) -> Option<String> {
    let digits = text.trim_end_matches('=').as_bytes();
    String::from_utf8(BASE64_NOPAD.decode(digits).or_else(|_| BASE64URL_NOPAD.decode(digits)).ok()?).ok()
}

/// The stretches of a text that are hashes of passwords, as htpasswd and crypt write them.
pub fn password_hashes(text: &str) -> Vec<Range<usize>> {
    static HASH: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\$(?:2[abxy]?|apr1|[156y]|argon2(?:id|i|d))\$[A-Za-z0-9./+$=,]{20,}|\{S?SHA\}[A-Za-z0-9+/]{27,}=*",
        )
    });
    if text.contains(['$', '{']) {
        HASH.find_iter(text).map(|found| found.range()).collect()
    } else {
        Vec::new()
    }
}
