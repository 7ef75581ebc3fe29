//! Builds and pushes the `function-tenon` package, and pulls the schemas of other packages.
//!
//! Our package is an OCI image of two layers: the metadata that Crossplane reads, and the files that the
//! container runs. It is put together in memory from the bytes of its inputs alone, so the same inputs give
//! the same digest.
//!
//! Pulled schemas lie in a cache under their package's digest, and a [`Lock`] says which a project uses.

mod archive;
mod binary;
mod blob;
mod cache;
mod contents;
mod credentials;
mod destination;
mod error;
mod files;
mod image;
mod layer;
mod libraries;
mod lock;
mod metadata;
mod modules;
mod package;
mod pull;
mod push;
mod reference;
mod session;
mod tarball;

pub use cache::{Cache, Pulled, cache_folder};
pub use credentials::Login;
pub use destination::Destination;
pub use error::Error;
pub use files::{safe_name, write_file};
pub use lock::{Lock, Pin};
pub use metadata::InputCrds;
pub use modules::{MAX_MODULE_BYTES, ModuleArtifact, ModuleCache, push_module};
pub use package::Package;
pub use reference::{Digest, PackageReference};
