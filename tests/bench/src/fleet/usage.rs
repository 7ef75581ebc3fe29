//! What a command takes.

use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::Result;
use crate::server::TICK;

pub struct Usage {
    pub xrs: u32,
    pub wall: Duration,
    pub cpu: Duration,
    pub peak_mib: Option<f64>,
}

impl Usage {
    /// Runs a command under GNU time, which knows its peak memory, and reads its output from a pipe.
    pub fn of(command: &Command, xrs: u32) -> Result<Self> {
        let [peak, errors] = [tempfile::NamedTempFile::new()?, tempfile::NamedTempFile::new()?];
        let mut timed = Command::new("time");
        timed.args(["-f", "%M", "-o"]).arg(peak.path()).arg(command.get_program()).args(command.get_args());
        timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        timed.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
        timed.stdout(Stdio::piped()).stderr(errors.reopen()?);

        let (cpu_before, start) = (cpu_of_children()?, Instant::now());
        let mut child = timed.spawn().map_err(|error| format!("cannot run GNU time: {error}"))?;
        child.stdout.take().map(|mut stdout| io::copy(&mut stdout, &mut io::sink())).transpose()?;
        let status = child.wait()?;
        let (wall, cpu) = (start.elapsed(), cpu_of_children()? - cpu_before);
        if !status.success() {
            return Err(failure(command, &std::fs::read(errors)?).into());
        }
        let kib: f64 = std::fs::read_to_string(peak)?.trim().parse()?;
        Ok(Self { xrs, wall, cpu, peak_mib: Some(kib / 1024.0) })
    }

    /// The run with the middle wall time, and the highest peak of all.
    pub fn middle(mut runs: Vec<Self>) -> Self {
        let peak_mib = runs.iter().filter_map(|run| run.peak_mib).reduce(f64::max);
        runs.sort_by_key(|run| run.wall);
        Self { peak_mib, ..runs.swap_remove(runs.len() / 2) }
    }

    pub fn wall_ms_per_xr(&self) -> f64 {
        self.wall.as_secs_f64() * 1e3 / f64::from(self.xrs)
    }

    pub fn cpu_ms_per_xr(&self) -> f64 {
        self.cpu.as_secs_f64() * 1e3 / f64::from(self.xrs)
    }

    pub fn print_heading() {
        println!(
            "{:40}{:>7}{:>9}{:>9}{:>11}{:>11}{:>10}",
            "", "XRs", "wall s", "CPU s", "wall ms/XR", "CPU ms/XR", "peak MiB"
        );
    }

    pub fn print(&self, label: &str) {
        println!(
            "{label:40}{:7}{:9.2}{:9.2}{:11.3}{:11.3}{:>10}",
            self.xrs,
            self.wall.as_secs_f64(),
            self.cpu.as_secs_f64(),
            self.wall_ms_per_xr(),
            self.cpu_ms_per_xr(),
            self.peak_mib.map_or("?".into(), |peak| format!("{peak:.0}")),
        );
    }
}

/// The user and system time of all processes that this one has waited for, and of theirs.
pub fn cpu_of_children() -> Result<Duration> {
    let stat = std::fs::read_to_string("/proc/self/stat")?;
    let times = stat.rsplit(')').next().unwrap_or_default().split_whitespace().skip(13).take(2);
    Ok(TICK * times.map(|ticks| Ok(ticks.parse::<u32>()?)).sum::<Result<u32>>()?)
}

/// The standard output of a command that succeeds.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(|error| failure(command, error.to_string().as_bytes()))?;
    if output.status.success() { Ok(output.stdout) } else { Err(failure(command, &output.stderr).into()) }
}

fn failure(command: &Command, said: &[u8]) -> String {
    format!("{command:?} failed: {}", String::from_utf8_lossy(said))
}
