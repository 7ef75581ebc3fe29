//! Mutual TLS.

use std::path::Path;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;
use tenon_server::Client;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};

use crate::requests::greeting;
use crate::server::{Server, assert_serves, serve};
use crate::support::{folder_with, run};

struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    /// All have the same name, so that only the signature tells them apart.
    fn new() -> Self {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "Crossplane");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let key = KeyPair::generate().expect("a key can be made");
        Self(CertifiedIssuer::self_signed(params, key).expect("it can sign"))
    }

    /// A certificate and its key.
    fn issue(&self) -> (String, String) {
        let key = KeyPair::generate().expect("a key can be made");
        let params = CertificateParams::new(["localhost".to_owned()]).expect("it is a host name");
        (params.signed_by(&key, &self.0).expect("it can sign").pem(), key.serialize_pem())
    }

    fn server_files(&self) -> [(&'static str, String); 3] {
        let (certificate, key) = self.issue();
        [("tls.crt", certificate), ("tls.key", key), ("ca.crt", self.0.pem())]
    }

    /// A client that trusts this authority, with a certificate from the given one.
    fn client(&self, server: &Server, issuer: Option<&Self>) -> Client {
        let mut tls = ClientTlsConfig::new()
            .domain_name("localhost")
            .ca_certificate(Certificate::from_pem(self.0.pem()));
        if let Some((certificate, key)) = issuer.map(Self::issue) {
            tls = tls.identity(Identity::from_pem(certificate, key));
        }
        let endpoint = Endpoint::from_shared(format!("https://{}", server.address));
        endpoint
            .and_then(|endpoint| endpoint.tls_config(tls))
            .expect("it is well formed")
            .connect_lazy()
            .into()
    }
}

/// Starts a server as Crossplane does: with no flag, and the folder in a variable.
async fn start(authority: &Authority) -> (Server, TempDir) {
    let folder = folder_with(authority.server_files());
    let mut command = serve(folder.path());
    (Server::start(command.arg("--debug").env("TLS_SERVER_CERTS_DIR", folder.path())).await, folder)
}

/// Checks that the handshake is what refuses a client, and that a good one is served afterwards.
async fn assert_refused(client: impl FnOnce(&Server, &Authority) -> Client, reason: &str) {
    let authority = Authority::new();
    let (server, _folder) = start(&authority).await;
    assert!(client(&server, &authority).run(&greeting(), None).await.is_err());
    let refusal = server.logged("Refused a connection").await;
    assert!(refusal["error"].text().contains(reason), "{refusal:?}");
    assert_eq!(server.metric("grpc_server_started_total", &[]), 0.0);
    assert_serves(&mut authority.client(&server, Some(&authority))).await;
}

fn write(folder: &Path, files: &[(&str, String)]) {
    for (name, content) in files {
        std::fs::write(folder.join(name), content).expect("it can be written");
    }
}

#[tokio::test]
async fn a_client_without_a_certificate_is_refused() {
    assert_refused(|server, authority| authority.client(server, None), "no certificates").await;
}

#[tokio::test]
async fn a_foreign_certificate_is_refused() {
    let foreign = Authority::new();
    assert_refused(|server, authority| authority.client(server, Some(&foreign)), "invalid peer certificate")
        .await;
}

#[tokio::test]
async fn plain_text_is_refused() {
    assert_refused(|server, _| server.client(), "corrupt message").await;
}

#[tokio::test]
async fn rotated_certificates_apply_to_new_connections() {
    let (old, new) = (Authority::new(), Authority::new());
    let (server, folder) = start(&old).await;
    let mut connected = old.client(&server, Some(&old));
    assert_serves(&mut connected).await;

    write(folder.path(), &new.server_files());
    assert_serves(&mut new.client(&server, Some(&new))).await;
    assert!(new.client(&server, Some(&old)).run(&greeting(), None).await.is_err());
    assert_serves(&mut connected).await;
}

#[tokio::test]
async fn half_a_rotation_leaves_the_old_certificates_in_use() {
    let (old, new) = (Authority::new(), Authority::new());
    let (server, folder) = start(&old).await;
    let files = new.server_files();

    write(folder.path(), &files[..1]);
    assert_serves(&mut old.client(&server, Some(&old))).await;
    server.logged("Keeping the earlier certificates").await;

    write(folder.path(), &files[1..]);
    assert_serves(&mut new.client(&server, Some(&new))).await;
}

#[tokio::test]
async fn insecure_wins_over_certificates() {
    let folder = folder_with(Authority::new().server_files());
    let server = Server::start(serve(folder.path()).args(["--tls-certs-dir=.", "--insecure"])).await;
    assert_serves(&mut server.client()).await;
}

#[test]
fn it_does_not_start_without_certificates() {
    let refusal = run(&mut serve(Path::new(".")));
    assert_eq!(refusal.status, Some(2));
    assert!(refusal.stderr.contains("--tls-certs-dir"), "{refusal:?}");
}

#[test]
fn an_unusable_file_is_named_and_not_quoted() {
    for name in ["tls.crt", "tls.key", "ca.crt"] {
        let folder = folder_with(Authority::new().server_files());
        write(folder.path(), &[(name, "-----BEGIN s3cr3t\n".into())]);
        let refusal = run(serve(folder.path()).arg("--tls-certs-dir=."));
        assert_eq!(refusal.status, Some(2));
        assert!(refusal.stderr.contains(name) && !refusal.stderr.contains("s3cr3t"), "{refusal:?}");
    }
}
