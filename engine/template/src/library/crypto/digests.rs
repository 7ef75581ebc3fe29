//! Checksums: `{{ .spec | toJson | sha256sum }}`.

use data_encoding::HEXLOWER;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::charge_for_reading;
use crate::data::Text;
use crate::derivations::noted;
use crate::error::Outcome;
use crate::library::Table;

pub fn register(table: &mut Table) {
    table.add("sha1sum", hex_digest::<Sha1>);
    table.add("sha256sum", hex_digest::<Sha256>);
    table.add("sha512sum", hex_digest::<Sha512>);
    table.add("adler32sum", decimal_adler32);
}

fn hex_digest<Hash: Digest>(text: Text) -> Outcome<String> {
    charge_for_reading(&text)?;
    Ok(noted(&[&text], HEXLOWER.encode(&Hash::digest(&*text))))
}

fn decimal_adler32(text: Text) -> Outcome<String> {
    charge_for_reading(&text)?;
    Ok(noted(&[&text], adler2::adler32_slice(&text).to_string()))
}
