use std::ops::Range;
use std::sync::{Arc, OnceLock};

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
    /// The list that it is in, if that may be long, and its place there.
    item: Option<(Arc<List>, usize)>,
}

/// A list whose items are parsed one by one, since parsing all of it for each message would take quadratic time.
#[derive(Debug)]
struct List {
    path: Path,
    extents: OnceLock<Vec<Range<usize>>>,
}

impl Origin {
    /// The root of the document that occupies the given bytes.
    pub fn new(source: &Arc<Source>, document: Range<usize>) -> Self {
        Self { source: Arc::clone(source), document, path: Path::default(), item: None }
    }

    /// The origin of a part of this value.
    #[must_use]
    pub fn child(&self, path: &Path) -> Self {
        let (source, document) = (Arc::clone(&self.source), self.document.clone());
        Self { source, document, path: self.path.join(path), item: self.item.clone() }
    }

    /// The origins of the items of the list at `path`, without end. However long it is, a place in one is soon found.
    pub fn items(&self, path: &Path) -> impl Iterator<Item = Self> {
        let list = Arc::new(List { path: self.path.join(path), extents: OnceLock::new() });
        (0..).map(move |index| Self {
            item: Some((Arc::clone(&list), index)),
            ..self.child(&path.index(index))
        })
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
        self.find(path, |outline, path| outline.span_of(path))
    }

    /// Where the key of the value at `path` was written, or else that of its nearest parent that exists.
    pub fn locate_key(&self, path: &Path) -> Location {
        self.find(path, |outline, path| outline.span_of_key(path))
    }

    /// Where the bytes `span` of the string at `path` were written, whatever its quoting and indentation.
    pub fn locate_in_string(&self, path: &Path, span: Range<usize>) -> Location {
        self.find(path, |outline, path| outline.span_in_string(path, span.clone()))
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

    fn find(&self, path: &Path, search: impl Fn(&Outline<'_>, &Path) -> Range<usize>) -> Location {
        let path = self.path.join(path);
        let in_document = || yaml::outline(self.text()).map(|outline| search(&outline, &path));
        let span = self.find_in_item(&path, &search).or_else(in_document).unwrap_or(0..0);
        Location::new(&self.source, self.document.start + span.start..self.document.start + span.end)
    }

    /// Finds nothing in an item that cannot be parsed alone, such as one that uses another's anchors.
    fn find_in_item(
        &self,
        path: &Path,
        search: impl Fn(&Outline<'_>, &Path) -> Range<usize>,
    ) -> Option<Range<usize>> {
        let ((list, index), text) = (self.item.as_ref()?, self.text());
        let all =
            || yaml::outline(text).map(|outline| outline.extents_of_items(&list.path)).unwrap_or_default();
        let extent = list.extents.get_or_init(all).get(*index)?;
        let item = text.get(extent.clone())?;
        let indent = if item.starts_with('{') { 0 } else { text[..extent.start].rsplit('\n').next()?.len() };
        let below = path.without_first(list.path.segments().len() + 1);
        let span = search(&yaml::outline(&(" ".repeat(indent) + item))?, &below);
        Some(extent.start + span.start.checked_sub(indent)?..extent.start + span.end.checked_sub(indent)?)
    }
}
