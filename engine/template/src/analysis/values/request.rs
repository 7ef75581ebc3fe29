//! The request as a schema, with the schemas of the XR and of other resources grafted into it.

use tenon_value::{Map, Str, Value, map};

use super::lookup::{Lookup, Miss};
use super::places::{CLAIMED, CONSTANT, ENTRY, SUBJECT};
use super::{Atom, Shape, Values};
use crate::analysis::inventory::named;
use crate::analysis::{Kind, Pattern, Resource};

/// Marks a map whose keys are names from the inventory, and says from which part of it.
pub const NAMES: &str = "x-tenon-names";
const COMPOSED: &str = "composed";
const REQUIRED: &str = "required";

/// The short names of a `Template` step that hold composed resources, each in its own form.
const OBSERVED: &str = "observed";
const DESIRED: &str = "desired";
const CONNECTIONS: &str = "connections";

/// Marks a resource's connection details.
pub const CONNECTION: &str = "x-tenon-connection";

fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let fields: Map = fields.into_iter().map(|(name, schema)| (name.into(), schema)).collect();
    map! { "type" => "object", "properties" => fields }.into()
}

fn open(names: &str) -> impl Iterator<Item = (&str, Value)> {
    names.split(' ').map(|name| (name, Map::new().into()))
}

fn map_of(values: Value) -> Value {
    map! { "type" => "object", "additionalProperties" => values }.into()
}

fn marked(mut schema: Value, mark: &str, value: impl Into<Value>) -> Value {
    schema.make_map().insert(mark, value);
    schema
}

/// An object as the request holds it.
fn entry(resource: Value) -> Value {
    object([("resource", resource), ("connectionDetails", connection_details()), ("ready", string())])
}

fn string() -> Value {
    map! { "type" => "string" }.into()
}

fn connection_details() -> Value {
    marked(map_of(string()), CONNECTION, true)
}

fn field_mut<'a>(schema: &'a mut Value, path: &[&str]) -> Option<&'a mut Value> {
    path.iter().try_fold(schema, |schema, name| {
        schema["properties"].get(name)?;
        schema.make_map().child("properties").get_mut(name)
    })
}

