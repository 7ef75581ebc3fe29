//! What a template writes: its own text with a placeholder for each printed value, and the values beside it.

mod layout;
mod region;
mod slot;

use std::ops::Range;

use tenon_value::{Str, Value};

use super::values::{Fragment, Omit, to_str, to_value, weigh};
use crate::data::Val;
use crate::error::{Error, Result, Span};
use crate::limits::Limit;
use crate::meter::{self, BYTES_PER_STEP};
pub use region::RegionKind;
use region::{Region, Tally};
pub use slot::{Form, Slot, double_quoted};

/// The nth of these in the text stands for the nth value. YAML reads it as it would a letter.
pub const PLACEHOLDER: char = '\u{FDD0}';

/// Template text. Only [`Self::literal`] and [`Self::raw`] add to the text, and they add no placeholder.
#[derive(Clone, Debug, Default)]
pub struct Output {
    text: String,
    slots: Vec<Slot>,
    runs: Vec<Run>,
    regions: Vec<Region>,
    tally: Tally,
    /// About how many bytes the values take.
    weight: usize,
    /// The value that all of this is the `toYaml` of.
    yaml_of: Option<Value>,
}

/// What wrote the text from a byte on. An empty span stands for the action that goes on to print it.
#[derive(Clone, Copy, Debug)]
struct Run {
    start: usize,
    source: Span,
    is_literal: bool,
}

impl Run {
    /// What wrote some of its bytes.
    fn source_of(&self, bytes: Range<usize>) -> Span {
        let in_source = |at: usize| self.source.range().start + at - self.start;
        if self.is_literal { Span::new(in_source(bytes.start), in_source(bytes.end)) } else { self.source }
    }
}

impl Output {
    /// With room for what a template of this size usually writes.
    pub fn with_capacity(bytes: usize) -> Self {
        let (slots, runs) = (Vec::with_capacity(bytes.div_ceil(32)), Vec::with_capacity(bytes.div_ceil(12)));
        Self { text: String::with_capacity(bytes + bytes / 2), slots, runs, ..Self::default() }
    }

    /// Writes the author's own text, which starts in the sources where `span` does.
    pub fn literal(&mut self, text: &str, span: Span) -> Result<()> {
        self.write(text, span, true).map_err(|limit| Error::limit(limit, span))
    }

    /// Writes text that is not to be seen in the sources, to be read as YAML.
    pub fn raw(&mut self, text: &str, span: Span) -> Result<()> {
        self.write(text, span, false).map_err(|limit| Error::limit(limit, span))
    }

    /// Prints data.
    pub fn value(&mut self, value: Value, span: Span) -> Result<()> {
        self.place(value, Form::Plain, span).map_err(|limit| Error::limit(limit, span))
    }

    /// Prints any value of a template: data, a fragment or `omit`.
    pub fn print(&mut self, value: &Val, span: Span) -> Result<()> {
        let data = || to_value(value).map_err(|fault| fault.at(span));
        let (data, form) = match value {
            Val::Object(_) if let Some(fragment) = value.downcast::<Fragment>() => {
                return self.append(&fragment.0, span);
            }
            Val::Object(_) if Omit::is(value) => (Value::Null, Form::Omit),
            // Within text, an integer keeps the digits that a double would lose.
            _ if value.as_integer().is_some_and(|number| number.abs() > 1 << 53) => {
                (data()?, Form::Written(to_str(value).map_err(|fault| fault.at(span))?))
            }
            _ => (data()?, Form::Plain),
        };
        self.place(data, form, span).map_err(|limit| Error::limit(limit, span))
    }

    /// Prints other template text, whose structure counts and whose values stay values.
    pub fn append(&mut self, other: &Self, span: Span) -> Result<()> {
        let starts_line = self.text.is_empty() || self.text.ends_with('\n');
        match &other.yaml_of {
            // In the middle of a line, the later lines of a block would be out of line with its first.
            Some(value) if !starts_line => self.place(value.clone(), Form::Yaml, span),
            _ => self.extend(other, span),
        }
        .map_err(|limit| Error::limit(limit, span))
    }

    /// The plain text, with the values filled in.
    pub fn fill(&self) -> Result<Str> {
        if let Some(value) = &self.yaml_of {
            return slot::yaml_text(value).map_err(|fault| fault.at(Span::default()));
        }
        let mut parts = self.text.split(PLACEHOLDER);
        let mut filled = Str::from(parts.next().unwrap_or_default());
        for (slot, after) in self.slots.iter().zip(parts) {
            slot.write(&mut filled, slot.indent)?;
            filled.push_str(after);
        }
        meter::count(filled.len() / BYTES_PER_STEP);
        Ok(filled)
    }

