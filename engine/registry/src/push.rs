//! Uploads a package, and explains what went wrong.

use std::error::Error as _;
use std::io;
use std::time::Duration;

use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::OciDistributionError as Failure;
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference, RegistryOperation};

use crate::blob::Blob;
use crate::{Destination, Error, Package, credentials};

/// How long a registry has to connect and to answer the login.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);
/// How long any later request has, the upload of a whole layer included.
const UPLOAD_TIMEOUT: Duration = Duration::from_mins(15);
/// How much of a registry's error page is quoted.
const QUOTED_CHARS: usize = 300;

pub fn push(package: &Package, destination: &Destination) -> Result<(), Error> {
    let auth = credentials::for_registry(destination.registry())?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime
        .map_err(Failure::from)
        .and_then(|runtime| runtime.block_on(upload(package, destination, &auth)))
        .map_err(|failure| explain(&failure, destination, &auth))
}

async fn upload(package: &Package, destination: &Destination, auth: &RegistryAuth) -> Result<(), Failure> {
    let (client, tag) = (client(destination)?, &destination.0);
    let login = tokio::time::timeout(ANSWER_TIMEOUT, client.auth(tag, auth, RegistryOperation::Push));
    login.await.map_err(io::Error::from)??;
    for image in &package.images {
        for blob in image.blobs() {
            if !client.blob_exists(tag, &blob.digest).await? {
                client.push_blob(tag, blob.bytes.clone(), &blob.digest).await?;
            }
        }
        if image.manifest.digest != package.root.digest {
            // In the tag's place, or the client panics when a registry's answer has no Location.
            let digest = image.manifest.digest.clone();
            let by_digest = Reference::with_tag(tag.registry().into(), tag.repository().into(), digest);
            upload_manifest(&client, &by_digest, &image.manifest).await?;
        }
    }
    upload_manifest(&client, tag, &package.root).await
}

/// Sends the very bytes that the digest was taken of.
async fn upload_manifest(client: &Client, reference: &Reference, manifest: &Blob) -> Result<(), Failure> {
    let media_type = manifest.media_type.parse().map_err(io::Error::other)?;
    client.push_manifest_raw(reference, manifest.bytes.clone(), media_type).await.map(drop)
}

fn client(destination: &Destination) -> Result<Client, Failure> {
    #[expect(deprecated, reason = "ring builds without cmake or a C++ toolchain, unlike its successor")]
    let provider = rustls::crypto::ring::default_provider();
    // This fails only if there is a provider already.
    _ = provider.install_default();
    let mut config = ClientConfig {
        // Not every registry takes chunks.
        use_monolithic_push: true,
        connect_timeout: Some(ANSWER_TIMEOUT),
        read_timeout: Some(UPLOAD_TIMEOUT),
        user_agent: concat!("tenon/", env!("CARGO_PKG_VERSION")),
        ..ClientConfig::default()
    };
    if let Some(host) = destination.loopback_host() {
        config.protocol = ClientProtocol::Http;
        // Plain text must not go to HTTP_PROXY, and the client ignores that only when given another proxy.
        config.http_proxy = Some(format!("http://{}", destination.registry()));
        config.no_proxy = Some(format!("{host},*"));
    }
    config.try_into()
}

/// Leaves out URLs and the login's answers, which can hold tokens.
fn explain(failure: &Failure, destination: &Destination, auth: &RegistryAuth) -> Error {
    let registry = destination.registry().to_owned();
    let (status, text) = match failure {
        Failure::AuthenticationFailure(_) | Failure::UnauthorizedError { .. } => (401, ""),
        Failure::ServerError { code, message, .. } => (*code, message.trim()),
        Failure::RequestError(error) if let Some(status) = error.status() => (status.as_u16(), ""),
        Failure::RequestError(error) => {
            let cause = std::iter::successors(error.source(), |&error| error.source()).last();
            let cause = cause.map_or_else(|| "the request failed".to_owned(), ToString::to_string);
            return Error::Unreachable { registry, cause };
        }
        Failure::IoError(error) if error.kind() == io::ErrorKind::TimedOut => {
            return Error::Unreachable { registry, cause: "it did not answer in time".into() };
        }
        Failure::RegistryTokenDecodeError(_) => {
            return Error::Push { registry, cause: "its answer to the login holds no token".into() };
        }
        other => return Error::Push { registry, cause: other.to_string() },
    };
    match (status, auth) {
        (401 | 403, RegistryAuth::Anonymous) => Error::LoginNeeded { registry },
        (401 | 403, _) => Error::Refused { registry, repository: destination.0.repository().to_owned() },
        _ => {
            let text: String = text.chars().take(QUOTED_CHARS).collect();
            Error::Push { registry, cause: format!("it answered with status {status} {text}") }
        }
    }
}
