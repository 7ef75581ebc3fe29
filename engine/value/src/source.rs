use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::lines::Lines;

/// A named text that diagnostics can point into.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    name: String,
    text: String,
    secrets: Vec<Range<usize>>,
    lines_before: usize,
    lines: Lines,
}

impl Source {
    /// A text that may be quoted in messages.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::with_secrets(name, text, Vec::new())
    }

    /// A text of which some stretches may hold secrets: messages give positions there, but no excerpt.
    pub fn with_secrets(
        name: impl Into<String>,
        text: impl Into<String>,
        secrets: Vec<Range<usize>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            text: text.into(),
            secrets,
            lines_before: 0,
            lines: Lines::default(),
        })
    }

    /// The part of a file that follows some lines which were not read.
    pub fn part(name: impl Into<String>, text: impl Into<String>, lines_before: usize) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            text: text.into(),
            secrets: Vec::new(),
            lines_before,
            lines: Lines::default(),
        })
    }

    /// The same text under another name.
    pub fn renamed(&self, name: impl Into<String>) -> Arc<Self> {
        let (text, secrets) = (self.text.clone(), self.secrets.clone());
        Arc::new(Self { name: name.into(), text, secrets, lines: Lines::default(), ..*self })
    }

    /// What messages call it; usually a path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// A stretch of a [`Source`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    source: Arc<Source>,
    span: Range<usize>,
}

impl Location {
    /// The given bytes of a source, moved to the nearest characters that exist.
    pub fn new(source: &Arc<Source>, span: Range<usize>) -> Self {
        let start = source.text.floor_char_boundary(span.start);
        let end = source.text.ceil_char_boundary(span.end).max(start);
        Self { source: Arc::clone(source), span: start..end }
    }

    /// The text that this points into.
    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    /// The bytes that this covers.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The bytes of the line where this starts, without its line break.
    pub fn line_span(&self) -> Range<usize> {
        let (Source { text, lines, .. }, at) = (&*self.source, self.span.start);
        lines.mark(text, at).line_start..lines.line_end(text, at)
    }

    /// Whether that line may hold a secret, and so must not be shown.
    pub fn is_secret(&self) -> bool {
        let line = self.line_span();
        self.source.secrets.iter().any(|secret| secret.start <= line.end && line.start < secret.end)
    }

    /// The line and the column in characters where this starts, both counted from 1.
    pub fn line_and_column(&self) -> (usize, usize) {
        let mark = self.source.lines.mark(&self.source.text, self.span.start);
        (self.source.lines_before + mark.lines_before + 1, mark.column + 1)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.line_and_column();
        write!(f, "{}:{line}:{column}", self.source.name)
    }
}
