//! Reads a template's output as manifests, and traces what is wrong with them back to the template.
//!
//! The output itself is never quoted: it may hold secrets, and it is not what the author wrote.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use memchr::memmem;
use tenon_template::{Decisions, Rendered};
use tenon_value::limits::MAX_VALUES;
use tenon_value::yaml::{self, ErrorKind, Outline};
use tenon_value::{Diagnostic, Location, Map, Object, Origin, Path, Value};

use super::TemplateSource;
use super::desired::NAME_ANNOTATION;
use crate::Call;
use crate::step::{Author, Focus};

/// More warnings of one kind about one document would only repeat themselves.
const MAX_FINDINGS: usize = 20;

/// What Go prints in place of a value that is not there.
const ABSENT_VALUES: [&str; 3] = ["<no value>", "%!s(<nil>)", "%!d(<nil>)"];

pub struct Output {
    pub rendered: Rendered,
    pub decisions: Decisions,
    pub source: Arc<TemplateSource>,
    pub input_origin: Option<Origin>,
}

/// A manifest, and the bytes of the output that it was read from.
pub struct Document {
    pub object: Map,
    pub span: Range<usize>,
}

impl Output {
    pub fn documents(&self, call: &mut Call<'_>) -> Result<Vec<Document>, Diagnostic> {
        let (mut documents, mut size) = (Vec::new(), 0);
        for document in yaml::documents(self.rendered.text()) {
            let document = document.map_err(|error| self.malformed(&error))?;
            size += document.size;
            if size > MAX_VALUES {
                let message = format!("the output holds more than the limit of {MAX_VALUES} values");
                return Err(Diagnostic::error("limit", message).at(self.locate(document.span).0));
            }
            if let Some(findings) = call.findings.as_mut().filter(|findings| findings.has_room()) {
                self.lint(&document, &mut findings.warnings);
            }
            if !document.value.is_null() {
                documents.push(self.manifest(document)?);
            }
        }
        Ok(documents)
    }

    /// The part of the template that wrote a field of a document.
    pub fn field(&self, document: &Range<usize>, fields: &[&str]) -> Option<Location> {
        self.find(document, &Path::of(fields), Focus::Value)
    }

    /// A way to find the parts of the template that wrote a document, after the step has ended.
    pub fn author(self: &Rc<Self>, document: &Document) -> Author {
        let (output, span) = (Rc::clone(self), document.span.clone());
        Box::new(move |path, focus| output.find(&span, path, focus))
    }

    fn find(&self, document: &Range<usize>, path: &Path, focus: Focus) -> Option<Location> {
        let span = self.outline(document).map_or(0..0, |outline| match focus {
            Focus::Key => outline.span_of_key(path),
            Focus::Value => outline.span_of(path),
        });
        self.locate(document.start + span.start..document.start + span.end).0
    }

    /// The bytes of the output that name a document's resource.
    pub fn name_in(&self, document: &Range<usize>) -> Range<usize> {
        let path = Path::of(&["metadata", "annotations", NAME_ANNOTATION]);
        let span = self.outline(document).map_or(0..0, |outline| outline.span_of(&path));
        document.start + span.start..document.start + span.end
    }

    /// The part of the template that wrote some output, and whether that output stands there literally.
    pub fn locate(&self, span: Range<usize>) -> (Option<Location>, bool) {
        let Some(trace) = self.rendered.trace(span) else { return (None, false) };
        (self.source.locate(trace.span.range(), self.input_origin.as_ref()), !trace.computed)
    }

