//! Whether a server's memory stays flat once its caches are full.

use crate::requests::{self, ORDINARY_RESOURCES};
use crate::server::Server;
use crate::{Result, load};

const ROUNDS: usize = 10;
const CONCURRENCY: usize = 8;

/// The most that memory may grow after the second round and still count as flat.
const TOLERANCE: f64 = 1.05;

#[derive(clap::Args)]
pub struct Soak {
    server: String,
    #[arg(long, default_value_t = 200_000)]
    calls: usize,
    /// How many distinct templates the calls go round.
    #[arg(long, default_value_t = 5000, value_parser = clap::value_parser!(u32).range(1..))]
    templates: u32,
}

impl Soak {
    pub async fn run(&self) -> Result<()> {
        let server = Server::open(&self.server).await?;
        let (client, per_round, templates) =
            (server.connect()?, self.calls / ROUNDS, self.templates as usize);
        let mut resident = Vec::new();
        for round in 0..ROUNDS {
            let nth = move |index| {
                let number = round * per_round + index;
                let template = requests::ordinary_template(number % templates);
                let request = requests::of_template(&format!("team-{number}"), &template);
                (index < per_round).then(|| requests::for_another_xr(&request, number))
            };
            load::drive(&client, CONCURRENCY, ORDINARY_RESOURCES, nth).await?;
            resident.push(server.resident_mib().ok_or("give the server as ADDRESS@PID or exec:COMMAND")?);
            println!("{:9} calls {:8.1} MiB", (round + 1) * per_round, resident[round]);
        }
        let growth = resident[ROUNDS - 1] / resident[1];
        println!("Memory changed by {:+.1}% after the second round.", (growth - 1.0) * 100.0);
        if growth > TOLERANCE { Err("memory is not flat".into()) } else { Ok(()) }
    }
}
