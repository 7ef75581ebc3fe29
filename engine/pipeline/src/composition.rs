use std::collections::BTreeMap;

use serde::Deserialize;
use tenon_value::{Diagnostic, Manifest, Map, Object, Origin, Path, Str, Value, typed};

use crate::protocol::{Match, ResourceSelector, SchemaSelector};

/// A Composition in Pipeline mode.
#[derive(Debug)]
pub struct Composition {
    manifest: Manifest,
    steps: Vec<PipelineStep>,
}

/// One step of a Composition's pipeline.
#[derive(Debug)]
#[non_exhaustive]
pub struct PipelineStep {
    /// Its name.
    pub name: Str,
    /// The name of the Function that it calls.
    pub function: Str,
    /// Its input.
    pub input: Option<Map>,
    /// A field of the step that is probably a typo of `input`.
    pub misspelt_input: Option<Str>,
    /// Where it was written.
    pub origin: Origin,
    pub(crate) credentials: Vec<Credential>,
    pub(crate) required_resources: BTreeMap<Str, ResourceSelector>,
    pub(crate) required_schemas: BTreeMap<Str, SchemaSelector>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Credential {
    pub name: String,
    pub source: String,
    pub secret_ref: Option<SecretReference>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct SecretReference {
    #[serde(default)]
    pub namespace: String,
    pub name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenStep<'a> {
    step: &'a str,
    function_ref: FunctionReference<'a>,
    #[serde(default)]
    credentials: Vec<Credential>,
    #[serde(default)]
    requirements: WrittenRequirements<'a>,
}

#[derive(Deserialize)]
struct FunctionReference<'a> {
    name: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WrittenRequirements<'a> {
    #[serde(borrow)]
    required_resources: Vec<WrittenSelector<'a>>,
    required_schemas: Vec<WrittenSelector<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenSelector<'a> {
    requirement_name: &'a str,
    api_version: &'a str,
    kind: &'a str,
    name: Option<&'a str>,
    namespace: Option<&'a str>,
    #[serde(default)]
    match_labels: BTreeMap<&'a str, &'a str>,
}

const CODE: &str = "invalid-composition";

impl Composition {
    /// Reads a Composition.
    pub fn new(manifest: Manifest) -> Result<Self, Diagnostic> {
        let (spec, origin) = (&manifest.object["spec"], &manifest.origin);
        if !matches!(spec["mode"].text(), "Pipeline" | "")
            || (spec["mode"].is_null() && !spec["resources"].is_null())
        {
            return Err(Diagnostic::error(CODE, "only Compositions with `mode: Pipeline` can be rendered")
                .at(origin.field(&["spec", "mode"]))
                .help("Crossplane's CLI converts the older kind"));
        }
        if spec["pipeline"].items().is_empty() {
            return Err(Diagnostic::error(CODE, "`spec.pipeline` must be a list of steps")
                .at(origin.field(&["spec", "pipeline"])));
        }
        let pipeline = Path::of(&["spec", "pipeline"]);
        let steps = spec["pipeline"].items().iter().enumerate();
        let steps = steps.map(|(index, step)| PipelineStep::new(step, origin.child(&pipeline.index(index))));
        Ok(Self { steps: steps.collect::<Result<_, _>>()?, manifest })
    }

    /// The document itself.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.manifest.name()
    }

    /// Its steps, in order.
    pub fn steps(&self) -> &[PipelineStep] {
        &self.steps
    }
}

impl PipelineStep {
    fn new(value: &Value, origin: Origin) -> Result<Self, Diagnostic> {
        let written: WrittenStep<'_> = typed::from_value(value)
            .map_err(|error| error.into_diagnostic(CODE, "pipeline step", Some(&origin)))?;
        if !matches!(value["input"], Value::Map(_) | Value::Null) {
            return Err(
                Diagnostic::error(CODE, "a step's `input` must be a map").at(origin.field(&["input"]))
            );
        }
        let resource = |each: &WrittenSelector<'_>| {
            let labels =
                || each.match_labels.iter().map(|(&key, &value)| (key.into(), value.into())).collect();
            let matching = each.name.map_or_else(|| Match::Labels(labels()), |name| Match::Name(name.into()));
            let (api_version, kind, namespace) =
                (each.api_version.into(), each.kind.into(), each.namespace.map(Str::from));
            (each.requirement_name.into(), ResourceSelector { api_version, kind, matching, namespace })
        };
        let schema = |each: &WrittenSelector<'_>| {
            (
                each.requirement_name.into(),
                SchemaSelector { api_version: each.api_version.into(), kind: each.kind.into() },
            )
        };
        Ok(Self {
            name: written.step.into(),
            function: written.function_ref.name.into(),
            input: value["input"].as_map().cloned(),
            misspelt_input: tenon_value::closest(
                "input",
                value.entries().map(|(key, _)| key.as_str()).filter(|&key| key != "input"),
            )
            .map(Str::from),
            origin,
            required_resources: written.requirements.required_resources.iter().map(resource).collect(),
            required_schemas: written.requirements.required_schemas.iter().map(schema).collect(),
            credentials: written.credentials,
        })
    }
}
