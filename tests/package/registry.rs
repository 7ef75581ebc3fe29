//! A real registry on loopback.

use std::fs::File;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::support::{Running, Scratch};

pub const PASSWORD: &str = "open-sesame";
const HTPASSWD: &str = "me:$2y$04$tenontenontenontenonter4otRGJ4f8e7nQ6DuTvggK3Its5nipC\n";

pub struct Registry {
    pub address: String,
    _process: Running,
    folder: Scratch,
}

impl Registry {
    pub fn open() -> Self {
        Self::start("")
    }

    /// One that lets in only `me`, with the [`PASSWORD`].
    pub fn private() -> Self {
        Self::start("auth: {htpasswd: {realm: test, path: htpasswd}}")
    }

    fn start(settings: &str) -> Self {
        let folder = Scratch::new();
        folder.write("htpasswd", HTPASSWD);
        let common =
            "version: 0.1\nstorage: {filesystem: {rootdirectory: data}}\nhttp: {addr: '127.0.0.1:0'}";
        folder.write("config.yml", format!("{common}\n{settings}\n"));
        let log = File::create(folder.path("log")).expect("the log can be made");
        let mut command = Command::new("docker-registry");
        command.args(["serve", "config.yml"]).current_dir(folder.path("")).env_clear();
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.stdout(log.try_clone().expect("the log can be shared")).stderr(log);
        let process = Running(command.spawn().expect("docker-registry is installed; tests/run installs it"));

        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let log = String::from_utf8_lossy(&folder.read("log")).into_owned();
            if let Some((address, _)) =
                log.split_once("listening on ").and_then(|(_, rest)| rest.split_once('"'))
            {
                return Self { address: address.to_owned(), _process: process, folder };
            }
            assert!(Instant::now() < deadline, "the registry did not start: {log}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Reads from the repository `acme/tenon`, without the library that pushed to it.
    pub fn get(&self, path: &str) -> Vec<u8> {
        let mut stream = TcpStream::connect(&self.address).expect("the registry listens");
        let accept = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json";
        write!(stream, "GET /v2/acme/tenon/{path} HTTP/1.0\r\nAccept: {accept}\r\n\r\n").expect("it reads");
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).expect("it answers");
        assert!(answer.starts_with(b"HTTP/1.0 200"), "{path}: {}", String::from_utf8_lossy(&answer));
        answer.split_off(answer.windows(4).position(|bytes| bytes == b"\r\n\r\n").expect("it has a body") + 4)
    }

    /// How many uploads of blobs have begun.
    pub fn uploads(&self) -> usize {
        self.requests("POST /v2/")
    }

    /// How many requests in the access log start like this.
    pub fn requests(&self, start: &str) -> usize {
        String::from_utf8_lossy(&self.folder.read("log")).matches(&format!("\"{start}")).count()
    }
}
