use std::fmt;
use std::net::Ipv4Addr;

use tenon_guest::{Result, fail};

/// A range of IPv4 addresses.
#[derive(Clone, Copy)]
pub struct Range {
    start: u32,
    pub length: u32,
}

impl Range {
    pub fn parse(text: &str) -> Result<Self> {
        let parts = text.split_once('/').and_then(|(address, length)| {
            let length = length.parse().ok().filter(|&number| number <= 32 && !length.starts_with('+'))?;
            Some((address.parse::<Ipv4Addr>().ok()?.to_bits(), length))
        });
        let Some((start, length)) = parts else { fail!("expected an IPv4 range such as 10.0.0.0/16") };
        if start.unbounded_shl(length) != 0 {
            fail!("the address is not the first of its /{length}");
        }
        Ok(Self { start, length })
    }

    /// One of its equal parts that have this prefix length.
    pub fn part(self, length: u32, index: u32) -> Self {
        Self { start: self.start + (index << (32 - length)), length }
    }

    /// Its first part that has this prefix length.
    pub fn narrowed(self, length: u32) -> Self {
        self.part(length, 0)
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", Ipv4Addr::from_bits(self.start), self.length)
    }
}
