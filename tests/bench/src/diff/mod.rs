//! What a review of a fleet costs beside one converged render of it.

mod scenario;

use std::path::PathBuf;
use std::process::Command;

use crate::Result;
use crate::fleet::usage::{self, Usage};

const MAX_RATIO: f64 = 2.5;

#[derive(clap::Args)]
pub struct Diff {
    /// The `tenon` binary.
    tenon: PathBuf,
    /// How many tenants the fleet has.
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(20..))]
    tenants: u32,
    /// CRDs for both commands to check against.
    #[arg(long)]
    schemas: Option<PathBuf>,
    /// How often each command is timed. The middle time counts.
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

impl Diff {
    pub fn run(&self) -> Result<()> {
        let [repository, cache] = [tempfile::tempdir()?, tempfile::tempdir()?];
        scenario::write(repository.path(), self.tenants as usize)?;
        let tenon = self.tenon.canonicalize()?;
        let schemas = self.schemas.as_ref().map(|path| path.canonicalize()).transpose()?;
        let command = |arguments: &[&str]| {
            let mut command = Command::new(&tenon);
            command.current_dir(&repository).env("TENON_CACHE_DIR", cache.path()).args(arguments);
            command.args(schemas.iter().flat_map(|path| ["--schemas".as_ref(), path.as_os_str()]));
            command
        };
        let review = usage::output(&mut command(&["diff", "--base", "HEAD", "--format", "json"]))?;
        scenario::check(&String::from_utf8(review)?, self.tenants as usize)?;
        println!("The review is three entries, the deletion first.");

        // They take turns, so that a change in the machine's speed meets both.
        let commands = [command(&["render", "--converge"]), command(&["diff", "--base", "HEAD"])];
        let mut runs = [Vec::new(), Vec::new()];
        for _ in 0..self.rounds {
            for (command, runs) in commands.iter().zip(&mut runs) {
                runs.push(Usage::of(command, self.tenants)?);
            }
        }
        let [render, diff] = runs.map(Usage::middle);
        Usage::print_heading();
        render.print("tenon render --converge");
        diff.print("tenon diff --base");
        let ratio = diff.wall.div_duration_f64(render.wall);
        println!("The diff takes {ratio:.2} times as long.");
        if ratio > MAX_RATIO { Err(format!("that is over {MAX_RATIO}").into()) } else { Ok(()) }
    }
}
