use std::collections::BTreeMap;
use std::fmt;

use crate::wire::{self, Bytes, Writer};
use crate::{Map, Str};

/// An XR and its composed resources.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// The XR.
    pub composite: Option<Resource>,
    /// The composed resources, by their names in the Composition.
    pub resources: BTreeMap<Str, Resource>,
    unknown: Vec<Bytes>,
}

/// One object, and what Crossplane knows of it besides. `Debug` leaves out the connection details.
#[derive(Clone, Default, PartialEq)]
pub struct Resource {
    /// The object.
    pub object: Map,
    /// Whether a step has found it ready, if any has said.
    pub ready: Option<bool>,
    /// In the order that they were set; the last of a key counts.
    connection_details: Vec<(Str, Vec<u8>)>,
    unknown: Vec<Bytes>,
}

impl State {
    pub(crate) fn decode(bytes: Bytes) -> Self {
        let mut state = Self::default();
        for field in wire::fields(bytes) {
            match field.number {
                1 => state.composite = Some(Resource::decode(field.bytes)),
                2 => {
                    let (name, resource) = wire::entry(field.bytes);
                    state.resources.insert(name.into(), Resource::decode(resource));
                }
                _ => state.unknown.push(field.whole),
            }
        }
        state
    }

    pub(crate) fn encode(&self, out: &mut Writer) {
        if let Some(composite) = &self.composite {
            out.message(1, |out| composite.encode(out));
        }
        self.resources.iter().for_each(|(name, resource)| out.entry(2, name, |out| resource.encode(out)));
        self.unknown.iter().for_each(|field| out.raw(field));
    }
}

impl Resource {
    /// One of its connection details.
    pub fn connection_detail(&self, key: &str) -> Option<&[u8]> {
        self.connection_details.iter().rfind(|(known, _)| known == key).map(|(_, value)| &**value)
    }

    /// Sets a connection detail.
    pub fn set_connection_detail(&mut self, key: impl Into<Str>, value: impl Into<Vec<u8>>) {
        self.connection_details.push((key.into(), value.into()));
    }

    pub(crate) fn decode(bytes: Bytes) -> Self {
        let mut resource = Self::default();
        for field in wire::fields(bytes) {
            match (field.number, field.integer) {
                (1, _) => resource.object = Map::encoded(field.bytes),
                (2, _) => {
                    let (key, value) = wire::entry(field.bytes);
                    resource.set_connection_detail(key, value);
                }
                (3, 1 | 2) => resource.ready = Some(field.integer == 1),
                _ => resource.unknown.push(field.whole),
            }
        }
        resource
    }

    fn encode(&self, out: &mut Writer) {
        // First, so that a readiness which the function sets wins over one of a number that we do not know.
        self.unknown.iter().for_each(|field| out.raw(field));
        out.message(1, |out| self.object.encode(out));
        self.connection_details.iter().for_each(|(key, value)| out.entry(2, key, |out| out.raw(value)));
        if let Some(ready) = self.ready {
            out.integer(3, if ready { 1 } else { 2 });
        }
    }
}

impl From<Map> for Resource {
    fn from(object: Map) -> Self {
        Self { object, ..Self::default() }
    }
}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resource").field("object", &self.object).field("ready", &self.ready).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A state with keys out of order, and with fields that no version of the protocol has yet.
    fn from_the_future(size: f64) -> Bytes {
        let mut out = Writer::default();
        out.entry(2, "bucket", |out| {
            out.text(9, "new in a resource");
            out.message(1, |out| {
                out.entry(1, "size", |out| out.double(2, size));
                out.entry(1, "spec", |out| {
                    out.message(5, |out| {
                        out.entry(1, "z", |out| out.integer(1, 0));
                        out.entry(1, "a", |out| out.text(77, "a new kind of value"));
                    });
                });
            });
            out.entry(2, "password", |out| out.raw(b"\xff\0"));
            out.integer(3, 2);
        });
        out.integer(8, 300);
        out.0.leak()
    }

    #[test]
    fn all_but_what_was_changed_is_written_as_it_came() {
        let mut state = State::decode(from_the_future(1.0));
        let bucket = state.resources.get_mut("bucket").unwrap();
        assert!(bucket.object["spec"]["z"].is_null());
        assert_eq!((bucket.ready, bucket.connection_detail("password")), (Some(false), Some(&b"\xff\0"[..])));
        bucket.object.insert("size", 2.5);
        let mut out = Writer::default();
        state.encode(&mut out);
        assert_eq!(out.0, from_the_future(2.5));
    }
}
