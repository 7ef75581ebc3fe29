use std::ops::Range;

use crate::limits::Limit;

/// A stretch of a template's source, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub(crate) fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    /// The bytes that it covers.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The template does not compile.
    Syntax,
    /// An action could not be carried out.
    Runtime,
    /// The template called `fail`.
    Failed,
    /// What a safe template wrote is not one valid YAML document.
    Yaml,
    /// The template ran into a limit.
    Limit(Limit),
}

/// Why a template did not compile or render.
///
/// Messages name types and functions but never quote data, which may be secret. Only `fail` does that.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// What kind of thing went wrong.
    pub kind: ErrorKind,
    /// What went wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Where it went wrong.
    pub span: Span,
    /// The `template` and `include` calls that led there, innermost first; at most a few.
    pub callers: Vec<Span>,
}

pub(crate) type Result<T> = std::result::Result<T, Box<Error>>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>, span: Span) -> Box<Self> {
        Box::new(Self { kind, message: message.into(), help: None, span, callers: Vec::new() })
    }

    pub(crate) fn syntax(message: impl Into<String>, span: Span) -> Box<Self> {
        Self::new(ErrorKind::Syntax, message, span)
    }

    pub(crate) fn runtime(message: impl Into<String>, span: Span) -> Box<Self> {
        Self::new(ErrorKind::Runtime, message, span)
    }

    pub(crate) fn limit(limit: Limit, span: Span) -> Box<Self> {
        Self::new(ErrorKind::Limit(limit), limit.to_string(), span)
    }

    pub(crate) fn help(mut self: Box<Self>, help: impl Into<Option<String>>) -> Box<Self> {
        self.help = help.into();
        self
    }

    /// Gives it a place if it has none.
    pub(crate) fn or_at(mut self: Box<Self>, span: Span) -> Box<Self> {
        if self.span == Span::default() {
            self.span = span;
        }
        self
    }

    /// This as a function's fault, which the evaluator then places.
    pub(crate) fn into_fault(self) -> Fault {
        match self.kind {
            ErrorKind::Limit(limit) => Fault::Limit(limit),
            ErrorKind::Failed => Fault::Failed(self.message),
            _ => Fault::Invalid(self.message),
        }
    }

    pub(crate) fn called_from(mut self: Box<Self>, caller: Span) -> Box<Self> {
        const MAX_CALLERS: usize = 4;
        if self.callers.len() < MAX_CALLERS && self.span != caller && !self.callers.contains(&caller) {
            self.callers.push(caller);
        }
        self
    }
}

/// Why a function gave no result. The evaluator adds the function's name and position.
#[derive(Debug)]
pub enum Fault {
    /// The arguments make no sense. The text must not quote them.
    Invalid(String),
    /// The author's own message, from `fail`.
    Failed(String),
    Limit(Limit),
}

impl Fault {
    pub(crate) fn at(self, span: Span) -> Box<Error> {
        match self {
            Self::Invalid(problem) => Error::runtime(problem, span),
            Self::Failed(message) => Error::new(ErrorKind::Failed, message, span),
            Self::Limit(limit) => Error::limit(limit, span),
        }
    }

    pub(crate) fn in_function(self, name: &str, span: Span) -> Box<Error> {
        match self {
            Self::Invalid(problem) => Error::runtime(format!("`{name}`: {problem}"), span),
            other => other.at(span),
        }
    }
}

/// What a function returns.
pub(crate) type Outcome<T> = std::result::Result<T, Fault>;

impl From<Limit> for Fault {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl From<&str> for Fault {
    fn from(message: &str) -> Self {
        Self::Invalid(message.to_owned())
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self::Invalid(message)
    }
}

/// For the functions that swallow their errors, as `toJson` does. A limit is never swallowed.
pub(crate) fn or_else<T>(outcome: Outcome<T>, fallback: T) -> Outcome<T> {
    match outcome {
        Err(Fault::Invalid(_)) => Ok(fallback),
        other => other,
    }
}
