use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// What a run of the binary left behind.
#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    /// None if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The binary, to be run in a folder.
pub fn tenon(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tenon"));
    command.current_dir(folder).env("NO_COLOR", "1");
    command.env("TENON_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    command
}

pub fn run(command: &mut Command) -> Run {
    let output = command.output().expect("the binary starts");
    let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
    Run { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// A scratch folder with the given files in it.
pub fn folder_with<'a>(files: impl IntoIterator<Item = (&'a str, impl AsRef<[u8]>)>) -> TempDir {
    let folder = tempfile::tempdir().expect("a scratch folder can be made");
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().expect("it is in the folder")).expect("its folder can be made");
        std::fs::write(path, content).expect("it can be written");
    }
    folder
}

pub const EXAMPLE_XRD: &str = include_str!("../../examples/bucket/xrd.yaml");
pub const EXAMPLE_COMPOSITION: &str = include_str!("../../examples/bucket/composition.yaml");
pub const EXAMPLE_CLAIM: &str = include_str!("../../examples/bucket/claims/acme.yaml");

/// Renders files beside the example's XRD and Composition, unless they replace those.
pub fn render_with_example(files: &[(&str, &[u8])]) -> Run {
    let example =
        [("xrd.yaml", EXAMPLE_XRD.as_bytes()), ("composition.yaml", EXAMPLE_COMPOSITION.as_bytes())];
    let folder = folder_with(example.iter().chain(files).copied());
    run(tenon(folder.path()).args(["render", "."]))
}
