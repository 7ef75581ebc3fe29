//! A request as templates see it: protobuf's JSON form, which leaves out whatever is empty.
//!
//! Only the frame is built here. The objects inside it are shared with the request.

use std::collections::BTreeMap;

use tenon_value::go::base64;
use tenon_value::{Map, Str, Value};

use super::{Ready, Request, Resource, SecretData, State};

impl Request {
    /// The request in protobuf's JSON form.
    pub fn to_value(&self) -> Value {
        let meta = self.meta.as_ref().map(|meta| {
            let capabilities = meta
                .capabilities
                .iter()
                .map(|each| each.name().map_or(Value::Int(each.0.into()), Value::from));
            message([
                ("capabilities", (!meta.capabilities.is_empty()).then(|| capabilities.collect())),
                ("tag", (!meta.tag.is_empty()).then(|| meta.tag.clone().into())),
            ])
        });
        let credentials = |data: &Option<SecretData>| {
            message([("credentialData", data.as_ref().map(|data| message([("data", data.to_value())])))])
        };
        let schema = |schema: &Option<Map>| message([("openapiV3", schema.clone().map(Value::Map))]);
        message([
            ("context", self.context.clone().map(Value::Map)),
            ("credentials", by_name(&self.credentials, credentials)),
            ("desired", self.desired.as_ref().map(State::to_value)),
            ("extraResources", Resource::groups_to_value(&self.extra_resources)),
            ("input", self.input.clone().map(Value::Map)),
            ("meta", meta),
            ("observed", self.observed.as_ref().map(State::to_value)),
            ("requiredResources", Resource::groups_to_value(&self.required_resources)),
            ("requiredSchemas", by_name(&self.required_schemas, schema)),
        ])
    }
}

impl State {
    fn to_value(&self) -> Value {
        message([
            ("composite", self.composite.as_ref().map(Resource::to_value)),
            ("resources", by_name(&self.resources, Resource::to_value)),
        ])
    }
}

impl Resource {
    fn to_value(&self) -> Value {
        let ready = match self.ready {
            Ready::Unspecified => None,
            Ready::True => Some("READY_TRUE".into()),
            Ready::False => Some("READY_FALSE".into()),
        };
        message([
            ("connectionDetails", self.connection_details.to_value()),
            ("ready", ready),
            ("resource", self.object.clone().map(Value::Map)),
        ])
    }

    /// Lists of resources by name, in protobuf's JSON form; nothing if there are no lists.
    pub(crate) fn groups_to_value(groups: &BTreeMap<Str, Vec<Self>>) -> Option<Value> {
        by_name(groups, |items| {
            message([("items", (!items.is_empty()).then(|| items.iter().map(Self::to_value).collect()))])
        })
    }
}

impl SecretData {
    fn to_value(&self) -> Option<Value> {
        by_name(&self.0, |bytes| base64::encode(bytes).into())
    }
}

fn message<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    Value::Map(fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect())
}

fn by_name<T>(entries: &BTreeMap<Str, T>, to_value: impl Fn(&T) -> Value) -> Option<Value> {
    (!entries.is_empty())
        .then(|| Value::Map(entries.iter().map(|(name, each)| (name.clone(), to_value(each))).collect()))
}
