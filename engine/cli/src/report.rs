//! Writes diagnostics to standard error, and works out the exit status from them.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use tenon_fleet::{LoadError, Repeats};
use tenon_value::{Diagnostic, Label, Severity};

use crate::{Status, progress};

/// How much of a long line is shown on either side of a label.
const CONTEXT_BYTES: usize = 160;

#[derive(Default)]
pub struct Reporter {
    has_errors: bool,
    /// For each problem that was shown, the claim that it was shown for. A fleet repeats its templates' faults.
    ///
    /// Problems go by a hash, so that all that was written is not also kept.
    shown: HashMap<u64, String>,
    repeats: Repeats,
    repeated_warnings: usize,
    /// The last claim that was said to fail as an earlier one did.
    last_repeater: String,
}

impl Reporter {
    pub fn report(&mut self, diagnostic: &Diagnostic) {
        self.has_errors |= diagnostic.severity == Severity::Error;
        write(&render(diagnostic));
    }

    /// Reports a problem with one claim. One that an earlier claim had too takes a line, or none if it is a warning.
    pub fn report_for(&mut self, claim: &str, diagnostic: Diagnostic) {
        let key = self.shown.hasher().hash_one(self.repeats.key(claim, &diagnostic));
        let first = self.shown.get(&key);
        match (first, diagnostic.severity) {
            (None, _) => {
                self.shown.insert(key, claim.to_owned());
                self.report(&diagnostic.note(format!("for {claim}")));
            }
            (Some(first), Severity::Error) if first == claim || self.last_repeater == claim => {}
            (Some(first), Severity::Error) => {
                claim.clone_into(&mut self.last_repeater);
                self.report(&Diagnostic::error(
                    diagnostic.code,
                    format!("{claim} fails in the same way as {first}"),
                ));
            }
            (Some(first), Severity::Warning) => self.repeated_warnings += usize::from(first != claim),
            (Some(_), Severity::Note) => {}
        }
    }

    pub fn note(&mut self, message: &str) {
        write(&Renderer::styled().render(&[Group::with_title(Level::NOTE.primary_title(message))]));
    }

    pub fn abort(mut self, error: LoadError) -> Status {
        let status = if matches!(error, LoadError::Unusable(_)) { Status::Unusable } else { Status::Errors };
        error.into_diagnostics().iter().for_each(|diagnostic| self.report(diagnostic));
        status
    }

    pub fn cannot_run(self, code: &'static str, problem: String) -> Status {
        self.abort(LoadError::Unusable(Diagnostic::error(code, problem)))
    }

    /// Ends a command that has written its results. A reader that has gone, as `head` does, is no error.
    pub fn finish(mut self, written: io::Result<()>) -> Status {
        if self.repeated_warnings > 0 {
            self.note(&format!(
                "repeats of the warnings above for other claims, not shown: {}",
                self.repeated_warnings
            ));
        }
        match written {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                self.cannot_run("unwritable", format!("cannot write the output: {error}"))
            }
            _ if self.has_errors => Status::Errors,
            _ => Status::Fine,
        }
    }
}

/// Colours are dropped unless standard error is a terminal that wants them.
fn write(text: &str) {
    // With standard error gone there is nobody left to tell.
    let gap = if text.contains('\n') { "\n" } else { "" };
    _ = progress::aside(|| writeln!(anstream::stderr().lock(), "{text}{gap}"));
}

pub fn render(diagnostic: &Diagnostic) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let excerpts = diagnostic.labels.iter().enumerate().flat_map(|(index, label)| excerpt(label, index == 0));
    let notes = diagnostic.notes.iter().map(|note| Level::NOTE.message(printable(note)));
    let help = diagnostic.help.iter().map(|help| Level::HELP.message(printable(help)));
    let title = level.primary_title(printable(&diagnostic.message)).id(diagnostic.code);
    Renderer::styled().render(&[Group::with_title(title).elements(excerpts).elements(notes.chain(help))])
}

/// The line that a label points into; only its position if it may hold a secret or is far too long.
fn excerpt(Label { location, text }: &Label, is_primary: bool) -> Vec<Element<'_>> {
    let (source, span, line_span) = (location.source(), location.span(), location.line_span());
    let (line, column) = location.line_and_column();
    let path = printable(source.name());
    if location.is_secret() || span.start - line_span.start > 64 * CONTEXT_BYTES {
        let origin = Origin::path(path).line(line).char_column(column).into();
        return std::iter::once(origin)
            .chain((!text.is_empty()).then(|| Level::NOTE.message(printable(text)).into()))
            .collect();
    }
    let end = source.text().floor_char_boundary(line_span.end.min(span.start + 2 * CONTEXT_BYTES));
    let marked = span.start - line_span.start..span.end.min(end) - line_span.start;
    let kind = if is_primary { AnnotationKind::Primary } else { AnnotationKind::Context };
    let annotation = kind.span(marked).label((!text.is_empty()).then(|| printable(text)));
    vec![
        Snippet::source(&source.text()[line_span.start..end])
            .path(path)
            .line_start(line)
            .annotation(annotation)
            .into(),
    ]
}

/// Text from a claim must not drive the terminal, or start a line that a CI runner would take for a command.
pub fn printable(text: &str) -> String {
    inert(text.trim_end())
}

/// Shows what would be invisible or reorder the line, and breaks up the commands that runners look for:
/// `::name`, `##[name]` and `##vso[name]`.
pub fn inert(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        let opens_command =
            c == '[' && out.trim_end_matches(|c: char| c.is_ascii_alphabetic()).ends_with("##");
        match c {
            _ if is_hidden(c) => out.extend(c.escape_default()),
            _ if opens_command => out.push_str("\\["),
            _ => out.push(c),
        }
    }
    if out.trim_start().starts_with("::") { out.replacen("::", "\\::", 1) } else { out }
}

/// Whether a character acts on the text around it, or cannot be seen.
pub fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}
