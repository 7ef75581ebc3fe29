//! What Kubernetes itself makes of its own kinds. Most have no Ready condition, and many have no status.

use tenon_value::go::base64;
use tenon_value::{Map, Object, Value, map};

use super::seed::Seed;
use super::{or_insert, values};
use crate::Condition;

pub fn is_built_in(object: &Map) -> bool {
    let (group, kind) = (object.group(), object.kind());
    (!group.contains('.') || group.ends_with(".k8s.io"))
        && tenon_schema::built_in_kinds().any(|known| known == (group, kind))
}

/// Gives a new object what the API server fills in, and a healthy status.
pub fn start(object: &mut Map, seed: &Seed) {
    match object.kind() {
        "Secret" => store_secret(object, seed),
        "Service" => {
            let spec = object.child("spec");
            or_insert(spec, "type", "ClusterIP");
            if spec["type"].text() != "ExternalName" {
                or_insert(spec, "clusterIP", seed.ip("clusterIP"));
            }
        }
        "Pod" => or_insert(object.child("spec"), "restartPolicy", "Always"),
        "Deployment" | "ReplicaSet" | "StatefulSet" => or_insert(object.child("spec"), "replicas", 1),
        "PersistentVolumeClaim" => or_insert(object.child("spec"), "volumeName", seed.name("pvc", "")),
        _ => {}
    }
    if let Some(status) = healthy(object, seed) {
        object.insert("status", status);
    }
}

fn store_secret(secret: &mut Map, seed: &Seed) {
    let encoded = |text: &str| Value::from(base64::encode(text.as_bytes()));
    or_insert(secret, "type", "Opaque");
    for (key, value) in secret.remove("stringData").unwrap_or_default().entries() {
        secret.child("data").insert(key.clone(), encoded(value.text()));
    }
    if secret["type"].text() == "kubernetes.io/service-account-token" {
        let namespace = encoded(secret.namespace());
        let data = secret.child("data");
        or_insert(data, "namespace", namespace);
        or_insert(data, "token", encoded(&seed.name("token", "")));
        or_insert(data, "ca.crt", encoded(&values::certificate(seed)));
    }
}

fn conditions(types: &[&str]) -> Value {
    types.iter().map(|kind| Condition::new(kind, "True", "Simulated").to_value()).collect()
}

fn healthy(object: &Map, seed: &Seed) -> Option<Map> {
    let (spec, now) = (&object["spec"], Condition::FIXED_TIME);
    let counts = |fields: &[&str], count: &Value, mut rest: Map| {
        rest.extend(fields.iter().map(|&field| (field.into(), count.clone())));
        rest.insert("observedGeneration", object.metadata()["generation"].clone());
        rest
    };
    let replicas = |more: &[&str], rest| {
        counts(&[&["replicas", "readyReplicas", "availableReplicas"], more].concat(), &spec["replicas"], rest)
    };
    let one_or = |count: &Value| count.as_i64().unwrap_or(1);
    Some(match object.kind() {
        "Namespace" => map! { "phase" => "Active" },
        "PersistentVolume" | "PersistentVolumeClaim" => map! { "phase" => "Bound" },
        "Pod" if spec["restartPolicy"].text() != "Always" => map! { "phase" => "Succeeded" },
        "Pod" => {
            map! { "phase" => "Running", "podIP" => seed.ip("podIP"), "conditions" => conditions(&["Ready"]) }
        }
        "Service" if spec["type"].text() != "LoadBalancer" => map! { "loadBalancer" => Map::new() },
        "Service" | "Ingress" => {
            let address = map! { "hostname" => seed.host(), "ip" => seed.ip("") };
            map! { "loadBalancer" => map! { "ingress" => Value::from_iter([address]) } }
        }
        "Deployment" => {
            replicas(&["updatedReplicas"], map! { "conditions" => conditions(&["Available", "Progressing"]) })
        }
        "ReplicaSet" => replicas(&[], Map::new()),
        "StatefulSet" => {
            let revision = seed.name("revision", "");
            let revisions =
                map! { "currentRevision" => revision.as_str(), "updateRevision" => revision.as_str() };
            replicas(&["currentReplicas", "updatedReplicas"], revisions)
        }
        "DaemonSet" => counts(
            &[
                "currentNumberScheduled",
                "desiredNumberScheduled",
                "numberAvailable",
                "numberReady",
                "updatedNumberScheduled",
            ],
            &Value::Int(1),
            map! { "numberMisscheduled" => 0 },
        ),
        "HorizontalPodAutoscaler" => counts(
            &["currentReplicas", "desiredReplicas"],
            &one_or(&spec["minReplicas"]).into(),
            map! { "conditions" => conditions(&["AbleToScale", "ScalingActive"]) },
        ),
        "Job" => map! {
            "succeeded" => one_or(&spec["completions"]), "startTime" => now, "completionTime" => now,
            "conditions" => conditions(&["Complete"]),
        },
        "CronJob" => map! { "lastScheduleTime" => now, "lastSuccessfulTime" => now },
        "CustomResourceDefinition" => map! { "conditions" => conditions(&["Established", "NamesAccepted"]) },
        _ => return None,
    })
}

/// Makes an object unhealthy, if its kind can be.
pub fn disturb(object: &mut Map) {
    let is_namespace = object.kind() == "Namespace";
    let Some(Value::Map(status)) = object.get_mut("status").filter(|_| !is_namespace) else { return };
    // Kubernetes leaves out a count that is zero.
    for field in [
        "availableReplicas",
        "readyReplicas",
        "numberAvailable",
        "succeeded",
        "completionTime",
        "lastSuccessfulTime",
    ] {
        status.remove(field);
    }
    for (field, value) in status.iter_mut() {
        match (field.as_str(), value) {
            ("phase", value) => *value = "Pending".into(),
            ("numberReady", value) => *value = 0.into(),
            ("loadBalancer", value) => *value = Map::new().into(),
            ("conditions", Value::List(conditions)) => {
                conditions
                    .make_mut()
                    .iter_mut()
                    .for_each(|condition| condition.make_map().insert("status", "False"));
            }
            _ => {}
        }
    }
}
