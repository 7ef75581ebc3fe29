//! Finds faults in a template without running it.
//!
//! The walker of a dialect (`go`, `jinja`) follows every branch with what each value may be (`values`), and
//! gives all that the template may print (`text`), which `yaml` then reads as manifests. Only the walker knows
//! the dialect; what all need is in `tracer`. Wherever a value or a line can be read in several ways, a fault
//! is reported only if it is one in all of them.
//!
//! A `GoTemplate` is one [`Template`]. A `Template` step is many pieces, which [`step`] follows.

mod budget;
mod finding;
mod go;
mod inventory;
mod jinja;
mod pattern;
mod schema;
pub mod step;
mod text;
mod tracer;
mod types;
mod values;
mod yaml;

use std::collections::BTreeSet;

use tenon_value::{Diagnostic, Str, Value};

use crate::Span;
use crate::limits::MAX_ANALYSIS_STEPS;
pub use budget::Budget;
pub use finding::Finding;
pub use go::Template;
pub use inventory::{Inventory, Kind, Resource};
pub use pattern::Pattern;

/// Finds the schemas of kinds.
pub trait Schemas {
    /// The whole OpenAPI schema of a kind, with no `$ref`, if it is known.
    ///
    /// An error is reported wherever a document is of that kind, at the value of [`Kind::field_at_fault`].
    fn schema(&self, kind: &Kind) -> Result<Option<Value>, Diagnostic>;
}

/// What a template is analysed with: above all, what is known of the requests that it will get.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// The XR's kind.
    pub composite: &'a Kind,
    /// What all the steps of the pipeline compose and require.
    pub inventory: &'a Inventory,
    /// The schemas of all these.
    pub schemas: &'a dyn Schemas,
    /// The work that is left, which the steps of a pipeline share.
    pub budget: &'a Budget,
}

/// What the analysis of a template found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// The faults, in the order of the source.
    pub findings: Vec<Finding>,
    /// What the template may compose and require.
    pub inventory: Inventory,
    /// The keys of composed resources' connection details that it reads.
    pub connection_keys: BTreeSet<Str>,
}

impl Analysis {
    /// Keeps what was found only if all was followed, since what was not reached may have excused it.
    fn within(self, budget: &Budget) -> Self {
        if !budget.is_spent() {
            return self;
        }
        let message = format!("following the templates' values takes more than {MAX_ANALYSIS_STEPS} steps");
        let help = "in this template, only the calls of functions and templates were checked".to_owned();
        let findings = vec![Finding::warning("not-analysed", message, Span::default()).help(help)];
        Self { findings, inventory: Inventory::anything(), ..self }
    }
}
