//! Messages about one field of a step's input.

use std::fmt::Display;

use tenon_value::{Diagnostic, Origin, Path, Severity};

use crate::Call;

/// A field of a step's input. Messages name it as well as point at it, since a server knows no positions.
#[derive(Clone)]
pub struct InputField(Path);

impl InputField {
    pub fn of(fields: &[&str]) -> Self {
        Self(Path::of(fields))
    }

    pub fn at(path: Path) -> Self {
        Self(path)
    }

    pub fn field(&self, name: &str) -> Self {
        Self(self.0.field(name))
    }

    pub fn index(&self, index: usize) -> Self {
        Self(self.0.index(index))
    }

    /// The field is malformed or missing.
    pub fn invalid(&self, message: impl Display, call: &Call<'_>) -> Diagnostic {
        self.error("invalid-input", message, call)
    }

    pub fn error(&self, code: &'static str, message: impl Display, call: &Call<'_>) -> Diagnostic {
        self.error_in(code, message, call.input_origin)
    }

    /// Like [`Self::error`], where only the input's origin is at hand.
    pub fn error_in(&self, code: &'static str, message: impl Display, origin: Option<&Origin>) -> Diagnostic {
        self.diagnostic(Severity::Error, code, message, origin)
    }

    pub fn warn(&self, code: &'static str, message: impl Display, call: &mut Call<'_>) {
        call.warn(|call| self.diagnostic(Severity::Warning, code, message, call.input_origin));
    }

    /// Warns if the field holds a word that is none of the known ones, which upstream lets pass.
    pub fn warn_if_unknown(&self, word: &str, known: &[&str], effect: &str, call: &mut Call<'_>) {
        if !word.is_empty() && !known.contains(&word) {
            call.warn(|call| {
                let message = format_args!("this is not {}, so {effect}", known.join(" or "));
                self.diagnostic(Severity::Warning, "ignored-setting", message, call.input_origin)
                    .suggest(word, known.iter().copied())
            });
        }
    }

    fn diagnostic(
        &self,
        severity: Severity,
        code: &'static str,
        message: impl Display,
        origin: Option<&Origin>,
    ) -> Diagnostic {
        Diagnostic::new(severity, code, format!("`{}`: {message}", self.0))
            .at(origin.map(|origin| origin.locate(&self.0)))
    }
}
