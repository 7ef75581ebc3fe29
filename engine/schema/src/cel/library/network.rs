//! URLs, IP addresses and CIDR blocks.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use tenon_value::go::text::lossy;
use tenon_value::go::url::Url;

use super::{READS_FIRST, READS_FIRST_TWICE, Table, UNIT, built};
use crate::cel::collections::Entries;
use crate::cel::meter::{Fault, Meter, Outcome, traversal};
use crate::cel::val::Val;

/// An address, which may have bits set past the prefix, and the length of the prefix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cidr {
    pub address: IpAddr,
    pub length: u8,
}

pub(super) fn register(table: &mut Table) {
    register_urls(table);
    register_addresses(table);
    register_blocks(table);
}

fn register_urls(table: &mut Table) {
    table.add("url(string) -> URL", READS_FIRST, |args, meter| {
        let text = args[0].text()?.as_bytes();
        let url = Url::parse_request_uri(text).and_then(|_| Url::parse(text));
        built(Val::Url(Arc::new(url.map_err(|_| Fault::Error("a string is not a URL"))?)), meter)
    });
    table.add("isURL(string) -> bool", UNIT, |args, meter| {
        meter.build::<u8>(args[0].byte_count())?;
        Ok(Url::parse_request_uri(args[0].text()?.as_bytes()).is_ok().into())
    });
    table.add("URL.getScheme() -> string", UNIT, |args, meter| built(&*lossy(&args[0].url()?.scheme), meter));
    table.add("URL.getHost() -> string", UNIT, |args, meter| built(&*lossy(&args[0].url()?.host), meter));
    table.add("URL.getHostname() -> string", UNIT, |args, meter| {
        built(&*lossy(args[0].url()?.host_name()), meter)
    });
    table.add("URL.getPort() -> string", UNIT, |args, meter| built(&*lossy(args[0].url()?.port()), meter));
    table.add("URL.getEscapedPath() -> string", UNIT, |args, meter| {
        built(&*lossy(&args[0].url()?.escaped_path()), meter)
    });
    table.add("URL.getQuery() -> map<string,list<string>>", UNIT, |args, meter| query(args[0].url()?, meter));
}

fn query<'a>(url: &Url, meter: &mut Meter) -> Outcome<Val<'a>> {
    let (mut lists, mut entries) = (BTreeMap::<_, Vec<Val>>::new(), Entries::default());
    meter.build::<u8>(url.query.len())?;
    for (key, value) in url.query_pairs() {
        meter.build::<Val>(4)?;
        lists.entry(key).or_default().push((*lossy(&value)).into());
    }
    for (key, values) in lists {
        entries.insert((*lossy(&key)).into(), values.into(), meter)?;
    }
    Ok(entries.into())
}

fn register_addresses(table: &mut Table) {
    table.add("ip(string) -> IP", READS_FIRST, |args, _| parse_address(args[0].text()?).map(Val::Ip));
    table.add("isIP(string) -> bool", READS_FIRST, |args, _| {
        Ok(parse_address(args[0].text()?).is_ok().into())
    });
    table.add("ip.isCanonical(string) -> bool", READS_FIRST_TWICE, |args, _| {
        Ok((parse_address(args[0].text()?)?.to_string() == args[0].text()?).into())
    });
    table
        .add("IP.family() -> int", UNIT, |args, _| Ok(Val::Int(if args[0].ip()?.is_ipv4() { 4 } else { 6 })));
    table.add("IP.isUnspecified() -> bool", UNIT, |args, _| Ok(args[0].ip()?.is_unspecified().into()));
    table.add("IP.isLoopback() -> bool", UNIT, |args, _| Ok(args[0].ip()?.is_loopback().into()));
    table.add("IP.isLinkLocalUnicast() -> bool", UNIT, |args, _| Ok(is_link_local(args[0].ip()?).into()));
    table.add("IP.isLinkLocalMulticast() -> bool", UNIT, |args, _| {
        Ok(Val::Bool(match args[0].ip()? {
            IpAddr::V4(address) => address.octets().starts_with(&[224, 0, 0]),
            IpAddr::V6(address) => address.segments()[0] & 0xff0f == 0xff02,
        }))
    });
    table.add("IP.isGlobalUnicast() -> bool", UNIT, |args, _| {
        let address = args[0].ip()?;
        let is_for_many = address.is_multicast() || address == IpAddr::from([255; 4]);
        Ok((!(is_for_many || address.is_unspecified() || address.is_loopback() || is_link_local(address)))
            .into())
    });
}

fn register_blocks(table: &mut Table) {
    table.add("cidr(string) -> CIDR", READS_FIRST, |args, _| Cidr::parse(args[0].text()?).map(Val::Cidr));
    table.add("isCIDR(string) -> bool", READS_FIRST, |args, _| {
        Ok(Cidr::parse(args[0].text()?).is_ok().into())
    });
    table.add("CIDR.ip() -> IP", UNIT, |args, _| Ok(Val::Ip(args[0].cidr()?.address)));
    table.add("CIDR.prefixLength() -> int", UNIT, |args, _| Ok(Val::Int(args[0].cidr()?.length.into())));
    table.add("CIDR.masked() -> CIDR", UNIT, |args, _| Ok(Val::Cidr(args[0].cidr()?.masked())));
    table.add_each("IP string", "CIDR.containsIP($) -> bool", containment_cost, |args, _| {
        let address = args[1].ip().or_else(|_| parse_address(args[1].text()?))?;
        Ok(args[0].cidr()?.contains(address).into())
    });
    table.add_each(
        "CIDR string",
        "CIDR.containsCIDR($) -> bool",
        |args| containment_cost(args) + traversal(args[0].size()) + 1,
        |args, _| {
            let (outer, inner) = (args[0].cidr()?, args[1].cidr().or_else(|_| Cidr::parse(args[1].text()?))?);
            Ok((outer.length <= inner.length && outer.contains(inner.address)).into())
        },
    );
}

fn containment_cost(args: &[Val]) -> u64 {
    traversal(2 * args[0].size()) + args[1].text().map_or(0, |_| traversal(args[1].size()))
}

fn parse_address(text: &str) -> Outcome<IpAddr> {
    let address = text.parse().ok().filter(|address: &IpAddr| address.to_canonical() == *address);
    address.ok_or(Fault::Error("a string is not an IP address, or is one with a zone or mapped from IPv4"))
}

fn is_link_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

impl Cidr {
    fn parse(text: &str) -> Outcome<Self> {
        let block = text.rsplit_once('/').and_then(|(address, digits)| {
            let (address, length) = (parse_address(address).ok()?, digits.parse::<u8>().ok()?);
            let fits = length <= if address.is_ipv4() { 32 } else { 128 };
            (fits && length.to_string() == digits).then_some(Self { address, length })
        });
        block.ok_or(Fault::Error("a string is not a CIDR block"))
    }

    fn masked(self) -> Self {
        let length = u32::from(self.length);
        let address = match self.address {
            IpAddr::V4(address) => IpAddr::V4((address.to_bits() & !u32::MAX.unbounded_shr(length)).into()),
            IpAddr::V6(address) => IpAddr::V6((address.to_bits() & !u128::MAX.unbounded_shr(length)).into()),
        };
        Self { address, ..self }
    }

    fn contains(self, address: IpAddr) -> bool {
        self.masked() == Self { address, ..self }.masked()
    }
}
