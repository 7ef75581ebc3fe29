//! Plans a public and a private range for each zone of a network, and puts the plan in the context.
//!
//! The lower half of the network is private and the upper half public. Each is cut into `maxZones` equal slots,
//! and a zone's name alone says which slot is its own. So no range depends on which other zones there are.

mod range;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::Deserialize;
use tenon_guest::{Map, Request, Response, Result, Value, fail, map};

use range::Range;

/// The smallest subnet that AWS makes.
const MAX_PREFIX_LENGTH: u32 = 28;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Config<'a> {
    cidr_field: &'a str,
    zones_field: &'a str,
    context_key: &'a str,
    max_zones: u16,
    private_prefix_length: Option<u32>,
    public_prefix_length: Option<u32>,
    #[serde(borrow)]
    slots: BTreeMap<&'a str, u32>,
}

impl Default for Config<'_> {
    fn default() -> Self {
        Self {
            cidr_field: "spec.cidr",
            zones_field: "spec.zones",
            context_key: "subnets",
            max_zones: 8,
            private_prefix_length: None,
            public_prefix_length: None,
            slots: BTreeMap::new(),
        }
    }
}

tenon_guest::export!(plan);

fn plan(request: &Request, response: &mut Response) -> Result {
    let config: Config<'_> = request.config()?;
    let network = Range::parse(request.xr().read(config.cidr_field)?);
    let network = network.map_err(|error| error.within(config.cidr_field))?;
    let slot_length = config.slot_length(network)?;
    let private_length = subnet_length(config.private_prefix_length, slot_length, "privatePrefixLength")?;
    let public_length = subnet_length(config.public_prefix_length, slot_length, "publicPrefixLength")?;
    let zones: Vec<&str> = request.xr().read(config.zones_field)?;
    let slots = config.assign(&zones).map_err(|error| error.within(config.zones_field))?;

    let (mut private, mut public, mut list) = (Map::default(), Map::default(), Vec::new());
    for (slot, zone) in (0..).zip(slots).filter_map(|(slot, zone)| Some((slot, zone?.to_owned()))) {
        let range = |slot, length| network.part(slot_length, slot).narrowed(length).to_string();
        let [inner, outer] =
            [range(slot, private_length), range(u32::from(config.max_zones) + slot, public_length)];
        private.insert(zone.clone(), inner.clone());
        public.insert(zone.clone(), outer.clone());
        list.push(map! { "zone" => zone, "private" => inner, "public" => outer });
    }
    let zones = Value::from_iter(list);
    let plan =
        map! { "cidr" => network.to_string(), "zones" => zones, "private" => private, "public" => public };
    response.context.insert(config.context_key.to_owned(), plan);
    Ok(())
}

impl Config<'_> {
    /// The prefix length of a slot.
    fn slot_length(&self, network: Range) -> Result<u32> {
        let zones = self.max_zones;
        if !zones.is_power_of_two() || zones > 256 {
            fail!("`config.maxZones` must be a power of two, up to 256");
        }
        let bits = zones.ilog2() + 1;
        if network.length + bits > MAX_PREFIX_LENGTH {
            fail!(
                "a /{} is too small for two subnets in each of {zones} zones; use a /{} or lower `config.maxZones`",
                network.length,
                MAX_PREFIX_LENGTH - bits
            );
        }
        Ok(network.length + bits)
    }

    /// The zone in each slot.
    fn assign<'z>(&self, zones: &[&'z str]) -> Result<Vec<Option<&'z str>>> {
        const REMEDY: &str = "give it a free slot in `config.slots`";
        if zones.is_empty() {
            fail!("there are no zones");
        }
        let mut slots = vec![None; self.max_zones.into()];
        for &zone in zones {
            let Some(slot) = self.slots.get(zone).copied().or_else(|| slot_by_name(zone)) else {
                fail!("the zone `{zone}` ends in neither its letter nor its number; {REMEDY}");
            };
            match slots.get_mut(slot as usize).map(|place| place.replace(zone)) {
                Some(None) => {}
                Some(Some(other)) if other == zone => fail!("the zone `{zone}` is there twice"),
                Some(Some(other)) => {
                    fail!(
                        "`{other}` and `{zone}` would share slot {slot}; give the newer a free one in `config.slots`"
                    )
                }
                None => fail!(
                    "the zone `{zone}` needs slot {slot}, but the last is {}; {REMEDY}",
                    slots.len() - 1
                ),
            }
        }
        Ok(slots)
    }
}

fn subnet_length(asked: Option<u32>, slot_length: u32, setting: &str) -> Result<u32> {
    let length = asked.unwrap_or(slot_length);
    if !(slot_length..=MAX_PREFIX_LENGTH).contains(&length) {
        fail!(
            "a /{length} does not fit: `config.{setting}` must be from {slot_length} to {MAX_PREFIX_LENGTH}"
        );
    }
    Ok(length)
}

/// `eu-west-1b`, `europe-west1-b`, `euw1-az2`, `b` and `2` all have slot 1.
fn slot_by_name(zone: &str) -> Option<u32> {
    match zone.as_bytes() {
        [letter @ b'a'..=b'z'] | [.., b'0'..=b'9' | b'-', letter @ b'a'..=b'z'] => {
            Some((letter - b'a').into())
        }
        bytes => {
            let digits = bytes.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
            zone[zone.len() - digits..].parse::<u32>().ok()?.checked_sub(1)
        }
    }
}