    /// The text, with its placeholders.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What the placeholders stand for, in order.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// About how many bytes this takes once it is filled in.
    pub fn size(&self) -> usize {
        self.text.len() + self.weight
    }

    /// About how much memory this takes.
    pub fn footprint(&self) -> usize {
        size_of::<Self>()
            + self.size()
            + size_of_val(&*self.slots)
            + size_of_val(&*self.runs)
            + size_of_val(&*self.regions)
    }

    /// What wrote some bytes of the text, or the first of them, and whether they are to be seen there.
    pub fn trace(&self, bytes: Range<usize>) -> Option<(Span, bool)> {
        let index = self.runs.partition_point(|run| run.start <= bytes.start).checked_sub(1)?;
        let (run, end) = (self.runs[index], self.end_of_run(index));
        Some((run.source_of(bytes.start.min(end)..bytes.end.min(end)), run.is_literal))
    }

    fn end_of_run(&self, index: usize) -> usize {
        self.runs.get(index + 1).map_or(self.text.len(), |next| next.start)
    }

    fn write(&mut self, text: &str, source: Span, is_literal: bool) -> std::result::Result<(), Limit> {
        if text.is_ascii() {
            return self.push_text(text, source, is_literal);
        }
        // The placeholder character itself is carried as a value, so that it stands for nothing else.
        let mut rest = source;
        for (index, part) in text.split(PLACEHOLDER).enumerate() {
            if index > 0 {
                self.place(PLACEHOLDER.to_string().into(), Form::Plain, source)?;
            }
            self.push_text(part, rest, is_literal)?;
            if is_literal {
                rest = Span::new(rest.range().start + part.len() + PLACEHOLDER.len_utf8(), rest.range().end);
            }
        }
        Ok(())
    }

    fn push_text(&mut self, text: &str, source: Span, is_literal: bool) -> std::result::Result<(), Limit> {
        if !text.is_empty() {
            self.make_room(text.len(), 1)?;
            self.runs.push(Run { start: self.text.len(), source, is_literal });
            self.text.push_str(text);
        }
        Ok(())
    }

    /// Prints data that takes a given form within text.
    pub fn place(&mut self, value: Value, form: Form, span: Span) -> std::result::Result<(), Limit> {
        let weight = weigh(&value, 0)?;
        self.push_slot(Slot { value, form, indent: 0, span, weight })
    }

    fn push_slot(&mut self, slot: Slot) -> std::result::Result<(), Limit> {
        self.make_room(slot.weight, 1)?;
        self.weight += slot.weight;
        self.runs.push(Run { start: self.text.len(), source: slot.span, is_literal: false });
        self.text.push(PLACEHOLDER);
        self.slots.push(slot);
        Ok(())
    }

    fn extend(&mut self, other: &Self, span: Span) -> std::result::Result<(), Limit> {
        self.take_in(other, span, |output| {
            output.make_room(other.size(), other.runs.len())?;
            let offset = output.text.len();
            output.runs.extend(other.runs.iter().map(|run| Run { start: offset + run.start, ..*run }));
            output.slots.extend_from_slice(&other.slots);
            output.text.push_str(&other.text);
            output.weight += other.weight;
            Ok(())
        })
    }

    /// Makes a region of what `copy` takes from another text, and says that `span` printed it.
    fn take_in(
        &mut self,
        other: &Self,
        span: Span,
        copy: impl FnOnce(&mut Self) -> std::result::Result<(), Limit>,
    ) -> std::result::Result<(), Limit> {
        self.make_room(0, other.regions.len())?;
        let has_lines = !other.slots.is_empty() && other.text.trim_ascii().contains('\n');
        let ink = if has_lines || !other.regions.is_empty() { self.ink() } else { 0 };
        let shifted =
            |own: &Region| Region { ink: ink + own.ink.start..ink + own.ink.end, kind: own.kind.clone() };
        self.regions.extend(other.regions.iter().map(shifted));
        let (runs, slots) = (self.runs.len(), self.slots.len());
        copy(self)?;
        let of_runs = self.runs[runs..].iter_mut().map(|run| &mut run.source);
        let spans = of_runs.chain(self.slots[slots..].iter_mut().map(|slot| &mut slot.span));
        spans.filter(|own| **own == Span::default()).for_each(|own| *own = span);
        if has_lines {
            self.mark(ink, RegionKind::Fragment);
        }
        Ok(())
    }

    #[inline]
    fn make_room(&mut self, bytes: usize, runs: usize) -> std::result::Result<(), Limit> {
        self.yaml_of = None;
        meter::allow_text(self.size() + bytes)?;
        meter::allow_memory(self.footprint() + bytes + runs * (size_of::<Run>() + size_of::<Slot>()))?;
        meter::work(runs + bytes / BYTES_PER_STEP)
    }
}
