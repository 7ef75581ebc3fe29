use std::time::SystemTime;

use tenon_pipeline::protocol::{Ready, Request, Resource, Response, State};
use tenon_pipeline::steps::{Builtin, Builtins};
use tenon_pipeline::{Call, NoTemplateFiles, SeededHost};
use tenon_value::{Diagnostic, Map, Value, map, yaml};

pub fn object(text: &str) -> Map {
    yaml::parse(text).expect("it is YAML").as_map().expect("it is a map").clone()
}

/// A managed resource that has an ID, and may be ready.
pub fn managed(name: &str, ready: &str) -> Map {
    object(&format!(
        "{{apiVersion: a.example.org/v1, kind: Thing, metadata: {{name: {name}-x1}}, spec: {{forProvider: {{was: here}}}},
           status: {{atProvider: {{id: id-{name}}}, conditions: [{{type: Ready, status: '{ready}'}}]}}}}"
    ))
}

/// A body that reads nothing.
pub const THING: &str = "'{apiVersion: a.example.org/v1, kind: Thing}'";

#[derive(Clone)]
pub struct Step(pub Request);

impl Step {
    /// `BODY` in the input stands for [`THING`].
    pub fn new(input: &str) -> Self {
        let mut input = object(&input.replace("BODY", THING));
        input.merge(&map! { "apiVersion" => "tenon.fn.crossplane.io/v1alpha1", "kind" => "Template" });
        let xr =
            object("{apiVersion: example.org/v1, kind: XApp, metadata: {name: shop}, spec: {zones: [a, b]}}");
        let observed = State { composite: Some(xr.into()), ..State::default() };
        Self(Request { input: Some(input), observed: Some(observed), ..Request::default() })
    }

    pub fn xr(mut self, fields: &str) -> Self {
        let xr = self.0.observed.get_or_insert_default().composite.get_or_insert_default();
        xr.object.get_or_insert_default().merge(&object(fields));
        self
    }

    pub fn observing(mut self, name: &str, object: Map) -> Self {
        self.0.observed.get_or_insert_default().resources.insert(name.into(), object.into());
        self
    }

    pub fn with(self, name: &str, ready: &str) -> Self {
        self.observing(name, managed(name, ready))
    }

    /// This step as it is called after another.
    pub fn after(mut self, earlier: &Response) -> Self {
        (self.0.desired, self.0.context) = (earlier.desired.clone(), earlier.context.clone());
        self
    }

    pub fn try_seeded(&self, seed: u8) -> Result<Response, Diagnostic> {
        let mut host = SeededHost::new(SystemTime::UNIX_EPOCH, [seed; 32], None);
        // As a server has it, with its objects not decoded yet.
        let request = Request::decode(&self.0.encode()).expect("it was just encoded");
        Builtins::default().run(Builtin::ByRequest, &request, &NoTemplateFiles, &mut Call::new(&mut host))
    }

    #[track_caller]
    pub fn run(&self) -> Response {
        self.try_seeded(0).expect("the step succeeds")
    }

    #[track_caller]
    pub fn fails(&self, code: &str, text: &str) {
        let error = self.try_seeded(0).expect_err("the step fails");
        assert!(error.code == code && error.to_string().contains(text), "{}: {error}", error.code);
    }
}

pub fn names(response: &Response) -> Vec<&str> {
    response.desired.iter().flat_map(|desired| desired.resources.keys()).map(|name| name.as_str()).collect()
}

#[track_caller]
pub fn resource<'r>(response: &'r Response, name: &str) -> (&'r Map, Ready) {
    let resource = &response.desired.as_ref().expect("something is desired").resources[name];
    (resource.object.as_ref().expect("it has an object"), resource.ready)
}

pub fn xr(response: &Response) -> &Resource {
    response.desired.as_ref().and_then(|desired| desired.composite.as_ref()).expect("there is a desired XR")
}

pub fn status(response: &Response) -> Value {
    xr(response).object.clone().unwrap_or_default()["status"].clone()
}

/// The message of the condition that says what waits.
pub fn waiting(response: &Response) -> Option<&str> {
    response.conditions.iter().find(|each| each.kind == "DependenciesReady")?.message.as_deref()
}
