//! Reads what a guest returned, trusting none of it.

use bytes::Bytes;
use tenon_value::protobuf::{Decoder, Field, Writer, fields};

use crate::protocol::{Request, Requirements, Response, State};

const META: u32 = 1;
/// The last field that a [`Response`] holds.
const CONDITIONS: u32 = 6;
const OUTPUT: u32 = 7;

pub struct Returned {
    pub response: Response,
    /// The fields that a [`Response`] has no place for, encoded.
    pub other_fields: Option<Bytes>,
    is_empty: bool,
}

impl Returned {
    /// Protobuf passes over what it does not know, so much garbage would do as an empty response. Not here.
    pub fn read(message: &Bytes, request: &Request, ttl: i64) -> Result<Self, String> {
        let (mut others, mut has_meta, mut has_known) = (Vec::new(), false, message.is_empty());
        for field in fields(message) {
            match field.map_err(|error| error.to_string())? {
                (number @ META..=CONDITIONS, Field::Bytes(_)) => {
                    (has_meta, has_known) = (has_meta || number == META, true);
                }
                (OUTPUT, field @ Field::Bytes(output)) => {
                    Decoder::new(message).map(output).map_err(|error| error.to_string())?;
                    has_known = true;
                    others.push((OUTPUT, field));
                }
                (number @ ..=OUTPUT, _) => return Err(format!("its field {number} is not a message")),
                other => others.push(other),
            }
        }
        if !has_known {
            return Err("it has none of the fields of one".into());
        }
        let mut response = Response::decode(message).map_err(|error| error.to_string())?;
        response.tag = request.meta.as_ref().map(|meta| meta.tag.clone()).unwrap_or_default();
        response.ttl = response.ttl.or((!has_meta).then_some(ttl));
        Ok(Self {
            response,
            other_fields: (!others.is_empty()).then(|| encode(&others)),
            is_empty: message.is_empty(),
        })
    }

    /// Whether it would delete resources by saying nothing of them. An empty `desired` says that it means to.
    pub fn forgets_resources(&self, request: &Request) -> bool {
        let has_resources =
            |state: &Option<State>| state.as_ref().is_some_and(|state| !state.resources.is_empty());
        let Response { desired, requirements, .. } = &self.response;
        let is_final = !requirements.as_ref().is_some_and(|asked| is_unanswered(asked, request));
        desired.is_none()
            && self.response.fatal().is_none()
            && is_final
            && (has_resources(&request.desired) || (self.is_empty && has_resources(&request.observed)))
    }
}

/// Crossplane calls a step again with what it requires, and uses only the last response.
fn is_unanswered(asked: &Requirements, request: &Request) -> bool {
    asked.resources.keys().any(|name| !request.required_resources.contains_key(name))
        || asked.extra_resources.keys().any(|name| !request.extra_resources.contains_key(name))
        || asked.schemas.keys().any(|name| !request.required_schemas.contains_key(name))
}

fn encode(fields: &[(u32, Field<'_>)]) -> Bytes {
    let mut writer = Writer::default();
    for &(number, field) in fields.iter().rev() {
        match field {
            Field::Bytes(bytes) => writer.bytes(number, bytes),
            Field::Varint(value) => writer.varint(number, value),
            _ => {}
        }
    }
    writer.finish()
}
