//! Runs etcd and kube-apiserver so that they cannot outlive the test.
//!
//! `Drop` does not run for a static or in a killed process, but the kernel closes its pipes. So a shell owns
//! the programs and their folder, and removes them when its input ends.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// Where `tests/require-apiserver` installs the programs.
const INSTALLED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/apiserver/bin");
const QUOTED_LINES: usize = 15;

/// etcd takes no login, so it listens on sockets in the private folder. The shell leads its own process
/// group, which is what `kill 0` ends.
const SUPERVISOR: &str = r#"
etcd=$1 apiserver=$2 port=$3 folder=$4
(
  "$etcd" --data-dir=etcd --unsafe-no-fsync \
    --listen-client-urls=unix://client:0 --advertise-client-urls=unix://client:0 \
    --listen-peer-urls=unix://peer:0 --initial-advertise-peer-urls=unix://peer:0 \
    --initial-cluster=default=unix://peer:0 >etcd.log 2>&1
  : >failed
) &
(
  until [ -S client:0 ] || [ -e failed ]; do sleep 0.05; done
  "$apiserver" --etcd-servers=unix://client:0 --secure-port="$port" \
    --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none \
    --cert-dir=. --tls-cert-file=tls.crt --tls-private-key-file=tls.key \
    --token-auth-file=tokens.csv --authorization-mode=RBAC --service-account-issuer=https://127.0.0.1 \
    --service-account-key-file=accounts.pub --service-account-signing-key-file=accounts.key \
    --service-cluster-ip-range=10.0.0.0/16 --disable-admission-plugins=ServiceAccount \
    --allow-privileged --enable-priority-and-fairness=false >kube-apiserver.log 2>&1
  : >failed
) &
read -r _
rm -rf "$folder" || rm -rf "$folder"
kill -s KILL 0
"#;

pub struct Processes {
    supervisor: Child,
    folder: PathBuf,
}

impl Processes {
    /// Starts both in a new folder that holds the given files.
    pub fn start(port: u16, files: &[(&str, String)]) -> Self {
        let programs = ["etcd", "kube-apiserver"].map(find);
        let private = PermissionsExt::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("tenon-apiserver-").permissions(private).tempdir();
        let folder = folder.expect("a temporary folder can be made");
        for (name, text) in files {
            fs::write(folder.path().join(name), text).expect("the folder is writable");
        }
        let mut command = Command::new("/bin/sh");
        command.args(["-c", SUPERVISOR, "sh"]).args(programs).arg(port.to_string()).arg(folder.path());
        // Proxies and ETCD_* settings are not meant for these.
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.current_dir(folder.path()).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self { supervisor: command.spawn().expect("there is a shell"), folder: folder.keep() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether either program has ended.
    pub fn has_failed(&self) -> bool {
        self.folder.join("failed").exists()
    }

    /// The end of each program's log.
    pub fn logs(&self) -> String {
        let tail = |name: &str| {
            let log = fs::read_to_string(self.folder.join(name)).unwrap_or_default();
            let lines: Vec<_> = log.lines().collect();
            format!("-- {name} --\n{}\n", lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n"))
        };
        ["etcd.log", "kube-apiserver.log"].map(tail).concat()
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        // Waiting closes its input first.
        _ = self.supervisor.wait();
    }
}

fn find(program: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain([PathBuf::from(INSTALLED)]);
    let mut candidates = folders.filter_map(|folder| std::path::absolute(folder.join(program)).ok());
    candidates.find(|file| file.is_file()).unwrap_or_else(|| {
        panic!("{program} is neither on PATH nor in target/apiserver/bin; tests/run installs it")
    })
}
