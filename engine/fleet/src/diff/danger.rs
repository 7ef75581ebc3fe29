//! Which changes of a field are dangerous, and why.

use tenon_pipeline::{EXTERNAL_NAME, Schemas, wrapped_in};
use tenon_schema::Write;
use tenon_value::{Map, Object, Path, Segment, Severity, Value};

use super::Category;
use super::fields::Difference;
use super::immutable::ImmutableFields;

const MANIFEST: [&str; 3] = ["spec", "forProvider", "manifest"];

/// The rules that bear on one resource's update.
pub struct Rules<'r> {
    after: &'r Map,
    listed: &'r ImmutableFields,
    /// Where its schema's rules refuse the update, and what they say.
    refusals: Vec<(Path, String)>,
}

impl<'r> Rules<'r> {
    pub fn new(before: &Map, after: &'r Map, schemas: &dyn Schemas, listed: &'r ImmutableFields) -> Self {
        let mut refusals = refusals(before, after, schemas);
        if let Some((before, after)) = wrapped_in(before).zip(wrapped_in(after)) {
            let inner = self::refusals(&before, &after, schemas).into_iter();
            refusals.extend(inner.map(|(path, message)| (Path::of(&MANIFEST).join(&path), message)));
        }
        Self { after, listed, refusals }
    }

    /// For each difference, its category and why, if it is dangerous.
    pub fn judge(&self, differences: &[Difference]) -> Vec<Option<(Category, String)>> {
        let mut verdicts = Vec::from_iter(differences.iter().map(|each| {
            let listed = || self.listed_reason(&each.path).map(|reason| (Category::Immutable, reason));
            identity(each).map(|reason| (Category::Identity, reason.to_owned())).or_else(listed)
        }));
        for (path, message) in &self.refusals {
            let is_below = |each: &Difference| {
                each.path.segments().starts_with(path.segments())
                    || path.segments().starts_with(each.path.segments())
            };
            // A rule on a whole spec is about the fields that its message names, if it names any.
            let is_named = |each: &Difference| {
                let own = each.path.segments().iter().skip(path.segments().len());
                own.rev().find_map(field).is_some_and(|name| message.contains(name))
            };
            let names_any = differences.iter().any(|each| is_below(each) && is_named(each));
            for (each, verdict) in differences.iter().zip(&mut verdicts) {
                if is_below(each) && (is_named(each) || !names_any) {
                    verdict.get_or_insert_with(|| {
                        (Category::Immutable, format!("the API server refuses it: {message}"))
                    });
                }
            }
        }
        verdicts
    }

    fn listed_reason(&self, path: &Path) -> Option<String> {
        let inner = || {
            let manifest = wrapped_in(self.after)
                .filter(|_| path.segments().starts_with(Path::of(&MANIFEST).segments()))?;
            self.listed.reason(&manifest, &path.without_first(MANIFEST.len()))
        };
        self.listed.reason(self.after, path).or_else(inner)
    }
}

fn field(segment: &Segment) -> Option<&str> {
    if let Segment::Field(name) = segment { Some(name) } else { None }
}

/// What the schema refuses as an update, though it would take it as a new object.
fn refusals(before: &Map, after: &Map, schemas: &dyn Schemas) -> Vec<(Path, String)> {
    let Ok(Some(crd)) = schemas.of(after) else { return Vec::new() };
    if before.api_version() != after.api_version() || !crd.has_transition_rules() {
        return Vec::new();
    }
    let failed = |old: Option<&Map>| {
        let violations = crd.admit(after, old, Write::Create).violations.into_iter();
        let failed = violations.filter(|each| each.severity == Severity::Error && each.code == "rule-failed");
        Vec::from_iter(failed.map(|each| (each.path, each.message)))
    };
    let mut as_update = failed(Some(&crd.admit(before, None, Write::Create).object));
    if !as_update.is_empty() {
        let as_new = failed(None);
        as_update.retain(|each| !as_new.contains(each));
    }
    as_update
}

/// The fields that say which object in the world a resource stands for.
fn identity(difference: &Difference) -> Option<&'static str> {
    let fields = Vec::from_iter(difference.path.segments().iter().filter_map(field));
    let is_default =
        |value: &Option<Value>, usual: &str| value.as_ref().is_none_or(|value| value.text() == usual);
    let stays = |usual| is_default(&difference.before, usual) && is_default(&difference.after, usual);
    Some(match fields[..] {
        ["metadata", "annotations", EXTERNAL_NAME] => {
            "the provider will look for another external resource, and create one if there is none"
        }
        ["spec", "providerConfigRef", "name"] if stays("default") => return None,
        ["spec", "providerConfigRef", "kind"] if stays("ClusterProviderConfig") => return None,
        ["spec", "providerConfigRef", "name" | "kind"] => {
            "the provider will look for it with other credentials, and create it there if it is missing"
        }
        ["spec", "forProvider" | "initProvider", "region" | "location"] => {
            "the provider will look for it in the other region, and create it there"
        }
        ["spec", "forProvider", "manifest", "kind"]
        | ["spec", "forProvider", "manifest", "metadata", "name" | "namespace"] => {
            "the provider will create another object, and leave the old one behind"
        }
        _ => return None,
    })
}
