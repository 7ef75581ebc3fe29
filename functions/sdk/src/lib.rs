//! Write a composition function in Rust, and build it as a module for tenon's `Wasm` step or function-wasm.
//!
//! A function changes a [`Response`] that starts as the request's desired state and context. Objects are decoded
//! one level at a time as they are read, and what is not changed is copied out as the bytes that came in.
//!
//! ```
//! use tenon_guest::{Request, Response, Result, map};
//!
//! #[derive(serde::Deserialize)]
//! #[serde(deny_unknown_fields)]
//! struct Config {
//!     greeting: String,
//! }
//!
//! fn greet(request: &Request, response: &mut Response) -> Result {
//!     let config: Config = request.config()?;
//!     let name: String = request.xr().read("metadata.name")?;
//!     let data = map! { "text" => format!("{}, {name}", config.greeting) };
//!     response.compose("greeting", map! { "apiVersion" => "v1", "kind" => "ConfigMap", "data" => data });
//!     Ok(())
//! }
//!
//! tenon_guest::export!(greet);
//!
//! use tenon_guest::testing::{call, json};
//! let response = call(greet, json!({"config": {"greeting": "hello"}, "xr": {"metadata": {"name": "shop"}}}));
//! assert_eq!(response.desired.resources["greeting"].object["data"]["text"].text(), "hello, shop");
//! ```

#[doc(hidden)]
pub mod abi;
mod error;
pub mod log;
mod map;
mod path;
mod request;
mod response;
mod state;
#[cfg(not(target_family = "wasm"))]
pub mod testing;
mod typed;
mod value;
mod wire;

pub use error::{Error, Result};
pub use map::Map;
pub use request::Request;
pub use response::{Condition, Outcome, Response, Selector, Severity};
pub use state::{Resource, State};
pub use value::{List, Str, Value};

/// A composition function. An error becomes a fatal result.
pub type Function = fn(&Request, &mut Response) -> Result;

/// Calls a function as the host does.
fn respond(function: Function, request: &Request) -> Response {
    let mut response = Response::to(request);
    if let Err(error) = function(request, &mut response) {
        response.report(Severity::Fatal, error.to_string());
    }
    response
}
