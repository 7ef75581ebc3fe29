//! A server process on loopback, and what can be seen of it from outside.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;
use tenon_pipeline::protocol::{Request, Response};
use tenon_server::Client;
use tenon_value::{Value, json};
use tonic::transport::{Channel, Endpoint};

use crate::requests::{composed, greeting};
use crate::support::tenon;

/// `tenon serve` on ports that the system chooses.
pub fn serve(folder: &Path) -> Command {
    let mut command = tenon(folder);
    command.env_clear().env("TENON_METRICS_ADDRESS", "127.0.0.1:0").args(["serve", "--address=127.0.0.1:0"]);
    command
}

/// Waits until there is an answer. The limit only keeps a broken test from hanging.
pub async fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let limit = Instant::now() + Duration::from_mins(1);
    loop {
        if let Some(answer) = check() {
            return answer;
        }
        assert!(Instant::now() < limit, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

pub struct Server {
    process: Child,
    output: NamedTempFile,
    pub address: String,
    metrics_address: String,
}

impl Server {
    pub async fn insecure(flags: &[&str]) -> Self {
        Self::start(serve(Path::new(".")).arg("--insecure").args(flags)).await
    }

    pub async fn start(command: &mut Command) -> Self {
        let output = NamedTempFile::new().expect("a scratch file can be made");
        let file = || output.as_file().try_clone().expect("the file can be shared");
        let process = command.stdout(file()).stderr(file()).spawn().expect("the binary starts");
        let mut server = Self { process, output, address: String::new(), metrics_address: String::new() };
        let serving = server.logged("Serving").await;
        server.address = serving["address"].text().to_owned();
        server.metrics_address = serving["metrics_address"].text().to_owned();
        server
    }

    /// A new connection, in plain text.
    pub fn channel(&self) -> Channel {
        Endpoint::from_shared(format!("http://{}", self.address)).expect("it is an address").connect_lazy()
    }

    pub fn client(&self) -> Client {
        self.channel().into()
    }

    pub async fn run(&self, request: &Request) -> Response {
        self.client().run(request, None).await.expect("the call is answered")
    }

    /// Everything that it wrote to either stream.
    pub fn output(&self) -> String {
        std::fs::read_to_string(self.output.path()).expect("the output is UTF-8")
    }

    /// Waits for the log line with this message. Every whole line must be JSON.
    pub async fn logged(&self, message: &str) -> Value {
        eventually(message, || {
            let output = self.output();
            let lines = output.split_inclusive('\n').filter(|line| line.ends_with('\n'));
            lines
                .map(|line| json::parse(line).unwrap_or_else(|_| panic!("this is not JSON:\n{output}")))
                .find(|line| line["message"].text() == message)
        })
        .await
    }

    /// The body of a page of the metrics port.
    pub fn get(&self, path: &str) -> String {
        let mut stream = TcpStream::connect(&self.metrics_address).expect("the metrics port is open");
        stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).expect("it takes a request");
        let mut page = String::new();
        stream.read_to_string(&mut page).expect("it answers");
        let (head, body) = page.split_once("\r\n\r\n").expect("the answer is HTTP");
        assert!(head.starts_with("HTTP/1.0 200"), "{head}");
        body.to_owned()
    }

    /// The sum of a metric's series that have all these labels.
    pub fn metric(&self, name: &str, labels: &[(&str, &str)]) -> f64 {
        let page = self.get("/metrics");
        let values: Vec<f64> = page
            .lines()
            .filter(|line| line.split(['{', ' ']).next() == Some(name))
            .filter(|line| labels.iter().all(|(key, value)| line.contains(&format!("{key}=\"{value}\""))))
            .filter_map(|line| line.rsplit(' ').next()?.parse().ok())
            .collect();
        values.iter().sum()
    }

    pub async fn metric_reaches(&self, name: &str, labels: &[(&str, &str)], value: f64) {
        eventually(&format!("{name} to be {value}"), || (self.metric(name, labels) == value).then_some(()))
            .await;
    }

    pub fn terminate(&self) {
        let kill = Command::new("sh").args(["-c", &format!("kill -TERM {}", self.process.id())]).status();
        assert!(kill.expect("there is a shell").success());
    }

    pub async fn exit_status(&mut self) -> Option<i32> {
        eventually("the server to end", || self.process.try_wait().expect("it is our child")).await.code()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Checks that a good call gets its answer.
pub async fn assert_serves(client: &mut Client) {
    let response = client.run(&greeting(), None).await.expect("the call is answered");
    assert_eq!(composed(&response)["data"]["text"].text(), "hello, shop");
}
