//! Finds faults in a Composition's templates without running them.
//!
//! A template may read what any step composes, so each is analysed twice: first for what it composes and
//! requires, then, with that known of all steps, for its faults.

mod guards;
mod outline;
mod schemas;
mod steps;
mod template;

use tenon_template::analysis::{Budget, Inventory, Kind, Schemas, Setting};
use tenon_template::limits::MAX_FINDINGS;
use tenon_value::{Diagnostic, Value};

use crate::steps::{Builtin, ModuleLimits};
use crate::{Composition, PipelineStep, TemplateFiles};
pub use outline::{Outline, outline};
use schemas::KnownSchemas;
use steps::Step;

/// What the analysis needs to know besides the Composition.
pub trait Project {
    /// The whole OpenAPI schema of a kind, if it is known: with `apiVersion`, `kind`, `metadata` and
    /// Crossplane's own fields spelt out, and with no `$ref`.
    ///
    /// An error with no place of its own is reported where the Composition names the kind or the version.
    fn schema(&self, api_version: &str, kind: &str) -> Result<Option<Value>, Diagnostic>;

    /// The built-in function that runs a step, if one does.
    fn builtin(&self, step: &PipelineStep) -> Option<Builtin>;

    /// The template files of a step.
    fn files<'a>(&'a self, step: &'a PipelineStep) -> Box<dyn TemplateFiles + 'a>;

    /// The highest limits that a `Wasm` step may set.
    fn module_limits(&self) -> ModuleLimits {
        ModuleLimits::default()
    }
}

/// The faults in a Composition's templates, step by step and in the order of the text.
pub fn analyse(composition: &Composition, project: &dyn Project) -> Vec<Diagnostic> {
    let composite = composite_kind(composition);
    let (schemas, anything) = (KnownSchemas::new(project), Inventory::anything());
    if schemas.schema(&composite).is_err() {
        let origin = &composition.manifest().origin;
        schemas.place_error(&composite, |field| origin.field(&["spec", "compositeTypeRef", field]).into());
    }
    let setting = Setting {
        composite: &composite,
        inventory: &anything,
        schemas: &schemas,
        budget: &Budget::default(),
    };

    let steps: Vec<_> = composition.steps().iter().map(|step| Step::read(step, project)).collect();
    let (mut inventory, mut outside_documents) = (Inventory::default(), Vec::new());
    for (step, written) in steps.iter().zip(composition.steps()) {
        let mut own = step.inventory(setting);
        for (name, selector) in &written.required_resources {
            own.required.insert(steps::resource(name, &selector.api_version, &selector.kind));
        }
        outside_documents.extend(step.kinds_outside_documents(&own).map(|kind| (kind, written)));
        inventory.extend(own);
        if let Step::Template(template) = step {
            inventory.composed.extend(template.implied_resources());
        }
    }

    let setting = Setting { inventory: &inventory, budget: &Budget::default(), ..setting };
    let mut faults = Vec::new();
    for (step, written) in steps.iter().zip(composition.steps()) {
        if faults.len() >= MAX_FINDINGS {
            let message =
                format!("after {MAX_FINDINGS} findings, this step and the later ones are not analysed");
            faults.push(Diagnostic::warning("not-analysed", message).at(written.origin.field(&["step"])));
            break;
        }
        faults.extend(step.faults(setting));
    }
    for (kind, written) in outside_documents {
        schemas.place_error(&kind, |_| written.origin.field(&["step"]).into());
    }
    faults.extend(schemas.into_placed_errors());
    faults.extend(guards::unguarded_step(composition));
    faults
}

fn composite_kind(composition: &Composition) -> Kind {
    let reference = &composition.manifest().object["spec"]["compositeTypeRef"];
    Kind { api_version: reference["apiVersion"].text().into(), kind: reference["kind"].text().into() }
}
