//! The server under test, and what Linux knows of its process.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;
use tenon_server::Client;

use crate::Result;

/// Linux reports CPU time in these, whatever the kernel's own tick is.
pub const TICK: Duration = Duration::from_millis(10);

pub struct Server {
    address: String,
    pid: Option<u32>,
    started: Option<(Child, TempDir)>,
}

impl Server {
    /// Takes `ADDRESS`, `ADDRESS@PID` or `exec:COMMAND`.
    pub async fn open(server: &str) -> Result<Self> {
        if let Some(command) = server.strip_prefix("exec:") {
            return Self::start(command).await;
        }
        let Some((address, pid)) = server.rsplit_once('@') else {
            return Ok(Self { address: server.into(), pid: None, started: None });
        };
        let pid = pid.parse().map_err(|_| format!("`{pid}` is not a process ID"))?;
        // Resets the peak, so that an earlier workload's does not count.
        std::fs::write(format!("/proc/{pid}/clear_refs"), "5")
            .map_err(|error| format!("cannot measure process {pid}: {error}"))?;
        Ok(Self { address: address.into(), pid: Some(pid), started: None })
    }

    async fn start(command: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let socket = folder.path().join("socket");
        let child = Command::new("sh")
            .args(["-c", &format!("exec {command} --insecure --network unix --address \"$0\"")])
            .arg(&socket)
            .stderr(Stdio::null())
            .spawn()?;
        let address = format!("unix://{}", socket.display());
        let server = Self { address, pid: Some(child.id()), started: Some((child, folder)) };
        for _ in 0..500 {
            if tokio::net::UnixStream::connect(&socket).await.is_ok() {
                return Ok(server);
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        Err(format!("`{command}` did not start to listen").into())
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    pub fn connect(&self) -> Result<Client> {
        Ok(tenon_server::connect(&self.address).map_err(|error| format!("{}: {error}", self.address))?)
    }

    /// The user and system time of all its threads so far.
    pub fn cpu(&self) -> Option<Duration> {
        let stat = self.read("stat")?;
        let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        Some(TICK * times.map(|ticks| ticks.parse::<u32>().ok()).sum::<Option<u32>>()?)
    }

    pub fn resident_mib(&self) -> Option<f64> {
        self.mib("VmRSS:")
    }

    pub fn peak_mib(&self) -> Option<f64> {
        self.mib("VmHWM:")
    }

    fn mib(&self, label: &str) -> Option<f64> {
        let status = self.read("status")?;
        Some(status.split_once(label)?.1.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
    }

    fn read(&self, file: &str) -> Option<String> {
        std::fs::read_to_string(format!("/proc/{}/{file}", self.pid?)).ok()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((child, _)) = &mut self.started {
            _ = child.kill().and_then(|()| child.wait());
        }
    }
}
