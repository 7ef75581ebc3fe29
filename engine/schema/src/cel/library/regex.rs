//! Regular expressions, in Go's syntax.

use std::sync::Arc;

use regex_automata::meta;
use tenon_value::go::regex::translate;

use super::strings::{limit, list_of};
use super::{Price, Table, UNIT, built};
use crate::cel::meter::{Fault, Meter, Outcome, traversal};
use crate::cel::val::Val;

const MAX_COMPILED_BYTES: usize = 4 << 20;
const SEARCH_CACHE_BYTES: usize = 128 << 10;

const SEARCHES: Price = |args| search_cost(args[0].size(), args[1].size());

pub struct Pattern {
    regex: meta::Regex,
    source: Box<str>,
    /// The number of characters in the source.
    pub size: usize,
}

pub(super) fn register(table: &mut Table) {
    table.add("string.matches(string) -> bool", SEARCHES, matches);
    table.add("matches(string, string) -> bool", UNIT, matches);
    table.add("string.find(string) -> string", SEARCHES, |args, meter| {
        let text = args[0].text()?;
        built(prepare(args, meter)?.regex.find(text).map_or("", |found| &text[found.range()]), meter)
    });
    table.add("string.findAll(string) -> list<string>", SEARCHES, find_all);
    table.add("string.findAll(string, int) -> list<string>", SEARCHES, find_all);
}

pub fn search_cost(text_size: usize, pattern_size: usize) -> u64 {
    traversal(1 + text_size) * pattern_size.div_ceil(4) as u64
}

fn matches<'a>(args: &[Val<'a>], meter: &mut Meter) -> Outcome<Val<'a>> {
    Ok(prepare(args, meter)?.regex.is_match(args[0].text()?).into())
}

fn find_all<'a>(args: &[Val<'a>], meter: &mut Meter) -> Outcome<Val<'a>> {
    let (text, pattern) = (args[0].text()?, prepare(args, meter)?);
    meter.build::<u8>(text.len())?;
    // Each search may read on to the end of the text before it settles on a short match.
    let found = pattern.regex.find_iter(text).take(limit(args.get(2))?);
    let found = found.map(|found| meter.read(text.len() / 4).map(|()| &text[found.range()]));
    list_of(found.collect::<Outcome<Vec<_>>>()?.into_iter(), meter)
}

/// The call's pattern, with the work of one search counted.
fn prepare(args: &[Val], meter: &mut Meter) -> Outcome<Arc<Pattern>> {
    let pattern = match (&args[1], &meter.last_pattern) {
        (Val::Pattern(pattern), _) => pattern.clone(),
        (Val::String(source), Some(last)) if **source == *last.source => last.clone(),
        (source, _) => {
            meter.visit(100 + 8 * source.byte_count())?;
            let compiled = Arc::new(Pattern::new(source.text()?)?);
            meter.build::<u8>(compiled.memory_usage())?;
            meter.last_pattern.insert(compiled).clone()
        }
    };
    meter.read(args[0].byte_count().saturating_mul(pattern.memory_usage() >> 10))?;
    Ok(pattern)
}

impl Pattern {
    pub fn memory_usage(&self) -> usize {
        self.regex.memory_usage()
    }

    pub fn new(source: &str) -> Outcome<Self> {
        const MALFORMED: Fault = Fault::Error("a regular expression is malformed");
        let config = meta::Config::new()
            .nfa_size_limit(Some(MAX_COMPILED_BYTES))
            .hybrid_cache_capacity(SEARCH_CACHE_BYTES);
        match meta::Builder::new().configure(config).build(&translate(source).map_err(|_| MALFORMED)?.pattern)
        {
            Ok(regex) => Ok(Self { regex, source: source.into(), size: source.chars().count() }),
            Err(error) if error.size_limit().is_some() => {
                Err(Fault::Unsupported("a regular expression is larger than tenon allows"))
            }
            Err(_) => Err(MALFORMED),
        }
    }
}
