//! Builds the response: the environment's patches, then each resource in turn, then the connection Secret.

mod resource;

use std::collections::BTreeMap;

use tenon_template::standalone::Numbers;
use tenon_value::{Diagnostic, Object, Str};

use super::connection::needs_secret;
use super::draft::{Draft, Start};
use super::fault::{Cause, Fault, Outcome};
use super::patch::{Document, Route, Source};
use super::plan::{Placed, Plan};
use super::work::Work;
use crate::Call;
use crate::labels::ENVIRONMENT_KEY;
use crate::protocol::{Ready, Request, Resource, Response, SecretData, State};

pub struct Composer<'a, 'c> {
    request: &'a Request,
    plan: &'a Plan<'a>,
    call: &'a mut Call<'c>,
    work: Work,
    response: Response,
    observed_xr: Document,
    environment: Document,
    xr: Draft,
    details: SecretData,
    resources: BTreeMap<Str, Resource>,
    /// The resources that this step has composed, and how Go would hold their numbers.
    composed: BTreeMap<&'a str, Numbers>,
    /// Whether a resource waits for a required field, which keeps the XR from being ready.
    is_waiting: bool,
}

impl<'a, 'c> Composer<'a, 'c> {
    pub fn new(
        request: &'a Request,
        ttl: i64,
        plan: &'a Plan<'a>,
        work: Work,
        call: &'a mut Call<'c>,
    ) -> Self {
        let mut response = Response::to(request, ttl);
        let State { composite, mut resources } = response.desired.take().unwrap_or_default();
        // Upstream writes every desired resource back, and does not copy connection details.
        for resource in resources.values_mut() {
            resource.object.get_or_insert_default();
            resource.connection_details = SecretData::default();
        }
        let (composite, observed) = (composite.unwrap_or_default(), request.composite());
        let mut xr = Document::received(composite.object.as_ref());
        xr.root.make_map().insert("apiVersion", observed.api_version());
        xr.root.make_map().insert("kind", observed.kind());
        let origin = call.input_origin.filter(|_| call.findings.is_some());
        let forgets_readiness = composite.ready != Ready::Unspecified;
        let mut composer = Self {
            request,
            plan,
            call,
            work,
            response,
            observed_xr: Document::received(Some(observed)),
            environment: environment(request),
            xr: Draft::new(xr, origin),
            details: composite.connection_details,
            resources,
            composed: BTreeMap::new(),
            is_waiting: false,
        };
        let message = "this step forgets what an earlier one said of the XR's readiness";
        composer.work.notice(|| forgets_readiness.then(|| Fault::invalid(message)));
        composer
    }

    pub fn patch_environment(&mut self) -> Result<(), Diagnostic> {
        for placed in self.plan.of_environment() {
            let outcome = placed.patch.environment_route().and_then(|(source, route)| {
                let from = if route == Route::ToComposite { &self.environment } else { &self.observed_xr };
                self.patch_outward(placed, source, route, &from.clone())
            });
            match outcome {
                Err(fault) if fault.cause == Cause::Missing && placed.patch.is_optional() => {}
                outcome => {
                    outcome.map_err(|fault| self.failed(fault, "cannot apply an environment patch"))?
                }
            }
        }
        Ok(())
    }

    /// Applies a patch that writes the XR or the environment.
    fn patch_outward(
        &mut self,
        placed: Placed<'_>,
        source: Source,
        route: Route,
        from: &Document,
    ) -> Outcome<()> {
        if route == Route::ToComposite {
            return self.xr.patch(placed, source, from, &mut self.work);
        }
        placed.apply(source, (from, &mut self.environment), &mut self.work).map(drop)
    }

    pub fn compose_secret(&mut self) -> Result<(), Diagnostic> {
        const FIELD: &str = "writeConnectionSecretToRef";
        if self.details.0.is_empty() || !needs_secret(&self.observed_xr) {
            return Ok(());
        }
        let (reference, text) = (&self.plan.input.write_connection_secret_to_ref, &self.plan.text[FIELD]);
        let compose = |work: &mut Work| reference.compose(text, &self.observed_xr, &self.details, work);
        let secret = self.work.part(|fault| fault.under(FIELD), compose);
        let secret = secret.map_err(|fault| self.failed(fault, "cannot compose the connection Secret"))?;
        let name = Str::from(format!("{}-connection-secret", self.request.composite().name()));
        if let (Some(findings), Some(origin)) = (&mut self.call.findings, self.call.input_origin.cloned()) {
            findings.authors.insert(name.clone(), Box::new(move |_, _| Some(origin.field(&[FIELD]))));
        }
        self.resources.insert(name, Resource { ready: Ready::True, ..secret.into() });
        Ok(())
    }

    pub fn finish(mut self) -> Response {
        for pitfall in self.work.take_pitfalls() {
            self.call.warn(|call| pitfall.into_pitfall(call.input_origin));
        }
        let is_patched = self.xr.is_patched();
        let (xr, author) = self.xr.finish(Start::Earlier(None));
        if let Some(findings) = self.call.findings.as_mut().filter(|_| is_patched) {
            findings.composite_authors.extend(author.map(|author| (xr.clone(), author)));
        }
        let ready = if self.is_waiting { Ready::False } else { Ready::Unspecified };
        let composite = Resource { object: Some(xr), connection_details: self.details, ready };
        self.response.desired = Some(State { composite: Some(composite), resources: self.resources });
        self.response.context.get_or_insert_default().insert(ENVIRONMENT_KEY, self.environment.root);
        self.response
    }

    fn failed(&self, fault: Fault, context: &str) -> Diagnostic {
        fault.into_error("patch-failed", context, self.call.input_origin)
    }
}

/// The environment gets a type if it has none that Kubernetes can read.
fn environment(request: &Request) -> Document {
    let mut document =
        Document::received(request.context.as_ref().and_then(|all| all[ENVIRONMENT_KEY].as_map()));
    let object = document.root.make_map();
    let version = object.api_version();
    if version.matches('/').count() > 1 || (matches!(version, "" | "/") && object.kind().is_empty()) {
        object.insert("apiVersion", "internal.crossplane.io/v1alpha1");
        object.insert("kind", "Environment");
    }
    document
}
