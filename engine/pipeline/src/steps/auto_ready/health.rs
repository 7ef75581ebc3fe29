//! When Kubernetes' own kinds, which have no Ready condition, count as ready.

use tenon_value::yaml::scalar::Timestamp;
use tenon_value::{Map, Object, Value};

/// Nothing for any other kind.
pub fn health_of(object: &Map) -> Option<bool> {
    let check: fn(&Map, &Value) -> bool = match (object.api_version(), object.kind()) {
        ("v1", "ConfigMap" | "Namespace" | "Secret" | "ServiceAccount") => return Some(true),
        ("v1", "PersistentVolumeClaim") => |_, status| status["phase"].text() == "Bound",
        ("v1", "Pod") => pod,
        ("v1", "Service") => {
            |service, status| service["spec"]["type"].text() != "LoadBalancer" || has_address(status)
        }
        ("networking.k8s.io/v1", "Ingress") => |_, status| has_address(status),
        ("apps/v1", "DaemonSet") => daemon_set,
        ("apps/v1", "Deployment") => deployment,
        ("apps/v1", "ReplicaSet") => replica_set,
        ("apps/v1", "StatefulSet") => stateful_set,
        ("autoscaling/v2", "HorizontalPodAutoscaler") => autoscaler,
        ("batch/v1", "CronJob") => cron_job,
        ("batch/v1", "Job") => {
            |_, status| first_true(status, &["Complete", "Failed", "Suspended"]) == Some("Complete")
        }
        _ => return None,
    };
    Some(check(object, &object["status"]))
}

fn count(value: &Value) -> Option<i64> {
    value.as_f64().map(|count| count as i64)
}

fn replicas(object: &Map) -> i64 {
    count(&object["spec"]["replicas"]).unwrap_or(1)
}

fn all_are(status: &Value, fields: &[&str], wanted: i64) -> bool {
    fields.iter().all(|field| count(&status[field]) == Some(wanted))
}

/// The type of the first condition that is true and of one of the given types.
fn first_true<'s>(status: &'s Value, types: &[&str]) -> Option<&'s str> {
    let holding =
        status["conditions"].items().iter().filter(|condition| condition["status"].text() == "True");
    holding.map(|condition| condition["type"].text()).find(|kind| types.contains(kind))
}

fn has_address(status: &Value) -> bool {
    !status["loadBalancer"]["ingress"].items().is_empty()
}

fn pod(pod: &Map, status: &Value) -> bool {
    let restarts = pod["spec"]["restartPolicy"].text() == "Always";
    match status["phase"].text() {
        "Running" => restarts && first_true(status, &["Ready"]).is_some(),
        phase => phase == "Succeeded",
    }
}

fn daemon_set(_: &Map, status: &Value) -> bool {
    count(&status["desiredNumberScheduled"]).is_some_and(|wanted| {
        all_are(status, &["numberReady", "updatedNumberScheduled", "numberAvailable"], wanted)
    })
}

fn deployment(deployment: &Map, status: &Value) -> bool {
    all_are(status, &["updatedReplicas", "availableReplicas"], replicas(deployment))
        && first_true(status, &["Available"]).is_some()
}

fn replica_set(set: &Map, status: &Value) -> bool {
    let or_zero = |value: &Value| count(value).unwrap_or(0);
    or_zero(&status["observedGeneration"]) >= or_zero(&set.metadata()["generation"])
        && first_true(status, &["ReplicaFailure"]).is_none()
        && or_zero(&status["availableReplicas"]) >= replicas(set)
}

fn stateful_set(set: &Map, status: &Value) -> bool {
    all_are(status, &["readyReplicas", "currentReplicas"], replicas(set))
        && status["currentRevision"]
            .as_str()
            .is_some_and(|current| status["updateRevision"].as_str() == Some(current))
}

fn autoscaler(_: &Map, status: &Value) -> bool {
    let telling = [
        "ScalingActive",
        "ScalingLimited",
        "FailedGetScale",
        "FailedUpdateScale",
        "FailedGetResourceMetric",
        "InvalidSelector",
    ];
    first_true(status, &telling).is_some_and(|kind| kind.starts_with("Scaling"))
}

fn cron_job(job: &Map, status: &Value) -> bool {
    let time = |field: &str| Timestamp::from_rfc3339(status[field].text()).map(|time| time.instant());
    let last_run_is_fine =
        |scheduled| !status["active"].items().is_empty() || time("lastSuccessfulTime") >= Some(scheduled);
    job["spec"]["suspend"] == Value::Bool(true) || time("lastScheduleTime").is_some_and(last_run_is_fine)
}
