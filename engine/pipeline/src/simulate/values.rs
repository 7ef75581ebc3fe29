//! A plausible value for a field, by its name and type.

use tenon_value::Value;
use tenon_value::go::base64;

use super::seed::{ACCOUNT, REGION, Seed};
use super::words::{last_word, stem, words};
use crate::Condition;

/// What states are called while all is well, and during a passing fault.
pub const STATES: [(&str, &str); 13] = [
    ("ACTIVE", "UPDATING"),
    ("Active", "Updating"),
    ("Available", "Unavailable"),
    ("Deployed", "InProgress"),
    ("Healthy", "Progressing"),
    ("READY", "UPDATING"),
    ("RUNNING", "RECONCILING"),
    ("Ready", "Pending"),
    ("Running", "Pending"),
    ("Succeeded", "Updating"),
    ("available", "modifying"),
    ("deployed", "pending-upgrade"),
    ("running", "pending"),
];

pub fn is_state(name: &str) -> bool {
    matches!(last_word(name).as_str(), "status" | "state" | "phase")
}

/// A field, and the name of the one that holds it.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub parent: &'a str,
    pub name: &'a str,
}

/// A value that fits a schema of a simple type.
pub fn scalar(field: Field<'_>, schema: &Value, seed: &Seed) -> Option<Value> {
    if let choices @ [first, ..] = schema["enum"].items() {
        let is_healthy =
            |choice: &&Value| STATES.iter().any(|(well, _)| well.eq_ignore_ascii_case(choice.text()));
        return Some(choices.iter().find(is_healthy).unwrap_or(first).clone());
    }
    Some(match schema["type"].text() {
        "boolean" => {
            let is_good =
                |word: &str| matches!(word, "ready" | "healthy" | "available" | "synced" | "active");
            words(field.name).any(|word| is_good(&word)).into()
        }
        "integer" | "number" => {
            let number = if last_word(field.name) == "port" { seed.port() } else { 1 };
            let number = number.max(schema["minimum"].as_i64().unwrap_or(i64::MIN));
            number.min(schema["maximum"].as_i64().unwrap_or(i64::MAX)).into()
        }
        "string" => {
            let mut text = match schema["format"].text() {
                "date-time" => Condition::FIXED_TIME.to_owned(),
                "byte" => base64::encode(text(field, seed).as_bytes()),
                "uuid" => seed.uid(),
                "uri" => format!("https://{}", seed.host()),
                _ => text(field, seed),
            };
            let most = schema["maxLength"].as_i64().and_then(|most| usize::try_from(most).ok());
            text.truncate(text.floor_char_boundary(most.unwrap_or(usize::MAX)));
            text.into()
        }
        _ => return None,
    })
}

pub fn text(field: Field<'_>, seed: &Seed) -> String {
    let Field { parent, name } = field;
    let has = |wanted: &str| words(name).any(|word| word == wanted);
    let what = if stem(name).is_empty() { parent } else { stem(name) };
    // The `keyId` of a Key is its own.
    let is_own = parent.is_empty() && seed.kind.ends_with(&what.to_ascii_lowercase());
    let salt = || [parent, name].concat();
    match last_word(name).as_str() {
        "id" if matches!(last_word(what).as_str(), "owner" | "account" | "registry") => ACCOUNT.to_owned(),
        "id" | "name" | "identifier" if is_own => seed.id.to_string(),
        "arn" if is_own => seed.arn(),
        "arn" => seed.arn_of(what, &salt()),
        "name" if has("dns") || has("domain") || has("host") => seed.host(),
        "id" | "name" | "identifier" => seed.name(what, &salt()),
        "uid" | "uuid" | "guid" => seed.uid(),
        "issuer" => format!("https://{}/id/{:08X}", seed.host(), seed.number(name)),
        "endpoint" if seed.is_database() => seed.host(),
        "url" | "uri" | "endpoint" | "link" | "server" => format!("https://{}", seed.host()),
        "ip" | "ipv4" | "ipv6" | "address" | "cidr" | "block" if has("ipv6") => {
            format!("2001:db8::{}", if has("cidr") { "/56" } else { "1" })
        }
        "cidr" | "block" | "range" if has("cidr") => "192.0.2.0/24".to_owned(),
        "ip" | "ipv4" => seed.ip(name),
        "address" if has("ip") || seed.is_of("gcp") => seed.ip(name),
        "address" | "host" | "hostname" | "fqdn" | "dns" | "domain" => seed.host(),
        "port" => seed.port().to_string(),
        "email" => format!("{}@simulated.invalid", seed.name(&seed.kind, "")),
        "region" | "location" => REGION.to_owned(),
        "zone" => format!("{REGION}a"),
        "at" | "time" | "date" | "timestamp" => Condition::FIXED_TIME.to_owned(),
        "version" => "1.0.0-simulated".to_owned(),
        "number" => ACCOUNT.to_owned(),
        "policy" | "json" => r#"{"simulated":true}"#.to_owned(),
        "pem" => certificate(seed),
        "data" | "certificate" => base64::encode(certificate(seed).as_bytes()),
        "status" | "state" | "phase" => state(field, seed).to_owned(),
        _ => seed.name(name, &salt()),
    }
}

pub fn certificate(seed: &Seed) -> String {
    let body = base64::encode(seed.name("certificate", "").as_bytes());
    format!("-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----\n")
}

/// No CRD says what a healthy state is called, so these are the habits of the common APIs.
fn state(field: Field<'_>, seed: &Seed) -> &'static str {
    match (field.parent, field.name, seed.service()) {
        ("health", ..) => "Healthy",
        ("sync", ..) => "Synced",
        ("connectionState", ..) => "Successful",
        (_, "provisioningState", _) => "Succeeded",
        (_, "instanceState", _) => "running",
        (_, "phase", _) => "Running",
        (.., "helm") => "deployed",
        (.., "acm") => "ISSUED",
        (.., "cloudfront") => "Deployed",
        (.., "ec2" | "rds" | "docdb" | "elasticache" | "neptune" | "redshift") => "available",
        (.., "container" | "compute") => "RUNNING",
        _ if seed.is_of("aws") || seed.is_of("gcp") => "ACTIVE",
        _ => "Ready",
    }
}
