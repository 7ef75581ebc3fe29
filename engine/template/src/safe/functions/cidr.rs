//! Arithmetic on IPv4 and IPv6 ranges, with Terraform's results.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use crate::data::{Element, List, Text, Val};
use crate::error::Outcome;
use crate::library::{Rest, Table};

pub fn register(table: &mut Table) {
    table.add("cidrSubnet", |a: Val, b: Val, c: Val| match range_and_numbers(&[a, b, c])? {
        (range, numbers) if let [bits, number] = numbers[..] => subnet(range, bits, number),
        _ => Err("it takes a range, a number of bits and the subnet's number".into()),
    });
    table.add("cidrSubnets", |first: Val, Rest(rest): Rest<Val>| {
        range_and_numbers(&[vec![first], rest].concat()).and_then(|(range, bits)| subnets(range, &bits))
    });
    table.add("cidrHost", |a: Val, b: Val| match range_and_numbers(&[a, b])? {
        (range, numbers) if let [number] = numbers[..] => host(range, number),
        _ => Err("it takes a range and the host's number".into()),
    });
    table.add("cidrNetmask", |range: Text| -> Outcome<String> {
        match parse(&range)? {
            IpNet::V4(range) => Ok(range.netmask().to_string()),
            IpNet::V6(_) => Err("only an IPv4 range has a netmask".into()),
        }
    });
    table.add("cidrContains", |outer: Text, inner: Text| -> Outcome<bool> {
        let address = inner.lossy().parse::<IpAddr>().map(IpNet::from);
        let (outer, inner) = (parse(&outer)?, address.or_else(|_| parse(&inner))?);
        Ok(outer.contains(&inner))
    });
    table.add("cidrOverlaps", |a: Text, b: Text| -> Outcome<bool> {
        let (a, b) = (parse(&a)?, parse(&b)?);
        Ok(a.contains(&b) || b.contains(&a))
    });
}

/// The address goes through the standard parser, which refuses leading zeros: some read those as octal.
fn parse(text: &Text) -> Outcome<IpNet> {
    let text = text.lossy();
    let (address, length) = text.split_once('/').unwrap_or_default();
    let length = length.parse().ok().filter(|_| !length.starts_with('+'));
    let range =
        address.parse().ok().zip(length).and_then(|(address, length)| IpNet::new(address, length).ok());
    Ok(range.ok_or("this is not a range such as 10.0.0.0/16 or fd00::/56")?.trunc())
}

/// The range comes first, as in Terraform, or last, so that it can be piped in. A list counts as its items.
fn range_and_numbers(arguments: &[Val]) -> Outcome<(IpNet, Vec<i128>)> {
    let ([Val::String(range), numbers @ ..] | [numbers @ .., Val::String(range)]) = arguments else {
        return Err("its first or last argument must be a range such as 10.0.0.0/16".into());
    };
    let flat = numbers.iter().flat_map(|number| match number {
        Val::List(items) => &**items,
        _ => std::slice::from_ref(number),
    });
    let numbers = flat.map(super::whole_number).collect::<Option<_>>();
    Ok((parse(range)?, numbers.ok_or("all arguments but the range must be whole numbers")?))
}

fn subnet(range: IpNet, bits: i128, number: i128) -> Outcome<String> {
    let length = longer_prefix(range, bits)?;
    let highest = ones(length - range.prefix_len());
    let number = u128::try_from(number).ok().filter(|number| *number <= highest);
    let number = number
        .ok_or_else(|| format!("with this many bits, the subnet's number must be from 0 to {highest}"))?;
    let offset = number.checked_shl((range.max_prefix_len() - length).into()).unwrap_or(0);
    Ok(format!("{}/{length}", address_at(range, offset)))
}

/// Consecutive subnets, each at the first free place that is aligned to its size.
fn subnets(range: IpNet, extensions: &[i128]) -> Outcome<List> {
    crate::meter::work(4 * extensions.len())?;
    let (last, mut free) = (ones(range.max_prefix_len() - range.prefix_len()), Some(0u128));
    let mut subnets = Vec::new();
    for (index, &bits) in extensions.iter().enumerate() {
        if bits < 1 {
            return Err("each subnet must extend the prefix by at least one bit".into());
        }
        let length = longer_prefix(range, bits)?;
        let hosts = ones(range.max_prefix_len() - length);
        let start = free
            .and_then(|free| free.checked_add(hosts))
            .map(|end| end & !hosts)
            .filter(|&start| start <= last);
        let start = start.ok_or_else(|| format!("the range has no room left for subnet {}", index + 1))?;
        free = (start | hosts).checked_add(1);
        subnets.push(format!("{}/{length}", address_at(range, start)).into());
    }
    Ok(List::new(Element::Any, subnets))
}

/// A negative number counts back from the end of the range.
fn host(range: IpNet, number: i128) -> Outcome<String> {
    let last = ones(range.max_prefix_len() - range.prefix_len());
    let offset = match u128::try_from(number) {
        Ok(number) => Some(number).filter(|number| *number <= last),
        Err(_) => last.checked_sub(number.unsigned_abs() - 1),
    };
    Ok(address_at(range, offset.ok_or("the range has no host of this number")?).to_string())
}

fn longer_prefix(range: IpNet, bits: i128) -> Outcome<u8> {
    let room = range.max_prefix_len() - range.prefix_len();
    let bits = u8::try_from(bits).ok().filter(|bits| *bits <= room);
    Ok(range.prefix_len()
        + bits.ok_or_else(|| format!("this range's prefix can be extended by 0 to {room} bits"))?)
}

/// The highest number of so many bits.
fn ones(bits: u8) -> u128 {
    u128::MAX.checked_shr(128 - u32::from(bits)).unwrap_or(0)
}

fn address_at(range: IpNet, offset: u128) -> IpAddr {
    match range.network() {
        IpAddr::V4(first) => Ipv4Addr::from_bits(first.to_bits() | offset as u32).into(),
        IpAddr::V6(first) => Ipv6Addr::from_bits(first.to_bits() | offset).into(),
    }
}
