use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use flate2::read::GzDecoder;
use tempfile::TempDir;
use tenon_value::{Value, json};

/// A dynamically linked program that is quick to compress, unlike a debug build of tenon.
pub const SMALL_PROGRAM: &str = "/bin/true";

pub const AMD64: u16 = 62;
pub const ARM64: u16 = 183;

/// A folder to run in, which is also the only place for Docker's configuration.
pub struct Scratch(TempDir);

impl Scratch {
    /// It starts with the static programs `amd64` and `arm64`.
    pub fn new() -> Self {
        let scratch = Self(tempfile::tempdir().expect("a scratch folder can be made"));
        scratch.write("amd64", static_program(AMD64));
        scratch.write("arm64", static_program(ARM64));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).expect("the file can be written");
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).expect("the file was written")
    }

    /// `tenon package`, with arguments that are separated by spaces.
    pub fn package(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tenon"));
        command.arg("package").args(arguments.split_whitespace()).current_dir(&self.0);
        command.env("NO_COLOR", "1").env("DOCKER_CONFIG", self.0.path());
        command
    }
}

pub fn digest_from(command: &mut Command) -> String {
    let output = command.output().expect("tenon starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}

/// Asserts that the command cannot run, for the given reason. Returns the whole message.
#[track_caller]
pub fn assert_refused(command: &mut Command, reason: &str) -> String {
    let output = command.output().expect("tenon starts");
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(message.contains(reason), "expected `{reason}` in: {message}");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{message}");
    message
}

/// An ELF header and no more.
pub fn static_program(machine: u16) -> Vec<u8> {
    let mut header = b"\x7fELF\x02\x01\x01".to_vec();
    header.resize(64, 0);
    header[16] = 2; // An executable.
    header[18..20].copy_from_slice(&machine.to_le_bytes());
    header[24] = 64; // The entry point.
    header
}

/// A process that ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub fn parse_json(bytes: &[u8]) -> Value {
    json::parse(&String::from_utf8_lossy(bytes)).expect("it is JSON")
}

/// The files of a tar archive.
pub struct Archive(pub BTreeMap<String, Vec<u8>>);

impl Archive {
    pub fn read(tar: impl Read) -> Self {
        let mut archive = tar::Archive::new(tar);
        let entries =
            archive.entries().expect("it is a tar archive").map(|entry| entry.expect("it is whole"));
        let files = entries.filter(|entry| entry.header().entry_type().is_file()).map(|mut entry| {
            let mut content = Vec::new();
            entry.read_to_end(&mut content).expect("it is whole");
            (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), content)
        });
        Self(files.collect())
    }

    pub fn open(path: &Path) -> Self {
        Self::read(std::fs::File::open(path).expect("the package was written"))
    }

    pub fn blob(&self, descriptor: &Value) -> &[u8] {
        &self.0[&format!("blobs/{}", descriptor["digest"].text().replace(':', "/"))]
    }

    pub fn document(&self, descriptor: &Value) -> Value {
        parse_json(self.blob(descriptor))
    }

    /// The descriptor of the manifest, or of the index of several.
    pub fn root(&self) -> Value {
        parse_json(&self.0["index.json"])["manifests"].items()[0].clone()
    }

    pub fn manifest(&self) -> Value {
        self.document(&self.root())
    }

    pub fn layer(&self, index: usize) -> impl Read {
        GzDecoder::new(self.blob(&self.manifest()["layers"].items()[index]))
    }
}
