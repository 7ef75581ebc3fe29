use std::collections::BTreeMap;
use std::error::Error;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use tenon_fleet::diff::{Change, Options, Review};
use tenon_fleet::{Fleet, Remote, Sources, Validation};
use tenon_pipeline::protocol::{Request, Response};
use tenon_value::{Value, json};

const XRD: &str = "
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xapps.example.org}
spec:
  group: example.org
  names: {kind: XApp, plural: xapps}
  claimNames: {kind: App, plural: apps}
  versions:
  - name: v1
    served: true
    referenceable: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: string, default: small}
              cache: {type: boolean, default: true}
              tier: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: tier is fixed}]}
";

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.cloud.example.org}
spec:
  group: cloud.example.org
  scope: Cluster
  names: {kind: Database, plural: databases}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              forProvider:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations: [{rule: self.engine == oldSelf.engine, message: engine is fixed}]
                properties: {engine: {type: string}}
";

const COMPOSITION: &str = r#"
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: app}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: XApp}
  pipeline:
  - step: compose
    functionRef: {name: function-tenon}
    input:
      apiVersion: tenon.fn.crossplane.io/v1alpha1
      kind: Template
      resources:
      - name: db
        template: |
          apiVersion: cloud.example.org/v1
          kind: Database
          spec:
            writeConnectionSecretToRef: {name: "{{ xr.metadata.name }}", namespace: system}
            forProvider:
              engine: postgres
              region: eu-west-1
              size: {{ spec.size }}
              tags: {team: a}
      - name: cache
        when: spec.cache
        dependsOn: [db]
        template: |
          apiVersion: cloud.example.org/v1
          kind: Cache
          spec:
            forProvider:
              nodes: 2
              tags: {team: a}
      # more resources
"#;

/// The files of one side, by name.
#[derive(Clone)]
pub struct Side(BTreeMap<String, String>);

impl Side {
    /// A fleet with a claim `main` in the namespace of each tenant.
    pub fn of(tenants: &[&str]) -> Self {
        let files = [("xrd", XRD), ("crd", CRD), ("composition", COMPOSITION)];
        let side = Self(files.map(|(name, text)| (name.to_owned(), text.to_owned())).into());
        tenants.iter().fold(side, |side, tenant| side.claim(tenant, ""))
    }

    pub fn claim(self, tenant: &str, spec: &str) -> Self {
        let claim = format!(
            "{{apiVersion: example.org/v1, kind: App, metadata: {{name: main, namespace: {tenant}}}, spec: {{{spec}}}}}"
        );
        self.file(tenant, &claim)
    }

    pub fn file(mut self, name: &str, text: &str) -> Self {
        self.0.insert(name.to_owned(), text.to_owned());
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.0.remove(name);
        self
    }

    pub fn text(&self, name: &str) -> &str {
        &self.0[name]
    }

    /// Replaces a text in all files.
    #[track_caller]
    pub fn edit(mut self, old: &str, new: &str) -> Self {
        assert!(self.0.values().any(|text| text.contains(old)), "`{old}` is nowhere");
        self.0.values_mut().for_each(|text| *text = text.replace(old, new));
        self
    }

    /// Adds an item to the Template's `resources`.
    pub fn composing(self, resource: &str) -> Self {
        self.edit("# more resources", &format!("- {resource}\n      # more resources"))
    }

    fn load(&self) -> (Fleet, TempDir) {
        let (folder, mut sources) =
            (tempfile::tempdir().expect("a scratch folder can be made"), Sources::default());
        for (name, text) in &self.0 {
            std::fs::write(folder.path().join(format!("{name}.yaml")), text).expect("it can be written");
        }
        sources.paths.push(folder.path().to_owned());
        (sources.validation, sources.reach.nested, sources.reach.converge) = (Validation::Strict, true, true);
        (Fleet::load_to_check(&sources, Box::new(Nowhere), &mut Vec::new()).expect("it loads"), folder)
    }
}

struct Nowhere;

impl Remote for Nowhere {
    fn call(&self, _: &str, _: &Request, _: Option<Instant>) -> Result<Response, Box<dyn Error>> {
        Err("no function runs elsewhere".into())
    }
}

pub fn review(base: &Side, head: &Side) -> Review {
    let (base, head) = (base.load(), head.load());
    Review::of(Some(&base.0), &head.0, &Options::new(Duration::from_secs(600)))
}

/// A line for each entry: its category, its tenants' namespaces, and its changes.
pub fn lines(base: &Side, head: &Side) -> Vec<String> {
    let review = review(base, head);
    let line = |entry: &tenon_fleet::diff::Entry| {
        let tenants = Vec::from_iter(
            entry.tenants.iter().filter_map(|&index| review.tenants[index].name.split('/').next()),
        );
        format!(
            "{:?} {}: {}",
            entry.category,
            tenants.join(","),
            Vec::from_iter(entry.changes.iter().map(describe)).join("; ")
        )
    };
    review.entries.iter().map(line).collect()
}

fn describe(change: &Change) -> String {
    let resources = Vec::from_iter(change.resources.iter().map(|each| each.label.as_str())).join(",");
    let values = change
        .before
        .iter()
        .chain(&change.after)
        .filter(|value| !matches!(value, Value::Map(_)))
        .map(json::to_string);
    let variants = (!change.variants.is_empty()).then(|| format!("in {} ways", change.variants.len()));
    let words = [format!("{:?}", change.action), resources, change.field.replace("spec.forProvider.", "")];
    Vec::from_iter(words.into_iter().chain(values).chain(variants).filter(|word| !word.is_empty()))
        .join(" ")
        .replace('"', "")
}

/// The reason of the first change.
pub fn reason(base: &Side, head: &Side) -> String {
    review(base, head).entries[0].changes[0].reason.clone().unwrap_or_default()
}
