//! Finds any of many secrets in a text, in time that does not grow with their number.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use data_encoding::{BASE32, HEXLOWER};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use tenon_value::go::base64;
use tenon_value::{Map, Object, Value};

use super::{embedded, named, quoted};
use crate::protocol::SecretData;

/// Forms are filed under this many of their first bytes.
const HEAD: usize = 4;

/// A part of a secret that is shorter, such as a kubeconfig's `Config`, is a secret only if its name says so.
pub const TELLING_LENGTH: usize = 12;

/// How much of a hash must show. A hash that a template is known to have made needs less than one that we guess at.
const KNOWN_HASH_LENGTH: usize = 6;
const GUESSED_HASH_LENGTH: usize = 8;

/// The endings of keys whose values are secret wherever else they are written.
const PASSWORDS: [&str; 5] = ["password", "passwd", "passphrase", "pwd", "token"];

/// Those that say the same of a Secret's own key. Within a value, `key` and `existingSecret` often just name things.
const KEYS: [&str; 7] = ["pass", "pin", "secret", "key", "credential", "credentials", "auth"];

/// Who put a value in its Secret.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Maker {
    /// The Composition, perhaps of nothing but public words.
    Composition,
    /// A provider, or whoever keeps credentials.
    Other,
}

/// One value of a Secret, or a part of one. Its texts are in lower case.
pub struct Entry {
    pub key: String,
    pub text: String,
    pub maker: Maker,
    pub is_sensitive: bool,
}

struct Form {
    text: String,
    entry: usize,
    /// How many of its first bytes give it away.
    least: usize,
}

#[derive(Default)]
pub struct Index {
    entries: Vec<Entry>,
    seen: HashSet<(String, Vec<u8>, Maker)>,
    forms: BTreeMap<Vec<u8>, Vec<Form>>,
    /// A bit for each head, which spares most places a search.
    heads: Vec<u64>,
    has_short_forms: bool,
}

impl std::fmt::Debug for Index {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(super::REDACTED)
    }
}

impl Index {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Adds every Secret in an object, however it is wrapped, and every value that is named as a secret.
    pub fn search(&mut self, object: &Map, maker: Maker) {
        if object.kind() == "Secret" {
            self.add_data(&SecretData::of_secret(object), maker);
        }
        for (key, value) in object {
            // As in a container's `env`, or Helm's `set`.
            let name = if key.as_str() == "value" { object["name"].text() } else { key.as_str() };
            if let Some(text) = named::secret(name, value) {
                self.add(name, text.as_bytes(), maker, true);
            }
            self.search_value(value, maker);
        }
    }

    fn search_value(&mut self, value: &Value, maker: Maker) {
        match value {
            Value::Map(object) => self.search(object, maker),
            Value::String(text) if embedded::may_hold_secret(text) => {
                embedded::documents(text).iter().flatten().for_each(|each| self.search_value(each, maker));
            }
            other => other.items().iter().for_each(|item| self.search_value(item, maker)),
        }
    }

    pub fn add_data(&mut self, data: &SecretData, maker: Maker) {
        for (key, bytes) in &data.0 {
            if self.add(key, bytes, maker, ends_in(key, &PASSWORDS) || ends_in(key, &KEYS)) {
                for (name, part) in embedded::parts(&String::from_utf8_lossy(bytes)) {
                    let is_password = ends_in(&name, &PASSWORDS);
                    if is_password || ends_in(&name, &KEYS) || part.len() >= TELLING_LENGTH {
                        self.add(&name, part.as_bytes(), maker, is_password);
                    }
                }
            }
        }
    }

