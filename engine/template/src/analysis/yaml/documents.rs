//! Judges the fields of a document once it has ended, since its kind may be written last.

use std::collections::{BTreeMap, BTreeSet};

use tenon_value::{Diagnostic, Value};

use super::Output;
use super::scalar::Source;
use super::structure::{Head, Outline, Step, within_manifest};
use crate::analysis::budget::Budget;
use crate::analysis::schema::{self, Member};
use crate::analysis::types::Types;
use crate::analysis::{Finding, Inventory, Kind, Pattern, Resource, Schemas};

pub enum Event {
    Field(Vec<Step>, Source),
    Value(Vec<Step>, Types, Source),
    /// The value of `apiVersion` or `kind`, in the document or in a manifest that it wraps.
    Head {
        depth: usize,
        key: Step,
        source: Source,
    },
    Name {
        name: Pattern,
        is_in_place: bool,
    },
    Requirement {
        name: Pattern,
        is_kind: bool,
        value: Pattern,
    },
    /// Two readers were merged; this is the other one's history.
    Join(History),
}

impl Event {
    /// The path of a key or a value, with the types of a value.
    fn written(&self) -> Option<(&[Step], Option<Types>, &Source)> {
        match self {
            Self::Field(path, source) => Some((path, None, source)),
            Self::Value(path, types, source) => Some((path, Some(*types), source)),
            _ => None,
        }
    }
}

/// The last event of a document so far. Readers share the events before a branch.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct History(Option<usize>);

/// What is known of a head's schema.
type Found = Result<Option<Value>, Diagnostic>;

enum Verdict {
    /// The kind has the field, or may have.
    Possible,
    Unknown(Finding),
    /// This way through the branches says nothing of it, as when its parent is the fault.
    Moot,
}

/// For each key, kind and version that was judged, its finding; nothing if it is right in some document.
#[derive(Default)]
struct Verdicts(BTreeMap<(usize, usize), Option<Finding>>);

impl Verdicts {
    fn note(&mut self, identity: (usize, usize), verdict: Verdict) {
        let is_cleared = matches!(self.0.get(&identity), Some(None));
        match verdict {
            Verdict::Possible => _ = self.0.insert(identity, None),
            Verdict::Unknown(finding) if !is_cleared => {
                let earlier = self.0.entry(identity).or_default();
                // Of several kinds, the one with a similar field is most likely meant.
                if earlier.as_ref().is_none_or(|earlier| earlier.help.is_none()) {
                    *earlier = Some(finding);
                }
            }
            _ => {}
        }
    }
}

pub struct Documents<'a> {
    output: Output<'a>,
    schemas: &'a dyn Schemas,
    budget: &'a Budget,
    events: Vec<(Event, History)>,
    verdicts: Verdicts,
    /// Kept apart, since the value of `kind` is judged twice.
    type_verdicts: Verdicts,
    inventory: Inventory,
}

impl<'a> Documents<'a> {
    pub fn new(output: Output<'a>, schemas: &'a dyn Schemas, budget: &'a Budget) -> Self {
        Self {
            output,
            schemas,
            budget,
            events: Vec::new(),
            verdicts: Verdicts::default(),
            type_verdicts: Verdicts::default(),
            inventory: Inventory::default(),
        }
    }

    pub fn spend(&self, steps: usize) {
        self.budget.spend(steps);
    }

    pub fn record(&mut self, history: &mut History, event: Event) {
        self.budget.spend(if let Event::Field(path, _) | Event::Value(path, ..) = &event {
            2 + path.len()
        } else {
            2
        });
        self.events.push((event, *history));
        *history = History(Some(self.events.len() - 1));
    }

    pub fn join(&mut self, mut history: History, other: History) -> History {
        if history != other && other.0.is_some() {
            self.record(&mut history, Event::Join(other));
        }
        history
    }

