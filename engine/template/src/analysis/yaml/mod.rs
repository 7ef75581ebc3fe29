//! Reads all that a template may print as manifests.
//!
//! Each way through the branches has its own [`Reader`]. Readers that come to agree are merged again, which
//! they mostly do a line after a branch ends.

mod content;
mod documents;
mod json;
mod lines;
mod reader;
mod scalar;
mod structure;

use std::collections::BTreeSet;

use tenon_value::Str;

use super::budget::Budget;
use super::text::{Literal, Piece, Text};
use super::types::Types;
use super::{Finding, Inventory, Kind, Setting};
use crate::Span;
use documents::Documents;
use reader::{Exposure, Reader};
use scalar::Source;

/// Past this many ways to read a line, the oldest are given up.
const MAX_READERS: usize = 64;

/// What some text is. In all but a stream, printed values keep their types.
#[derive(Clone, Copy, PartialEq)]
pub enum Output<'a> {
    /// The documents of a `GoTemplate`, which name themselves.
    Stream,
    /// One resource, whose name is given elsewhere.
    Resource,
    /// The status of an XR of this kind.
    Status(&'a Kind),
    /// A map that has no schema.
    Data,
}

/// The findings in some output, and what it composes and requires.
///
/// `vetted` holds the paths of the claim's text that the template tests by itself.
pub fn read(
    text: &Text,
    output: Output<'_>,
    setting: Setting<'_>,
    vetted: &BTreeSet<Str>,
) -> (Vec<Finding>, Inventory) {
    let Setting { schemas, budget, .. } = setting;
    let is_typed = output != Output::Stream;
    let mut tracker = Tracker {
        documents: Documents::new(output, schemas, budget),
        is_typed,
        vetted,
        budget,
        findings: Vec::new(),
    };
    let mut readers = vec![if is_typed { Reader::typed() } else { Reader::default() }];
    tracker.follow(text, Surroundings::default(), &mut readers);
    readers.iter_mut().for_each(|reader| reader.finish(&mut tracker.documents));
    let (mut findings, inventory) = tracker.documents.conclude();
    findings.append(&mut tracker.findings);
    (findings, inventory)
}

struct Tracker<'a> {
    documents: Documents<'a>,
    is_typed: bool,
    vetted: &'a BTreeSet<Str>,
    budget: &'a Budget,
    findings: Vec<Finding>,
}

/// What the functions around a piece of text do to it.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    indent: usize,
    trimmed: bool,
    /// The innermost action that prints it.
    action: Span,
}

