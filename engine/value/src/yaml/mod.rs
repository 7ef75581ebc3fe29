//! YAML as Kubernetes reads and writes it.
//!
//! Kubernetes and Go templates read YAML with go-yaml, whose grammar is neither YAML 1.1 nor 1.2: it takes
//! unindented flow collections, refuses `\/`, and stops without a word after the first root node. Clusters
//! depend on those habits, so [`syntax`] parses that grammar. The stages are:
//!
//! 1. [`documents`] cuts a stream apart the way `kubectl` does, before any parsing.
//! 2. [`syntax`] parses one document into a tree of untyped scalars with their positions.
//! 3. [`scalar`] gives each scalar its type, and the tree becomes a [`Value`](crate::Value).
//!
//! `plain_block` does the last two at once for the commonest form of document.

mod decode;
pub mod emit;
mod error;
mod outline;
mod plain_block;
pub mod scalar;
mod stream;
pub mod syntax;

pub use decode::{Oddity, OddityKind, key_text, read_scalar};
pub use emit::to_string;
pub use error::{Error, ErrorKind};
pub use outline::{Outline, outline};
pub use stream::{Document, Documents, documents, parse};
