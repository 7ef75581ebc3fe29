//! The items of a sequence, each a regular expression for the names of resources.

use regex_automata::meta::Regex;
use tenon_value::Str;

use super::Resources;
use super::compiled::{Budget, Compiled, Fault, Weighed};

/// What looking at one name costs, besides reading it.
const STEPS_PER_NAME: usize = 32;
/// A search is slower by one step a byte for each this many bytes of the compiled expression.
const REGEX_BYTES_PER_STEP: usize = 1 << 10;

pub enum Names<'r> {
    /// Most items are plain names, which need neither compiling nor a search.
    One(&'r str),
    Matching(Weighed<Regex>),
}

impl<'r> Names<'r> {
    pub fn new(item: &'r str, compiled: &Compiled, budget: &mut Budget<'r>) -> Result<Self, Fault> {
        budget.work(STEPS_PER_NAME + item.len())?;
        if item.contains(['\\', '.', '+', '*', '?', '(', ')', '|', '[', '{', '^', '$']) {
            compiled.regex(item, budget).map(Self::Matching)
        } else {
            Ok(Self::One(item))
        }
    }

    pub fn among(&self, resources: &Resources, budget: &mut Budget<'_>) -> Result<Vec<Str>, Fault> {
        let (regex, steps_per_byte) = match self {
            Self::One(name) => {
                return Ok(resources
                    .get_key_value(*name)
                    .map(|(name, _)| name.clone())
                    .into_iter()
                    .collect());
            }
            Self::Matching(regex) => (&regex.0, 1 + regex.0.memory_usage() / REGEX_BYTES_PER_STEP),
        };
        let mut found = Vec::new();
        for name in resources.keys() {
            budget.work(STEPS_PER_NAME + name.len().saturating_mul(steps_per_byte))?;
            found.extend(regex.is_match(name.as_str()).then(|| name.clone()));
        }
        Ok(found)
    }
}

pub fn is_anchored(item: &str) -> bool {
    item.starts_with('^') || item.ends_with('$')
}

/// Whether a `|` stands outside all brackets, where each of the added anchors holds for one side only.
pub fn has_loose_alternatives(item: &str) -> bool {
    let (mut depth, mut bytes) = (0usize, item.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            b'|' if depth == 0 => return !is_anchored(item),
            _ => {}
        }
    }
    false
}
