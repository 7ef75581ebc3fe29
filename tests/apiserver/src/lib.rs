//! A real kube-apiserver for tests: on loopback, with its own etcd, and gone when the test is.
//!
//! Whatever goes wrong with the rig itself is a panic, since only tests use it.

mod crds;
mod processes;

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use http::header::{AUTHORIZATION, CONTENT_TYPE, WARNING};
use tenon_value::{Value, json, map};
use tokio::runtime::Runtime;

use crate::processes::Processes;

/// How long the server may take to do anything, on a busy machine.
const PATIENCE: Duration = Duration::from_mins(3);
/// Another process can take a free port before the server does.
const ATTEMPTS: usize = 3;

/// A running API server, with no controllers beside it. It may be shared between threads.
pub struct ApiServer {
    client: kube::Client,
    runtime: Runtime,
    token: String,
    kubeconfig: PathBuf,
    processes: Processes,
}

/// What the server answered.
#[derive(Debug)]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// The body; a string if it is not JSON.
    pub body: Value,
    /// The text of each `Warning` header.
    pub warnings: Vec<String>,
}

impl ApiServer {
    /// Starts one, and waits until objects can be made in the namespace `default`.
    pub fn start() -> Self {
        let mut logs = String::new();
        for _ in 0..ATTEMPTS {
            let server = Self::launch();
            let answers = |path| {
                matches!(server.try_send("GET", path, "", &Value::Null), Ok(Response { status: 200, .. }))
            };
            let is_ready = || answers("/readyz") && answers("/api/v1/namespaces/default");
            if wait_until(|| server.processes.has_failed() || is_ready()) && !server.processes.has_failed() {
                return server;
            }
            logs = server.processes.logs();
        }
        panic!("kube-apiserver did not start:\n{logs}");
    }

    fn launch() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback has a free port");
        let address = listener.local_addr().expect("a listener has an address");
        drop(listener);
        let serving =
            rcgen::generate_simple_self_signed([address.ip().to_string()]).expect("a key can be made");
        let signing = rcgen::KeyPair::generate().expect("a key can be made");
        let token = random_token();
        let url = format!("https://{address}");
        let files = [
            ("tls.crt", serving.cert.pem()),
            ("tls.key", serving.signing_key.serialize_pem()),
            ("accounts.key", signing.serialize_pem()),
            ("accounts.pub", signing.public_key_pem()),
            ("tokens.csv", format!("{token},admin,admin,system:masters\n")),
            ("kubeconfig", json::to_string_pretty(&kubeconfig(&url, &token))),
        ];
        let processes = Processes::start(address.port(), &files);

        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.expect("a runtime can be made");
        let client = runtime.block_on(async { client(&url, serving.cert.der()) });
        Self { client, runtime, token, kubeconfig: processes.folder().join("kubeconfig"), processes }
    }

    /// A kubeconfig file whose one context, `test`, is this server's administrator.
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    /// Sends a request, and gives the status and body of the answer. A null body is left out.
    pub fn request(&self, method: &str, path: &str, content_type: &str, body: &Value) -> (u16, Value) {
        let Response { status, body, .. } = self.send(method, path, content_type, body);
        (status, body)
    }

    /// Like [`request`](Self::request), with the warnings too.
    pub fn send(&self, method: &str, path: &str, content_type: &str, body: &Value) -> Response {
        self.try_send(method, path, content_type, body)
            .unwrap_or_else(|error| panic!("{method} {path}: {error}\n{}", self.processes.logs()))
    }

    /// Reads a path, and gives the status and body of the answer.
    pub fn get(&self, path: &str) -> (u16, Value) {
        self.request("GET", path, "", &Value::Null)
    }

    fn try_send(&self, method: &str, path: &str, content_type: &str, body: &Value) -> kube::Result<Response> {
        let mut request = http::Request::builder().method(method).uri(path);
        request = request.header(AUTHORIZATION, format!("Bearer {}", self.token));
        if !content_type.is_empty() {
            request = request.header(CONTENT_TYPE, content_type);
        }
        let body = if body.is_null() { Vec::new() } else { json::to_string(body).into_bytes() };
        let request = request.body(body.into()).map_err(kube::Error::HttpError)?;
        self.runtime.block_on(async {
            let (head, body) = self.client.send(request).await?.into_parts();
            let text = String::from_utf8_lossy(&body.collect_bytes().await?).into_owned();
            let warnings = head.headers.get_all(WARNING).iter().map(|header| warning(header.as_bytes()));
            Ok(Response {
                status: head.status.as_u16(),
                body: json::parse(&text).unwrap_or_else(|_| text.into()),
                warnings: warnings.collect(),
            })
        })
    }
}

/// Takes nothing from the environment: no proxy, and no other cluster.
fn client(url: &str, certificate: &[u8]) -> kube::Client {
    #[expect(deprecated, reason = "ring builds without cmake or a C++ toolchain, unlike its successor")]
    let provider = rustls::crypto::ring::default_provider();
    // This fails only if there is a provider already.
    _ = provider.install_default();
    let mut config = kube::Config::new(url.parse().expect("it is a URL"));
    config.root_cert = Some(vec![certificate.to_vec()]);
    config.read_timeout = Some(PATIENCE);
    config.try_into().expect("the settings are sound")
}

fn kubeconfig(url: &str, token: &str) -> Value {
    let one = |what: &str, settings| Value::from_iter([map! {"name" => "test", what => settings}]);
    Value::from(map! {
        "apiVersion" => "v1",
        "kind" => "Config",
        "clusters" => one("cluster", map! {"server" => url, "certificate-authority" => "tls.crt"}),
        "users" => one("user", map! {"token" => token}),
        "contexts" => one("context", map! {"cluster" => "test", "user" => "test"}),
        "current-context" => "test",
    })
}

/// Other users of the machine can reach the port, but not guess this.
fn random_token() -> String {
    let key = rcgen::KeyPair::generate().expect("a key can be made");
    key.public_key_raw()[1..17].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The text in `299 - "text"`.
fn warning(header: &[u8]) -> String {
    let header = String::from_utf8_lossy(header);
    let quoted = header.find('"').and_then(|start| json::parse(&header[start..]).ok());
    quoted.map_or_else(|| header.to_string(), |text| text.text().to_owned())
}

/// Whether the condition came to hold in time.
fn wait_until(mut holds: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(25));
    }
    true
}
