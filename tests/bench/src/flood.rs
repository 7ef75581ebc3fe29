//! What a tenant sees while another floods the server.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tenon_server::Client;
use tokio::task::JoinSet;

use crate::requests::{self, ORDINARY_RESOURCES};
use crate::server::Server;
use crate::{Result, load};

const TARGET_P99_MS: f64 = 250.0;

/// Each runs into another limit: steps, text, memory and call depth.
const ENDLESS: [&str; 4] = [
    "{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}",
    "{{ range until 100000 }}{{ range until 100000 }}0123456789{{ end }}{{ end }}",
    "{{ $all := dict }}{{ range $i := until 100000 }}{{ $_ := set $all (print $i) (until 1000) }}{{ end }}",
    r#"{{ define "again" }}{{ template "again" . }}{{ end }}{{ template "again" . }}"#,
];

/// How long a flooding caller waits after a refusal, so that the benchmark itself does not take all the CPU.
const RETRY_AFTER: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Flood {
    server: String,
    #[arg(long, default_value_t = 20)]
    seconds: u32,
    /// How many calls the flooding tenant keeps in flight.
    #[arg(long, default_value_t = 1500)]
    concurrency: usize,
}

impl Flood {
    pub async fn run(&self) -> Result<()> {
        let server = Server::open(&self.server).await?;
        // One connection, since Crossplane sends all tenants' calls over one.
        let client = server.connect()?;
        let end = Instant::now() + Duration::from_secs(self.seconds.into());
        let flooders: JoinSet<_> =
            (0..self.concurrency).map(|number| flood(client.clone(), number, end)).collect();

        let request = requests::of_template("quiet", &requests::ordinary_template(0));
        let nth = move |number| (Instant::now() < end).then(|| requests::for_another_xr(&request, number));
        let latencies = load::drive(&client, 1, ORDINARY_RESOURCES, nth).await?;

        let mut outcomes = BTreeMap::<_, usize>::new();
        for outcome in flooders.join_all().await.into_iter().flatten() {
            *outcomes.entry(outcome).or_default() += 1;
        }
        let [p50, p99, slowest] = [50, 99, 100].map(|percent| latencies.percentile_ms(percent));
        println!("The flooding tenant's calls: {outcomes:?}");
        println!(
            "The other tenant's: all {} answered; p50 {p50:.1} ms, p99 {p99:.1} ms, slowest {slowest:.1} ms",
            latencies.count()
        );
        server.peak_mib().iter().for_each(|peak| println!("Peak memory: {peak:.1} MiB"));
        if p99 < TARGET_P99_MS { Ok(()) } else { Err(format!("p99 is not under {TARGET_P99_MS} ms").into()) }
    }
}

/// Calls until `end`, and says how each call ended.
async fn flood(mut client: Client, number: usize, end: Instant) -> Vec<String> {
    let request = requests::of_template("noisy", ENDLESS[number % ENDLESS.len()]);
    let (request, mut outcomes) = (requests::for_another_xr(&request, number), Vec::new());
    while let Ok(answer) = tokio::time::timeout_at(end.into(), client.run(&request, None)).await {
        outcomes.push(match answer {
            Ok(response) if response.fatal().is_some() => "fatal".to_owned(),
            Ok(_) => "answered".to_owned(),
            Err(status) => {
                tokio::time::sleep(RETRY_AFTER).await;
                format!("{:?}", status.code())
            }
        });
    }
    outcomes
}
