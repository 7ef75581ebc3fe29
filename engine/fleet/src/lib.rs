//! A project on disk: finding and reading its files, and rendering and checking all of its claims.

mod allow;
mod catalog;
mod census;
mod codes;
mod documents;
mod error;
mod files;
mod fleet;
mod functions;
mod identity;
mod kinds;
mod manifests;
mod output_dir;
mod project;
mod repeats;
mod report;
mod schemas;
mod shard;
mod sources;
mod template_folders;

pub use allow::Allowance;
pub use codes::codes;
pub use documents::read_manifests;
pub use error::LoadError;
pub use files::MAX_FILE_BYTES;
pub use fleet::{Fleet, Outcome, Rendered};
pub use functions::Remote;
pub use kinds::MissingSchemas;
pub use manifests::{defined_kinds, validate_manifests};
pub use output_dir::{Ending, OutputDir};
pub use project::Project;
pub use repeats::Repeats;
pub use report::Report;
pub use shard::Shard;
pub use sources::{ContextValue, Sources, Validation};
pub use template_folders::read_template_folder;
