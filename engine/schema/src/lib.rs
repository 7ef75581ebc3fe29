//! XRDs and OpenAPI schemas: which kinds they define, and the defaults that they give.

mod admission;
mod builtin;
pub mod cel;
mod crd;
mod defaults;
mod derived;
mod faults;
mod formats;
mod json_schema;
mod names;
mod node;
mod openapi;
mod resource;
mod xrd;

pub use admission::{Admission, MAX_VIOLATIONS, Violation, Write};
pub use builtin::{KUBERNETES_VERSION, built_in, built_in_kinds};
pub use crd::Crd;
pub use defaults::apply_defaults;
pub use json_schema::{json_schema, json_schema_by_kind};
pub use openapi::{OpenApi, OpenApiError};
pub use xrd::{Scope, Xrd};