    fn positions(&self, history: History) -> BTreeSet<usize> {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![history]);
        while let Some(History(last)) = pending.pop() {
            if let Some(position) = last.filter(|&position| self.budget.spend(2) && seen.insert(position)) {
                let (event, before) = &self.events[position];
                pending.push(*before);
                pending.extend(if let Event::Join(other) = event { Some(*other) } else { None });
            }
        }
        seen
    }

    pub fn finish(&mut self, outline: &Outline, history: History) {
        match self.output {
            Output::Stream | Output::Resource => self.finish_object(outline, history),
            Output::Status(composite) if !outline.is_given_up => self.finish_status(composite, history),
            Output::Status(_) | Output::Data => {}
        }
    }

    fn finish_status(&mut self, composite: &Kind, history: History) {
        let Ok(Some(schema)) = self.schemas.schema(composite) else { return };
        for position in self.positions(history) {
            let Some((path, types, source)) = self.events[position].0.written() else { continue };
            let path = [&[Step::Key("status".into())], path].concat();
            let verdict = self.judge_in(&Head::of(composite), &schema, &path, types, source);
            (if types.is_some() { &mut self.type_verdicts } else { &mut self.verdicts })
                .note(source.identity, verdict);
        }
    }

    fn finish_object(&mut self, outline: &Outline, history: History) {
        let [own, wrapped, _] = &outline.heads;
        let resource = |name| Resource {
            name,
            kind: own.kind(),
            wrapped: wrapped.kind().filter(|_| own.wraps_manifest()),
        };
        let schemas = self.schemas_of(outline);
        let mut requirements = BTreeMap::<_, [BTreeSet<_>; 2]>::new();
        for position in self.positions(history) {
            match &self.events[position].0 {
                Event::Field(path, source) => {
                    let verdict = self.judge(outline, &schemas, path, None, source);
                    self.verdicts.note(source.identity, verdict);
                }
                Event::Value(path, types, source) => {
                    let verdict = self.judge(outline, &schemas, path, Some(*types), source);
                    self.type_verdicts.note(source.identity, verdict);
                }
                Event::Head { depth, key, source } => {
                    self.verdicts.note(source.identity, judge_head(outline, &schemas, *depth, key, source));
                }
                _ if self.output == Output::Resource => {}
                Event::Name { name, is_in_place: true } => {
                    _ = self.inventory.composed.insert(resource(name.clone()))
                }
                Event::Name { name, .. } => {
                    self.inventory.composed.insert(Resource { name: name.clone(), ..Resource::any() });
                }
                Event::Requirement { name, is_kind, value } => {
                    requirements.entry(name).or_default()[usize::from(*is_kind)].insert(value);
                }
                Event::Join(_) => {}
            }
        }
        let is_unnamed = match self.output {
            Output::Resource => history.0.is_some() || outline.hides_name || outline.is_given_up,
            _ => outline.hides_name && !outline.is_named,
        };
        if is_unnamed {
            self.inventory.composed.insert(resource(Pattern::any()));
        }
        for (name, [versions, kinds]) in requirements {
            let only =
                |all: BTreeSet<&Pattern>| Some(all.first().filter(|_| all.len() == 1)?.exact()?.into());
            let kind = only(versions).zip(only(kinds)).map(|(api_version, kind)| Kind { api_version, kind });
            self.inventory.required.insert(Resource { name: name.clone(), kind, wrapped: None });
        }
    }

    fn schemas_of(&self, outline: &Outline) -> [Found; 3] {
        let mut is_object = true;
        outline.heads.each_ref().map(|head| {
            let kind = head.kind().filter(|_| is_object);
            is_object &= head.wraps_manifest();
            kind.map_or(Ok(None), |kind| self.schemas.schema(&kind))
        })
    }

    fn judge(
        &self,
        outline: &Outline,
        schemas: &[Found],
        mut path: &[Step],
        types: Option<Types>,
        source: &Source,
    ) -> Verdict {
        if !outline.heads[0].is_whole() {
            return if outline.is_given_up { Verdict::Possible } else { Verdict::Moot };
        }
        for (head, schema) in outline.heads.iter().zip(schemas) {
            match (within_manifest(path).filter(|_| head.wraps_manifest()), schema) {
                (Some(rest), _) => path = rest,
                (None, Ok(Some(schema))) => return self.judge_in(head, schema, path, types, source),
                (None, _) => break,
            }
        }
        Verdict::Possible
    }

    /// Judges the last key of a path or, given its `types`, the value there.
    fn judge_in(
        &self,
        head: &Head,
        mut schema: &Value,
        path: &[Step],
        types: Option<Types>,
        source: &Source,
    ) -> Verdict {
        let subject = || head.kind().map(|kind| kind.to_string()).unwrap_or_default();
        for (depth, step) in path.iter().enumerate() {
            schema = match step.name().map(|name| (name, schema::member(schema, name))) {
                None if *step == Step::Merge => return Verdict::Possible,
                None if *step == Step::Item => &schema["items"],
                None if schema["additionalProperties"].as_map().is_some() => &schema["additionalProperties"],
                None | Some((_, Member::Open)) => return Verdict::Possible,
                Some((_, Member::Declared(inner) | Member::Entry(inner))) => inner,
                Some((_, Member::Missing)) if depth + 1 < path.len() || types.is_some() => {
                    return Verdict::Moot;
                }
                Some((name, Member::Missing)) => {
                    self.budget.spend(16 + schema::field_names(schema).count());
                    let (message, help) =
                        schema::explain_missing(schema, &subject(), &spell(&path[..depth]), name);
                    return Verdict::Unknown(
                        Finding::error("unknown-field", message, source.span).help(help),
                    );
                }
            };
        }
        let allowed = Types::of_schema(schema);
        match types.filter(|types| types.excludes(allowed)) {
            Some(types) if self.budget.spend(16) => {
                Verdict::Unknown(wrong_type(&subject(), &spell(path), allowed, types, source))
            }
            _ => Verdict::Possible,
        }
    }

    pub fn conclude(self) -> (Vec<Finding>, Inventory) {
        (
            self.verdicts.0.into_values().chain(self.type_verdicts.0.into_values()).flatten().collect(),
            self.inventory,
        )
    }
}

