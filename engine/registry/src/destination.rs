use std::net::Ipv4Addr;
use std::str::FromStr;

use oci_client::Reference;

use crate::Error;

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
        match text.split_once('/').filter(|(host, _)| host.contains(['.', ':']) || *host == "localhost") {
            None => Err(Error::Reference("names no registry")),
            Some((_, path)) if !path.contains(':') => Err(Error::Reference("has no tag")),
            Some(_) => Ok(Self(reference)),
        }
    }
}

impl Destination {
    pub(crate) fn registry(&self) -> &str {
        self.0.registry()
    }

    /// The registry's host, if that is this machine.
    pub(crate) fn loopback_host(&self) -> Option<&str> {
        let host = self.registry().split(':').next()?;
        (host == "localhost" || host.parse().is_ok_and(|address: Ipv4Addr| address.is_loopback()))
            .then_some(host)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_counts_as_loopback() {
        let is_loopback =
            |registry| format!("{registry}/a:v1").parse::<Destination>().unwrap().loopback_host().is_some();
        for registry in ["localhost", "localhost:5000", "127.0.0.1:5000", "127.1.2.3"] {
            assert!(is_loopback(registry), "{registry}");
        }
        for registry in ["localhost.example.org", "127.0.0.1.example.org:5000", "192.0.2.1:5000"] {
            assert!(!is_loopback(registry), "{registry}");
        }
    }
}
