//! Sprig's URL functions.

pub use tenon_value::go::url::{Part, escape};
use tenon_value::go::url::{Url, normalise_user};

use super::binding::Table;
use crate::data::{Dict, Element, Text, Val};
use crate::error::Outcome;
use crate::meter;

pub fn register(table: &mut Table) {
    table.add("urlParse", |url: Text| parse(&url));
    table.add("urlJoin", join);
    table
        .add("getHostByName", |_: Text| -> Outcome<Val> { Err("templates cannot reach the network".into()) });
}

fn parse(url: &[u8]) -> Outcome<Dict> {
    meter::work(url.len() / 4)?;
    let url = Url::parse(url)?;
    let parts: [(&str, Val); 8] = [
        ("hostname", url.host_name().into()),
        ("scheme", url.scheme.into()),
        ("host", url.host.into()),
        ("path", url.path.into()),
        ("query", url.query.into()),
        ("opaque", url.opaque.into()),
        ("fragment", url.fragment.into()),
        ("userinfo", url.user.into()),
    ];
    Ok(Dict::new(Element::Any, parts.map(|(key, value)| (key.into(), value))))
}

fn join(parts: Dict) -> Outcome<Vec<u8>> {
    let part = |name: &str| -> Outcome<Text> {
        let Some(value) = parts.get(name.as_bytes()) else { return Ok(Text::default()) };
        meter::work(value.len().unwrap_or(0) / 4)?;
        Ok(value
            .as_text()
            .cloned()
            .ok_or_else(|| format!("`{name}` must be a string, not {}", value.describe()))?)
    };
    let (scheme, host, path, opaque) = (part("scheme")?, part("host")?, part("path")?, part("opaque")?);
    let (user, query, fragment) = (normalise_user(&part("userinfo")?)?, part("query")?, part("fragment")?);
    let mut url = Vec::new();
    let mut add = |before: &[u8], text: &[u8], after: &[u8]| {
        if !text.is_empty() {
            url.extend([before, text, after].concat());
        }
    };
    add(b"", &scheme, b":");
    if opaque.is_empty() {
        let has_authority = !host.is_empty() || !user.is_empty() || (!scheme.is_empty() && !path.is_empty());
        add(b"", if has_authority { b"//" } else { b"" }, b"");
        add(b"", &user, b"@");
        add(b"", &escape(&host, Part::Host), b"");
        let lead: &[u8] = match () {
            () if !host.is_empty() && !path.starts_with(b"/") => b"/",
            () if !has_authority
                && path.iter().take_while(|&&byte| byte != b'/').any(|&byte| byte == b':') =>
            {
                b"./"
            }
            () => b"",
        };
        add(lead, &if *path == *b"*" { path.to_vec() } else { escape(&path, Part::Path) }, b"");
    }
    add(b"", &opaque, b"");
    add(b"?", &query, b"");
    add(b"#", &escape(&fragment, Part::Fragment), b"");
    Ok(url)
}
