//! How rendering grows with the fleet, and what an XR costs beside Crossplane's CLI.

mod case;
mod peer;
pub mod usage;

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::schemas::objects_in;
use case::Case;
use peer::Peer;
use usage::Usage;

/// How much faster than the fleet its time may grow.
const MAX_GROWTH: f64 = 1.1;
const MAX_PEAK_MIB: f64 = 512.0;
const MIN_RATIO: f64 = 100.0;

/// What Crossplane's CLI does.
const PLAIN: &[&str] = &["render", "--validate=off", "--no-nested"];

#[derive(clap::Args)]
pub struct Fleet {
    /// The `tenon` binary.
    tenon: PathBuf,
    /// A folder with `xr.yaml`, `xrd.yaml`, `composition.yaml` and `functions.yaml`.
    case: PathBuf,
    /// The CRDs of what it composes.
    crds: PathBuf,
    /// How many XRs the small fleet has.
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    small: u32,
    /// How many XRs the large fleet has.
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..))]
    large: u32,
    /// How often each command is timed. The middle time counts.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    #[command(flatten)]
    peer: Peer,
}

/// The figures that are held against the limits.
struct Growth {
    factor: f64,
    peak_mib: f64,
    small: Usage,
}

impl Fleet {
    pub async fn run(&self) -> Result<()> {
        let case = Case::read(&self.case)?;
        let (small, large) = (case.as_files(self.small)?, case.as_files(self.large)?);
        Usage::print_heading();
        let files = self.growth(&case, "a file each", [&small, &large])?;
        let stream =
            self.growth(&case, "one file", [&case.as_stream(self.small)?, &case.as_stream(self.large)?])?;

        let on_one_thread = self.time("on one thread", || {
            let mut command = self.command(&case, PLAIN, &small);
            command.env("RAYON_NUM_THREADS", "1");
            command
        })?;
        let ours = |xr: &Path| usage::output(&mut self.command(&case, PLAIN, xr));
        let peer = self.peer.measure(&case, ours).await?;
        peer.print("the peer, with its functions");
        self.costs(&case, &small)?;

        let most_growth = MAX_GROWTH * f64::from(self.large) / f64::from(self.small);
        let ratio = peer.wall_ms_per_xr() / files.small.wall_ms_per_xr();
        println!(
            "Time grows {:.2}-fold with a file each, and {:.2}-fold with one file.",
            files.factor, stream.factor
        );
        println!(
            "Per XR the peer takes {ratio:.0} times as long, {:.0} times as long as one thread, and {:.0} times the CPU.",
            peer.wall_ms_per_xr() / on_one_thread.wall_ms_per_xr(),
            peer.cpu_ms_per_xr() / files.small.cpu_ms_per_xr(),
        );
        let misses = [
            (files.factor.max(stream.factor) > most_growth, format!("time grows over {most_growth:.1}-fold")),
            (
                files.peak_mib.max(stream.peak_mib) >= MAX_PEAK_MIB,
                format!("memory reaches {MAX_PEAK_MIB} MiB"),
            ),
            (ratio < MIN_RATIO, format!("the peer takes under {MIN_RATIO} times as long")),
        ];
        let misses: Vec<_> =
            misses.into_iter().filter_map(|(is_missed, miss)| is_missed.then_some(miss)).collect();
        if misses.is_empty() { Ok(()) } else { Err(misses.join("; ").into()) }
    }

    /// The two sizes take turns, so that a change in the machine's speed meets both.
    fn growth(&self, case: &Case, label: &str, fleets: [&Path; 2]) -> Result<Growth> {
        let sizes = [(fleets[0], self.small), (fleets[1], self.large)];
        let render = |fleet: &Path| usage::output(&mut self.command(case, PLAIN, fleet));
        let of_one = objects_in(&render(&case.as_stream(1)?)?)?.len();
        for (fleet, count) in sizes {
            check_whole(&render(fleet)?, count, of_one)?;
        }
        let mut runs = [Vec::new(), Vec::new()];
        for _ in 0..self.rounds {
            for ((fleet, count), runs) in sizes.into_iter().zip(&mut runs) {
                runs.push(Usage::of(&self.command(case, PLAIN, fleet), count)?);
            }
        }
        let [small, large] = runs.map(Usage::middle);
        [&small, &large].into_iter().for_each(|usage| usage.print(label));
        Ok(Growth {
            factor: large.wall.div_duration_f64(small.wall),
            peak_mib: large.peak_mib.unwrap_or_default(),
            small,
        })
    }

    fn costs(&self, case: &Case, fleet: &Path) -> Result<()> {
        let commands: [(&str, &[&str]); 4] = [
            ("with validation", &["render", "--no-nested"]),
            ("with --converge", &["render", "--validate=off", "--converge"]),
            ("with validation and --converge", &["render", "--converge"]),
            ("tenon check", &["check"]),
        ];
        for (label, arguments) in commands {
            let command = || {
                let mut command = self.command(case, arguments, fleet);
                command.arg("--schemas").arg(&self.crds);
                command
            };
            self.time(label, command)?;
        }
        Ok(())
    }

    fn time(&self, label: &str, command: impl Fn() -> Command) -> Result<Usage> {
        let runs = (0..self.rounds).map(|_| Usage::of(&command(), self.small));
        let usage = Usage::middle(runs.collect::<Result<_>>()?);
        usage.print(label);
        Ok(usage)
    }

    fn command(&self, case: &Case, arguments: &[&str], xrs: &Path) -> Command {
        let mut command = Command::new(&self.tenon);
        command.args(arguments).args(case.arguments(xrs, &case.file("functions.yaml")));
        command.env("TENON_CACHE_DIR", case.scratch("cache"));
        command
    }
}

/// Makes sure that a fleet's output has as many documents for each XR as that of one XR has.
fn check_whole(output: &[u8], count: u32, of_one: usize) -> Result<()> {
    let lines = output.split(|&byte| byte == b'\n');
    let documents = lines.filter(|line| line == b"---").count();
    if of_one > 1 && documents == of_one * count as usize {
        return Ok(());
    }
    Err(format!("{count} XRs gave {documents} documents, and one gives {of_one}").into())
}