impl Values<'_> {
    /// The request, which is what a template starts from.
    pub fn request(&mut self) -> Shape {
        let mut composite = self.schema_of(Some(self.setting.composite));
        let Kind { api_version, kind } = self.setting.composite;
        for (name, value) in [("apiVersion", api_version), ("kind", kind)] {
            let constant = map! { "type" => "string", CONSTANT => value.clone() };
            composite.make_map().child("properties").insert(name, constant);
        }
        let state = |composite: Value| {
            object([("composite", entry(composite)), ("resources", map! { NAMES => COMPOSED }.into())])
        };
        let credentials = map_of(object([("credentialData", object(open("data")))]));
        let known = [
            ("meta", object(open("tag capabilities"))),
            ("observed", state(marked(composite.clone(), CLAIMED, true))),
            ("desired", state(composite)),
            ("credentials", credentials),
            ("extraResources", map! { NAMES => REQUIRED }.into()),
            ("requiredResources", map! { NAMES => REQUIRED }.into()),
            ("requiredSchemas", map_of(object(open("openapiV3")))),
        ];
        self.described("the request", object(known.into_iter().chain(open("context input"))))
    }

    /// The names that every template of a `Template` step sees, but for those that the step declares.
    pub fn short_names(&mut self) -> Vec<(Str, Shape)> {
        let request = self.request();
        let mut follow = |start: &Shape, path: &[&str]| {
            path.iter().fold(start.clone(), |value, key| self.look_up(&value, &(*key).into()).shape)
        };
        let xr = follow(&request, &["observed", "composite", "resource"]);
        let spec = Some(follow(&xr, &["spec"])).filter(|spec| !spec.atoms().is_empty());
        let mut names = vec![
            ("spec".into(), spec.unwrap_or_else(Shape::unknown)),
            ("xr".into(), xr),
            ("request".into(), request),
            ("environment".into(), Shape::unknown()),
            ("context".into(), Shape::unknown()),
        ];
        let composed = [OBSERVED, DESIRED, CONNECTIONS]
            .map(|name| (name, map! { "type" => "object", NAMES => name }.into()));
        let others = [
            ("claim", object([("name", string()), ("namespace", string())])),
            ("credentials", map_of(map_of(string()))),
        ];
        for (name, schema) in composed.into_iter().chain(others) {
            names.push((name.into(), Atom::Place(self.root_at("the step", name, schema)).into()));
        }
        names
    }

    /// An object of a kind, if that is known.
    pub fn object_of(&mut self, resource: &Resource) -> Shape {
        Atom::Place(self.root(self.schema_of_resource(resource))).into()
    }

    /// A value that is no part of the request, and has just the fields and methods named.
    pub fn structure(&mut self, subject: &str, names: &str) -> Shape {
        self.described(subject, object(open(names)))
    }

    fn described(&mut self, subject: &str, schema: Value) -> Shape {
        Atom::Place(self.root(marked(schema, SUBJECT, subject))).into()
    }

    /// Whether a template of the pipeline certainly requires resources under this name.
    pub fn is_required(&self, name: &str) -> bool {
        self.setting.inventory.required.iter().any(|resource| resource.name.exact() == Some(name))
    }

    fn schema_of(&self, kind: Option<&Kind>) -> Value {
        let known = kind.and_then(|kind| {
            Some(marked(self.setting.schemas.schema(kind).ok()??, SUBJECT, kind.to_string()))
        });
        known.unwrap_or_else(|| {
            let usual = object(open("apiVersion kind metadata spec status"));
            marked(marked(usual, SUBJECT, "the resource"), "x-kubernetes-preserve-unknown-fields", true)
        })
    }

    fn schema_of_resource(&self, resource: &Resource) -> Value {
        let mut schema = self.schema_of(resource.kind.as_ref());
        for path in [["spec", "forProvider", "manifest"], ["status", "atProvider", "manifest"]] {
            if let Some(manifest) = resource.wrapped.as_ref().and_then(|_| field_mut(&mut schema, &path)) {
                *manifest = self.schema_of(resource.wrapped.as_ref());
            }
        }
        schema
    }

    /// Looks a name up in a map that is marked with [`NAMES`].
    pub(super) fn look_up_resource(&mut self, id: usize, name: &Pattern, lookup: &mut Lookup) {
        let form = self.places[id].schema[NAMES].clone();
        let is_composed = form.text() != REQUIRED;
        let inventory = self.setting.inventory;
        let resources = if is_composed { &inventory.composed } else { &inventory.required };
        self.budget.spend(resources.len() / 4);
        let (mut found, any) = (named(resources, name), Resource::any());
        if found.is_empty() {
            // Crossplane may be told to send resources that no step asks for.
            if is_composed && *name != any.name {
                return lookup.misses.push(Miss::Resource(name.clone()));
            }
            found.push(&any);
        }
        found.sort_by_key(|resource| (&resource.kind, &resource.wrapped));
        found.dedup_by_key(|resource| (&resource.kind, &resource.wrapped));
        for resource in found {
            self.budget.spend(16);
            let whole = self.schema_of_resource(resource);
            let schema = match form.text() {
                COMPOSED => entry(whole),
                REQUIRED => object([("items", map! { "type" => "array", "items" => entry(whole) }.into())]),
                CONNECTIONS => connection_details(),
                _ => whole,
            };
            let observed =
                (matches!(form.text(), OBSERVED | CONNECTIONS) && *name != any.name).then_some(name);
            let identity = format!("{:?}", (&resource.kind, &resource.wrapped, observed));
            let place = self.child(id, ENTRY, &identity, &schema);
            self.places[place].resource = observed.cloned();
            lookup.find(&Atom::Place(place).into());
        }
    }
}
