use std::str::FromStr;

use sha2::{Digest, Sha256};
use tenon_value::Object;

/// One of several parts of a fleet, written `I/N` and counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u64,
    count: u64,
}

impl Shard {
    /// Whether a claim or XR is in this part. Only its group, kind, namespace and name decide.
    pub fn holds(&self, object: &impl Object) -> bool {
        // Jobs that run different releases must agree, so this can never change.
        let identity = [object.group(), object.kind(), object.namespace(), object.name()].join("/");
        let digest = Sha256::digest(identity);
        let hash = digest.iter().take(8).fold(0, |hash, &byte| hash << 8 | u64::from(byte));
        hash % self.count + 1 == self.number
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        match numbers.ok_or("write it as I/N, such as 2/4")? {
            (_, 0) => Err("there must be at least one shard".into()),
            (number, count) if (1..=count).contains(&number) => Ok(Self { number, count }),
            (_, count) => Err(format!("shards are counted from 1 to {count}")),
        }
    }
}
