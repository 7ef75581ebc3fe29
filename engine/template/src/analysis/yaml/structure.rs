//! Where in a document a reader is, and what it knows of that document so far.

use super::documents::{Documents, Event, History};
use super::scalar::Source;
use crate::analysis::types::Types;
use crate::analysis::{Kind, Pattern};

const NAME_ANNOTATION: &str = "gotemplating.fn.crossplane.io/composition-resource-name";
const ANNOTATIONS: [&str; 2] = ["metadata", "annotations"];

/// Where a provider-kubernetes `Object` holds its manifest.
const MANIFEST: [&str; 3] = ["spec", "forProvider", "manifest"];

/// Deeper than this nothing is checked.
const MAX_LEVELS: usize = 64;

#[derive(Clone, PartialEq)]
pub enum Step {
    Key(Pattern),
    Item,
    /// Within braces, before a key.
    Pending,
    /// `<<`, where printed values keep their types. Its value has the type of its parent.
    Merge,
}

impl Step {
    pub fn key(text: Pattern) -> Self {
        Self::Key(if matches!(text.exact(), Some("" | "<<")) { Pattern::any() } else { text })
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::Key(key) = self { key.exact() } else { None }
    }

    fn may_be(&self, name: &str) -> bool {
        matches!(self, Self::Key(key) if key.matches(name))
    }
}

#[derive(Clone, PartialEq)]
struct Level {
    /// Nothing within brackets.
    column: Option<usize>,
    step: Step,
    /// Whether the type of its value is settled, so that a further line only continues that.
    is_filled: bool,
}

/// What an object says that it is.
#[derive(Clone, Default, PartialEq)]
pub struct Head {
    api_version: Option<Pattern>,
    kind: Option<Pattern>,
}

impl Head {
    pub fn of(kind: &Kind) -> Self {
        Self { api_version: Some(kind.api_version.as_str().into()), kind: Some(kind.kind.as_str().into()) }
    }

    fn field(&mut self, name: Option<&str>) -> Option<&mut Option<Pattern>> {
        match name? {
            "apiVersion" => Some(&mut self.api_version),
            "kind" => Some(&mut self.kind),
            _ => None,
        }
    }

    pub fn is_whole(&self) -> bool {
        self.api_version.is_some() && self.kind.is_some()
    }

    pub fn kind(&self) -> Option<Kind> {
        let exact = |field: &Option<Pattern>| Some(field.as_ref()?.exact()?.into());
        Some(Kind { api_version: exact(&self.api_version)?, kind: exact(&self.kind)? })
    }

    pub fn wraps_manifest(&self) -> bool {
        self.kind().is_some_and(|Kind { api_version, kind }| {
            let group = api_version.split('/').next();
            kind == "Object"
                && matches!(group, Some("kubernetes.crossplane.io" | "kubernetes.m.crossplane.io"))
        })
    }
}

/// What is known of a document.
#[derive(Clone, Default, PartialEq)]
pub struct Outline {
    /// Its own head, then those of the manifests that it wraps.
    pub heads: [Head; 3],
    pub is_named: bool,
    /// Whether computed text may hold its name.
    pub hides_name: bool,
    pub is_given_up: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Structure {
    levels: Vec<Level>,
    outline: Outline,
}

/// The path within the manifest that an `Object` holds, if it leads there.
pub fn within_manifest(path: &[Step]) -> Option<&[Step]> {
    let (start, rest) = path.split_at_checked(MANIFEST.len())?;
    (is_at(start, &MANIFEST) && !rest.is_empty()).then_some(rest)
}

fn is_at(path: &[Step], names: &[&str]) -> bool {
    path.iter().map(Step::name).eq(names.iter().copied().map(Some))
}

impl Structure {
    fn path(&self) -> Vec<Step> {
        self.levels.iter().map(|level| level.step.clone()).collect()
    }

    pub fn is_given_up(&self) -> bool {
        self.outline.is_given_up
    }

    pub fn is_in_flow(&self) -> bool {
        self.levels.last().is_some_and(|level| level.column.is_none())
    }

    pub fn awaits_flow_key(&self) -> bool {
        self.levels.last().is_some_and(|level| level.step == Step::Pending)
    }

    /// Whether a line with this indentation belongs to the current key or item.
    pub fn encloses(&self, column: usize) -> bool {
        self.levels.iter().rev().find_map(|level| level.column).is_some_and(|own| column > own)
    }

    /// Leaves the keys and items that a node at this column is not part of.
    pub fn leave(&mut self, column: usize) {
        while self.levels.pop_if(|level| level.column.is_some_and(|own| own >= column)).is_some() {}
    }

    fn enter(&mut self, column: Option<usize>, step: Step) {
        if self.levels.len() >= MAX_LEVELS {
            self.levels.clear();
            (self.outline.is_given_up, self.outline.hides_name) = (true, true);
        }
        self.levels.push(Level { column, step, is_filled: false });
    }

    /// Says whether it is the first of its list.
    pub fn enter_item(&mut self, column: usize) -> bool {
        // A list may stand at the column of its key.
        self.leave(column + 1);
        let previous = self.levels.pop_if(|level| level.column == Some(column) && level.step == Step::Item);
        self.enter(Some(column), Step::Item);
        previous.is_none()
    }

