//! Sends generated objects both to the server, as dry runs, and to tenon.

use std::collections::BTreeMap;

use tenon_apiserver::ApiServer;
use tenon_schema::Write;
use tenon_value::{Map, Object, Value, json, map};

use crate::compare::compare;
use crate::generate::Generator;
use crate::kinds::Kind;
use crate::mutate::mutate;
use crate::random::Random;

/// What came of the trials.
#[derive(Default)]
pub struct Tally {
    pub accepted: usize,
    pub refused: usize,
    pub updates: usize,
    /// Writes that were not compared, since the server could not apply anything to the stored object.
    pub unmergeable: usize,
    /// How often tenon gave each code.
    pub codes: BTreeMap<&'static str, usize>,
    pub disagreements: Vec<String>,
}

impl Tally {
    pub fn and(mut self, other: Self) -> Self {
        self.accepted += other.accepted;
        self.refused += other.refused;
        self.updates += other.updates;
        self.unmergeable += other.unmergeable;
        other.codes.into_iter().for_each(|(code, count)| *self.codes.entry(code).or_default() += count);
        self.disagreements.extend(other.disagreements);
        self
    }
}

pub struct Trials<'a> {
    pub server: &'a ApiServer,
    pub kind: &'a Kind,
    pub random: Random,
    pub tally: &'a mut Tally,
}

impl Trials<'_> {
    /// New objects, created or applied.
    pub fn create(&mut self, count: usize) {
        for _ in 0..count {
            let object = self.generate("new");
            let object = self.mutated(object);
            // Apply needs a name for its URL; Crossplane makes one up before it applies.
            let is_applied = !object.name().is_empty() && self.random.percent(45);
            self.try_write(&object, None, if is_applied { Write::Apply } else { Write::Create });
        }
    }

    /// Stores an object, perhaps a broken one through a `lax_version`, and tries changes to it.
    pub fn update(&mut self, count: usize, lax_version: Option<&str>) {
        let Some(old) = self.store(lax_version) else { return };
        let has_status = self.kind.version["subresources"].get("status").is_some();
        for _ in 0..count {
            let write = *self
                .random
                .pick(&[Write::Create, Write::Apply, Write::Status][..2 + usize::from(has_status)]);
            let mut object = if self.random.percent(60) { old.clone() } else { self.generate("") };
            object.insert("metadata", Map::new());
            if write == Write::Status && self.random.percent(80) {
                object.remove("spec");
            }
            let mut object = self.mutated(object);
            object.child("metadata").insert("name", old.name());
            if write == Write::Create {
                object.child("metadata").insert("resourceVersion", old.metadata()["resourceVersion"].clone());
            }

            self.try_write(&object, Some(&old), write);
        }
    }

    fn store(&mut self, lax_version: Option<&str>) -> Option<Map> {
        let name = format!("old-{}", self.random.below(1 << 30));
        let mut object = self.generate(&name);
        if let Some(version) = lax_version {
            object = self.mutated(object);
            object.insert("metadata", map! { "name" => name });
            object.insert("apiVersion", format!("{}/{version}", self.kind.crd.group()));
        }
        let stored = self.kind.send(self.server, &object, Write::Create, false, "");
        let mut stored = stored.body.as_map().filter(|_| stored.status == 201)?.clone();
        stored.insert("apiVersion", self.kind.api_version());
        Some(stored)
    }

    /// An object that is most likely valid. tenon only steers here: the server is the judge.
    fn generate(&mut self, name: &str) -> Map {
        let attempts = *self.random.pick(&[1, 8, 8]);
        let (kind, mut object) = (self.kind, Map::new());
        for _ in 0..attempts {
            object =
                Generator { random: &mut self.random, room: 30 }.value(kind.schema(), 0).make_map().clone();
            object.insert("apiVersion", kind.api_version());
            object.insert("kind", kind.crd.kind());
            object.insert("metadata", map! { "name" => "new", "namespace" => "default" });
            if kind.crd.admit(&object, None, Write::Create).is_accepted() {
                break;
            }
        }
        object.child("metadata").insert("name", name);
        object
    }

    fn mutated(&mut self, mut object: Map) -> Map {
        for _ in 0..*self.random.pick(&[0, 1, 1, 1, 2]) {
            mutate(&mut object, &mut self.random);
        }
        object
    }

    fn try_write(&mut self, object: &Map, old: Option<&Map>, write: Write) {
        let ours = self.kind.crd.admit(object, old, write);
        let theirs = self.kind.send(self.server, object, write, old.is_some(), "&dryRun=All");
        // See "Validation" in docs/compatibility.md: the old object is not held to the schema.
        if theirs.body["message"].text().starts_with("failed to create typed live object") {
            self.tally.unmergeable += 1;
            return;
        }
        self.tally.updates += usize::from(old.is_some());
        *(if theirs.status < 300 { &mut self.tally.accepted } else { &mut self.tally.refused }) += 1;
        ours.violations
            .iter()
            .for_each(|violation| *self.tally.codes.entry(violation.code).or_default() += 1);
        // An object of another version comes back pruned by the stored one's schema as well.
        if let Err(difference) = compare(&ours, &theirs, self.kind.version["storage"] == Value::Bool(true)) {
            let show = |object: &Map| {
                let mut object = object.clone();
                object.child("metadata").remove("managedFields");
                json::to_string(&object.into())
            };
            let messages: Vec<_> = ours.violations.iter().map(|violation| &violation.message).collect();
            self.tally.disagreements.push(format!(
                "{write:?} of {}: {difference}\n  tenon:  {messages:?}\n  server: {} {}\n  object: {}\n  old:    {}",
                object.kind(),
                theirs.status,
                theirs.body["message"].text(),
                show(object),
                old.map(show).unwrap_or_default(),
            ));
        }
    }
}
