//! Makes calls, several at a time, and checks and times each.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use tenon_pipeline::protocol::{Request, Response};
use tenon_server::Client;
use tokio::task::JoinSet;

use crate::Result;

const TIMEOUT: Duration = Duration::from_secs(30);

/// Makes a call whose answer must be to this request, and not fatal.
pub async fn call(client: &mut Client, request: &Request) -> Result<Response> {
    let response = client.run(request, Some(TIMEOUT)).await?;
    if let Some(fatal) = response.fatal() {
        return Err(format!("the function failed: {}", fatal.message).into());
    }
    if request.meta.as_ref().is_some_and(|meta| meta.tag != response.tag) {
        return Err("an answer has the tag of another request".into());
    }
    Ok(response)
}

pub fn resource_count(response: &Response) -> usize {
    response.desired.as_ref().map_or(0, |desired| desired.resources.len())
}

/// Sends the requests that `nth` makes until it gives none. Each answer must compose `resources` resources.
pub async fn drive<F>(client: &Client, concurrency: usize, resources: usize, nth: F) -> Result<Latencies>
where
    F: Fn(usize) -> Option<Request> + Send + Sync + 'static,
{
    let (nth, sent, mut callers) = (Arc::new(nth), Arc::new(AtomicUsize::new(0)), JoinSet::new());
    for _ in 0..concurrency {
        let (mut client, nth, sent) = (client.clone(), Arc::clone(&nth), Arc::clone(&sent));
        callers.spawn(async move {
            let mut latencies = Vec::new();
            while let Some(request) = nth(sent.fetch_add(1, Ordering::Relaxed)) {
                let start = Instant::now();
                let composed = resource_count(&call(&mut client, &request).await?);
                latencies.push(start.elapsed());
                if composed != resources {
                    return Err(format!("an answer has {composed} resources, not {resources}").into());
                }
            }
            Ok(latencies)
        });
    }
    let mut all = callers.join_all().await.into_iter().collect::<Result<Vec<_>>>()?.concat();
    all.sort();
    if all.is_empty() { Err("no call was made".into()) } else { Ok(Latencies(all)) }
}

/// How long each call took, the quickest first. There is at least one.
pub struct Latencies(Vec<Duration>);

impl Latencies {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn percentile_ms(&self, percent: usize) -> f64 {
        self.0[(self.0.len() * percent / 100).min(self.0.len() - 1)].as_secs_f64() * 1e3
    }
}
