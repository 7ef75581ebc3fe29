//! Requests from, and responses to, protobuf's JSON form.

use std::collections::BTreeMap;

use tenon_pipeline::protocol::{
    Capability, ConditionStatus, FunctionCondition, Match, Ready, Request, RequestMeta, Resource,
    ResourceSelector, Response, SecretData, State, Target,
};
use tenon_value::go::base64;
use tenon_value::{Str, Value, map};

pub fn request(json: &Value) -> Request {
    let groups = |json: &Value| by_name(json, |group| group["items"].items().iter().map(resource).collect());
    let capability =
        |name: &Value| Capability::all().into_iter().find(|each| each.name().as_deref() == name.as_str());
    Request {
        meta: json.get("meta").map(|meta| RequestMeta {
            tag: meta["tag"].text().into(),
            capabilities: meta["capabilities"].items().iter().filter_map(capability).collect(),
        }),
        observed: json.get("observed").map(state),
        desired: json.get("desired").map(state),
        input: json["input"].as_map().cloned(),
        context: json["context"].as_map().cloned(),
        extra_resources: groups(&json["extraResources"]),
        required_resources: groups(&json["requiredResources"]),
        credentials: by_name(&json["credentials"], |each| {
            each.get("credentialData").map(|data| secret(&data["data"]))
        }),
        required_schemas: by_name(&json["requiredSchemas"], |schema| schema["openapiV3"].as_map().cloned()),
    }
}

fn by_name<T>(json: &Value, read: impl Fn(&Value) -> T) -> BTreeMap<Str, T> {
    json.entries().map(|(name, each)| (name.clone(), read(each))).collect()
}

fn state(json: &Value) -> State {
    State { composite: json.get("composite").map(resource), resources: by_name(&json["resources"], resource) }
}

fn resource(json: &Value) -> Resource {
    let ready = match json["ready"].text() {
        "READY_TRUE" => Ready::True,
        "READY_FALSE" => Ready::False,
        _ => Ready::Unspecified,
    };
    Resource {
        object: json["resource"].as_map().cloned(),
        connection_details: secret(&json["connectionDetails"]),
        ready,
    }
}

fn secret(json: &Value) -> SecretData {
    SecretData(by_name(json, |value| base64::decode(value.text().as_bytes()).expect("bytes are base64")))
}

pub fn response(response: &Response) -> Value {
    assert!(response.results.is_empty(), "no built-in step has results to compare");
    let selectors = |all: &BTreeMap<Str, ResourceSelector>| {
        (!all.is_empty())
            .then(|| Value::Map(all.iter().map(|(name, each)| (name.clone(), selector(each))).collect()))
    };
    let requirements = response.requirements.as_ref().map(|requirements| {
        message([
            ("extraResources", selectors(&requirements.extra_resources)),
            ("resources", selectors(&requirements.resources)),
        ])
    });
    message([
        ("meta", Some(message([("tag", text(&response.tag)), ("ttl", response.ttl.map(duration))]))),
        ("desired", response.desired.as_ref().map(State::to_value)),
        ("context", response.context.clone().map(Value::Map)),
        ("requirements", requirements),
        (
            "conditions",
            (!response.conditions.is_empty()).then(|| response.conditions.iter().map(condition).collect()),
        ),
    ])
}

fn message<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    Value::Map(fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect())
}

fn text(text: &str) -> Option<Value> {
    (!text.is_empty()).then(|| text.into())
}

fn duration(nanoseconds: i64) -> Value {
    let (sign, size) = (if nanoseconds < 0 { "-" } else { "" }, nanoseconds.unsigned_abs());
    let fraction = format!(".{:09}", size % 1_000_000_000);
    format!("{sign}{}{}s", size / 1_000_000_000, fraction.trim_end_matches("000").trim_end_matches('.'))
        .into()
}

fn selector(selector: &ResourceSelector) -> Value {
    let matching = match &selector.matching {
        Match::Name(name) => ("matchName", Some(name.clone().into())),
        Match::Labels(labels) if labels.is_empty() => ("matchLabels", Some(labels.clone().into())),
        Match::Labels(labels) => ("matchLabels", Some(map! { "labels" => labels.clone() }.into())),
    };
    let namespace = selector.namespace.clone().map(Value::from);
    message([
        ("apiVersion", text(&selector.api_version)),
        ("kind", text(&selector.kind)),
        matching,
        ("namespace", namespace),
    ])
}

fn condition(condition: &FunctionCondition) -> Value {
    let status = match condition.status {
        ConditionStatus::True => "STATUS_CONDITION_TRUE",
        ConditionStatus::False => "STATUS_CONDITION_FALSE",
        ConditionStatus::Unknown => "STATUS_CONDITION_UNKNOWN",
    };
    let target = condition.target.map(|target| match target {
        Target::Composite => "TARGET_COMPOSITE".into(),
        Target::CompositeAndClaim => "TARGET_COMPOSITE_AND_CLAIM".into(),
    });
    message([
        ("type", text(&condition.kind)),
        ("status", text(status)),
        ("reason", text(&condition.reason)),
        ("message", condition.message.clone().map(Value::from)),
        ("target", target),
    ])
}
