//! Names for resources, and questions about them.

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

use super::printing::scalar_text;
use crate::data::Val;
use crate::derivations::noted;
use crate::error::Outcome;
use crate::library::{Rest, Table};
use crate::meter;

const HASH_LENGTH: usize = 8;

/// No Kubernetes name is longer.
const LONGEST_NAME: usize = 253;

pub fn register(table: &mut Table) {
    table.add("shortName", |limit: i64, first: Val, Rest(rest): Rest<Val>| {
        short_name(limit, &[vec![first], rest].concat())
    });
    table.add("isReady", is_ready);
}

/// Resources are named by this, so its results must never change.
fn short_name(limit: i64, parts: &[Val]) -> Outcome<String> {
    let limit = usize::try_from(limit).ok().filter(|limit| (HASH_LENGTH..=LONGEST_NAME).contains(limit));
    let limit = limit.ok_or_else(|| format!("the limit must be from {HASH_LENGTH} to {LONGEST_NAME}"))?;
    let mut name = String::new();
    for part in parts {
        let part = scalar_text(part)?;
        name.extend([if name.is_empty() || part.is_empty() { "" } else { "-" }, &part]);
        meter::allow_text(name.len())?;
    }
    if name.is_empty() {
        return Err("every part of the name is empty".into());
    }
    meter::work(name.len() / 8)?;
    let label: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' }).collect();
    let label = label.trim_matches('-');
    if label == name && name.len() <= limit {
        return Ok(name);
    }
    // The hash keeps apart the names that cutting or cleaning would make alike.
    let hash = &noted(&[name.as_bytes()], HEXLOWER.encode(&Sha256::digest(&name)))[..HASH_LENGTH];
    let kept = label[..label.len().min(limit.saturating_sub(HASH_LENGTH + 1))].trim_end_matches('-');
    Ok(if kept.is_empty() { hash.to_owned() } else { format!("{kept}-{hash}") })
}

fn is_ready(resource: Val) -> Outcome<bool> {
    if !matches!(resource, Val::Dict(_) | Val::Nil) {
        return Err(format!("it takes an observed resource, not {}", super::describe(&resource)).into());
    }
    let field =
        |value: &Val, name: &str| if let Val::Dict(map) = value { map.get(name.as_bytes()) } else { None };
    let says = |condition: &Val, name: &str, wanted: &str| {
        field(condition, name)
            .is_some_and(|value| value.as_text().is_some_and(|text| **text == *wanted.as_bytes()))
    };
    let Some(Val::List(conditions)) =
        field(&resource, "status").and_then(|status| field(&status, "conditions"))
    else {
        return Ok(false);
    };
    meter::work(conditions.len())?;
    Ok(conditions
        .iter()
        .any(|condition| says(condition, "type", "Ready") && says(condition, "status", "True")))
}
