//! Compiled names and conditions, which calls share, and the bound on the work of one call.

use std::collections::BTreeMap;
use std::sync::Arc;

use quick_cache::sync::Cache;
use quick_cache::{OptionsBuilder, Weighter};
use regex_automata::meta::{self, Regex};
use tenon_schema::cel::Predicate;
use tenon_value::Diagnostic;
use tenon_value::go::regex::translate;

use super::condition::DECLARATIONS;
use crate::Call;
use crate::steps::input_field::InputField;

/// How much memory each of the two caches may take.
const CACHE_BYTES: u64 = 8 << 20;
const MAX_REGEX_BYTES: usize = 4 << 20;
/// What a regular expression may hold on to between searches.
const SEARCH_CACHE_BYTES: usize = 16 << 10;

/// How much one call may compile and produce.
const MAX_BYTES: usize = 32 << 20;
/// How much one call may search. A step is about one byte of a name against a small expression.
const MAX_STEPS: usize = 200_000_000;

/// Why a name or a condition has no answer.
pub enum Fault {
    Malformed(String),
    Failed(String),
    Limit(String),
}

impl Fault {
    pub fn at(self, field: &InputField, call: &Call<'_>) -> Diagnostic {
        match self {
            Self::Malformed(message) => field.invalid(message, call),
            Self::Failed(message) => field.error("condition-error", message, call),
            Self::Limit(message) => field.error("limit", message, call),
        }
    }
}

/// What one call has used. It pays once for all that it compiles, cached or not, so its verdict is repeatable.
#[derive(Default)]
pub struct Budget<'r> {
    bytes: usize,
    steps: usize,
    regexes: BTreeMap<&'r str, Weighed<Regex>>,
    conditions: BTreeMap<&'r str, Weighed<Predicate>>,
}

impl Budget<'_> {
    /// Counts memory that the call holds until it ends.
    pub fn keep(&mut self, bytes: usize) -> Result<(), Fault> {
        self.bytes = self.bytes.saturating_add(bytes);
        let message =
            || format!("the rules' expressions, results and Usages take over {} MiB", MAX_BYTES >> 20);
        if self.bytes > MAX_BYTES { Err(Fault::Limit(message())) } else { Ok(()) }
    }

    pub fn work(&mut self, steps: usize) -> Result<(), Fault> {
        self.steps = self.steps.saturating_add(steps);
        let message =
            || "matching the rules against the resources takes more work than tenon allows".to_owned();
        if self.steps > MAX_STEPS { Err(Fault::Limit(message())) } else { Ok(()) }
    }
}

/// Something compiled, and how many bytes it takes.
pub type Weighed<T> = Arc<(T, usize)>;

#[derive(Clone)]
struct BySize;

impl<T> Weighter<String, Weighed<T>> for BySize {
    fn weight(&self, text: &String, compiled: &Weighed<T>) -> u64 {
        (text.len() + compiled.1) as u64
    }
}

/// Regular expressions and conditions by their text, within a bound on their memory.
pub struct Compiled {
    regexes: Cache<String, Weighed<Regex>, BySize>,
    conditions: Cache<String, Weighed<Predicate>, BySize>,
}

impl Default for Compiled {
    fn default() -> Self {
        Self { regexes: cache(), conditions: cache() }
    }
}

fn cache<T>() -> Cache<String, Weighed<T>, BySize> {
    let options =
        OptionsBuilder::new().estimated_items_capacity(256).weight_capacity(CACHE_BYTES).shards(1).build();
    Cache::with_options(
        options.expect("both capacities are set"),
        BySize,
        Default::default(),
        Default::default(),
    )
}

impl Compiled {
    /// A name as a regular expression. It must match whole, unless it has an anchor at either end.
    pub(super) fn regex<'r>(&self, name: &'r str, budget: &mut Budget<'r>) -> Result<Weighed<Regex>, Fault> {
        if let Some(known) = budget.regexes.get(name) {
            return Ok(known.clone());
        }
        let regex = self.regexes.get_or_insert_with(name, || {
            if super::names::is_anchored(name) {
                compile_regex(name)
            } else {
                compile_regex(&format!("^{name}$"))
            }
        })?;
        budget.keep(regex.1)?;
        Ok(budget.regexes.entry(name).or_insert(regex).clone())
    }

    pub(super) fn condition<'r>(
        &self,
        text: &'r str,
        budget: &mut Budget<'r>,
    ) -> Result<Weighed<Predicate>, Fault> {
        if let Some(known) = budget.conditions.get(text) {
            return Ok(known.clone());
        }
        let condition = self.conditions.get_or_insert_with(text, || {
            let predicate = Predicate::compile(text, &DECLARATIONS)
                .map_err(|error| Fault::Malformed(format!("the condition does not compile: {error}")))?;
            let bytes = predicate.footprint();
            Ok(Arc::new((predicate, bytes)))
        })?;
        budget.keep(condition.1)?;
        Ok(budget.conditions.entry(text).or_insert(condition).clone())
    }
}

fn compile_regex(pattern: &str) -> Result<Weighed<Regex>, Fault> {
    let malformed = |why: &str| Fault::Malformed(format!("this is not a regular expression: {why}"));
    let translated = translate(pattern).map_err(malformed)?;
    let config =
        meta::Config::new().nfa_size_limit(Some(MAX_REGEX_BYTES)).hybrid_cache_capacity(SEARCH_CACHE_BYTES);
    let regex = meta::Builder::new().configure(config).build(&translated.pattern).map_err(|error| {
        match (error.size_limit(), error.syntax_error()) {
            (Some(_), _) => Fault::Limit("this regular expression is larger than tenon allows".to_owned()),
            // The last line says what is wrong; those before it quote the translation.
            (_, Some(why)) => malformed(why.to_string().rsplit("error: ").next().unwrap_or_default()),
            _ => malformed("it cannot be compiled"),
        }
    })?;
    let bytes = regex.memory_usage() + SEARCH_CACHE_BYTES;
    Ok(Arc::new((regex, bytes)))
}