    pub fn open_flow(&mut self, is_map: bool, column: Option<usize>) {
        column.into_iter().for_each(|column| self.leave(column));
        self.enter(None, if is_map { Step::Pending } else { Step::Item });
    }

    pub fn next_in_flow(&mut self) {
        self.fill(false);
        if let Some(level) = self.levels.last_mut().filter(|level| level.step != Step::Item) {
            level.step = Step::Pending;
        }
    }

    pub fn close_flow(&mut self) {
        self.levels.pop();
    }

    pub fn enter_key(
        &mut self,
        column: usize,
        key: Step,
        source: Option<Source>,
        history: &mut History,
        documents: &mut Documents<'_>,
    ) {
        if self.levels.pop_if(|level| level.step == Step::Pending).is_some() {
            self.enter(None, key);
        } else {
            self.leave(column);
            // Branches that exclude each other need no `---` between their documents.
            if self.levels.is_empty()
                && self.outline.heads[0].field(key.name()).is_some_and(|old| old.is_some())
            {
                self.finish(history, documents);
            }
            self.enter(Some(column), key);
        }
        let path = self.path();
        match source {
            Some(source) => documents.record(history, Event::Field(path, source)),
            None => self.may_hide_name(&path),
        }
    }

    fn may_hide_name(&mut self, path: &[Step]) {
        let mut names = ANNOTATIONS.iter().chain([&NAME_ANNOTATION]);
        self.outline.hides_name |= path.iter().all(|step| names.next().is_some_and(|name| step.may_be(name)));
    }

    /// Whether [`Self::value`] has a use for the current key's value.
    pub fn wants_value(&self) -> bool {
        let key = self.levels.last().and_then(|level| level.step.name());
        matches!(key, Some("apiVersion" | "kind" | NAME_ANNOTATION))
    }

    pub fn value(
        &mut self,
        text: &Pattern,
        source: Option<Source>,
        history: &mut History,
        documents: &mut Documents<'_>,
    ) {
        if !self.wants_value() {
            return;
        }
        let path = self.path();
        let Some((key, parent)) = path.split_last() else { return };
        if key.name() == Some(NAME_ANNOTATION) {
            let is_in_place = is_at(parent, &ANNOTATIONS);
            if parent.first().and_then(Step::name) != Some("spec") {
                self.outline.is_named = true;
                documents.record(history, Event::Name { name: text.clone(), is_in_place });
            }
        } else if let [first, Step::Key(name)] = parent
            && first.name() == Some("requirements")
        {
            let is_kind = key.name() == Some("kind");
            documents
                .record(history, Event::Requirement { name: name.clone(), is_kind, value: text.clone() });
        } else {
            let mut objects = std::iter::successors(Some(path.as_slice()), |path| within_manifest(path));
            if let Some(depth) = objects.position(|path| path.len() == 1)
                && let Some(field) = self.outline.heads.get_mut(depth).and_then(|head| head.field(key.name()))
            {
                *field = Some(text.clone());
                if let Some(source) = source {
                    documents.record(history, Event::Head { depth, key: key.clone(), source });
                }
            }
        }
    }

    /// Sets whether the type of the current key's or item's value is settled, and says whether it was.
    pub fn fill(&mut self, is_filled: bool) -> bool {
        self.levels.last_mut().is_none_or(|level| std::mem::replace(&mut level.is_filled, is_filled))
    }

    /// Takes the types of the current key's or item's value.
    pub fn typed_value(
        &mut self,
        types: Types,
        source: Source,
        history: &mut History,
        documents: &mut Documents<'_>,
    ) {
        if !self.fill(true) {
            documents.record(history, Event::Value(self.path(), types, source));
        }
    }

    /// Takes the list whose first item was just entered.
    pub fn list(&mut self, source: Source, history: &mut History, documents: &mut Documents<'_>) {
        if let [.., parent, _] = self.levels.as_slice()
            && !parent.is_filled
        {
            let mut path = self.path();
            path.pop();
            documents.record(history, Event::Value(path, Types::LIST, source));
        }
    }

    /// Takes a node that is computed. One that starts its line, at `column`, may hold keys of its own.
    pub fn computed_node(
        &mut self,
        column: Option<usize>,
        history: &mut History,
        documents: &mut Documents<'_>,
    ) {
        let column = column.filter(|_| !self.is_in_flow());
        // Neither its indentation is known, nor whether it starts another document.
        if column == Some(0) {
            self.give_up(history, documents);
        }
        let mut path = self.path();
        path.pop_if(|step| *step == Step::Pending);
        self.may_hide_name(&path);
        if column.is_some() {
            self.enter(column, Step::Key(Pattern::any()));
        }
    }

    pub fn finish(&mut self, history: &mut History, documents: &mut Documents<'_>) {
        // A bracket that was never closed may have hidden anything.
        self.outline.hides_name |= self.is_in_flow();
        documents.finish(&std::mem::take(self).outline, std::mem::take(history));
    }

    /// Ends the document, and goes on in one of which nothing is known.
    pub fn give_up(&mut self, history: &mut History, documents: &mut Documents<'_>) {
        self.finish(history, documents);
        self.outline.is_given_up = true;
    }
}
