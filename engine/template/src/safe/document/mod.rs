//! Reads what a template wrote as one YAML document, and puts the values in.
//!
//! The text holds no value, so it is mostly the same from one claim to the next. It is parsed into a
//! [`Skeleton`], which [`Skeletons`] keeps, and a call only has to [`substitute`].

mod containment;
mod locate;
mod oddities;
mod parse;
mod skeleton;
mod substitute;

use std::ops::Range;
use std::sync::Arc;

use tenon_value::{Path, Value};

use super::output::Output;
use crate::error::{Error, ErrorKind, Result, Span};
use crate::meter::{self, BYTES_PER_STEP};
pub use oddities::Oddity;
use skeleton::Skeleton;
pub use skeleton::Skeletons;
use substitute::Substitution;

/// What a template made, and where each part of it came from.
#[derive(Debug)]
pub struct Document {
    /// Its content; null if it has none.
    pub value: Value,
    /// About how many bytes it takes.
    pub(super) size: usize,
    output: Output,
    skeleton: Arc<Skeleton>,
}

impl Document {
    pub(super) fn read(mut output: Output, known: Option<&Skeletons>) -> Result<Self> {
        // A block scalar at the very end keeps its line break, as when Kubernetes reads it.
        if !output.text().ends_with('\n') {
            let end = output.text().len();
            output.raw("\n", trace(&output, end.saturating_sub(1)..end))?;
        }
        let skeleton = match known {
            Some(known) => known.find_or_parse(&output)?,
            None => Arc::new(parse::parse(&output)?),
        };
        // Counted whether or not it was parsed now, so that earlier calls have no say in the result.
        meter::work(skeleton.values + output.text().len() / BYTES_PER_STEP)
            .map_err(|limit| Error::limit(limit, trace(&output, 0..1)))?;
        containment::check(&output, &skeleton.scalars)?;
        let mut substitution = Substitution::new(&output);
        let value = substitution.value(&skeleton.root, 0)?.unwrap_or_default();
        Ok(Self { value, size: skeleton.weight + substitution.weight, output, skeleton })
    }

    /// What wrote a field or its key, or else the nearest field around it.
    pub fn locate(&self, path: &Path, key: bool) -> Option<Span> {
        let bytes = Substitution::new(&self.output).find(&self.skeleton.root, path, key);
        let line = self.output.text()[bytes.clone()].lines().next().unwrap_or_default();
        Some(self.output.trace(bytes.start..bytes.start + line.len())?.0)
    }

    /// The traps in the template's own text.
    pub fn oddities(&self) -> Vec<Oddity> {
        oddities::in_literal_text(&self.skeleton.traps, &self.output)
    }
}

fn trace(output: &Output, bytes: Range<usize>) -> Span {
    output.trace(bytes).map(|(span, _)| span).unwrap_or_default()
}

/// Where some bytes are to be seen in the template, if all of them are.
fn literal_span(output: &Output, bytes: &Range<usize>) -> Option<Span> {
    let (span, is_literal) = output.trace(bytes.clone())?;
    (is_literal && span.range().len() == bytes.len()).then_some(span)
}

fn invalid(message: &str, output: &Output, bytes: Range<usize>) -> Box<Error> {
    Error::new(ErrorKind::Yaml, message, trace(output, bytes))
}
