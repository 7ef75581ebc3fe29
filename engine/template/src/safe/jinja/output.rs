//! From what minijinja renders to template text with placeholders.
//!
//! minijinja only ever writes tokens: `12;` for a site that is literal text or prints a top-level path, and `3:` for
//! the value that was printed fourth. Whatever captures them, as a macro does, is decoded before the template gets to see it.

use std::sync::Arc;

use minijinja::Value as Jinja;
use minijinja::value::{Object, ObjectRepr};
use tenon_value::{Str, Value};

use super::data::{self, Absence};
use super::problem::Attempt;
use super::run::Run;
use super::site::{Placement, Sink, Site};
use super::{memory, plain};
use crate::data::Val;
use crate::error::{Error, Result, Span};
use crate::safe::output::{Form, Output};

/// Template text as a value: a fragment.
#[derive(Clone, Debug)]
pub struct Captured {
    pub output: Arc<Output>,
    pub layout: Layout,
}

/// Who decides how a fragment's lines are indented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// They follow the line on which it is printed.
    Floating,
    /// The author has.
    Fixed,
    /// The author has, with Jinja's `indent` of this width, for all lines but the first.
    Hanging(usize),
}

impl Captured {
    pub fn wrap(output: impl Into<Arc<Output>>, layout: Layout) -> Attempt<Jinja> {
        let output = output.into();
        memory::count_fragment(&output)?;
        Ok(Jinja::from_object(Self { output, layout }))
    }

    pub fn of(value: &Jinja) -> Option<&Self> {
        value.downcast_object_ref()
    }

    pub fn plain(&self) -> Result<Str> {
        self.output.fill()
    }
}

impl Object for Captured {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        self.plain().map_or(true, |text| !text.is_empty())
    }
}

/// A fragment as plain text; any other value itself.
pub fn flatten(value: Jinja) -> Attempt<Jinja> {
    Captured::of(&value).map(|captured| Ok(data::text(&captured.plain()?))).unwrap_or(Ok(value))
}

/// The values that have been printed and wait to be decoded.
#[derive(Default)]
pub struct Printed(Vec<Option<(Jinja, Placement, Span)>>);

impl Printed {
    /// Gives the token that stands for a value.
    pub fn add(&mut self, value: &Jinja, placement: Placement, span: Span) -> Attempt<Jinja> {
        data::require(value)?;
        if self.0.len() == self.0.capacity() {
            memory::charge(size_of_val(&*self.0))?;
        }
        let mut token = Str::from(itoa::Buffer::new().format(self.0.len()));
        token.push(':');
        self.0.push(Some((value.clone(), placement, span)));
        Ok(token.as_str().into())
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The text that some tokens stand for. `expected_bytes` is a guess at its size.
    pub fn decode(&mut self, tokens: &str, run: &Run, expected_bytes: usize) -> Result<Output> {
        let (mut output, mut number) = (Output::with_capacity(expected_bytes), 0);
        for byte in tokens.bytes() {
            match byte {
                b';' => write_site(&mut output, &run.program.tables.sites[number], run)?,
                b':' => {
                    if let Some((value, placement, span)) = self.0[number].take() {
                        print(&mut output, &value, placement, span).map_err(|problem| problem.at(span))?;
                    }
                }
                digit => {
                    number = number * 10 + usize::from(digit - b'0');
                    continue;
                }
            }
            number = 0;
        }
        while self.0.pop_if(|printed| printed.is_none()).is_some() {}
        Ok(output)
    }
}

fn write_site(output: &mut Output, site: &Site, run: &Run) -> Result<()> {
    let (Some(Sink::Print(placement)), span) = (site.sink, site.span) else {
        return output.literal(run.program.source(site.span), site.span);
    };
    match plain::evaluate(site, &run.names) {
        Some(value) => output.value(value, span),
        None => run
            .follow_top_level(site)
            .and_then(|value| print(output, &value, placement, span))
            .map_err(|problem| problem.at(span)),
    }
}

fn print(output: &mut Output, value: &Jinja, placement: Placement, span: Span) -> Attempt<()> {
    let Placement::OwnLine(column) = placement else { return print_inline(output, value, placement, span) };
    if Captured::of(value).map_or(value.as_str() == Some(""), |captured| captured.output.text().is_empty()) {
        return Ok(());
    }
    output.raw(&" ".repeat(column), span)?;
    let line = value.as_str().and_then(|text| text.strip_suffix('\n')).map(data::text);
    print_inline(output, line.as_ref().unwrap_or(value), Placement::BeforeText, span)?;
    Ok(output.raw(if output.text().ends_with('\n') { "" } else { "\n" }, span)?)
}

fn print_inline(output: &mut Output, value: &Jinja, placement: Placement, span: Span) -> Attempt<()> {
    if let Some(text) = value.as_str() {
        return Ok(output.value(text.into(), span)?);
    }
    if let Some(captured) = Captured::of(value) {
        return print_fragment(output, captured, placement, span).map_err(Into::into);
    }
    match Absence::of(value) {
        Some(Absence::Omit) => output.place(Value::Null, Form::Omit, span)?,
        Some(Absence::Nothing) => output.place(Value::Null, Form::Nothing, span)?,
        None if let Some(whole) = value.as_i64().filter(|_| value.is_integer()) => {
            output.print(&Val::int64(whole), span)?;
        }
        None => output.value(data::unwrap(value)?, span)?,
    }
    Ok(())
}

fn print_fragment(output: &mut Output, captured: &Captured, placement: Placement, span: Span) -> Result<()> {
    let (fragment, limit) = (&*captured.output, |limit| Error::limit(limit, span));
    let line = &output.text()[output.text().rfind('\n').map_or(0, |found| found + 1)..];
    memory::work(line.len() / 64).map_err(limit)?;
    match captured.layout {
        // Helm's `indent` takes the first line too, and at the margin nothing else can be meant.
        Layout::Hanging(width) if line.is_empty() => {
            return output.append(&fragment.indented(&" ".repeat(width), 0, true).map_err(limit)?, span);
        }
        Layout::Floating => {
            let column = line.len() - line.trim_start_matches([' ', '-']).len();
            // At the margin, or on lines of its own, it is taken to be indented as it should be.
            let stays = line.is_empty() || fragment.text().starts_with('\n');
            let (from, to) = if stays { (0, 0) } else { (fragment.margin(), column) };
            return output
                .append_moved(fragment, [from, to], placement == Placement::BeforeTag, span)
                .map_err(limit);
        }
        _ => {}
    }
    output.append(fragment, span)
}
