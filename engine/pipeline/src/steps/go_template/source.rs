use std::ops::Range;
use std::sync::Arc;

use tenon_template::{Error, ErrorKind, Span};
use tenon_value::{Diagnostic, Location, Origin, Path, Source, Str};

const SEPARATOR: &str = "\n---\n";

/// A step's templates glued into one text, as upstream compiles them, and where each part came from.
#[derive(Debug)]
pub struct TemplateSource {
    text: Str,
    parts: Vec<(Range<usize>, Part)>,
}

#[derive(Debug)]
enum Part {
    /// `inline.template`, or an item of `inline.templates`.
    Inline(Option<usize>),
    Environment(Str),
    File(Arc<Source>),
}

impl TemplateSource {
    /// The most text that a step may have.
    pub const MAX_BYTES: usize = tenon_template::limits::MAX_SOURCE_BYTES;

    /// The files of a folder, in the order given.
    pub fn files(files: impl IntoIterator<Item = Arc<Source>>) -> Self {
        let mut source = Self { text: Str::new(), parts: Vec::new() };
        for file in files {
            source.push(file.text(), Part::File(Arc::clone(&file)));
            source.text.push_str(SEPARATOR);
        }
        source
    }

    pub(super) fn inline(text: Str) -> Self {
        Self { parts: vec![(0..text.len(), Part::Inline(None))], text }
    }

    pub(super) fn environment(key: &str, text: Str) -> Self {
        Self { parts: vec![(0..text.len(), Part::Environment(key.into()))], text }
    }

    pub(super) fn inline_list(templates: &[&str]) -> Self {
        let length = templates.iter().map(|template| template.len() + SEPARATOR.len()).sum();
        let mut source =
            Self { text: Str::with_capacity(length), parts: Vec::with_capacity(templates.len()) };
        for (index, template) in templates.iter().enumerate() {
            source.text.push_str(if index > 0 { SEPARATOR } else { "" });
            source.push(template, Part::Inline(Some(index)));
        }
        source
    }

    fn push(&mut self, text: &str, part: Part) {
        self.parts.push((self.text.len()..self.text.len() + text.len(), part));
        self.text.push_str(text);
    }

    /// The whole text.
    pub fn text(&self) -> &Str {
        &self.text
    }

    /// Where the author wrote a stretch of the whole text.
    pub(crate) fn locate(&self, span: Range<usize>, input_origin: Option<&Origin>) -> Option<Location> {
        let (extent, part) = self.parts.iter().rfind(|(extent, _)| extent.start <= span.start)?;
        let within = span.start.min(extent.end) - extent.start..span.end.min(extent.end) - extent.start;
        let on_its_own =
            |name: String| Location::new(&Source::new(name, &self.text[extent.clone()]), within.clone());
        Some(match part {
            Part::File(file) => Location::new(file, within),
            Part::Environment(key) => on_its_own(format!("environment[{key}]")),
            Part::Inline(index) => {
                let inline = Path::of(&["inline"]);
                let path = index
                    .map_or_else(|| inline.field("template"), |index| inline.field("templates").index(index));
                match input_origin {
                    Some(origin) => origin.locate_in_string(&path, within),
                    None => on_its_own(path.to_string()),
                }
            }
        })
    }

    pub(crate) fn diagnose(&self, error: &Error, input_origin: Option<&Origin>) -> Diagnostic {
        diagnose_template(error, |span| self.locate(span.range(), input_origin))
    }
}

pub fn diagnose_template(error: &Error, locate: impl Fn(Span) -> Option<Location>) -> Diagnostic {
    let code = match error.kind {
        ErrorKind::Syntax => "template-syntax",
        ErrorKind::Failed => "template-fail",
        ErrorKind::Limit(_) => "limit",
        _ => "template-error",
    };
    let mut diagnostic = Diagnostic::error(code, &error.message).at(locate(error.span));
    diagnostic.help.clone_from(&error.help);
    error
        .callers
        .iter()
        .fold(diagnostic, |diagnostic, &caller| diagnostic.label(locate(caller), "called from here"))
}
