//! Finds faults in a template without running it.
//!
//! The walker of a dialect (`go`) follows every branch with what each value may be (`values`), and gives all
//! that the template may print (`text`), which `yaml` then reads as manifests. Only the walker knows the
//! dialect. Wherever a value or a line can be read in several ways, a fault is reported only if it is one in
//! all of them.

mod budget;
mod finding;
mod go;
mod inventory;
mod pattern;
mod schema;
mod text;
mod values;
mod yaml;

use tenon_value::{Diagnostic, Value};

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
}
