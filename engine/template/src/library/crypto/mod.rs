//! Sprig's digests, password hashes, encryption, keys and certificates.
//!
//! Whatever is slow here is charged to the meter before it starts, because it cannot be interrupted. A step
//! stands for about a quarter of a microsecond.

mod aes;
mod certificates;
mod digests;
mod keys;
mod passwords;
mod pem;
mod x509;

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;

use super::Table;
use crate::Host;
use crate::data::Text;
use crate::error::Outcome;
use crate::limits::Limit;
use crate::meter::{self, BYTES_PER_STEP};

pub fn register(table: &mut Table) {
    aes::register(table);
    certificates::register(table);
    digests::register(table);
    keys::register(table);
    passwords::register(table);
}

fn charge_for_reading(bytes: &[u8]) -> Result<(), Limit> {
    meter::work(bytes.len() / BYTES_PER_STEP)
}

fn random_bytes<const LENGTH: usize>(host: &mut dyn Host) -> [u8; LENGTH] {
    let mut bytes = [0; LENGTH];
    host.fill_random(&mut bytes);
    bytes
}

/// A generator for one operation, so that the host's stream advances alike however long a prime takes to find.
fn generator(host: &mut dyn Host) -> ChaCha20Rng {
    ChaCha20Rng::from_seed(random_bytes(host))
}

fn joined(parts: &[&[u8]]) -> Outcome<Text> {
    meter::allow_text(parts.iter().map(|part| part.len()).sum())?;
    Ok(parts.concat().into())
}
