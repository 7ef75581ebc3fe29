//! The kinds under test, known both to the server and to tenon.

use std::path::Path;

use tenon_apiserver::{ApiServer, Response};
use tenon_schema::{Crd, Write};
use tenon_value::{Manifest, Map, Object, Origin, Source, Value, map, yaml};

/// One version of an installed CRD.
pub struct Kind {
    pub crd: Crd,
    pub version: Value,
    plural: String,
}

impl Kind {
    pub fn install(server: &ApiServer, crds: &[Map]) -> Vec<Self> {
        server.install_crds(&crds.iter().cloned().map(Value::Map).collect::<Vec<_>>());
        let kind = |crd: &Map, version: &Value| {
            let origin = Origin::new(&Source::new(crd.name(), ""), 0..0);
            let plural = crd["spec"]["names"]["plural"].text().to_owned();
            let crd = Crd::new(Manifest { object: crd.clone(), origin }).expect("the server took the CRD");
            Self { crd, version: version.clone(), plural }
        };
        crds.iter()
            .flat_map(|crd| crd["spec"]["versions"].items().iter().map(|version| kind(crd, version)))
            .collect()
    }

    pub fn api_version(&self) -> String {
        format!("{}/{}", self.crd.group(), self.version["name"].text())
    }

    pub fn schema(&self) -> &Value {
        &self.version["schema"]["openAPIV3Schema"]
    }

    /// Sends an object. A whole one replaces another if it `exists`.
    pub fn send(
        &self,
        server: &ApiServer,
        object: &Map,
        write: Write,
        exists: bool,
        query: &str,
    ) -> Response {
        const APPLY: &str = "application/apply-patch+yaml";
        let namespace = if self.crd.is_namespaced() { "/namespaces/default" } else { "" };
        let all = format!("/apis/{}{namespace}/{}", object.api_version(), self.plural);
        let one = format!("{all}/{}", object.name());
        let (method, path, media_type, options) = match write {
            Write::Create if exists => ("PUT", one, "application/json", "fieldValidation=Strict"),
            Write::Create => ("POST", all, "application/json", "fieldValidation=Strict"),
            Write::Apply => ("PATCH", one, APPLY, "fieldManager=applier&force=true"),
            Write::Status => ("PATCH", one + "/status", APPLY, "fieldManager=reporter&force=true"),
        };
        server.send(method, &format!("{path}?{options}{query}"), media_type, &object.clone().into())
    }
}

/// The CRDs in the YAML files of a folder's folders.
pub fn published(folder: &Path) -> Vec<Map> {
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = entries(folder).flat_map(|folder| entries(&folder).collect::<Vec<_>>()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "yaml"));
    files.sort();
    let read = |file| documents(&std::fs::read(file).expect("the file can be read"));
    let mut crds: Vec<_> = files.iter().flat_map(read).collect();
    crds.retain(|document| document.kind() == "CustomResourceDefinition");
    // No provider is running to answer a conversion webhook.
    crds.iter_mut().for_each(|crd| drop(crd.child("spec").remove("conversion")));
    crds
}

pub fn documents(text: &[u8]) -> Vec<Map> {
    yaml::documents(text)
        .filter_map(|document| document.expect("it is YAML").value.as_map().cloned())
        .collect()
}

/// The version of a fixture that has no constraints.
pub const LAX_VERSION: &str = "v0";

/// A whole CRD from a fixture's kind, scope and versions, the first of which is stored.
pub fn completed(fixture: &Map) -> Map {
    let (kind, written) = (fixture.kind(), fixture["versions"].items());
    let lax = map! { "name" => LAX_VERSION, "schema" => without_constraints(&written[0]["schema"]) };
    let versions =
        written.iter().filter_map(Value::as_map).chain([&lax]).enumerate().map(|(index, version)| {
            let mut complete = map! { "served" => true, "storage" => index == 0 };
            complete.merge(version);
            complete
        });
    let plural = format!("{}s", kind.to_lowercase());
    map! {
        "apiVersion" => "apiextensions.k8s.io/v1",
        "kind" => "CustomResourceDefinition",
        "metadata" => map! { "name" => format!("{plural}.example.org") },
        "spec" => map! {
            "group" => "example.org",
            "names" => map! { "kind" => kind, "plural" => plural },
            "scope" => fixture["scope"].clone(),
            "versions" => Value::from_iter(versions),
        },
    }
}

fn without_constraints(schema: &Value) -> Value {
    const CONSTRAINTS: &str = "enum format pattern required multipleOf minimum maximum exclusiveMinimum \
        exclusiveMaximum minLength maxLength minItems maxItems minProperties maxProperties allOf anyOf oneOf not \
        x-kubernetes-validations x-kubernetes-list-type x-kubernetes-list-map-keys";
    let Value::Map(schema) = schema else { return schema.clone() };
    let kept = schema.iter().filter(|(key, _)| !CONSTRAINTS.split(' ').any(|constraint| constraint == *key));
    Value::Map(kept.map(|(key, value)| (key.clone(), without_constraints(value))).collect())
}
