//! Decides which stretches of a text give away a secret of one tenant.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use tenon_template::derivations::Derivations;

use super::index::{Entry, Index, TELLING_LENGTH};
use super::public::{Public, is_word};
use super::{ANYWHERE_LENGTH, embedded};

/// How many layers of base64 are looked through.
const MAX_LAYERS: usize = 3;

/// Values that say nothing about the Secret that has them.
const COMMON: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "{}", "[]"];

/// Where a text stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Key,
    Value,
}

pub struct Knowledge {
    own: Index,
    /// That of the project's credentials and other Secrets, which all tenants share.
    shared: Arc<Index>,
    public: Public,
    /// The hashes that are known not to be of secrets.
    harmless: BTreeSet<String>,
}

impl Knowledge {
    pub fn new(own: Index, shared: Arc<Index>, public: Public, derivations: &Derivations) -> Self {
        let mut known = Self { own, shared, public, harmless: BTreeSet::new() };
        let inputs =
            derivations.iter().map(|(hash, input)| (hash, input.as_deref().map(String::from_utf8_lossy)));
        let mut open: Vec<_> = inputs.collect();
        // A hash of a secret's hash is a secret's too, and one of an unknown input may be.
        while known.has_secrets() {
            let (secret, rest): (Vec<_>, Vec<_>) = open
                .into_iter()
                .partition(|(_, input)| input.as_ref().is_none_or(|input| known.shows_secret(input, 0)));
            open = rest;
            if secret.is_empty() {
                break;
            }
            secret.iter().for_each(|(hash, _)| known.own.add_hash(hash));
        }
        for (hash, input) in open {
            if input.is_some_and(|input| known.is_secret_data(&input)) {
                known.own.add_whole_hash(hash);
            } else {
                known.harmless.insert(hash.clone());
            }
        }
        known
    }

    fn has_secrets(&self) -> bool {
        !self.own.is_empty() || !self.shared.is_empty()
    }

    fn find(&self, lower: &str, found: &mut dyn FnMut(Range<usize>, &Entry)) {
        self.own.find(lower, found);
        self.shared.find(lower, found);
    }

    /// Whether a text is a Secret's value, or has one with its key, however public that value is.
    fn is_secret_data(&self, text: &str) -> bool {
        let (lower, mut is_data) = (text.trim().to_ascii_lowercase(), false);
        self.find(&lower, &mut |found, entry| {
            let before =
                lower.get(..found.start).unwrap_or_default().trim_end_matches([' ', '"', '\'', ':', '=']);
            let follows_key = !entry.key.is_empty() && before.ends_with(&entry.key);
            is_data |= found.len() == lower.len() || follows_key && is_word(&lower, &found);
        });
        is_data
    }

    fn shows_secret(&self, text: &str, layer: usize) -> bool {
        embedded::may_hold_secret(text) || !self.stretches(text, Place::Value, layer).is_empty()
    }

    /// The stretches to hide, in no order.
    pub fn hidden(&self, text: &str, place: Place) -> Vec<Range<usize>> {
        self.stretches(text, place, 0)
    }

    fn stretches(&self, text: &str, place: Place, layer: usize) -> Vec<Range<usize>> {
        let (lower, mut hidden) = (text.to_ascii_lowercase(), embedded::password_hashes(text));
        self.find(&lower, &mut |found, entry| {
            if self.gives_away(&lower, &found, entry, place) {
                hidden.push(found);
            }
        });
        if layer < MAX_LAYERS {
            let runs = embedded::base64_runs(text).into_iter();
            hidden.extend(runs.filter(|(_, inner)| self.shows_secret(inner, layer + 1)).map(|(run, _)| run));
        }
        hidden
    }

    fn gives_away(&self, text: &str, found: &Range<usize>, entry: &Entry, place: Place) -> bool {
        let (is_alone, is_tiny) = (is_word(text, found), entry.text.len() < 3);
        if COMMON.contains(&entry.text.as_str())
            || is_tiny && !(entry.is_sensitive && found.len() == text.len())
            || !is_alone && found.len() < if entry.is_sensitive { ANYWHERE_LENGTH } else { TELLING_LENGTH }
        {
            return false;
        }
        // A password that a claim spells out is a password still.
        let is_password =
            entry.is_sensitive && place == Place::Value && (is_alone || found.len() >= TELLING_LENGTH);
        is_password || !self.public.knows(entry)
    }

    /// Whether this is a checksum that no template made, and so may be one of secrets that a function made.
    pub fn is_doubtful_checksum(&self, key: &str, text: &str) -> bool {
        let digits = text.rsplit(':').next().unwrap_or(text);
        digits.len() >= 32
            && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
            && ["checksum", "hash"].iter().any(|word| key.to_ascii_lowercase().contains(word))
            && self.has_secrets()
            && !self.harmless.iter().any(|hash| hash.contains(digits))
            && !self.public.has(&digits.to_ascii_lowercase())
    }
}
