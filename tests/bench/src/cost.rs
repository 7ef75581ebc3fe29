//! What a call costs a server, and its peer in the same run.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use tenon_pipeline::protocol::{Request, Response};

use crate::server::Server;
use crate::{Result, load, requests};

/// So many calls warm a server up, and their answers are compared in full with the peer's.
const COMPARED_CALLS: usize = 10;

#[derive(clap::Args)]
pub struct Cost {
    server: String,
    /// Each a `RunFunctionRequest` in protobuf's JSON form.
    #[arg(required = true)]
    workloads: Vec<PathBuf>,
    /// A server to compare with. Its answers must be the same.
    #[arg(long, value_name = "SERVER")]
    peer: Option<String>,
    /// How long each server runs each workload.
    #[arg(long, default_value_t = 5)]
    seconds: u32,
    /// How many calls are in flight.
    #[arg(long, default_value_t = 8)]
    concurrency: usize,
}

struct Figures {
    cpu_ms: Option<f64>,
    answers: Vec<Response>,
}

impl Cost {
    pub async fn run(&self) -> Result<()> {
        println!(
            "{:24}{:>9}{:>13}{:>9}{:>9}{:>10}",
            "", "calls/s", "CPU ms/call", "p50 ms", "p99 ms", "peak MiB"
        );
        let mut ratios = Vec::new();
        for file in &self.workloads {
            let (name, request) = (file.file_stem().unwrap_or_default().display(), requests::read(file)?);
            let ours = self.measure(&name.to_string(), &self.server, &request).await?;
            let Some(peer) = &self.peer else { continue };
            let theirs = self.measure("  the peer", peer, &request).await?;
            if ours.answers != theirs.answers {
                return Err(format!("the answers differ on {name}").into());
            }
            ratios.extend(theirs.cpu_ms.zip(ours.cpu_ms).map(|(theirs, ours)| theirs / ours));
        }
        if let Some(worst) = ratios.iter().copied().reduce(f64::min) {
            let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
            println!(
                "The peer takes {worst:.1} times the CPU at least, and {mean:.1} in the geometric mean."
            );
        }
        Ok(())
    }

    async fn measure(&self, label: &str, server: &str, request: &Request) -> Result<Figures> {
        let server = Server::open(server).await?;
        let (mut client, mut answers) = (server.connect()?, Vec::new());
        for number in 0..COMPARED_CALLS {
            answers.push(load::call(&mut client, &requests::for_another_xr(request, number)).await?);
        }

        let (request, duration) = (request.clone(), Duration::from_secs(self.seconds.into()));
        let (cpu_before, start) = (server.cpu(), Instant::now());
        let nth = move |number| {
            (start.elapsed() < duration).then(|| requests::for_another_xr(&request, COMPARED_CALLS + number))
        };
        let latencies =
            load::drive(&client, self.concurrency, load::resource_count(&answers[0]), nth).await?;
        let calls = latencies.count() as f64;
        let cpu_ms = server.cpu().zip(cpu_before).map(|(now, then)| (now - then).as_secs_f64() * 1e3 / calls);
        let known =
            |figure: Option<f64>, digits: usize| figure.map_or("?".into(), |it| format!("{it:.digits$}"));
        println!(
            "{label:24}{:9.0}{:>13}{:9.2}{:9.2}{:>10}",
            calls / start.elapsed().as_secs_f64(),
            known(cpu_ms, 3),
            latencies.percentile_ms(50),
            latencies.percentile_ms(99),
            known(server.peak_mib(), 1),
        );
        Ok(Figures { cpu_ms, answers })
    }
}
