//! What our own steps cost: a Jinja `Template` beside the same Composition as a `GoTemplate`, and two small guests.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tenon_pipeline::protocol::{Request, Resource, Response, State};
use tenon_value::go::base64;
use tenon_value::{Map, Object, Str, map, yaml};

use crate::server::Server;
use crate::{Result, load, requests};

const MAX_TEMPLATE_RATIO: f64 = 2.0;
const MAX_GUEST_MS: f64 = 1.0;
const CONCURRENCY: usize = 8;

const GUESTS: [(&str, &[u8], &str); 2] = [
    ("subnet-planner", include_bytes!("../../../functions/modules/subnet-planner.wasm"), "{}"),
    (
        "mandatory-tags",
        include_bytes!("../../../functions/modules/mandatory-tags.wasm"),
        "tags: {managed-by: tenon}",
    ),
];

/// What a provider adds to a resource, in about the usual size.
const STATUS: &str = "
atProvider: {id: thing-0123456789abcdef0, arn: 'arn:aws:ec2:eu-west-1:123456789012:thing/thing-0123456789abcdef0', ownerId: '123456789012'}
conditions:
  - {type: Synced, status: 'True', reason: ReconcileSuccess, lastTransitionTime: '2026-01-01T00:00:00Z'}
  - {type: Ready, status: 'True', reason: Available, lastTransitionTime: '2026-01-01T00:00:00Z'}
  - {type: LastAsyncOperation, status: 'True', reason: Success, lastTransitionTime: '2026-01-01T00:00:00Z'}";

#[derive(clap::Args)]
pub struct Steps {
    /// A tenon server whose CPU can be measured.
    server: String,
    /// How long each workload runs in each round.
    #[arg(long, default_value_t = 2)]
    seconds: u32,
    /// The workloads take turns so many times, and the middle figure counts.
    #[arg(long, default_value_t = 3)]
    rounds: usize,
}

impl Steps {
    pub async fn run(&self) -> Result<()> {
        let server = Server::open(&self.server).await?;
        let composite = Some(object(include_str!("../steps/xr.yaml"))?.into());
        let first = Request { observed: Some(State { composite, ..State::default() }), ..Request::default() };
        let with = |request: &Request, input: &str| {
            object(input).map(|input| Request { input: Some(input), ..request.clone() })
        };
        let (go, jinja) = (include_str!("../steps/go-template.yaml"), include_str!("../steps/jinja.yaml"));
        let composed = answer(&server, &with(&first, go)?).await?;
        let steady = existing(&first, &composed)?;

        let mut is_met = true;
        println!("{:34}{:>12}{:>12}{:>8}", "CPU ms/call", "GoTemplate", "Jinja", "ratio");
        for (label, request) in [("first reconcile", &first), ("all observed", &steady)] {
            let twins = [with(request, go)?, with(request, jinja)?];
            if objects(answer(&server, &twins[0]).await?) != objects(answer(&server, &twins[1]).await?) {
                return Err(format!("the two compose different resources ({label})").into());
            }
            let [go, jinja] = self.middle_costs(&server, &twins).await?;
            println!("{label:34}{go:12.3}{jinja:12.3}{:8.2}", jinja / go);
            is_met &= jinja / go <= MAX_TEMPLATE_RATIO;
        }
        for (name, module, config) in GUESTS {
            let input = map! {
                "apiVersion" => "tenon.fn.crossplane.io/v1alpha1", "kind" => "Wasm",
                "module" => map! { "inline" => base64::encode(module) }, "config" => object(config)?,
            };
            let request = Request { input: Some(input), desired: composed.desired.clone(), ..steady.clone() };
            let answered = answer(&server, &request).await?;
            if (&answered.desired, &answered.context) == (&request.desired, &request.context) {
                return Err(format!("{name} changed nothing").into());
            }
            let [cost] = self.middle_costs(&server, &[request]).await?;
            println!("{:34}{cost:12.3}", format!("{name}, inline"));
            is_met &= cost < MAX_GUEST_MS;
        }
        if is_met { Ok(()) } else { Err("a target is missed".into()) }
    }

    async fn middle_costs<const N: usize>(
        &self,
        server: &Server,
        requests: &[Request; N],
    ) -> Result<[f64; N]> {
        let mut costs = [const { Vec::new() }; N];
        for _ in 0..self.rounds.max(1) {
            for (request, costs) in requests.iter().zip(&mut costs) {
                costs.push(self.cpu_ms(server, request).await?);
            }
        }
        Ok(costs.map(|mut costs| {
            costs.sort_by(f64::total_cmp);
            costs[costs.len() / 2]
        }))
    }

    async fn cpu_ms(&self, server: &Server, request: &Request) -> Result<f64> {
        let (resources, request) = (load::resource_count(&answer(server, request).await?), request.clone());
        let cpu = || server.cpu().ok_or("the server's CPU time is unknown");
        let (before, start, duration) = (cpu()?, Instant::now(), Duration::from_secs(self.seconds.into()));
        let nth =
            move |number| (start.elapsed() < duration).then(|| requests::for_another_xr(&request, number));
        let calls = load::drive(&server.connect()?, CONCURRENCY, resources, nth).await?.count();
        Ok((cpu()? - before).as_secs_f64() * 1e3 / calls as f64)
    }
}

fn object(text: &str) -> Result<Map> {
    Ok(yaml::parse(text)?.as_map().ok_or("it is not a map")?.clone())
}

async fn answer(server: &Server, request: &Request) -> Result<Response> {
    load::call(&mut server.connect()?, &requests::for_another_xr(request, 0)).await
}

/// The request of a later reconcile, in which all that was composed exists.
fn existing(request: &Request, composed: &Response) -> Result<Request> {
    let (mut request, status) = (request.clone(), object(STATUS)?);
    for (name, resource) in composed.desired.iter().flat_map(|desired| &desired.resources) {
        let mut object = resource.object.clone().unwrap_or_default();
        object.insert("status", status.clone());
        request.observed.get_or_insert_default().resources.insert(name.clone(), object.into());
    }
    Ok(request)
}

/// Less the empty `metadata` that a GoTemplate's name annotation leaves behind.
fn objects(response: Response) -> BTreeMap<Str, Map> {
    let State { composite, resources } = response.desired.unwrap_or_default();
    let tidied = |(name, resource): (Str, Resource)| {
        let mut object = resource.object.unwrap_or_default();
        let labels = object.metadata()["labels"].clone();
        object.insert("metadata", labels);
        (name, object)
    };
    resources.into_iter().chain(composite.map(|xr| (Str::new(), xr))).map(tidied).collect()
}
