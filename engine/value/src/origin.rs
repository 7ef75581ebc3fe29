use std::ops::Range;
use std::sync::Arc;

use crate::yaml::{self, Outline};
use crate::{Location, Path, Source};

/// Where a value was read from: a document of a [`Source`], and a path inside that document.
///
/// Positions are found by parsing the document again, so they cost nothing until a message needs one.
#[derive(Clone, Debug)]
pub struct Origin {
    source: Arc<Source>,
    document: Range<usize>,
    path: Path,
}

impl Origin {
    /// The root of the document that occupies the given bytes.
    pub fn new(source: &Arc<Source>, document: Range<usize>) -> Self {
        Self { source: Arc::clone(source), document, path: Path::default() }
    }

    /// The origin of a part of this value.
    #[must_use]
    pub fn child(&self, path: &Path) -> Self {
        Self { source: Arc::clone(&self.source), document: self.document.clone(), path: self.path.join(path) }
    }

    /// The text that the value was read from.
    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    /// Where the field reached through `fields` was written, or else its nearest parent that exists.
    pub fn field(&self, fields: &[&str]) -> Location {
        self.locate(&Path::of(fields))
    }

    /// Where the value at `path` was written, or else its nearest parent that exists.
    pub fn locate(&self, path: &Path) -> Location {
        self.find(|outline| outline.span_of(&self.path.join(path)))
    }

    /// Where the key of the value at `path` was written, or else that of its nearest parent that exists.
    pub fn locate_key(&self, path: &Path) -> Location {
        self.find(|outline| outline.span_of_key(&self.path.join(path)))
    }

    /// Where the bytes `span` of the string at `path` were written, whatever its quoting and indentation.
    pub fn locate_in_string(&self, path: &Path, span: Range<usize>) -> Location {
        self.find(|outline| outline.span_in_string(&self.path.join(path), span))
    }

    /// All the bytes of their source that each of some values was written in. Neighbours share one parse.
    pub fn extents<'o>(
        origins: impl Iterator<Item = &'o Self>,
    ) -> impl Iterator<Item = Option<Range<usize>>> {
        let mut parsed: Option<(&Self, Option<Outline<'_>>)> = None;
        origins.map(move |origin| {
            if origin.path.segments().is_empty() {
                return Some(origin.document.clone());
            }
            parsed.take_if(|(last, _)| {
                !Arc::ptr_eq(&last.source, &origin.source) || last.document != origin.document
            });
            let (_, outline) = parsed.get_or_insert_with(|| (origin, yaml::outline(origin.text())));
            let extent = outline.as_ref()?.extent_of(&origin.path)?;
            Some(origin.document.start + extent.start..origin.document.start + extent.end)
        })
    }

    fn text(&self) -> &str {
        self.source.text().get(self.document.clone()).unwrap_or_default()
    }

    fn find(&self, search: impl FnOnce(&Outline<'_>) -> Range<usize>) -> Location {
        let span = yaml::outline(self.text()).map_or(0..0, |outline| search(&outline));
        Location::new(&self.source, self.document.start + span.start..self.document.start + span.end)
    }
}
