//! The data that flows through tenon, and how it is read, written and pointed at.
//!
//! A [`Value`] is an immutable JSON-like tree that is cheap to clone. It holds no source positions: an
//! [`Origin`] remembers where a document came from and finds a position when a [`Diagnostic`] needs one.

mod diagnostic;
mod format;
pub mod go;
pub mod json;
pub mod limits;
mod lines;
mod map;
mod object;
mod origin;
mod path;
pub mod protobuf;
mod source;
pub mod typed;
mod value;
pub mod yaml;

pub use diagnostic::{Details, Diagnostic, Label, Severity, closest};
pub use format::FileFormat;
pub use map::Map;
pub use object::{Manifest, Object};
pub use origin::Origin;
pub use path::{Path, PathError, Segment};
pub use source::{Location, Source};
pub use value::{List, Str, Value};
