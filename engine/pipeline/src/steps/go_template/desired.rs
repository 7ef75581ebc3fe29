//! Builds the response from the manifests that a template wrote.

use std::rc::Rc;

use tenon_value::{Diagnostic, Map, Object, Path, Str, Value};

use super::documents::{Document, Output};
use crate::Call;
use crate::protocol::{Ready, Request, Resource, Response, SecretData};
use crate::step::Focus;

pub const NAME_ANNOTATION: &str = "gotemplating.fn.crossplane.io/composition-resource-name";
const READY_ANNOTATION: &str = "gotemplating.fn.crossplane.io/ready";
const SPECIAL_API_VERSION: &str = "meta.gotemplating.fn.crossplane.io/v1alpha1";
const EXTRA_RESOURCES_KEY: &str = "apiextensions.crossplane.io/extra-resources";

pub struct Desired<'a> {
    request: &'a Request,
    pub(super) output: &'a Rc<Output>,
    pub(super) response: Response,
    pub(super) composite: Resource,
}

impl<'a> Desired<'a> {
    pub fn new(request: &'a Request, ttl: i64, output: &'a Rc<Output>) -> Self {
        let mut response = Response::to(request, ttl);
        let desired = response.desired.get_or_insert_default();
        // Upstream reads the desired state into types that lack these two fields, and writes that back.
        let composite =
            Resource { ready: Ready::Unspecified, ..desired.composite.take().unwrap_or_default() };
        for resource in desired.resources.values_mut() {
            resource.object.get_or_insert_default();
            resource.connection_details = SecretData::default();
        }
        Self { request, output, response, composite }
    }

    pub fn add(&mut self, mut document: Document, call: &mut Call<'_>) -> Result<(), Diagnostic> {
        if document.object.api_version() == SPECIAL_API_VERSION {
            return self.add_special(&document, call);
        }
        let ready = self.take_readiness(&mut document)?;
        let (xr, object) = (self.request.composite(), &mut document.object);
        if let Some(Value::String(name)) = take_annotation(object, NAME_ANNOTATION) {
            self.add_composed(name, document, ready.unwrap_or_default(), call);
            Ok(())
        } else if (object.api_version(), object.kind()) == (xr.api_version(), xr.kind()) {
            self.composite.ready = ready.unwrap_or(self.composite.ready);
            self.add_status(&document, call)
        } else {
            let message = format!("this {} has no `{NAME_ANNOTATION}` annotation", object.kind());
            let help = "add `{{ setResourceNameAnnotation \"a-name\" }}` under `metadata.annotations`";
            Err(self.invalid(&document, &["kind"], message).help(help))
        }
    }

    pub fn finish(mut self, call: &mut Call<'_>) -> Response {
        let earlier = self.request.desired.as_ref().and_then(|desired| desired.composite.as_ref());
        if earlier.is_some_and(|earlier| earlier.ready != Ready::Unspecified)
            && self.composite.ready == Ready::Unspecified
        {
            let message = "this step drops the readiness that an earlier step gave the XR";
            call.warn(|call| Diagnostic::warning("ignored-setting", message).at(call.input_field(&[])));
        }
        for groups in [&self.request.extra_resources, &self.request.required_resources] {
            if let Some(Value::Map(found)) = Resource::groups_to_value(groups) {
                let mut all =
                    self.context_to_merge_into()[EXTRA_RESOURCES_KEY].as_map().cloned().unwrap_or_default();
                all.extend(found.iter().map(|(name, items)| (name.clone(), items.clone())));
                self.response.context.get_or_insert_default().insert(EXTRA_RESOURCES_KEY, all);
            }
        }
        self.composite.object.get_or_insert_default();
        self.response.desired.get_or_insert_default().composite = Some(self.composite);
        self.response
    }

    /// Upstream merges into the request's context, which is the response's own unless it arrived empty.
    /// So with an empty context a later change replaces an earlier one's key, and otherwise they add up.
    pub(super) fn context_to_merge_into(&self) -> Map {
        let is_shared = self.request.context.as_ref().is_some_and(|context| !context.is_empty());
        self.response.context.clone().filter(|_| is_shared).unwrap_or_default()
    }

    pub(super) fn invalid(
        &self,
        document: &Document,
        fields: &[&str],
        message: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic::error("invalid-manifest", message).at(self.output.field(&document.span, fields))
    }

    fn take_readiness(&self, document: &mut Document) -> Result<Option<Ready>, Diagnostic> {
        let Some(annotation) = take_annotation(&mut document.object, READY_ANNOTATION) else {
            return Ok(None);
        };
        match annotation.text() {
            "True" => Ok(Some(Ready::True)),
            "False" => Ok(Some(Ready::False)),
            "Unspecified" => Ok(Some(Ready::Unspecified)),
            _ => {
                let message = format!("`{READY_ANNOTATION}` must be \"True\", \"False\" or \"Unspecified\"");
                Err(self.invalid(document, &["metadata", "annotations", READY_ANNOTATION], message))
            }
        }
    }

    fn add_composed(&mut self, name: Str, document: Document, ready: Ready, call: &mut Call<'_>) {
        if let Some(findings) = &mut call.findings {
            findings
                .template
                .iter_mut()
                .for_each(|run| _ = run.documents.insert(name.clone(), document.span.clone()));
            let author = self.output.author(&document);
            if let Some(earlier) =
                findings.authors.insert(name.clone(), author).filter(|_| findings.has_room())
            {
                let annotation = ["metadata", "annotations", NAME_ANNOTATION];
                let message =
                    format!("the resource name `{name}` is used twice; only the last resource is composed");
                let warning = Diagnostic::warning("duplicate-resource", message)
                    .label(self.output.field(&document.span, &annotation), "this one counts");
                let lost = earlier(&Path::of(&annotation), Focus::Value);
                findings.warnings.push(warning.label(lost, "this one is lost"));
            }
        }
        let resources = &mut self.response.desired.get_or_insert_default().resources;
        resources.insert(name, Resource { ready, ..document.object.into() });
    }

    /// Of a manifest of the XR's own kind, only the status counts.
    fn add_status(&mut self, document: &Document, call: &mut Call<'_>) -> Result<(), Diagnostic> {
        if document.object["spec"].as_map().is_some_and(|spec| !spec.is_empty()) {
            let message = "this is taken for the XR itself, of which only `status` can be set";
            let help = "to compose another resource of this kind, give it a resource name";
            call.warn(|_| {
                Diagnostic::warning("ignored-setting", message)
                    .at(self.output.field(&document.span, &["spec"]))
                    .help(help)
            });
        }
        let (old, new) =
            (self.composite.object.as_ref().and_then(|xr| xr.get("status")), document.object.get("status"));
        if let Some(other) =
            old.into_iter().chain(new).find(|status| !matches!(status, Value::Map(_) | Value::Null))
        {
            return Err(self.invalid(
                document,
                &["status"],
                format!("the XR's `status` is {}, not a map", other.describe()),
            ));
        }
        if let Some(findings) = &mut call.findings {
            findings.composite_authors.push((document.object.clone(), self.output.author(document)));
        }
        let is_new = old.is_none();
        match new {
            Some(Value::Map(new)) => self.composite.object.get_or_insert_default().child("status").merge(new),
            Some(_) if is_new => _ = self.composite.object.get_or_insert_default().child("status"),
            _ => {}
        }
        Ok(())
    }
}

fn take_annotation(object: &mut Map, key: &str) -> Option<Value> {
    object.metadata()["annotations"].get(key)?;
    object.child("metadata").child("annotations").remove(key)
}
