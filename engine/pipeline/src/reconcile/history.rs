//! What each step left behind, to find out afterwards who wrote a field.

use tenon_value::{Location, Map, Path, Str, Value};

use crate::protocol::State;
use crate::step::{Author, Focus};
use crate::{Findings, PipelineStep};

/// A desired object.
#[derive(Clone, Copy)]
pub enum Subject<'n> {
    Composite,
    /// By its name in the Composition.
    Composed(&'n str),
}

#[derive(Default)]
pub struct History<'a>(Vec<Contribution<'a>>);

struct Contribution<'a> {
    step: &'a PipelineStep,
    findings: Findings,
    desired: State,
}

impl<'a> History<'a> {
    pub fn record(&mut self, step: &'a PipelineStep, findings: Findings, desired: State) {
        self.0.push(Contribution { step, findings, desired });
    }

    /// The text of the templates that the steps read from files.
    pub fn template_files(&self) -> impl Iterator<Item = &Str> {
        self.0.iter().flat_map(|contribution| &contribution.findings.template_files)
    }

    /// The template text that wrote a field, or else the step that last changed it.
    pub fn blame(&self, subject: Subject<'_>, path: &Path, focus: Focus) -> Option<Location> {
        self.0.iter().enumerate().rev().find_map(|(index, contribution)| {
            let written = contribution.author(subject, path).and_then(|author| author(path, focus));
            let before = self.0[..index].last().and_then(|earlier| earlier.field(subject, path));
            let has_changed = contribution.field(subject, path) != before;
            written.or_else(|| has_changed.then(|| contribution.step.origin.field(&["step"])))
        })
    }

    /// What keeps a later reconcile from composing a resource that this one did: a condition, or else a step.
    pub fn blame_loss(&self, resource: &str, later: &Self) -> Option<Location> {
        let has = |contribution: &Contribution<'_>| contribution.desired.resources.contains_key(resource);
        let steps = self.0.iter().zip(&later.0).rev();
        let (ours, theirs) = steps.take_while(|(ours, theirs)| has(ours) && !has(theirs)).last()?;
        let runs = ours.findings.template.as_ref().zip(theirs.findings.template.as_ref());
        let condition = runs.and_then(|(ours, theirs)| ours.why_not_in(theirs, resource));
        let decider = || ours.findings.deciders.get(resource).map(|origin| origin.field(&[]));
        condition.or_else(decider).or_else(|| Some(ours.step.origin.field(&["step"])))
    }
}

impl Contribution<'_> {
    fn author(&self, subject: Subject<'_>, path: &Path) -> Option<&Author> {
        match subject {
            Subject::Composed(name) => self.findings.authors.get(name),
            Subject::Composite => {
                // A field that is missing is the fault of the document that came nearest to it.
                let reach = |object: &Map| depth_in(object, path);
                let wanted = reach(self.desired.composite.as_ref()?.object.as_ref()?);
                let mut documents = self.findings.composite_authors.iter().rev();
                documents.find(|(object, _)| reach(object) >= wanted).map(|(_, author)| author)
            }
        }
    }

    /// Nothing if the object is not desired yet, and `null` if it lacks the field.
    fn field(&self, subject: Subject<'_>, path: &Path) -> Option<Value> {
        let resource = match subject {
            Subject::Composite => self.desired.composite.as_ref(),
            Subject::Composed(name) => self.desired.resources.get(name),
        };
        Some(path.get(&resource?.object.clone()?.into()).cloned().unwrap_or_default())
    }
}

/// How many of a path's steps an object has.
fn depth_in(object: &Map, path: &Path) -> usize {
    let (object, segments) = (Value::from(object.clone()), path.segments());
    (1..=segments.len())
        .take_while(|&end| Path::from(segments[..end].to_vec()).get(&object).is_some())
        .count()
}
