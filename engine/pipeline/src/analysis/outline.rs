//! What a Composition may compose and read, for convergence to hold its result against.

use std::collections::BTreeSet;

use tenon_template::analysis::{Budget, Inventory, Kind, Pattern, Schemas, Setting};
use tenon_value::{Diagnostic, Str, Value};

use super::steps::Step;
use super::{Project, composite_kind};
use crate::simulate::connection_keys_in;
use crate::steps::written_templates;
use crate::{Composition, PipelineStep};

/// What can be known of a Composition without running it.
#[derive(Debug)]
pub struct Outline {
    /// The resource names that it writes in any branch, but for those that are wholly computed.
    pub(crate) names: Vec<Pattern>,
    /// The keys of connection details that it reads.
    pub(crate) connection_keys: Vec<Str>,
}

impl Outline {
    /// The outline of a Composition of which nothing is known.
    pub const EMPTY: Self = Self { names: Vec::new(), connection_keys: Vec::new() };
}

/// Names do not depend on schemas, and reading those takes time.
struct NoSchemas;

impl Schemas for NoSchemas {
    fn schema(&self, _: &Kind) -> Result<Option<Value>, Diagnostic> {
        Ok(None)
    }
}

/// Outlines a Composition.
pub fn outline(composition: &Composition, project: &dyn Project) -> Outline {
    let setting = Setting {
        composite: &composite_kind(composition),
        inventory: &Inventory::anything(),
        schemas: &NoSchemas,
        budget: &Budget::default(),
    };
    let (mut inventory, mut keys) = (Inventory::default(), BTreeSet::new());
    for written in composition.steps() {
        match Step::read(written, project) {
            Step::Template(template) if let Ok(analysis) = template.analyse(setting) => {
                inventory.extend(analysis.inventory);
                keys.extend(analysis.connection_keys);
            }
            step => {
                inventory.extend(step.inventory(setting));
                keys.extend(connection_keys(written, project));
            }
        }
    }
    let names = inventory.composed.into_iter().map(|each| each.name);
    let names: BTreeSet<_> = names.filter(|name| *name != Pattern::any()).collect();
    Outline { names: Vec::from_iter(names), connection_keys: Vec::from_iter(keys) }
}

fn connection_keys(step: &PipelineStep, project: &dyn Project) -> Vec<Str> {
    let templates = written_templates(step, &*project.files(step)).ok().flatten();
    let mut keys = templates.map(|(source, _)| connection_keys_in(source.text())).unwrap_or_default();
    let patched = step.input.iter().flat_map(|input| input["resources"].items());
    let details = patched.flat_map(|resource| resource["connectionDetails"].items());
    keys.extend(details.filter_map(|detail| detail["fromConnectionSecretKey"].as_str()).map(Str::from));
    keys
}