    fn outline(&self, document: &Range<usize>) -> Option<Outline<'_>> {
        yaml::outline(std::str::from_utf8(&self.rendered.text()[document.clone()]).ok()?)
    }

    fn malformed(&self, error: &yaml::Error) -> Diagnostic {
        let text = self.rendered.text();
        let at = error.offset.min(text.len().saturating_sub(1));
        let code = if error.kind.is_limit() { "limit" } else { "invalid-output" };
        let (location, literal) = self.locate(at..at + 1);
        let line = 1 + memchr::memchr_iter(b'\n', &text[..at]).count();
        let mut diagnostic =
            Diagnostic::error(code, format!("the template's output is not valid YAML: {error}"))
                .label(location, if literal { "" } else { "in what this prints" })
                .note(format!("at line {line} of the output"));
        if error.kind == ErrorKind::TextAfterSeparator {
            diagnostic = diagnostic.help("a `{{-` or `-}}` may have removed the line break after it");
        }
        diagnostic
    }

    fn manifest(&self, document: yaml::Document) -> Result<Document, Diagnostic> {
        let invalid = |message: String, fields: &[&str]| {
            Err(Diagnostic::error("invalid-manifest", message).at(self.field(&document.span, fields)))
        };
        let Some(object) = document.value.as_map() else {
            return invalid(format!("this document is {}, not a manifest", document.value.describe()), &[]);
        };
        if object.kind().is_empty() {
            return invalid("this manifest has no `kind`".into(), &["kind"]);
        }
        if object.api_version().matches('/').count() > 1 {
            return invalid("`apiVersion` has more than one `/`".into(), &["apiVersion"]);
        }
        match (object.metadata(), object.metadata().get("annotations")) {
            (Value::Map(_) | Value::Null, None) => {}
            (Value::Map(_), Some(Value::Map(annotations))) => {
                if let Some((key, value)) = annotations.iter().find(|(_, value)| value.as_str().is_none()) {
                    let message =
                        format!("the annotation `{key}` is {}, but must be a string", value.describe());
                    return invalid(message, &["metadata", "annotations", key])
                        .map_err(|error| error.help("quote it"));
                }
            }
            (Value::Map(_), Some(other)) => {
                return invalid(
                    format!("`annotations` is {}, not a map", other.describe()),
                    &["metadata", "annotations"],
                );
            }
            (other, _) => {
                return invalid(format!("`metadata` is {}, not a map", other.describe()), &["metadata"]);
            }
        }
        Ok(Document { object: object.clone(), span: document.span })
    }

    fn lint(&self, document: &yaml::Document, warnings: &mut Vec<Diagnostic>) {
        let oddities = document.oddities.iter().take(MAX_FINDINGS);
        warnings.extend(oddities.map(|oddity| oddity.to_warning(|span| self.locate(span))));

        let (start, text) = (document.span.start, &self.rendered.text()[document.span.clone()]);
        let scalars = std::cell::LazyCell::new(|| {
            let mut spans: Vec<_> = self.outline(&document.span).iter().flat_map(Outline::scalars).collect();
            spans.sort_by_key(|span| (span.start, span.end));
            spans
        });
        let is_in_scalar = |at: usize| {
            scalars[..scalars.partition_point(|span| span.start <= at)]
                .last()
                .is_some_and(|span| at < span.end)
        };

        for marker in ABSENT_VALUES {
            for at in memmem::find_iter(text, marker).filter(|&at| is_in_scalar(at)).take(MAX_FINDINGS) {
                let (location, literal) = self.locate(start + at..start + at + marker.len());
                let warning =
                    Diagnostic::warning("no-value", format!("a manifest holds the text `{marker}`"))
                        .label(location, "a value here is missing or null")
                        .help("check the spelling, give it a `default`, or test for it with `with`");
                warnings.extend((!literal).then_some(warning));
            }
        }

        // A `#` that an action printed after a key or a dash makes a comment of the rest of the value.
        let mut line_start = 0;
        let cuts_a_value = |&at: &usize| {
            line_start = memchr::memrchr(b'\n', &text[line_start..at])
                .map_or(line_start, |found| line_start + found + 1);
            let before = &text[line_start.max(at.saturating_sub(1024))..at];
            let may_cut =
                before.ends_with(b" ") && !before.trim_ascii().is_empty() && !before.contains(&b'#');
            may_cut && self.rendered.is_computed(start + at) && !is_in_scalar(at)
        };
        for at in memchr::memchr_iter(b'#', text).filter(cuts_a_value).take(MAX_FINDINGS) {
            if let (location, false) = self.locate(start + at..start + at + 1) {
                let warning = Diagnostic::warning(
                    "ignored-text",
                    "this value has a `#` in it, so the rest of it is dropped",
                );
                warnings.push(warning.at(location).help("pipe it through `quote`"));
            }
        }
    }
}
