//! function-go-templating's own functions for reading the request. Each gives a copy, or nil.

use tenon_value::go::base64;
use tenon_value::{Path, Segment};

use super::binding::Table;
use super::condition::Condition;
use super::json::round_trip;
use crate::data::{Dict, Element, List, Text, Val};
use crate::error::{Outcome, or_else};

pub fn register(table: &mut Table) {
    table.add("setResourceNameAnnotation", |name: Text| {
        [b"gotemplating.fn.crossplane.io/composition-resource-name: ", &*name].concat()
    });
    table.add("getResourceCondition", |kind: Text, resource: Dict| {
        Val::object(Condition::find(kind, &resource))
    });
    table.add("getCompositeResource", |request: Dict| map_at(&request, "observed.composite.resource"));
    table.add("getComposedResource", |request: Dict, name: Text| {
        map_at(&request, &format!("observed.resources[{}]resource", name.lossy()))
    });
    table.add("getComposedConnectionDetails", |request: Dict, name: Text| {
        map_at(&request, &format!("observed.resources[{}]connectionDetails", name.lossy()))
    });
    table.add("getExtraResources", |request: Dict, name: Text| {
        items_at(&request, &["requiredResources", "extraResources"], &name)
    });
    table.add("getExtraResourcesFromContext", |request: Dict, name: Text| {
        items_at(&request, &["context[apiextensions.crossplane.io/extra-resources]"], &name)
    });
    table.add("getCredentialData", credential_data);
}

/// Upstream splices names into a field path, so a name such as `7` or `a[b]` finds nothing.
fn copy_at(request: &Dict, path: &str) -> Outcome<Val> {
    let step = |value: Val, segment: &Segment| match (value, segment) {
        (Val::Dict(dict), Segment::Field(name)) if dict.element() == Element::Any => {
            dict.get(name.as_bytes())
        }
        (Val::List(list), Segment::Index(index)) if list.element() == Element::Any => {
            list.get(*index).cloned()
        }
        _ => None,
    };
    let found = path
        .parse::<Path>()
        .ok()
        .and_then(|path| path.segments().iter().try_fold(request.clone().into(), step));
    found.map_or(Ok(Val::Missing), |value| or_else(round_trip(&value), Val::Missing))
}

fn map_at(request: &Dict, path: &str) -> Outcome<Dict> {
    Ok(if let Val::Dict(dict) = copy_at(request, path)? { dict } else { Dict::nil(Element::Any) })
}

fn items_at(request: &Dict, places: &[&str], name: &Text) -> Outcome<List> {
    for place in places {
        match copy_at(request, &format!("{place}[{}].items", name.lossy()))? {
            Val::List(items) => return Ok(items),
            Val::Nil => break,
            _ => {}
        }
    }
    Ok(List::nil(Element::Any))
}

fn credential_data(request: Dict, name: Text) -> Outcome<Dict> {
    let data =
        [b"credentials", &*name, b"credentialData", b"data"].iter().try_fold(request.clone(), |dict, key| {
            if let Val::Dict(inner) = dict.get(key)? { Some(inner) } else { None }
        });
    let Some(data) = data.filter(|_| is_still_a_request(&request)) else {
        return Ok(Dict::nil(Element::Bytes));
    };
    let mut entries = Vec::new();
    for (key, encoded) in data.entries() {
        match encoded.as_text().map(|text| base64::decode(text)) {
            Some(Ok(bytes)) => entries.push((key, List::of_bytes(&bytes)?.into())),
            _ => return Ok(Dict::nil(Element::Bytes)),
        }
    }
    Ok(Dict::new(Element::Bytes, entries))
}

/// Upstream turns the whole map back into a request, which fails once a template has added a key to it.
fn is_still_a_request(request: &Dict) -> bool {
    let has_only = |value: Option<Val>, known: &str| match value {
        Some(Val::Dict(dict)) => {
            dict.entries().iter().all(|(key, _)| known.split(' ').any(|k| k.as_bytes() == &**key))
        }
        other => other.is_none_or(|value| value.is_nil()),
    };
    let fields =
        "meta observed desired input context extraResources credentials requiredResources requiredSchemas";
    has_only(Some(request.clone().into()), fields)
        && has_only(request.get(b"meta"), "tag capabilities")
        && has_only(request.get(b"observed"), "composite resources")
        && has_only(request.get(b"desired"), "composite resources")
}
