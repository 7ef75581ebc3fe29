//! JSON, read and written as Go's `encoding/json` does.

mod read;
mod write;

pub use read::{Error, Prefix, parse, parse_prefix};
pub use write::{Escape, to_string, to_string_pretty, write_string};
