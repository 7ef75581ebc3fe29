//! XRDs and OpenAPI schemas: which kinds they define, and the defaults that they give.

mod admission;
mod crd;
mod defaults;
mod derived;
mod formats;
mod names;
mod node;
mod openapi;
mod resource;
mod xrd;

pub use admission::{Admission, MAX_VIOLATIONS, Violation, Write};
pub use crd::Crd;
pub use defaults::apply_defaults;
pub use openapi::{OpenApi, OpenApiError};
pub use xrd::{Scope, Xrd};
