use std::cell::OnceCell;

use serde::Deserialize;

use crate::wire::{self, Bytes};
use crate::{Map, Resource, Result, State, Value};

/// What a function is called with.
pub struct Request {
    bytes: Bytes,
    input: Map,
    context: Map,
    xr: Map,
    observed: OnceCell<State>,
    no_config: Value,
}

impl Request {
    pub(crate) fn decode(bytes: Bytes) -> Self {
        Self {
            bytes,
            input: Map::encoded(wire::field(bytes, 4)),
            context: Map::encoded(wire::field(bytes, 5)),
            xr: Resource::decode(wire::field(wire::field(bytes, 2), 1)).object,
            observed: OnceCell::new(),
            no_config: Map::default().into(),
        }
    }

    /// The `config` of the step's input, as a type. An absent one is read as an empty map.
    pub fn config<'r, T: Deserialize<'r>>(&'r self) -> Result<T> {
        let config = self.input.get("config").filter(|config| !config.is_null());
        T::deserialize(config.unwrap_or(&self.no_config)).map_err(|error| error.within("config"))
    }

    /// The step's whole input.
    pub fn input(&self) -> &Map {
        &self.input
    }

    /// The observed XR.
    pub fn xr(&self) -> &Map {
        &self.xr
    }

    /// The XR and its composed resources as they are.
    pub fn observed(&self) -> &State {
        self.observed.get_or_init(|| State::decode(wire::field(self.bytes, 2)))
    }

    /// What earlier steps passed on.
    pub fn context(&self) -> &Map {
        &self.context
    }

    /// What was found for a [requirement](crate::Response::require); `None` until Crossplane has looked.
    pub fn required(&self, name: &str) -> Option<Vec<Map>> {
        let found = self.entry(8, name).or_else(|| self.entry(6, name))?;
        Some(wire::repeated(found, 1).map(|resource| Resource::decode(resource).object).collect())
    }

    /// A key of one of the step's credentials.
    pub fn credential(&self, name: &str, key: &str) -> Option<&[u8]> {
        find_entry(wire::field(self.entry(7, name)?, 1), 1, key)
    }

    pub(crate) fn tag(&self) -> &'static str {
        wire::text(wire::field(wire::field(self.bytes, 1), 1))
    }

    pub(crate) fn desired(&self) -> State {
        State::decode(wire::field(self.bytes, 3))
    }

    fn entry(&self, number: u64, name: &str) -> Option<Bytes> {
        find_entry(self.bytes, number, name)
    }
}

fn find_entry(message: Bytes, number: u64, key: &str) -> Option<Bytes> {
    let entries = wire::repeated(message, number).map(wire::entry);
    entries.filter(|(known, _)| *known == key).last().map(|(_, value)| value)
}
