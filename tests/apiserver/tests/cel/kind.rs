//! A custom kind that both tenon and the server know, and what each says of its objects.

use tenon_apiserver::ApiServer;
use tenon_schema::{Crd, Write};
use tenon_value::{Manifest, Map, Origin, Source, Value, map};

const GROUP: &str = "cel.example.org";
const JSON: &str = "application/json";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Holds,
    Fails,
    Error,
    Cost,
    NotChecked,
}

#[derive(Debug)]
pub struct Finding {
    /// With dots alone, since the two write the keys of maps differently.
    pub field: String,
    pub outcome: Outcome,
    pub message: String,
}

pub struct Kind {
    name: String,
    pub manifest: Value,
    crd: Crd,
}

impl Kind {
    /// Version `v1` has the schema. `v0` has no rules, so that any old object can be stored through it.
    pub fn new(name: &str, properties: Map, rules: Value) -> Self {
        let version = |name: &str, schema: Map| {
            let schema = map! { "openAPIV3Schema" => schema };
            map! { "name" => name, "served" => true, "storage" => name == "v0", "schema" => schema }
        };
        let versions = [
            version("v0", map! { "type" => "object", "x-kubernetes-preserve-unknown-fields" => true }),
            version(
                "v1",
                map! { "type" => "object", "properties" => properties, "x-kubernetes-validations" => rules },
            ),
        ];
        let object = map! {
            "apiVersion" => "apiextensions.k8s.io/v1",
            "kind" => "CustomResourceDefinition",
            "metadata" => map! { "name" => format!("{name}.{GROUP}") },
            "spec" => map! {
                "group" => GROUP,
                "scope" => "Cluster",
                "names" => map! { "plural" => name, "kind" => name.to_uppercase() },
                "versions" => Value::from_iter(versions),
            },
        };
        let origin = Origin::new(&Source::new(name, ""), 0..0);
        let crd = Crd::new(Manifest { object: object.clone(), origin }).expect("it is a CRD");
        Self { name: name.to_owned(), manifest: object.into(), crd }
    }

    /// The server's reasons for not installing the CRD, each with the place that it is about.
    pub fn objections(&self, server: &ApiServer) -> Vec<String> {
        let path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All";
        let (_, answer) = server.request("POST", path, JSON, &self.manifest);
        let causes = answer["details"]["causes"].items().iter();
        causes.map(|cause| format!("{}: {}", cause["field"].text(), cause["message"].text())).collect()
    }

    /// Stores an object without running the rules, and gives it as `v1`.
    pub fn store(&self, server: &ApiServer, fields: &Map) -> Map {
        let object = self.object("v0", fields, None).into();
        let (status, answer) = server.request("POST", &self.path("v0"), JSON, &object);
        assert_eq!(status, 201, "{answer:?}");
        server.get(&format!("{}/subject", self.path("v1"))).1.make_map().clone()
    }

    pub fn ours(&self, fields: &Map, old: Option<&Map>) -> Vec<Finding> {
        let violations = self.crd.admit(&self.object("v1", fields, old), old, Write::Create).violations;
        let findings = violations.into_iter().map(|violation| {
            let outcome = match violation.code {
                "rule-failed" if violation.message.contains("ends in an error") => Outcome::Error,
                "rule-failed" => Outcome::Fails,
                "rule-cost" => Outcome::Cost,
                "not-checked" => Outcome::NotChecked,
                _ => panic!("{}: {violation:?}", self.name),
            };
            Finding { field: dotted(&violation.path.to_string()), outcome, message: violation.message }
        });
        findings.collect()
    }

    pub fn theirs(&self, server: &ApiServer, fields: &Map, old: Option<&Map>) -> Vec<Finding> {
        let (method, name) = if old.is_some() { ("PUT", "/subject") } else { ("POST", "") };
        let path = format!("{}{name}?dryRun=All", self.path("v1"));
        let (status, answer) = server.request(method, &path, JSON, &self.object("v1", fields, old).into());
        assert!(matches!(status, 200 | 201 | 422), "{}: {answer:?}", self.name);
        let findings = answer["details"]["causes"].items().iter().map(|cause| {
            let message = cause["message"].text().to_owned();
            let outcome = match () {
                () if message.contains("no further validation rules") => Outcome::Cost,
                () if message.contains(" evaluating rule: ") || message.contains(" for rule: ") => {
                    Outcome::Error
                }
                () => Outcome::Fails,
            };
            Finding { field: dotted(cause["field"].text()), outcome, message }
        });
        findings.collect()
    }

    fn path(&self, version: &str) -> String {
        format!("/apis/{GROUP}/{version}/{}", self.name)
    }

    fn object(&self, version: &str, fields: &Map, old: Option<&Map>) -> Map {
        let mut object = fields.clone();
        object.insert("apiVersion", format!("{GROUP}/{version}"));
        object.insert("kind", self.name.to_uppercase());
        object.insert(
            "metadata",
            old.map_or_else(|| map! { "name" => "subject" }.into(), |old| old["metadata"].clone()),
        );
        object
    }
}

fn dotted(path: &str) -> String {
    path.split(['.', '[', ']']).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".")
}
