//! A login to one repository of a registry, and what its failures mean.

use std::error::Error as _;
use std::io;
use std::net::Ipv4Addr;
use std::time::Duration;

use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::{OciDistributionError as Failure, OciErrorCode as Code};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference, RegistryOperation};
use tokio::runtime::Runtime;

use crate::{Error, credentials};

/// How long a registry has to connect and to answer the login.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);
/// How long any later request of a push has, the upload of a whole layer included.
const UPLOAD_TIMEOUT: Duration = Duration::from_mins(15);
/// How long a download may stand still.
const DOWNLOAD_TIMEOUT: Duration = Duration::from_mins(2);
/// How much of a registry's error page is quoted.
const QUOTED_CHARS: usize = 300;

pub struct Session {
    pub client: Client,
    pub purpose: Purpose,
    runtime: Runtime,
}

pub struct Purpose {
    pub reference: Reference,
    pub auth: RegistryAuth,
    operation: RegistryOperation,
}

impl Session {
    /// Logs in, with Docker's credentials if there are any.
    pub fn open(reference: &Reference, operation: RegistryOperation) -> Result<Self, Error> {
        Self::open_as(reference, operation, credentials::for_registry(reference.registry())?)
    }

    pub fn open_as(
        reference: &Reference,
        operation: RegistryOperation,
        auth: RegistryAuth,
    ) -> Result<Self, Error> {
        let purpose = Purpose { reference: reference.clone(), auth, operation };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| purpose.failed(error.to_string()))?;
        let client = runtime.block_on(purpose.log_in()).map_err(|failure| purpose.explain(&failure))?;
        Ok(Self { client, purpose, runtime })
    }

    /// Waits for requests of the client.
    pub fn run<T>(&self, requests: impl Future<Output = Result<T, Failure>>) -> Result<T, Error> {
        self.runtime.block_on(requests).map_err(|failure| self.purpose.explain(&failure))
    }
}

impl Purpose {
    fn is_pull(&self) -> bool {
        self.operation == RegistryOperation::Pull
    }

    async fn log_in(&self) -> Result<Client, Failure> {
        let client = self.client()?;
        let login = client.auth(&self.reference, &self.auth, self.operation);
        let token = tokio::time::timeout(ANSWER_TIMEOUT, login).await.map_err(io::Error::from)??;
        // The client would panic when it made a header of this.
        if token.is_some_and(|token| token.contains(char::is_control)) {
            return Err(Failure::RegistryTokenDecodeError(String::new()));
        }
        Ok(client)
    }

    fn client(&self) -> Result<Client, Failure> {
        #[expect(deprecated, reason = "ring builds without cmake or a C++ toolchain, unlike its successor")]
        let provider = rustls::crypto::ring::default_provider();
        // This fails only if there is a provider already.
        _ = provider.install_default();
        let mut config = ClientConfig {
            // Not every registry takes chunks.
            use_monolithic_push: true,
            connect_timeout: Some(ANSWER_TIMEOUT),
            read_timeout: Some(if self.is_pull() { DOWNLOAD_TIMEOUT } else { UPLOAD_TIMEOUT }),
            user_agent: concat!("tenon/", env!("CARGO_PKG_VERSION")),
            ..ClientConfig::default()
        };
        let registry = self.reference.registry();
        if let Some(host) = loopback_host(registry) {
            config.protocol = ClientProtocol::Http;
            // Plain text must not go to HTTP_PROXY, and the client ignores that only when given another proxy.
            config.http_proxy = Some(format!("http://{registry}"));
            config.no_proxy = Some(format!("{host},*"));
        }
        config.try_into()
    }

    /// Leaves out URLs and the login's answers, which can hold tokens.
    fn explain(&self, failure: &Failure) -> Error {
        let unreachable =
            |cause| Error::Unreachable { registry: self.reference.registry().to_owned(), cause };
        match failure {
            Failure::AuthenticationFailure(_) | Failure::UnauthorizedError { .. } => self.answered(401, ""),
            Failure::ServerError { code, message, .. } => self.answered(*code, message),
            Failure::RegistryError { envelope, .. } => match envelope.errors.first() {
                Some(error) => match error.code {
                    Code::Unauthorized | Code::Denied => self.answered(403, ""),
                    Code::ManifestUnknown | Code::NameUnknown | Code::NotFound => {
                        self.answered(404, &error.message)
                    }
                    _ => self.failed(format!("it answered: {}", quoted(&error.message))),
                },
                None => self.failed("it refused, and gave no reason".into()),
            },
            Failure::RequestError(error) if let Some(status) = error.status() => {
                self.answered(status.as_u16(), "")
            }
            Failure::RequestError(error) => {
                let cause = std::iter::successors(error.source(), |&error| error.source()).last();
                unreachable(cause.map_or_else(|| "the request failed".to_owned(), ToString::to_string))
            }
            Failure::IoError(error) if error.kind() == io::ErrorKind::TimedOut => {
                unreachable("it did not answer in time".into())
            }
            Failure::DigestError(_) => Error::Corrupt { reference: self.reference.whole() },
            Failure::RegistryTokenDecodeError(_) => {
                self.failed("its answer to the login holds no token".into())
            }
            other => self.failed(other.to_string()),
        }
    }

    fn answered(&self, status: u16, text: &str) -> Error {
        let (registry, repository) = (self.reference.registry().into(), self.reference.repository().into());
        match (status, &self.auth) {
            (401 | 403, RegistryAuth::Anonymous) => Error::LoginNeeded { registry },
            (401 | 403, _) if self.is_pull() => Error::PullRefused { registry, repository },
            (401 | 403, _) => Error::Refused { registry, repository },
            (404, _) if self.is_pull() => Error::NotFound { reference: self.reference.whole() },
            _ => self.failed(format!("it answered with status {status} {}", quoted(text))),
        }
    }

    fn failed(&self, cause: String) -> Error {
        let registry = self.reference.registry().to_owned();
        if self.is_pull() { Error::Pull { registry, cause } } else { Error::Push { registry, cause } }
    }
}

fn quoted(text: &str) -> String {
    text.trim().chars().take(QUOTED_CHARS).collect()
}

/// The registry's host, if that is this machine.
fn loopback_host(registry: &str) -> Option<&str> {
    let host = registry.split(':').next()?;
    (host == "localhost" || host.parse().is_ok_and(|address: Ipv4Addr| address.is_loopback())).then_some(host)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_counts_as_loopback() {
        for registry in ["localhost", "localhost:5000", "127.0.0.1:5000", "127.1.2.3"] {
            assert!(loopback_host(registry).is_some(), "{registry}");
        }
        for registry in ["localhost.example.org", "127.0.0.1.example.org:5000", "192.0.2.1:5000"] {
            assert!(loopback_host(registry).is_none(), "{registry}");
        }
    }
}
