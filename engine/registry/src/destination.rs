use std::str::FromStr;

use oci_client::Reference;

use crate::Error;
use crate::reference::path_after_registry;

/// Where to push: `REGISTRY/REPOSITORY:TAG`.
pub struct Destination(pub(crate) Reference);

impl FromStr for Destination {
    type Err = Error;

    /// Docker's defaults do not apply, lest a slip publish to Docker Hub or move `latest`.
    ///
    /// Errors do not quote the text, which may be a URL with a password.
    fn from_str(text: &str) -> Result<Self, Error> {
        let reference: Reference = text.parse().map_err(|_| Error::Reference("is malformed"))?;
        if reference.digest().is_some() {
            return Err(Error::Reference("has a digest"));
        }
        match path_after_registry(text) {
            None => Err(Error::Reference("names no registry")),
            Some(path) if !path.contains(':') => Err(Error::Reference("has no tag")),
            Some(_) => Ok(Self(reference)),
        }
    }
}
