//! Builds the `function-tenon` package, and writes it to a file or pushes it to a registry.
//!
//! A package is an OCI image of two layers: the metadata that Crossplane reads, and the files that the
//! container runs. It is put together in memory from the bytes of its inputs alone, so the same inputs give
//! the same digest.

mod archive;
mod binary;
mod blob;
mod credentials;
mod destination;
mod error;
mod image;
mod libraries;
mod metadata;
mod package;
mod push;
mod tarball;

pub use destination::Destination;
pub use error::Error;
pub use metadata::InputCrds;
pub use package::Package;
