//! A desired object while it is patched, and afterwards which patch or line of `base` wrote a field of it.

use tenon_value::{Location, Map, Origin, Path, Value};

use super::fault::Outcome;
use super::patch::{Document, Source, Written};
use super::plan::{Place, Placed};
use super::work::Work;
use crate::step::{Author, Focus};

pub struct Draft {
    pub document: Document,
    /// None if nobody will ask.
    history: Option<History>,
}

struct History {
    input: Origin,
    before: Value,
    /// The patches that wrote, in order, each with the field that names its target.
    writes: Vec<(Place, &'static str, Written)>,
}

/// Who wrote what an object was before its patches.
pub enum Start {
    /// The `base` of the resource at this index.
    Base(usize),
    /// An earlier resource of the same name, or else an earlier step.
    Earlier(Option<Author>),
}

impl Draft {
    pub fn new(document: Document, input: Option<&Origin>) -> Self {
        let history = input.map(|input| History {
            input: input.clone(),
            before: document.root.clone(),
            writes: Vec::new(),
        });
        Self { document, history }
    }

    pub fn patch(
        &mut self,
        placed: Placed<'_>,
        source: Source,
        from: &Document,
        work: &mut Work,
    ) -> Outcome<()> {
        let written = placed.apply(source, (from, &mut self.document), work)?;
        if let Some(history) = &mut self.history {
            history.writes.push((placed.place, placed.patch.target_field(), written));
        }
        Ok(())
    }

    pub fn is_patched(&self) -> bool {
        self.history.as_ref().is_some_and(|history| !history.writes.is_empty())
    }

    pub fn finish(self, start: Start) -> (Map, Option<Author>) {
        let author =
            |history: History| -> Author { Box::new(move |path, focus| history.find(&start, path, focus)) };
        (self.document.into_object(), self.history.map(author))
    }
}

impl History {
    fn find(&self, start: &Start, path: &Path, focus: Focus) -> Option<Location> {
        let writer = self.writes.iter().rfind(|(.., written)| written.holds(path));
        // A patch also makes the maps that lead to its target.
        let is_new = path.get(&self.before).is_none();
        let maker = || self.writes.iter().find(|(.., written)| is_new && written.is_below(path));
        match (writer.or_else(maker), start) {
            (Some((place, field, _)), _) => Some(self.input.locate(&place.path().field(field))),
            (None, Start::Base(index)) => {
                let path = Path::of(&["resources"]).index(*index).field("base").join(path);
                Some(if focus == Focus::Key {
                    self.input.locate_key(&path)
                } else {
                    self.input.locate(&path)
                })
            }
            (None, Start::Earlier(author)) => author.as_ref()?(path, focus),
        }
    }
}

impl Written {
    /// A patch that replaces answers for all below its target; one that merges, for what it brought.
    fn holds(&self, field: &Path) -> bool {
        let mut below =
            self.paths.iter().filter_map(|target| field.segments().strip_prefix(target.segments()));
        below.any(|rest| !self.is_merged || Path::from(rest.to_vec()).get(&self.value).is_some())
    }

    fn is_below(&self, field: &Path) -> bool {
        self.paths.iter().any(|target| target.segments().starts_with(field.segments()))
    }
}
