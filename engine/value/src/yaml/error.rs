use std::sync::Arc;

use crate::limits::{MAX_DEPTH, MAX_VALUES};
use crate::{Diagnostic, Location, Source};

/// Text that cannot be read. Messages never quote the text, which may hold secrets.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct Error {
    /// The cause.
    pub kind: ErrorKind,
    /// The byte at which it was found.
    pub offset: usize,
}

impl Error {
    /// The diagnostic for this, in the text that was read.
    pub fn to_diagnostic(&self, source: &Arc<Source>) -> Diagnostic {
        Diagnostic::error(if self.kind.is_limit() { "limit" } else { "invalid-yaml" }, self.to_string())
            .at(Location::new(source, self.offset..self.offset + 1))
    }
}

/// Why text cannot be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what the variants mean")]
pub enum ErrorKind {
    #[error("the text is not valid UTF-8")]
    InvalidUtf8,
    #[error("control characters are not allowed")]
    ControlCharacter,
    #[error("only a comment may follow `---` on its line")]
    TextAfterSeparator,
    #[error("a tab cannot be used for indentation")]
    TabIndentation,
    #[error("a value cannot start with this character unless it is quoted")]
    ReservedCharacter,
    #[error("unexpected `:`; this line is indented too far, or a value with `: ` in it needs quotes")]
    MisplacedColon,
    #[error("a list item or explicit key cannot start in the middle of a line")]
    MisplacedEntry,
    #[error("expected a `key:` in line with the keys before it")]
    ExpectedKey,
    #[error("expected `:` after this key")]
    ExpectedColon,
    #[error("expected a `-` in line with the items before it")]
    ExpectedItem,
    #[error("expected a value")]
    ExpectedValue,
    #[error("expected `,` or `{0}`")]
    ExpectedSeparator(char),
    #[error("this `{0}` is never closed")]
    Unclosed(char),
    #[error("unknown escape sequence in a double-quoted string")]
    InvalidEscape,
    #[error("only `+`, `-`, a digit from 1 to 9 and a comment may follow `|` or `>`")]
    InvalidBlockHeader,
    #[error("`&` and `*` must be followed by the name of an anchor; quote the value if it is text")]
    InvalidAnchor,
    #[error("this alias refers to no earlier anchor; quote the value if it is text")]
    UnknownAnchor,
    #[error("this alias is inside the value that it refers to")]
    RecursiveAlias,
    #[error("malformed tag; quote the value if it is text")]
    InvalidTag,
    #[error("malformed directive, or no `---` after it")]
    InvalidDirective,
    #[error("the value does not fit its tag")]
    TagMismatch,
    #[error("a key must be a string, a number or a boolean")]
    InvalidKey,
    #[error("this key is already defined")]
    DuplicateKey,
    #[error("`<<` merges a map or a list of maps")]
    InvalidMerge,
    #[error("infinity and NaN have no JSON form")]
    NotFinite,
    #[error("invalid JSON: {0}")]
    Json(String),
    #[error("lists and maps nest more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("the document holds more than {MAX_VALUES} values")]
    TooLarge,
    #[error("aliases make up more than 99% of the document")]
    ExcessiveAliasing,
}

impl ErrorKind {
    /// Whether the text was refused for its size or depth, and may well be valid.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::TooDeep | Self::TooLarge | Self::ExcessiveAliasing)
    }

    /// This cause, at a byte.
    pub fn at(self, offset: usize) -> Error {
        Error { kind: self, offset }
    }
}
