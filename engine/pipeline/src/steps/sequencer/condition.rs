//! What a rule's CEL condition sees: the request's own protobuf messages.

use tenon_schema::cel::{Declarations, Message, Predicate, ProtoType, Work};
use tenon_value::go::base64;
use tenon_value::{Map, Value};

use super::compiled::{Fault, Weighed};
use crate::protocol::{Ready, Request, Resource, State};

static RESOURCE: Message = Message {
    name: "apiextensions.fn.proto.v1.Resource",
    fields: &[
        ("resource", ProtoType::Struct),
        ("connection_details", ProtoType::Map(&ProtoType::Bytes)),
        ("ready", ProtoType::Enum),
    ],
};

static STATE: Message = Message {
    name: "apiextensions.fn.proto.v1.State",
    fields: &[
        ("composite", ProtoType::Message(&RESOURCE)),
        ("resources", ProtoType::Map(&ProtoType::Message(&RESOURCE))),
    ],
};

pub static DECLARATIONS: Declarations = Declarations {
    variables: &[
        ("observed", ProtoType::Message(&STATE)),
        ("desired", ProtoType::Message(&STATE)),
        ("context", ProtoType::Struct),
    ],
    messages: &[&STATE, &RESOURCE],
    constants: &[
        ("apiextensions.fn.proto.v1.Ready.READY_UNSPECIFIED", Ready::Unspecified as i64),
        ("apiextensions.fn.proto.v1.Ready.READY_TRUE", Ready::True as i64),
        ("apiextensions.fn.proto.v1.Ready.READY_FALSE", Ready::False as i64),
        ("google.protobuf.NullValue.NULL_VALUE", 0),
    ],
};

/// Evaluates the conditions of one call. They see the resources that earlier rules held back.
pub struct Conditions<'r> {
    request: &'r Request,
    /// Built for the first condition, since most inputs have none.
    variables: Option<[Value; 3]>,
    is_composite_unready: bool,
    work: Work,
}

impl<'r> Conditions<'r> {
    pub fn new(request: &'r Request) -> Self {
        Self { request, variables: None, is_composite_unready: false, work: Work::default() }
    }

    /// The XR's readiness is the one change that upstream makes in the request itself.
    pub fn see_composite_unready(&mut self) {
        self.is_composite_unready = true;
    }

    pub fn holds(&mut self, condition: &Weighed<Predicate>) -> Result<bool, Fault> {
        let Request { observed, desired, context, .. } = self.request;
        let [observed, desired, context] = self.variables.get_or_insert_with(|| {
            [observed.as_ref().map(state), desired.as_ref().map(state), context.clone()]
                .map(|message| message.unwrap_or_default().into())
        });
        if self.is_composite_unready {
            desired.make_map().child("composite").insert("ready", Ready::False as i64);
        }
        condition.0.holds(&[observed, desired, context], &mut self.work).map_err(|error| {
            let message = format!("the condition has no value: {error}");
            if error.is_limit() { Fault::Limit(message) } else { Fault::Failed(message) }
        })
    }
}

fn state(state: &State) -> Map {
    let resources = state.resources.iter().map(|(name, each)| (name.clone(), resource(each)));
    message([
        ("composite", state.composite.as_ref().map(resource)),
        ("resources", unless_empty(resources.collect())),
    ])
}

fn resource(resource: &Resource) -> Value {
    let details = resource.connection_details.0.iter();
    let details = details.map(|(key, bytes)| (key.clone(), base64::encode(bytes).into()));
    Value::Map(message([
        ("connection_details", unless_empty(details.collect())),
        ("ready", (resource.ready != Ready::Unspecified).then_some(Value::Int(resource.ready as i64))),
        ("resource", resource.object.clone().map(Value::Map)),
    ]))
}

fn unless_empty(map: Map) -> Option<Value> {
    (!map.is_empty()).then_some(Value::Map(map))
}

fn message<const N: usize>(fields: [(&str, Option<Value>); N]) -> Map {
    fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect()
}
