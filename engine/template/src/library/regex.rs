//! Regular expressions. Go's and Rust's engines find the same matches once the syntax is translated.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use regex_automata::meta;
use regex_automata::util::captures::Captures;
use tenon_value::go::regex::translate;

use super::binding::Table;
use crate::data::{Element, List, Text, Val};
use crate::error::{Outcome, or_else};
use crate::format::append;
use crate::format::unicode::{is_digit, is_letter};
use crate::limits::Limit;
use crate::meter;

/// The most that one compiled expression may take, and that a thread keeps of them.
const MAX_COMPILED_BYTES: usize = 8 << 20;
const SEARCH_CACHE_BYTES: usize = 128 << 10;

pub fn register(table: &mut Table) {
    table.add("regexMatch", |pattern: Text, text: Text| or_else(is_match(pattern, text), false));
    table.add("mustRegexMatch", is_match);
    table.add("regexFind mustRegexFind", |pattern: Text, text: Text| -> Outcome<Text> {
        let text = text.lossy();
        Ok(Pattern::get(&pattern)?.find_all(&text, 1)?.pop().map_or("", |found| &text[found]).into())
    });
    table.add("regexFindAll mustRegexFindAll", find_all);
    table.add("regexSplit mustRegexSplit", split);
    table.add("regexReplaceAll mustRegexReplaceAll", |pattern: Text, text: Text, new: Text| {
        replace_all(&pattern, &text.lossy(), |out, pattern, text, found| {
            pattern.expand(out, &new.lossy(), text, found)
        })
    });
    table.add("regexReplaceAllLiteral mustRegexReplaceAllLiteral", |pattern: Text, text: Text, new: Text| {
        replace_all(&pattern, &text.lossy(), |out, _, _, _| append(out, &new))
    });
    table.add("regexQuoteMeta", |text: Text| {
        meter::count(text.len() / 4);
        let escaped =
            |&byte: &u8| br"\.+*?()|[]{}^$".contains(&byte).then_some(b'\\').into_iter().chain([byte]);
        text.iter().flat_map(escaped).collect::<Vec<u8>>()
    });
}

fn is_match(pattern: Text, text: Text) -> Outcome<bool> {
    Ok(!Pattern::get(&pattern)?.find_all(&text.lossy(), 1)?.is_empty())
}

/// A group of the first match. One that took no part in the match is empty.
pub(super) fn find_group(pattern: &Text, text: &str, group: usize) -> Outcome<Option<String>> {
    let pattern = Pattern::get(pattern)?;
    pattern.charge(text)?;
    let mut captures = pattern.regex.create_captures();
    pattern.regex.captures(text, &mut captures);
    let is_found = captures.is_match() && group <= pattern.group_names.len();
    Ok(is_found.then(|| captures.get_group(group).map_or("", |span| &text[span.range()]).to_owned()))
}

fn find_all(pattern: Text, text: Text, count: i64) -> Outcome<List> {
    let text = text.lossy();
    let found = Pattern::get(&pattern)?.find_all(&text, count)?;
    Ok(if found.is_empty() {
        List::nil(Element::String)
    } else {
        List::of_strings(found.into_iter().map(|at| &text[at]))?
    })
}

/// An empty match at the very start or end gives no empty part, but any other match there does.
fn split(pattern: Text, text: Text, count: i64) -> Outcome<List> {
    let (compiled, text) = (Pattern::get(&pattern)?, text.lossy());
    if count == 0 {
        return Ok(List::nil(Element::String));
    }
    let (mut parts, mut last) = (Vec::<Val>::new(), 0..0);
    for found in compiled.find_all(&text, count)? {
        if count > 0 && parts.len() as i64 >= count - 1 {
            break;
        }
        if found.end > 0 {
            parts.push(text[last.end..found.start].into());
        }
        last = found;
    }
    if last.start < text.len() || (text.is_empty() && !pattern.is_empty()) {
        parts.push(text[last.end..].into());
    }
    Ok(List::new(Element::String, parts))
}

fn replace_all(
    pattern: &Text,
    text: &str,
    write: impl Fn(&mut Vec<u8>, &Pattern, &str, &Captures) -> Result<(), Limit>,
) -> Outcome<Vec<u8>> {
    let pattern = Pattern::get(pattern)?;
    pattern.charge(text)?;
    let (mut out, mut copied) = (Vec::with_capacity(text.len()), 0);
    for captures in pattern.regex.captures_iter(text) {
        pattern.charge_match(text)?;
        let Some(found) = captures.get_match() else { continue };
        append(&mut out, &text.as_bytes()[copied..found.start()])?;
        write(&mut out, &pattern, text, &captures)?;
        copied = found.end();
    }
    append(&mut out, &text.as_bytes()[copied..])?;
    Ok(out)
}