impl Tracker<'_> {
    fn follow(&mut self, text: &Text, around: Surroundings, readers: &mut Vec<Reader>) {
        if !self.budget.spend(readers.len()) {
            return;
        }
        match text.piece() {
            Piece::Literal(literal) => self.literal(literal, around, readers),
            Piece::Hole(free_text) => {
                self.hole(free_text.as_ref().filter(|_| !self.is_typed), around, readers)
            }
            Piece::Json(_) => self.value(Types::ANY, text, Source::of_value(text, around.action), readers),
            Piece::Value(types, inner) => {
                self.value(*types, inner, Source::of_value(text, around.action), readers)
            }
            Piece::Sequence(parts) => parts.iter().for_each(|part| self.follow(part, around, readers)),
            Piece::Choice(alternatives) => {
                let before = std::mem::take(readers);
                for alternative in alternatives {
                    let mut branch = before.clone();
                    self.follow(alternative, around, &mut branch);
                    readers.append(&mut branch);
                    self.merge(readers);
                }
            }
            Piece::Repeated(body) => self.repeat(body, around, readers),
            Piece::Floating(keeps_break, inner) => self.fragment(inner, None, *keeps_break, around, readers),
            Piece::Indented(width, inner) if self.is_typed => {
                self.fragment(inner, Some(*width), true, around, readers)
            }
            Piece::Indented(width, inner) => {
                self.follow(inner, Surroundings { indent: around.indent + width, ..around }, readers);
            }
            Piece::Trimmed(inner) => {
                readers.iter_mut().for_each(|reader| reader.start_trimming(&mut self.documents));
                self.follow(inner, Surroundings { trimmed: true, ..around }, readers);
                readers.iter_mut().for_each(Reader::stop_trimming);
            }
            Piece::Printed(action, inner) => {
                self.follow(inner, Surroundings { action: *action, ..around }, readers)
            }
        }
    }

    fn fragment(
        &mut self,
        text: &Text,
        width: Option<usize>,
        keeps_break: bool,
        around: Surroundings,
        readers: &mut Vec<Reader>,
    ) {
        readers.iter_mut().for_each(|reader| reader.enter_fragment(width, &mut self.documents));
        self.follow(text, around, readers);
        readers.iter_mut().for_each(|reader| reader.leave_fragment(keeps_break));
    }

    /// A second round shows how one round follows another; further ones add nothing to that.
    fn repeat(&mut self, body: &Text, around: Surroundings, readers: &mut Vec<Reader>) {
        readers.iter_mut().for_each(Reader::blur_scalar);
        let mut round = readers.clone();
        for _ in 0..2 {
            self.follow(body, around, &mut round);
            let is_new = |reader: &&Reader| !readers.iter().any(|earlier| earlier.agrees_with(reader));
            let new: Vec<_> = round.iter().filter(is_new).cloned().collect();
            readers.append(&mut round);
            self.merge(readers);
            round = new;
            if round.is_empty() {
                break;
            }
        }
    }

    fn literal(&mut self, literal: &Literal, around: Surroundings, readers: &mut Vec<Reader>) {
        let mut start = 0;
        for line in literal.text.split_inclusive('\n') {
            if !self.budget.spend(readers.len() * (1 + (line.len() + around.indent) / 16)) {
                return;
            }
            for reader in readers.iter_mut() {
                for (offset, c) in line.char_indices() {
                    let source = Source::new(literal, start + offset, c, around.action);
                    let padding = std::iter::repeat_n(' ', if c == '\n' { around.indent } else { 0 });
                    for c in std::iter::once(c).chain(padding) {
                        reader.take(c, source, around.trimmed, &mut self.documents);
                    }
                }
            }
            start += line.len();
            self.merge(readers);
        }
    }

    fn hole(&mut self, free_text: Option<&Str>, around: Surroundings, readers: &mut Vec<Reader>) {
        let exposures: Vec<_> =
            readers.iter_mut().map(|reader| reader.take_hole(around.indent, &mut self.documents)).collect();
        if let Some(path) = free_text.filter(|path| !self.vetted.contains(*path))
            && let Some(exposure) =
                exposures.into_iter().collect::<Option<Vec<_>>>().and_then(|mut all| all.pop())
            && self.budget.spend(16)
        {
            self.findings.push(unquoted(path, exposure, around.action));
        }
        self.merge(readers);
    }

    fn value(&mut self, types: Types, text: &Text, source: Source, readers: &mut Vec<Reader>) {
        self.budget.spend(text.cost());
        let (before, mut is_exposed) = (std::mem::take(readers), false);
        for pattern in text.patterns() {
            for mut reader in before.iter().cloned() {
                self.budget.spend(2);
                let json = reader.take_value(types, &pattern, source, &mut self.documents);
                is_exposed |= json.is_some_and(|json| json.take_value(types, text, self.budget));
                readers.push(reader);
            }
            self.merge(readers);
        }
        if is_exposed && self.budget.spend(16) {
            let message =
                "a value is printed into JSON within a string, where a quote in it would change the JSON";
            let help = "build the JSON as a value, and pass that through `tojson`".to_owned();
            self.findings.push(Finding::error("json-interpolation", message, source.span).help(help));
        }
    }

    fn merge(&mut self, readers: &mut Vec<Reader>) {
        self.merge_agreeing(readers);
        if readers.len() > MAX_READERS {
            let oldest = readers.len() - MAX_READERS / 2;
            readers[..oldest].iter_mut().for_each(|reader| reader.give_up(&mut self.documents));
            self.merge_agreeing(readers);
        }
    }

    fn merge_agreeing(&mut self, readers: &mut Vec<Reader>) {
        if readers.len() < 2 {
            return;
        }
        self.budget.spend(readers.len() * readers.len() / 64);
        for reader in std::mem::take(readers) {
            match readers.iter_mut().find(|kept| kept.agrees_with(&reader)) {
                Some(kept) => kept.absorb(&reader, &mut self.documents),
                None => readers.push(reader),
            }
        }
    }
}

fn unquoted(path: &str, exposure: Exposure, span: Span) -> Finding {
    let (place, help) = match exposure {
        Exposure::Plain => ("unquoted", "pipe the whole value through `quote`"),
        Exposure::Block => {
            ("in a block of text", "pipe it through `nindent`, or through `toJson` within JSON")
        }
        Exposure::Comment => ("in a comment", "pipe it through `quote`"),
    };
    let what = match path.strip_suffix(".<key>") {
        Some(map) => format!("a key of `{map}`"),
        None => format!("`{path}`"),
    };
    let message =
        format!("{what} is free text written {place}, so a newline in it could add fields or documents");
    Finding::warning("unquoted-text", message, span).help(help.to_owned())
}
