//! Which patches a resource has once its patch sets are put in, and where each was written.

use std::collections::BTreeMap;

use tenon_value::{Map, Path, Value};

use super::fault::{Cause, Fault, Outcome, each};
use super::input::{Input, Patch};
use super::patch::{Document, Kind, Source, Written};
use super::work::Work;

/// A patch's place in the input.
#[derive(Clone, Copy)]
pub struct Place {
    owner: Owner,
    index: usize,
}

#[derive(Clone, Copy)]
enum Owner {
    Environment,
    Resource(usize),
    Set(usize),
}

impl Place {
    pub fn path(self) -> Path {
        let owner = match self.owner {
            Owner::Environment => Path::of(&["environment"]),
            Owner::Resource(index) => Path::of(&["resources"]).index(index),
            Owner::Set(index) => Path::of(&["patchSets"]).index(index),
        };
        owner.field("patches").index(self.index)
    }
}

#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub patch: &'a Patch<'a>,
    /// The same as the input has it.
    pub text: &'a Value,
    pub place: Place,
}

impl Placed<'_> {
    pub fn apply(
        self,
        source: Source,
        documents: (&Document, &mut Document),
        work: &mut Work,
    ) -> Outcome<Written> {
        let place = |fault: Fault| match fault.cause {
            // Most patches are optional and many find nothing, and nobody asks where those are.
            Cause::Missing if self.patch.is_optional() => fault,
            _ => fault.inside(&self.place.path()),
        };
        work.part(place, |work| self.patch.apply(source, self.text, documents, work))
    }
}

pub struct Plan<'a> {
    pub input: &'a Input<'a>,
    pub text: &'a Map,
    /// Of two sets with one name, the last counts.
    sets: BTreeMap<&'a str, usize>,
}

impl<'a> Plan<'a> {
    pub fn new(input: &'a Input<'a>, text: &'a Map) -> Outcome<Self> {
        let sets: BTreeMap<_, _> =
            input.patch_sets.iter().enumerate().map(|(at, set)| (set.name, at)).collect();
        each("resources", &input.resources, |template| {
            each("patches", &template.patches, |patch| match set_name(patch) {
                Some(name) if !sets.contains_key(name) => {
                    let fault =
                        Fault::invalid(format!("there is no patch set `{name}`")).under("patchSetName");
                    Err(fault.suggest(name, sets.keys().copied()))
                }
                _ => Ok(()),
            })
        })?;
        Ok(Self { input, text, sets })
    }

    pub fn of_environment(&self) -> impl Iterator<Item = Placed<'a>> + use<'a> {
        self.owned_by(Owner::Environment)
    }

    pub fn of_resource(&self, index: usize) -> impl Iterator<Item = Placed<'a>> {
        self.owned_by(Owner::Resource(index)).flat_map(|placed| {
            let set = set_name(placed.patch).map(|name| self.owned_by(Owner::Set(self.sets[name])));
            set.is_none().then_some(placed).into_iter().chain(set.into_iter().flatten())
        })
    }

    fn owned_by(&self, owner: Owner) -> impl Iterator<Item = Placed<'a>> + use<'a> {
        let (input, text) = (self.input, self.text);
        let (patches, text) = match owner {
            Owner::Environment => (&input.environment.patches, &text["environment"]),
            Owner::Resource(at) => (&input.resources[at].patches, &text["resources"].items()[at]),
            Owner::Set(at) => (&input.patch_sets[at].patches, &text["patchSets"].items()[at]),
        };
        let both = patches.iter().zip(text["patches"].items()).enumerate();
        both.map(move |(index, (patch, text))| Placed { patch, text, place: Place { owner, index } })
    }
}

fn set_name<'a>(patch: &Patch<'a>) -> Option<&'a str> {
    patch.patch_set_name.filter(|_| matches!(patch.kind(), Ok(Kind::Set)))
}
