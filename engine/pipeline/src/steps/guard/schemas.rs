//! Holds desired resources against the schemas that Crossplane reads from the API server's OpenAPI documents.

use std::collections::BTreeMap;
use std::time::Instant;

use tenon_schema::{Crd, Violation, Write};
use tenon_value::{Diagnostic, Manifest, Map, Object, Origin, Path, Severity, Source, Str, Value, map};

use super::input::Schemas;
use super::{Change, Verdict, listed};
use crate::protocol::{Capability, Request, Requirements, Response, SchemaSelector};

const REQUIRED_SCHEMAS: Capability = Capability(5);

const UNSUPPORTED: &str = "it cannot be validated, since this Crossplane gives functions no schemas: \
                           upgrade to 2.2 or later, or turn `schemas.validate` off";

fn key(object: &Map) -> Str {
    format!("{}/{}", object.api_version(), object.kind()).into()
}

fn has_type(object: &Map) -> bool {
    !object.api_version().is_empty() && !object.kind().is_empty()
}

pub fn requirements(change: &Change<'_>) -> Option<Requirements> {
    let selector = |object: &&Map| {
        (key(object), SchemaSelector { api_version: object.api_version().into(), kind: object.kind().into() })
    };
    let schemas: BTreeMap<_, _> = change.desired.values().filter(|it| has_type(it)).map(selector).collect();
    (!schemas.is_empty()).then(|| Requirements { schemas, ..Requirements::default() })
}

/// Whether Crossplane will call again, with schemas that the request lacks.
pub fn will_be_supplied(request: &Request, response: &Response) -> bool {
    let mut asked = response.requirements.iter().flat_map(|asked| asked.schemas.keys());
    request.meta.as_ref().is_some_and(|meta| meta.capabilities.contains(&REQUIRED_SCHEMAS))
        && asked.any(|key| !request.required_schemas.contains_key(key))
}

pub fn check(
    settings: &Schemas,
    request: &Request,
    change: &Change<'_>,
    deadline: Option<Instant>,
    verdict: &mut Verdict,
) -> Result<(), Diagnostic> {
    if change.desired.values().any(|it| has_type(it) && !request.required_schemas.contains_key(&key(it))) {
        verdict.violations.push(UNSUPPORTED.to_owned());
        return Ok(());
    }
    let (mut definitions, mut unchecked) = (BTreeMap::new(), Vec::new());
    for (name, object) in &change.desired {
        if deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(Diagnostic::error("limit", "the time ran out while the guard validated resources"));
        }
        if !has_type(object) {
            verdict.violations.push(format!("`{name}` lacks `apiVersion` or `kind`"));
            continue;
        }
        let Some(Some(schema)) = request.required_schemas.get(&key(object)) else {
            let fault =
                format!("there is no schema for `{name}` ({} {})", object.api_version(), object.kind());
            (if settings.allow_unknown_kinds { &mut unchecked } else { &mut verdict.violations }).push(fault);
            continue;
        };
        match definitions.entry(key(object)).or_insert_with(|| definition(object, schema)) {
            Ok(crd) => {
                let found: Vec<_> = violations(crd, object, change.existing(name, object)).collect();
                let describe = |violation| describe(name, violation);
                verdict
                    .violations
                    .extend(found.iter().filter(|it| it.severity == Severity::Error).map(describe));
                unchecked.extend(found.iter().filter(|it| it.code == "not-checked").map(describe));
            }
            Err(error) => {
                verdict.violations.push(format!("the schema of `{name}` is unusable: {}", error.message))
            }
        }
    }
    if !unchecked.is_empty() {
        let message = format!("not all was validated: {}", listed(unchecked, "; "));
        verdict.warnings.push(("not-checked", &["schemas"], message));
    }
    Ok(())
}

fn describe(name: &str, violation: &Violation) -> String {
    let help = violation.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
    format!("in `{name}`, {}{help}", violation.message)
}

/// What the API server would say when Crossplane applies the object, having named it.
fn violations(crd: &Crd, object: &Map, existing: Option<&Map>) -> impl Iterator<Item = Violation> {
    let mut object = object.clone();
    let is_nameless = object.name().is_empty();
    let metadata = object.child("metadata");
    match existing {
        Some(existing) => {
            metadata.insert("name", existing.name());
            metadata.insert("namespace", existing.namespace());
        }
        None if is_nameless => metadata.insert("name", "generated"),
        None => {}
    }
    // What is wrong in a status that was only observed is no fault of this write.
    let (status, has_status) = (Path::of(&["status"]), object.contains_key("status"));
    let violations = crd.admit(&object, existing, Write::Apply).violations.into_iter();
    violations.filter(move |each| has_status || !each.path.segments().starts_with(status.segments()))
}

/// A definition of the object's kind that has this schema.
fn definition(object: &Map, published: &Map) -> Result<Crd, Diagnostic> {
    let (group, kind) = (object.group(), object.kind());
    let version = object.api_version().rsplit('/').next().unwrap_or_default();
    let built_in = tenon_schema::built_in(group, kind);
    let mut schema = published.clone();
    schema.child("properties").remove("metadata");
    restore(&mut schema, built_in.is_some());
    if let Some(known) = built_in {
        return Ok(Crd::built_in(
            group,
            kind,
            known.is_namespaced(),
            vec![(version.to_owned(), schema.into())],
        ));
    }
    let version = map! {
        "name" => version, "served" => true,
        "schema" => map! { "openAPIV3Schema" => schema }, "subresources" => map! { "status" => Map::new() },
    };
    let spec = map! {
        "group" => group, "names" => map! { "kind" => kind }, "scope" => "Namespaced",
        "versions" => Value::from_iter([version]),
    };
    let object = map! { "apiVersion" => "apiextensions.k8s.io/v1", "spec" => spec };
    Crd::new(Manifest { object, origin: Origin::new(&Source::new(kind, ""), 0..0) })
}

/// Undoes what publishing did to a schema: it spells out `metadata`, and does not mark the free-form objects of
/// built-in kinds.
fn restore(schema: &mut Map, is_built_in: bool) {
    if schema["x-kubernetes-embedded-resource"] == Value::Bool(true) && schema.contains_key("properties") {
        schema.child("properties").remove("metadata");
    }
    let has_fields = schema.contains_key("properties") || schema.contains_key("additionalProperties");
    if is_built_in && !has_fields && schema["type"].text() == "object" {
        schema.insert("x-kubernetes-preserve-unknown-fields", true);
    }
    let restore_value = |value: &mut Value| {
        if let Value::Map(inner) = value {
            restore(inner, is_built_in);
        }
    };
    for (key, inner) in schema.iter_mut() {
        match (key.as_str(), inner) {
            ("items" | "additionalProperties", inner) => restore_value(inner),
            ("properties", Value::Map(all)) => all.iter_mut().for_each(|(_, each)| restore_value(each)),
            _ => {}
        }
    }
}
