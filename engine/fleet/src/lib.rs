//! A project on disk: finding and reading its files, and rendering all of its claims.

mod catalog;
mod documents;
mod error;
mod files;
mod fleet;
mod functions;
mod project;
mod sources;
mod template_folders;

pub use error::LoadError;
pub use files::MAX_FILE_BYTES;
pub use fleet::{Fleet, Outcome, Rendered};
pub use functions::Remote;
pub use project::Project;
pub use sources::{ContextValue, Sources};
pub use template_folders::read_template_folder;
