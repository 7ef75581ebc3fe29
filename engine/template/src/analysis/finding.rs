use tenon_value::Severity;

use crate::Span;
use crate::limits::MAX_FINDINGS;

/// A fault in a template.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// A stable name for this kind of fault.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Where it is.
    pub span: Span,
    /// The `template` and `include` calls that led there, innermost first; at most a few.
    pub callers: Vec<Span>,
}

impl Finding {
    pub(super) fn error(code: &'static str, message: impl Into<String>, span: Span) -> Self {
        let message = message.into();
        Self { severity: Severity::Error, code, message, help: None, span, callers: Vec::new() }
    }

    pub(super) fn warning(code: &'static str, message: impl Into<String>, span: Span) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message, span) }
    }

    pub(super) fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }
}

pub fn did_you_mean<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    tenon_value::closest(wrong, candidates).map(|name| format!("did you mean `{name}`?"))
}

/// One finding of a code for each place, in the order of the source. If there are too many, errors are kept.
pub fn tidy(mut findings: Vec<Finding>) -> Vec<Finding> {
    let place = |finding: &Finding| (finding.span.range().start, finding.code);
    findings.sort_by(|a, b| (place(a), b.severity, &a.message).cmp(&(place(b), a.severity, &b.message)));
    findings.dedup_by_key(|finding| place(finding));
    if findings.len() > MAX_FINDINGS {
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        let message = format!("only {MAX_FINDINGS} of this template's findings are shown");
        let first_left_out = findings[MAX_FINDINGS].span;
        findings.truncate(MAX_FINDINGS);
        findings.push(Finding::warning("not-analysed", message, first_left_out));
        findings.sort_by_key(place);
    }
    findings
}
