//! Crossplane's CLI, with its functions already running.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use tenon_value::Object;

use super::case::{Case, document, read_objects};
use super::usage::{self, Usage};
use crate::Result;
use crate::schemas::objects_in;
use crate::server::Server;

/// So many renders warm the functions up, and are not timed.
const WARM_UP: u32 = 3;

#[derive(clap::Args)]
pub struct Peer {
    /// The server of each Function whose name ends in NAME.
    #[arg(long, value_name = "NAME=SERVER")]
    function: Vec<String>,
    /// How many XRs the peer renders, one after the other.
    #[arg(long, default_value_t = 48, value_parser = clap::value_parser!(u32).range(1..))]
    peer_count: u32,
    /// The peer's command line, without the case's files: `crossplane composition render`, and its flags.
    #[arg(last = true, required = true)]
    peer: Vec<String>,
}

impl Peer {
    /// `ours` renders an XR's file, and the peer must give the same.
    pub async fn measure(&self, case: &Case, ours: impl Fn(&Path) -> Result<Vec<u8>>) -> Result<Usage> {
        let (xr, functions) = (case.scratch("peer-xr.yaml"), case.scratch("peer-functions.yaml"));
        let servers = self.start_functions(case, &functions).await?;
        let cpu = || {
            let of_servers = servers.iter().map(Server::cpu).sum::<Option<Duration>>();
            Result::Ok(usage::cpu_of_children()? + of_servers.ok_or("a function's server needs its @PID")?)
        };
        let render = |number| {
            std::fs::write(&xr, case.nth(number))?;
            usage::output(
                Command::new(&self.peer[0]).args(&self.peer[1..]).args(case.arguments(&xr, &functions)),
            )
        };
        (0..WARM_UP).try_for_each(|number| render(number).map(drop))?;

        let (cpu_before, start) = (cpu()?, Instant::now());
        let outputs = (0..self.peer_count).map(render).collect::<Result<Vec<_>>>()?;
        let usage =
            Usage { xrs: self.peer_count, wall: start.elapsed(), cpu: cpu()? - cpu_before, peak_mib: None };
        for (number, theirs) in (0..).zip(outputs) {
            std::fs::write(&xr, case.nth(number))?;
            if objects_in(&theirs)? != objects_in(&ours(&xr)?)? {
                return Err(format!("the peer's output differs for XR {number}").into());
            }
        }
        Ok(usage)
    }

    /// Writes the case's Functions to `file`, each with the address of its server.
    async fn start_functions(&self, case: &Case, file: &Path) -> Result<Vec<Server>> {
        let (mut servers, mut text) = (Vec::new(), String::new());
        for mut function in read_objects(&case.file("functions.yaml"))? {
            let mut given = self.function.iter().filter_map(|pair| pair.split_once('='));
            let given = given.find(|(name, _)| function.name().ends_with(name));
            let (_, server) =
                given.ok_or_else(|| format!("no --function is given for {}", function.name()))?;
            let server = Server::open(server).await?;
            let annotations = function.child("metadata").child("annotations");
            annotations.insert("render.crossplane.io/runtime", "Development");
            annotations.insert("render.crossplane.io/runtime-development-target", server.address());
            text += &document(function);
            servers.push(server);
        }
        std::fs::write(file, text)?;
        Ok(servers)
    }
}
