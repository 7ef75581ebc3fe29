//! XRDs and OpenAPI schemas: which kinds they define, and the defaults that they give.

mod defaults;
mod openapi;
mod xrd;

pub use defaults::apply_defaults;
pub use openapi::{OpenApi, OpenApiError};
pub use xrd::{Scope, Xrd};
