//! Reads what a template wrote as one YAML document, and puts the values in.

mod locate;
mod oddities;
mod substitute;

use std::ops::Range;

use tenon_value::yaml::{self, syntax};
use tenon_value::{Path, Value};

use super::output::{Output, PLACEHOLDER};
use crate::error::{Error, ErrorKind, Result, Span};
use crate::limits::Limit;
use crate::meter::{self, BYTES_PER_STEP};
pub use oddities::Oddity;
use substitute::Substitution;

/// What a template made, and where each part of it came from.
#[derive(Debug)]
pub struct Document {
    /// Its content; null if it has none.
    pub value: Value,
    /// About how many bytes it takes.
    pub(super) size: usize,
    output: Output,
    oddities: Vec<Oddity>,
}

impl Document {
    pub(super) fn read(mut output: Output) -> Result<Self> {
        // A block scalar at the very end keeps its line break, as when Kubernetes reads it.
        if !output.text().ends_with('\n') {
            output.raw("\n", trace(&output, output.text().len().saturating_sub(1)..output.text().len()))?;
        }
        meter::work(output.text().len() * 2 / BYTES_PER_STEP)
            .map_err(|limit| Error::limit(limit, trace(&output, 0..1)))?;
        let tree = parse(&output)?;
        let mut substitution = Substitution::new(&output, &tree);
        let value = substitution.value(tree.root(), "", 0)?.unwrap_or_default();
        let (size, oddities) = (output.text().len() + substitution.weight, substitution.oddities);
        Ok(Self { value, size, output, oddities })
    }

    /// What wrote a field or its key, or else the nearest field around it.
    pub fn locate(&self, path: &Path, key: bool) -> Option<Span> {
        let tree = parse(&self.output).ok()?;
        let bytes = Substitution::new(&self.output, &tree).find(path, key);
        let line = self.output.text()[bytes.clone()].lines().next().unwrap_or_default();
        Some(self.output.trace(bytes.start..bytes.start + line.len())?.0)
    }

    /// The traps in the template's own text.
    pub fn oddities(&self) -> Vec<Oddity> {
        self.oddities.clone()
    }
}

fn trace(output: &Output, bytes: Range<usize>) -> Span {
    output.trace(bytes).map(|(span, _)| span).unwrap_or_default()
}

fn parse(output: &Output) -> Result<syntax::Tree<'_>> {
    let tree = syntax::parse(output.text()).map_err(|error| malformed(output, &error))?;
    let Some(start) = tree.ignored_from() else { return Ok(tree) };
    let (before, span) = (&output.text()[..start], trace(output, start..start + 1));
    let is_separator = |line: &str| line.starts_with("---") || line.starts_with("...");
    let (message, help) =
        if before.lines().skip_while(|line| line.trim().is_empty()).skip(1).any(is_separator) {
            (
                "a template makes one document, and this starts another",
                "make it a resource of its own, or use `forEach`",
            )
        } else {
            ("the document has ended before this", "indent it like the start of the document")
        };
    Err(Error::new(ErrorKind::Yaml, message, span).help(help.to_owned()))
}

fn malformed(output: &Output, error: &yaml::Error) -> Box<Error> {
    let text = output.text();
    let at = text.floor_char_boundary(error.offset.min(text.len().saturating_sub(1)));
    let span = trace(output, at..text.ceil_char_boundary(at + 1));
    if error.kind.is_limit() {
        return Error::limit(Limit::Decoded, span);
    }
    let line_start = text[..at].rfind('\n').map_or(0, |found| found + 1);
    let word = text[at..].split_whitespace().next().unwrap_or_default();
    let is_value = |line: &str| line.trim().strip_prefix(PLACEHOLDER) == Some("");
    let near =
        [text[line_start..].lines().next(), text[..line_start].lines().rfind(|line| !line.trim().is_empty())];
    let help = match error.kind {
        yaml::ErrorKind::InvalidAnchor | yaml::ErrorKind::InvalidTag | yaml::ErrorKind::InvalidEscape
            if word.contains(PLACEHOLDER) =>
        {
            Some("a value cannot be part of a tag, an anchor, an alias or an escape sequence")
        }
        _ if near.into_iter().flatten().any(is_value) => {
            Some("a printed value is never read as YAML; to add a map's entries here, write `<<:` before it")
        }
        _ => None,
    };
    Error::new(ErrorKind::Yaml, format!("invalid YAML: {error}"), span).help(help.map(str::to_owned))
}
