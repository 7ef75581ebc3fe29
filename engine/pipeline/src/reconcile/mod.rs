//! One pass of Crossplane's XR controller, against objects given in place of a cluster.

mod compose;
mod history;
mod observe;
mod prepare;
mod run_steps;
mod status;
mod validate;

use std::time::Instant;

use tenon_schema::OpenApi;
use tenon_value::{Diagnostic, Manifest, Map, Str};

use crate::protocol::{Request, Response};

use crate::{Call, Composite, Composition, PipelineStep, Schemas, Store};
use history::History;

/// Runs the functions that steps refer to.
pub trait Functions {
    /// Calls a step's function. An error, like a fatal result, ends the reconcile.
    fn call(
        &self,
        step: &PipelineStep,
        request: &Request,
        call: &mut Call<'_>,
    ) -> Result<Response, Diagnostic>;
}

/// All that a reconcile sees besides the XR and its Composition.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// Runs the steps.
    pub functions: &'a dyn Functions,
    /// This XR's composed resources as they are.
    pub observed: &'a [&'a Manifest],
    /// What else is in the cluster: resources that steps may require, and Secrets.
    pub store: &'a Store,
    /// Schemas that steps may require.
    pub schemas: &'a OpenApi,
    /// The context that the first step gets.
    pub context: &'a Map,
    /// When to give up.
    pub deadline: Option<Instant>,
}

/// What a reconcile would do.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Reconciled {
    /// What Crossplane writes to the XR: its resource references and its status.
    pub composite: Map,
    /// The resources that it applies, in the order of their names in the Composition.
    pub composed: Vec<Map>,
    /// The observed resources that are no longer desired, by their names in the Composition.
    pub undesired: Vec<(Str, Manifest)>,
    /// What the API server would say to those writes, if they were [checked](reconcile_and_validate).
    pub findings: Vec<Diagnostic>,
    /// The events that it records.
    pub events: Vec<Event>,
    /// The context after the last step.
    pub context: Option<Map>,
    /// Whether a step read the clock, which is fixed.
    pub used_clock: bool,
    /// Whether a step made random values, which are seeded and so not secret.
    pub used_randomness: bool,
}

/// A Kubernetes event on the XR.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// Whether its type is Warning, not Normal.
    pub is_warning: bool,
    /// Why, in one word.
    pub reason: Str,
    /// Why, for people.
    pub message: String,
}

impl Event {
    const COMPOSE: &str = "ComposeResources";

    fn normal(reason: &str, message: impl Into<String>) -> Self {
        Self { is_warning: false, reason: reason.into(), message: message.into() }
    }

    fn warning(reason: &str, message: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::normal(reason, message) }
    }
}

/// The state of one reconcile, which the stages in the submodules advance.
struct Pass<'a> {
    composite: &'a Composite,
    composition: &'a Composition,
    surroundings: Surroundings<'a>,
    /// The XR as the controller holds it.
    xr: Map,
    /// The XR and its observed resources, which are in the cluster too.
    own: Store,
    history: History<'a>,
    result: Reconciled,
    warnings: &'a mut Vec<Diagnostic>,
}

/// Reconciles an XR once. The result is the same on every run: the clock is fixed and randomness is seeded.
pub fn reconcile(
    composite: &Composite,
    composition: &Composition,
    surroundings: Surroundings<'_>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Reconciled, Diagnostic> {
    reconcile_and_validate(composite, composition, surroundings, None, warnings)
}

/// Like [`reconcile`]. With schemas, it also checks the composed resources and the XR's status against them.
pub fn reconcile_and_validate(
    composite: &Composite,
    composition: &Composition,
    surroundings: Surroundings<'_>,
    schemas: Option<&dyn Schemas>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Reconciled, Diagnostic> {
    let (xr, own, result) = (composite.object().clone(), Store::default(), Reconciled::default());
    let mut pass =
        Pass { composite, composition, surroundings, xr, own, history: History::default(), result, warnings };
    let observed = pass.check_observed()?;
    if pass.prepare().is_break() {
        return Ok(Reconciled { composite: pass.xr, ..pass.result });
    }
    let state = pass.observe(&observed);
    let outcome = pass.run_steps(state)?;
    let composed = pass.compose(&outcome.desired, &observed)?;
    pass.write_status(&outcome, &composed);
    if let Some(schemas) = schemas {
        pass.result.findings = pass.validate(&outcome.desired, &composed, &observed, schemas);
    }

    let undesired = observed.into_iter().filter(|(name, _)| !outcome.desired.resources.contains_key(name));
    let undesired = undesired.map(|(name, manifest)| (name, manifest.clone())).collect();
    Ok(Reconciled { composed, undesired, context: outcome.context, ..pass.result })
}