struct Pattern {
    regex: meta::Regex,
    /// The name of each group after the whole match. Go allows names that Rust would refuse.
    group_names: Vec<String>,
    /// The last render that has paid for compiling it.
    counted_in: Cell<u64>,
}

#[derive(Default)]
struct Compiled {
    patterns: BTreeMap<Box<[u8]>, Rc<Pattern>>,
    bytes: usize,
}

thread_local! {
    static COMPILED: RefCell<Compiled> = RefCell::default();
}

impl Pattern {
    /// Compiling counts once in each render, cached or not, so that a limit does not depend on earlier ones.
    fn get(source: &Text) -> Outcome<Rc<Self>> {
        let cached = COMPILED.with_borrow(|compiled| compiled.patterns.get(&**source).cloned());
        let pattern = cached.map_or_else(|| Self::compile_and_keep(source), Ok)?;
        if pattern.counted_in.replace(meter::render_number()) != meter::render_number() {
            meter::work(2000 + pattern.regex.memory_usage() / 2)?;
        }
        Ok(pattern)
    }

    fn compile_and_keep(source: &Text) -> Outcome<Rc<Self>> {
        meter::work(64 + 8 * source.len())?;
        let pattern = Rc::new(Self::compile(source)?);
        let bytes = source.len() + pattern.regex.memory_usage() + SEARCH_CACHE_BYTES;
        COMPILED.with_borrow_mut(|compiled| {
            if compiled.bytes + bytes > MAX_COMPILED_BYTES {
                *compiled = Compiled::default();
            }
            compiled.bytes += bytes;
            compiled.patterns.insert((**source).into(), Rc::clone(&pattern));
        });
        Ok(pattern)
    }

    fn compile(source: &[u8]) -> Outcome<Self> {
        let malformed = |problem: &str| format!("the regular expression is malformed: {problem}");
        let source = std::str::from_utf8(source).map_err(|_| malformed("it is not UTF-8"))?;
        let translated = translate(source).map_err(malformed)?;
        let config = meta::Config::new()
            .nfa_size_limit(Some(MAX_COMPILED_BYTES / 2))
            .hybrid_cache_capacity(SEARCH_CACHE_BYTES);
        match meta::Builder::new().configure(config).build(&translated.pattern) {
            Ok(regex) => Ok(Self { regex, group_names: translated.group_names, counted_in: Cell::new(0) }),
            Err(error) if error.size_limit().is_some() => Err(Limit::Regex.into()),
            Err(_) => Err(malformed("a group, class or repetition is invalid").into()),
        }
    }

    /// A search takes time in proportion to the text and to the size of the expression.
    fn charge(&self, text: &str) -> Result<(), Limit> {
        meter::work((8 + text.len() / 8) * (1 + self.regex.memory_usage() / (16 << 10)))
    }

    /// Each search may read on to the end of the text before it settles on a short match.
    fn charge_match(&self, text: &str) -> Result<(), Limit> {
        meter::work(4 + text.len() / 1024)
    }

    /// The first `count` matches, or all of them if that is negative.
    fn find_all(&self, text: &str, count: i64) -> Result<Vec<Range<usize>>, Limit> {
        self.charge(text)?;
        let found = self.regex.find_iter(text).take(count.try_into().unwrap_or(usize::MAX));
        found.map(|found| self.charge_match(text).map(|()| found.range())).collect()
    }

    /// Writes a replacement. A name runs as far as it can, so `$1x` is the group called `1x`.
    fn expand(
        &self,
        out: &mut Vec<u8>,
        mut template: &str,
        text: &str,
        captures: &Captures,
    ) -> Result<(), Limit> {
        while let Some((before, after)) = template.split_once('$') {
            meter::work(1)?;
            append(out, before.as_bytes())?;
            let body = after.strip_prefix('{').unwrap_or(after);
            let rest = body.trim_start_matches(|c| is_letter(c) || is_digit(c) || c == '_');
            let name = &body[..body.len() - rest.len()];
            let rest = if body.len() < after.len() { rest.strip_prefix('}') } else { Some(rest) };
            let Some(rest) = rest.filter(|_| !name.is_empty()) else {
                out.push(b'$');
                template = after.strip_prefix('$').unwrap_or(after);
                continue;
            };
            let group = match name.parse::<usize>() {
                Ok(number) if name == "0" || !name.starts_with('0') => captures.get_group(number),
                _ => (1..)
                    .zip(&self.group_names)
                    .filter(|(_, each)| *each == name)
                    .find_map(|(n, _)| captures.get_group(n)),
            };
            append(out, group.map_or("", |span| &text[span.range()]).as_bytes())?;
            template = rest;
        }
        append(out, template.as_bytes())
    }
}
