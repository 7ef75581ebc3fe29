//! Mutual TLS with certificates that may be replaced while the server runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio_rustls::TlsAcceptor;

use crate::StartError;

const FILES: [&str; 3] = ["tls.crt", "tls.key", "ca.crt"];

type Contents = [Vec<u8>; 3];

pub struct Certificates {
    folder: PathBuf,
    /// The files as they were last read, usable or not.
    seen: Contents,
    acceptor: TlsAcceptor,
}

impl Certificates {
    pub fn load(folder: &Path) -> Result<Self, StartError> {
        let seen = read(folder)?;
        Ok(Self { acceptor: acceptor(folder, &seen)?, seen, folder: folder.to_owned() })
    }

    /// The acceptor for a new connection. Connections are rare, so each checks the files.
    ///
    /// Files that are half replaced do not fit together, and then the last good ones stay in use.
    pub fn acceptor(&mut self) -> TlsAcceptor {
        if let Err(error) = self.reload() {
            tracing::warn!(%error, "Keeping the earlier certificates");
        }
        self.acceptor.clone()
    }

    fn reload(&mut self) -> Result<(), StartError> {
        let contents = read(&self.folder)?;
        if contents != self.seen {
            self.seen = contents;
            self.acceptor = acceptor(&self.folder, &self.seen)?;
            tracing::info!("Reloaded the certificates");
        }
        Ok(())
    }
}

fn read(folder: &Path) -> Result<Contents, StartError> {
    let [chain, key, authority] = FILES.map(|name| {
        std::fs::read(folder.join(name)).map_err(|error| StartError::file(folder.join(name), error))
    });
    Ok([chain?, key?, authority?])
}

fn acceptor(folder: &Path, [chain, key, authority]: &Contents) -> Result<TlsAcceptor, StartError> {
    let [chain_path, key_path, authority_path] = FILES.map(|name| folder.join(name));
    // The parser's own errors can quote a line of the file.
    let certificates = |pem: &[u8], path: &Path| {
        let all: Option<Vec<_>> = CertificateDer::pem_slice_iter(pem).map(Result::ok).collect();
        all.filter(|all| !all.is_empty()).ok_or_else(|| {
            StartError::file(path, "it does not hold PEM certificates, or one of them is cut off")
        })
    };
    let key = PrivateKeyDer::from_pem_slice(key)
        .map_err(|_| StartError::file(&key_path, "it does not hold an unencrypted PEM private key"))?;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates(authority, &authority_path)?);

    #[expect(deprecated, reason = "ring builds without cmake or a C++ toolchain, unlike its successor")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let clients = WebPkiClientVerifier::builder_with_provider(roots.into(), Arc::clone(&provider)).build();
    let clients = clients.map_err(|error| StartError::file(&authority_path, error))?;
    let chain = certificates(chain, &chain_path)?;
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_client_cert_verifier(clients).with_single_cert(chain, key))
        .map_err(|error| match error {
            rustls::Error::InvalidCertificate(_) => StartError::file(
                &chain_path,
                "its first certificate is not a well-formed X.509 version 3 one",
            ),
            rustls::Error::InconsistentKeys(_) => {
                StartError::file(&key_path, "it is not the key of the first certificate in tls.crt")
            }
            _ => StartError::file(
                &key_path,
                "the key must be RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519",
            ),
        })?;
    config.alpn_protocols = vec![b"h2".to_vec()];
    Ok(Arc::new(config).into())
}
