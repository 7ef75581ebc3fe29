//! Random values. All of them come from the [`Host`], so that they are repeatable offline.

use tenon_value::go::base64;

use super::binding::{Rest, Table};
use crate::data::Text;
use crate::error::Outcome;
use crate::limits::Limit;
use crate::{Host, meter};

pub fn register(table: &mut Table) {
    table
        .add("randAlphaNum", |host: &mut dyn Host, count: i64| ascii(host, count, u8::is_ascii_alphanumeric));
    table.add("randAlpha", |host: &mut dyn Host, count: i64| ascii(host, count, u8::is_ascii_alphabetic));
    table.add("randNumeric", |host: &mut dyn Host, count: i64| ascii(host, count, u8::is_ascii_digit));
    table.add("randAscii", |host: &mut dyn Host, count: i64| ascii(host, count, |_| true));
    table.add("randBytes", random_bytes);
    table.add("randInt", |host: &mut dyn Host, least: i64, bound: i64| -> Outcome<i64> {
        let span = u64::try_from(bound.wrapping_sub(least)).ok().filter(|&span| span > 0);
        Ok(
            least.wrapping_add(
                below(host, span.ok_or("the second number must be greater than the first")?) as i64
            ),
        )
    });
    table.add("randomChoice", |host: &mut dyn Host, Rest(mut choices): Rest<Text>| -> Outcome<Text> {
        if choices.is_empty() {
            return Err("there is nothing to choose from".into());
        }
        Ok(choices.swap_remove(below(host, choices.len() as u64) as usize))
    });
    table.add("shuffle", shuffle);
    table.add("uuidv4", uuid);
}

/// A number from 0 up to `bound`, each equally likely.
fn below(host: &mut dyn Host, bound: u64) -> u64 {
    loop {
        let mut bytes = [0; 8];
        host.fill_random(&mut bytes);
        let drawn = u64::from_le_bytes(bytes);
        if drawn < u64::MAX - u64::MAX % bound {
            return drawn % bound;
        }
    }
}

fn ascii(host: &mut dyn Host, count: i64, allowed: fn(&u8) -> bool) -> Result<Vec<u8>, Limit> {
    let count = usize::try_from(count).unwrap_or(0);
    meter::allow_text(count)?;
    meter::work(count + 16)?;
    let alphabet: Vec<u8> = (b' '..=b'~').filter(allowed).collect();
    Ok((0..count).map(|_| alphabet[below(host, alphabet.len() as u64) as usize]).collect())
}

fn random_bytes(host: &mut dyn Host, count: i64) -> Outcome<String> {
    let count = usize::try_from(count).map_err(|_| "the count is negative")?;
    meter::allow_text(count)?;
    meter::work(count / 16)?;
    let mut bytes = vec![0; count];
    host.fill_random(&mut bytes);
    Ok(base64::encode(&bytes))
}

fn shuffle(host: &mut dyn Host, text: Text) -> Result<String, Limit> {
    meter::work(2 * text.len())?;
    let mut characters: Vec<char> = text.lossy().chars().collect();
    for last in (1..characters.len()).rev() {
        characters.swap(last, below(host, last as u64 + 1) as usize);
    }
    Ok(characters.into_iter().collect())
}

fn uuid(host: &mut dyn Host) -> String {
    let mut bytes = [0; 16];
    host.fill_random(&mut bytes);
    uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
}
