//! The names of packages: by reference, and by content.

use std::fmt;
use std::str::FromStr;

use oci_client::Reference;
use tenon_value::Diagnostic;

use crate::blob;

/// A package in a registry: `REGISTRY/REPOSITORY`, then `:TAG`, `@DIGEST` or both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackageReference(pub(crate) Reference);

impl FromStr for PackageReference {
    type Err = Diagnostic;

    /// No registry is assumed, since Crossplane's default has changed between releases.
    ///
    /// Errors do not quote the text, which may be a URL with a password.
    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let invalid = |problem: &str| {
            Diagnostic::error("invalid-reference", format!("the package reference {problem}"))
                .help("write it as REGISTRY/REPOSITORY:TAG, or as REGISTRY/REPOSITORY@sha256:DIGEST")
        };
        let reference: Reference = text.parse().map_err(|_| invalid("is malformed"))?;
        match path_after_registry(text) {
            None => Err(invalid("names no registry")),
            Some(path) if !path.contains(':') => Err(invalid("has no tag")),
            Some(_) if reference.digest().is_some_and(|digest| Digest::parse(digest).is_none()) => {
                Err(invalid("has a digest that is not SHA-256"))
            }
            Some(_) => Ok(Self(reference)),
        }
    }
}

impl PackageReference {
    /// `REGISTRY/REPOSITORY`, which all versions of a package share.
    pub fn repository(&self) -> String {
        format!("{}/{}", self.0.registry(), self.0.repository())
    }

    /// The digest that it names, if it does.
    pub fn digest(&self) -> Option<Digest> {
        self.0.digest().and_then(Digest::parse)
    }

    /// Whether it is what a package means by a dependency, which may leave out the registry.
    pub fn provides(&self, dependency: &str) -> bool {
        dependency == self.repository() || dependency == self.0.repository()
    }

    /// The same with a digest. A tag stays, for people to read.
    pub(crate) fn pinned(&self, digest: &Digest) -> Self {
        let text = self.to_string();
        let unpinned = text.split('@').next().unwrap_or_default();
        format!("{unpinned}@{digest}").parse().unwrap_or_else(|_| self.at(digest))
    }

    pub(crate) fn at(&self, digest: &Digest) -> Self {
        Self(self.0.clone_with_digest(digest.to_string()))
    }
}

impl fmt::Display for PackageReference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What follows the registry, if the text starts with one.
pub(crate) fn path_after_registry(text: &str) -> Option<&str> {
    let (host, path) = text.split_once('/')?;
    (host.contains(['.', ':']) || host == "localhost").then_some(path)
}

/// A well-formed `sha256:…`, which is therefore safe in a path or a URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Digest(String);

impl Digest {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let hex = text.strip_prefix("sha256:")?;
        let is_hex = hex.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
        (hex.len() == 64 && is_hex).then(|| Self(text.to_owned()))
    }

    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self(blob::digest(bytes))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