    /// Says whether the value is new.
    fn add(&mut self, key: &str, bytes: &[u8], maker: Maker, is_sensitive: bool) -> bool {
        let text = String::from_utf8_lossy(bytes).trim().to_owned();
        if text.is_empty() || !self.seen.insert((key.to_owned(), bytes.to_vec(), maker)) {
            return false;
        }
        let encoded = base64::encode(bytes);
        let once = quoted(text.as_bytes());
        let twice = once.clone().map(|text| quoted(text.as_bytes()));
        let mut forms = vec![text.clone(), text.replace('\'', "''"), percent_encoded(&text), encoded.clone()];
        forms.extend(once.into_iter().chain(twice.into_iter().flatten()));
        if bytes.len() >= HEAD {
            let numbers = Vec::from_iter(bytes.iter().map(u8::to_string)).join(" ");
            forms.extend([HEXLOWER.encode(bytes), BASE32.encode(bytes), format!("[{numbers}]")]);
        }
        forms.sort();
        forms.dedup();
        forms.iter().for_each(|form| self.file(form, form.len()));
        // What a module or a remote function hashes is not seen.
        for input in [bytes, encoded.as_bytes()] {
            for digest in [&Sha1::digest(input)[..], &Sha256::digest(input), &Sha512::digest(input)] {
                self.file(&HEXLOWER.encode(digest), GUESSED_HASH_LENGTH);
                self.file(&base64::encode(digest), TELLING_LENGTH);
            }
            let sum = adler2::adler32_slice(input).to_string();
            self.file(&sum, sum.len());
        }
        let [key, text] = [key, &text].map(str::to_ascii_lowercase);
        self.entries.push(Entry { key, text, maker, is_sensitive });
        true
    }

    /// Adds a hash of a secret: any stretch of it gives it away, as does a short end that stands alone.
    pub fn add_hash(&mut self, hash: &str) {
        for start in 0..=hash.len().saturating_sub(KNOWN_HASH_LENGTH) {
            hash.get(start..).into_iter().for_each(|rest| self.file(rest, KNOWN_HASH_LENGTH.min(rest.len())));
        }
        for length in HEAD..KNOWN_HASH_LENGTH {
            let ends = [hash.get(..length), hash.get(hash.len().saturating_sub(length)..)];
            ends.into_iter().flatten().for_each(|end| self.file(end, end.len()));
        }
        self.close_hash(hash);
    }

    /// Adds a hash that is hidden only where most of it shows, and so stays in the names that are cut from it.
    pub fn add_whole_hash(&mut self, hash: &str) {
        self.file(hash, hash.len().min(32));
        self.close_hash(hash);
    }

    fn close_hash(&mut self, hash: &str) {
        let text = hash.to_ascii_lowercase();
        self.entries.push(Entry { key: String::new(), text, maker: Maker::Other, is_sensitive: true });
    }

    /// Files a form of the entry that is added next.
    fn file(&mut self, form: &str, least: usize) {
        let text = form.to_ascii_lowercase();
        let head = text.as_bytes()[..text.len().min(HEAD)].to_vec();
        self.has_short_forms |= head.len() < HEAD;
        self.heads.resize(1 << 10, 0);
        let (word, bit) = bit_of(&head);
        self.heads[word] |= bit;
        self.forms.entry(head).or_default().push(Form { text, entry: self.entries.len(), least });
    }

    /// Calls `found` with each place in a lower-case text that has a form of an entry.
    pub fn find(&self, text: &str, found: &mut dyn FnMut(Range<usize>, &Entry)) {
        let bytes = text.as_bytes();
        for at in (0..bytes.len()).filter(|_| !self.is_empty()) {
            let starts_word = || at == 0 || !bytes[at - 1].is_ascii_alphanumeric();
            let shortest = if self.has_short_forms && starts_word() { 1 } else { HEAD };
            for head in (shortest..=HEAD).filter_map(|length| bytes.get(at..at + length)) {
                let (word, bit) = bit_of(head);
                if self.heads[word] & bit == 0 {
                    continue;
                }
                for form in self.forms.get(head).into_iter().flatten() {
                    let same = form.text.bytes().zip(&bytes[at..]).take_while(|(a, b)| a == *b).count();
                    if same >= form.least {
                        found(at..at + same, &self.entries[form.entry]);
                    }
                }
            }
        }
    }
}

fn bit_of(head: &[u8]) -> (usize, u64) {
    let number = head.iter().fold(0_u32, |number, &byte| number << 8 | u32::from(byte));
    let hash = number.wrapping_mul(0x9E37_79B1) >> 16;
    (hash as usize / 64, 1 << (hash % 64))
}

fn ends_in(key: &str, endings: &[&str]) -> bool {
    let key = key.to_ascii_lowercase();
    endings.iter().any(|ending| key.ends_with(ending))
}

/// As `urlquery` writes it.
fn percent_encoded(text: &str) -> String {
    let encode = |byte: u8| match byte {
        b' ' => "+".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(encode).collect()
}
