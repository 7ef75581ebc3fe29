//! The pieces of a step, and their places in the one text that spans point into.

use std::ops::Range;

use tenon_value::Str;

use crate::error::{Error, Result, Span};
use crate::limits::{Limit, MAX_SOURCE_BYTES};

/// What a piece is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A template that writes a YAML document.
    Yaml,
    /// A template that writes a string.
    Text,
    /// An expression, with no delimiters around it.
    Expression,
    /// Macros or `define`s for other pieces to use.
    Library,
}

/// One template, expression or library of a step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    /// What it is for.
    pub role: Role,
    /// Its file, as [`resolve_path`] gives it; empty if it is written in the Composition.
    pub path: Str,
    /// Its source.
    pub text: Str,
}

/// The pieces of a step.
pub struct Sources {
    pub pieces: Vec<Piece>,
    /// Their texts, each followed by a line break.
    pub text: String,
    starts: Vec<usize>,
}

impl Sources {
    pub fn new(pieces: &[Piece]) -> Result<Self> {
        let (mut text, mut starts) = (String::new(), Vec::with_capacity(pieces.len()));
        for piece in pieces {
            if text.len() + piece.text.len() > MAX_SOURCE_BYTES {
                return Err(Error::limit(Limit::Source, Span::new(text.len(), text.len())));
            }
            starts.push(text.len());
            text.extend([&piece.text, "\n"]);
        }
        Ok(Self { pieces: pieces.to_vec(), text, starts })
    }

    /// The bytes of [`Self::text`] that a piece takes.
    pub fn range(&self, piece: usize) -> Range<usize> {
        self.starts[piece]..self.starts[piece] + self.pieces[piece].text.len()
    }
}

/// The path, from the Composition's folder, of a file that another names. None if it is absolute or empty.
///
/// An empty `from_file` stands for the Composition.
pub fn resolve_path(from_file: &str, named: &str) -> Option<Str> {
    if named.is_empty() || named.starts_with('/') {
        return None;
    }
    let folder = from_file.rsplit_once('/').map_or("", |(folder, _)| folder);
    let mut parts = Vec::new();
    for part in folder.split('/').chain(named.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    (!parts.is_empty()).then(|| parts.join("/").into())
}