fn judge_head(outline: &Outline, schemas: &[Found], depth: usize, key: &Step, source: &Source) -> Verdict {
    match &schemas[depth] {
        // After computed text, what looks like a head may be a reference within some field.
        _ if outline.is_given_up => Verdict::Possible,
        Err(error) if key.name() == Some(Kind::field_at_fault(error)) => {
            let finding = Finding::error(error.code, &error.message, source.action.unwrap_or(source.span));
            Verdict::Unknown(finding.help(error.help.clone()))
        }
        Ok(_) if outline.heads[depth].is_whole() => Verdict::Possible,
        _ => Verdict::Moot,
    }
}

fn wrong_type(subject: &str, path: &str, allowed: Types, given: Types, source: &Source) -> Finding {
    let message =
        format!("in {subject}, `{path}` takes {}, but this is {}", allowed.describe(), given.describe());
    let help = match (allowed, given) {
        (Types::STRING, Types::NUMBER | Types::BOOLEAN) => Some("put it in quotes"),
        (Types::STRING, _) => Some("if the field holds JSON, pass the value through `tojson`"),
        (Types::NUMBER, Types::STRING) => Some("leave out any quotes, or convert it with `int`"),
        _ => None,
    };
    Finding::error("wrong-type", message, source.span).help(help.map(str::to_owned))
}

fn spell(path: &[Step]) -> String {
    path.iter().fold(String::new(), |path, step| match step {
        Step::Key(key) => schema::join(&path, &key.to_string()),
        _ => path + "[]",
    })
}
