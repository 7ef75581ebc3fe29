//! What `indent`, `trim` and `toYaml` do to template text, whose values stay values throughout.

use std::ops::Range;

use tenon_value::{Str, Value};

use super::{Form, Output, PLACEHOLDER, RegionKind, Slot};
use crate::limits::Limit;
use crate::{Span, meter};

type Result<T> = std::result::Result<T, Limit>;

impl Output {
    /// One value that takes a given form within text.
    pub fn of(value: Value, form: Form) -> Result<Self> {
        let mut output = Self::default();
        output.place(value, form, Span::default())?;
        Ok(output)
    }

    /// A value as block YAML in which every key and scalar is a placeholder.
    pub fn yaml(value: Value) -> Result<Self> {
        let mut output = Self::default();
        output.write_yaml(&value, 0, 0)?;
        output.push_text("\n", Span::default(), false)?;
        if is_block(&value) {
            output.mark(0, RegionKind::Data(output.text.as_str().into()));
        }
        Ok(Self { yaml_of: Some(value), ..output })
    }

    /// This after `lead`, with `width` spaces before each line; before the first only if `first_line`.
    pub fn indented(&self, lead: &str, width: usize, first_line: bool) -> Result<Self> {
        meter::allow_text(width)?;
        let (mut output, padding) = (Self::default(), " ".repeat(width));
        output.push_text(&[lead, if first_line { &padding } else { "" }].concat(), Span::default(), false)?;
        // Spaces after the last line break would push whatever is printed next out of line.
        let (mut slots, mut start) = (self.slots.iter(), 0);
        for line in self.text.split_inclusive('\n') {
            if start > 0 {
                output.push_text(&padding, Span::default(), false)?;
            }
            output.copy(self, start..start + line.len(), &mut slots)?;
            start += line.len();
        }
        output.slots.iter_mut().for_each(|slot| slot.indent += width);
        output.keep_regions(self)?;
        if !output.slots.is_empty() {
            output.mark(0, RegionKind::Indented { first_line });
        }
        Ok(output)
    }

    /// How far its first line that is not blank is indented.
    pub fn margin(&self) -> usize {
        let first = self.text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        first.len() - first.trim_start_matches(' ').len()
    }

    /// This with up to `from` spaces taken off each line, and `to` put before each later one that is not empty.
    pub fn moved(&self, from: usize, to: usize, keeps_last_break: bool) -> Result<Self> {
        let mut output = Self::with_capacity(self.text.len());
        output.copy_moved(self, from, to, keeps_last_break)?;
        output.keep_regions(self)?;
        Ok(output)
    }

    /// Prints another text as [`Self::moved`] would give it, without making that first.
    pub fn append_moved(
        &mut self,
        other: &Self,
        [from, to]: [usize; 2],
        keeps_last_break: bool,
        span: Span,
    ) -> Result<()> {
        self.take_in(other, span, |output| output.copy_moved(other, from, to, keeps_last_break))
    }

    fn copy_moved(&mut self, other: &Self, from: usize, to: usize, keeps_last_break: bool) -> Result<()> {
        let text = other.text.strip_suffix('\n').filter(|_| !keeps_last_break).unwrap_or(&other.text);
        let (mut slots, mut start, padding) = (other.slots.iter(), 0, Str::from(" ").repeat(to));
        for line in text.split_inclusive('\n') {
            let skipped = line.bytes().take(from).take_while(|byte| *byte == b' ').count();
            if start > 0 && &line[skipped..] != "\n" {
                self.push_text(&padding, Span::default(), false)?;
            }
            if skipped < line.len() {
                self.copy(other, start + skipped..start + line.len(), &mut slots)?;
            }
            start += line.len();
        }
        Ok(())
    }

    /// This without white space at either end.
    pub fn trimmed(&self) -> Result<Self> {
        let start = self.text.len() - self.text.trim_ascii_start().len();
        let mut output = Self::default();
        output.copy(self, start..start + self.text.trim_ascii().len(), &mut self.slots.iter())?;
        let trim = |slot: Option<&mut Slot>, trim: fn(&str) -> &str| {
            if let Some(Slot { value: Value::String(text), form: Form::Plain | Form::Indented, .. }) = slot {
                *text = trim(text).into();
            }
        };
        trim(output.slots.first_mut().filter(|_| output.text.starts_with(PLACEHOLDER)), str::trim_start);
        trim(output.slots.last_mut().filter(|_| output.text.ends_with(PLACEHOLDER)), str::trim_end);
        output.keep_regions(self)?;
        Ok(output)
    }

    /// Takes over the regions of a text that differs from this in white space only.
    fn keep_regions(&mut self, from: &Self) -> Result<()> {
        self.make_room(0, from.regions.len())?;
        self.regions.clone_from(&from.regions);
        Ok(())
    }

    /// Appends some bytes of another's text. `slots` are that one's, from the first within those bytes.
    fn copy(
        &mut self,
        from: &Self,
        bytes: Range<usize>,
        slots: &mut std::slice::Iter<'_, Slot>,
    ) -> Result<()> {
        let first = from.runs.partition_point(|run| run.start <= bytes.start).saturating_sub(1);
        for (index, run) in
            from.runs.iter().enumerate().skip(first).take_while(|(_, run)| run.start < bytes.end)
        {
            let part = run.start.max(bytes.start)..from.end_of_run(index).min(bytes.end);
            let text = &from.text[part.clone()];
            if text.starts_with(PLACEHOLDER) {
                slots.next().map_or(Ok(()), |slot| self.push_slot(slot.clone()))?;
            } else {
                self.push_text(text, run.source_of(part), run.is_literal)?;
            }
        }
        Ok(())
    }

    fn write_yaml(&mut self, value: &Value, column: usize, depth: usize) -> Result<()> {
        const NESTING: usize = 4;
        meter::visit(depth)?;
        let here = Span::default();
        let new_line =
            |output: &mut Self, column| output.push_text(&["\n", &" ".repeat(column)].concat(), here, false);
        if !is_block(value) {
            return self.place(value.clone(), Form::Yaml, here);
        }
        for (index, item) in value.items().iter().enumerate() {
            if index > 0 {
                new_line(self, column)?;
            }
            self.push_text("- ", here, false)?;
            self.write_yaml(item, column + 2, depth + 1)?;
        }
        for (index, (key, item)) in value.entries().enumerate() {
            if index > 0 {
                new_line(self, column)?;
            }
            self.place(key.clone().into(), Form::Yaml, here)?;
            self.push_text(if is_block(item) { ":" } else { ": " }, here, false)?;
            let inner = (column / NESTING + 1) * NESTING;
            if is_block(item) {
                new_line(self, inner)?;
            }
            self.write_yaml(item, inner, depth + 1)?;
        }
        Ok(())
    }
}

fn is_block(value: &Value) -> bool {
    !value.items().is_empty() || value.entries().next().is_some()
}
