//! What the API server would say to the writes of a reconcile.

use std::collections::HashMap;

use tenon_schema::Write;
use tenon_value::{Diagnostic, Map, Object, Path, Value, map};

use super::Pass;
use super::history::Subject;
use super::observe::Observed;
use crate::protocol::State;
use crate::step::Focus;
use crate::validation::Validator;
use crate::{RESOURCE_NAME, Schemas, Secrets};

impl Pass<'_, '_> {
    pub(super) fn validate(
        &self,
        desired: &State,
        composed: &[Map],
        observed: &Observed<'_>,
        schemas: &dyn Schemas,
    ) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        // One with no `apiVersion` has its warning already.
        let typed = desired.resources.keys().zip(composed).filter(|(_, each)| !each.api_version().is_empty());
        let valid: HashMap<_, _> =
            self.circumstances.valid.iter().map(|each| (each.annotation(RESOURCE_NAME), each)).collect();
        for (name, object) in typed.filter(|(name, object)| valid.get(&Some(name.as_str())) != Some(object)) {
            let locate = |path: &Path, focus| self.history.blame(Subject::Composed(name), path, focus);
            let is_same_kind = |old: &&Map| (old.group(), old.kind()) == (object.group(), object.kind());
            let old = observed.get(name).map(|manifest| &manifest.object).filter(is_same_kind);
            let validated = Validator { schemas, locate: &locate }.validate(object, old, Write::Apply);
            let misplaced = self
                .wrong_scope(object, schemas)
                .map(|error| error.at(locate(&Path::of(&["kind"]), Focus::Value)));
            let note = || format!("in the composed {} `{name}`", object.kind());
            findings.extend(validated.findings.into_iter().chain(misplaced).map(|each| each.note(note())));
        }
        findings.extend(self.validate_status(desired, schemas));
        if !findings.is_empty() {
            // A rule's `messageExpression` may quote anything.
            let secrets = Secrets::in_objects(composed.iter()).with_stored(&self.stores());
            findings.iter_mut().for_each(|finding| secrets.redact(finding));
        }
        findings
    }

    fn wrong_scope(&self, object: &Map, schemas: &dyn Schemas) -> Option<Diagnostic> {
        // An XR that is written with no namespace may still get one from `kubectl`.
        let xr_is_namespaced = match schemas.of(&self.xr) {
            Ok(Some(crd)) => crd.is_namespaced(),
            _ => (!self.xr.namespace().is_empty()).then_some(true)?,
        };
        let problem = match (schemas.of(object).ok()??.is_namespaced(), xr_is_namespaced) {
            (true, false) if object.namespace().is_empty() => {
                "is namespaced, but has no `metadata.namespace`"
            }
            (false, true) => "is cluster-scoped, so a namespaced XR cannot compose it",
            _ => return None,
        };
        Some(Diagnostic::error("wrong-scope", format!("this {} {problem}", object.kind())))
    }

    fn validate_status(&self, desired: &State, schemas: &dyn Schemas) -> Vec<Diagnostic> {
        let composite = desired.composite.as_ref().and_then(|composite| composite.object.as_ref());
        let status = composite.map(|composite| &composite["status"]);
        let (Some(status @ Value::Map(_)), Ok(Some(_))) = (status, schemas.of(&self.xr)) else {
            return Vec::new();
        };
        let xr = map! {
            "apiVersion" => self.xr.api_version(), "kind" => self.xr.kind(),
            "metadata" => map! { "name" => self.xr.name() }, "status" => status.clone(),
        };
        let locate = |path: &Path, focus| self.history.blame(Subject::Composite, path, focus);
        // Not the status of an earlier pass: an update forgives what it leaves as it was.
        let mut old = self.xr.clone();
        old.remove("status");
        old.extend(self.composite.object().get("status").map(|status| ("status".into(), status.clone())));
        let validated = Validator { schemas, locate: &locate }.validate(&xr, Some(&old), Write::Status);
        let note = format!("in the status of the {}", self.xr.kind());
        validated.findings.into_iter().map(|finding| finding.note(&note)).collect()
    }
}
