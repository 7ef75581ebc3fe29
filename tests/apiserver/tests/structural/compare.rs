//! Whether tenon and the server agree on one write.

use tenon_apiserver::Response;
use tenon_schema::{Admission, Violation};
use tenon_value::{Map, Segment, Severity, Value, json};

/// Compares the verdicts, then the stored objects or the fields at fault.
pub fn compare(ours: &Admission, theirs: &Response, compares_objects: bool) -> Result<(), String> {
    if let Some(unchecked) = ours.violations.iter().find(|violation| violation.code == "not-checked") {
        return Err(unchecked.message.clone());
    }
    match (ours.is_accepted(), theirs.body.as_map().filter(|_| theirs.status < 300)) {
        (true, Some(stored)) => {
            let is_deprecated =
                ours.violations.iter().any(|violation| violation.code == "deprecated-version");
            if is_deprecated != theirs.warnings.iter().any(|warning| warning.contains("is deprecated")) {
                return Err("only one warns of deprecation".to_owned());
            }
            let is_named = ours.object["metadata"].get("name").is_some();
            let [ours, theirs] = [&ours.object, stored].map(|object| without_generated(object, is_named));
            difference(&ours, &theirs, "").filter(|_| compares_objects).map_or(Ok(()), Err)
        }
        (false, None) => compare_fields(&ours.violations, theirs),
        (true, None) => Err("only the server refuses".to_owned()),
        (false, Some(_)) => Err("only tenon refuses".to_owned()),
    }
}

fn without_generated(object: &Map, is_named: bool) -> Value {
    let mut object = object.clone();
    let generated =
        ["creationTimestamp", "generation", "managedFields", "namespace", "resourceVersion", "uid"];
    for field in generated.into_iter().chain((!is_named).then_some("name")) {
        object.child("metadata").remove(field);
    }
    object.into()
}

fn difference(ours: &Value, theirs: &Value, at: &str) -> Option<String> {
    let inner =
        |(name, value): (&tenon_value::Str, _)| difference(value, theirs.get(name)?, &format!("{at}.{name}"));
    let whole = || format!("`{at}` is {} here and {} there", json::to_string(ours), json::to_string(theirs));
    (ours != theirs).then(|| ours.entries().find_map(inner).unwrap_or_else(whole))
}

/// Each field that the server names must be one of ours, or around or inside one. It stops at the first stage that
/// fails, so only after its last stage must each of ours be one of its too.
fn compare_fields(violations: &[Violation], theirs: &Response) -> Result<(), String> {
    let errors = violations.iter().filter(|violation| violation.severity == Severity::Error);
    let ours: Vec<_> = errors.map(dotted).collect();
    let causes = theirs.body["details"]["causes"].items().iter().map(|cause| cause["field"].text());
    let unknown = theirs.body["message"].text().split("unknown field \"").skip(1);
    let named: Vec<_> = causes
        .chain(unknown.filter_map(|rest| Some(rest.rsplit_once('"')?.0)))
        .map(|field| format!(".{field}.").replace("<nil>", "").replace('[', ".").replace(']', ""))
        .map(|field| comparable(&field))
        .collect();
    let lacks = |fields: &[String], field: &str| {
        !fields.iter().any(|other| other.starts_with(field) || field.starts_with(other.as_str()))
    };
    if let Some(missed) = named.iter().find(|field| lacks(&ours, field)) {
        return Err(format!("only the server faults `{missed}`"));
    }
    match ours.iter().find(|field| theirs.status == 422 && !named.is_empty() && lacks(&named, field)) {
        Some(extra) => Err(format!("only tenon faults `{extra}`")),
        None => Ok(()),
    }
}

fn dotted(violation: &Violation) -> String {
    let step = |segment: &Segment| match segment {
        Segment::Field(name) => format!("{name}."),
        Segment::Index(index) => format!("{index}."),
    };
    let steps: String = violation.path.segments().iter().map(step).collect();
    comparable(&format!(".{steps}"))
}

/// The server does not say which owner reference is wrong, and blames a bad `generateName` on the name too.
fn comparable(field: &str) -> String {
    let field = field.split_inclusive(".ownerReferences.").next().unwrap_or(field);
    field.replace("..", ".").replace(".generateName.", ".name.")
}
