//! Runs tenon as a user whose home, cache, credentials and clusters are all in one scratch folder.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

pub struct User(TempDir);

impl User {
    pub fn new() -> Self {
        Self(tempfile::tempdir().expect("a scratch folder can be made"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("it is in a folder")).expect("the folder can be made");
        fs::write(path, content).expect("the file can be written");
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The sorted names in a folder; none if it is not there.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    /// The arguments are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tenon"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).env_clear();
        let places = [
            ("HOME", "home"),
            ("DOCKER_CONFIG", "docker"),
            ("KUBECONFIG", "kubeconfig"),
            ("TENON_CACHE_DIR", "cache"),
        ];
        command.envs(places.map(|(variable, name)| (variable, self.path(name))));
        command
    }

    /// Asserts the exit status, and gives all that was printed.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> String {
        run(&mut self.command(arguments), status)
    }

    /// Asserts the exit status and a part of what was printed, and gives all of that.
    #[track_caller]
    pub fn sees(&self, arguments: &str, status: i32, part: &str) -> String {
        let printed = self.run(arguments, status);
        assert!(printed.contains(part), "expected `{part}` in: {printed}");
        printed
    }

    pub fn log_in(&self, registry: &str, password: &str) {
        let login = format!(r#""{registry}": {{"username": "me", "password": "{password}"}}"#);
        self.write("docker/config.json", &format!(r#"{{"auths": {{{login}}}}}"#));
    }
}

#[track_caller]
pub fn run(command: &mut Command, status: i32) -> String {
    let output = command.output().expect("tenon starts");
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(status), "{printed}");
    printed
}
