//! Certificates and their keys:
//!
//! ```text
//! {{ $ca := genCA "example-ca" 365 }}
//! {{ $server := genSignedCert "example.com" (list "192.0.2.1") (list "www.example.com") 90 $ca }}
//! {{ $server.Cert }}{{ $server.Key }}
//! ```

use std::net::IpAddr;

use der::asn1::Ia5String;
use jiff::{SignedDuration, Timestamp};
use tenon_value::go::base64;

use super::charge_for_reading;
use super::keys::{self, PrivateKey};
use super::x509::{self, Authority, Request};
use crate::data::{Encoded, Format, List, Object, Text, Val};
use crate::error::Outcome;
use crate::library::binding::Argument;
use crate::library::{Parameter, Table};
use crate::{Host, meter};

pub fn register(table: &mut Table) {
    table.add("buildCustomCert", build_custom);
    table.add("genCA", |host: &mut dyn Host, name: Text, days: i64| authority(host, name, days, None));
    table.add("genCAWithKey", |host: &mut dyn Host, name: Text, days: i64, key: Text| {
        authority(host, name, days, Some(key))
    });
    table.add("genSelfSignedCert", |host: &mut dyn Host, name: Text, ips: List, dns: List, days: i64| {
        leaf(host, name, ips, dns, days, None, None)
    });
    table.add(
        "genSelfSignedCertWithKey",
        |host: &mut dyn Host, name: Text, ips: List, dns: List, days: i64, key: Text| {
            leaf(host, name, ips, dns, days, None, Some(key))
        },
    );
    table.add(
        "genSignedCert",
        |host: &mut dyn Host, name: Text, ips: List, dns: List, days: i64, ca: Certificate| {
            leaf(host, name, ips, dns, days, Some(ca), None)
        },
    );
    table.add(
        "genSignedCertWithKey",
        |host: &mut dyn Host, name: Text, ips: List, dns: List, days: i64, ca: Certificate, key: Text| {
            leaf(host, name, ips, dns, days, Some(ca), Some(key))
        },
    );
}

/// A certificate and its private key, both in PEM form.
#[derive(Clone, Debug)]
struct Certificate {
    cert: Text,
    key: Text,
}

impl Certificate {
    const TYPE_NAME: &str = "sprig.certificate";
}

impl Object for Certificate {
    fn type_name(&self) -> &'static str {
        Self::TYPE_NAME
    }

    fn fields(&self) -> Vec<(&'static str, Val)> {
        vec![("Cert", self.cert.clone().into()), ("Key", self.key.clone().into())]
    }

    fn encode(&self, format: Format) -> Outcome<Encoded> {
        Ok(Encoded::Fields(match format {
            Format::Json => self.fields(),
            Format::Yaml => vec![("cert", self.cert.clone().into()), ("key", self.key.clone().into())],
        }))
    }
}

impl Argument for Certificate {
    const PARAMETER: Parameter = Parameter::Object(Self::TYPE_NAME);

    fn from_val(value: Val) -> Option<Self> {
        value.downcast().cloned()
    }
}

/// Pairs a certificate with a key, both as base64 of PEM. Whether they match is found out only on signing.
fn build_custom(cert: Text, key: Text) -> Outcome<Val> {
    charge_for_reading(&cert)?;
    charge_for_reading(&key)?;
    let cert = base64::decode(&cert).map_err(|_| "the certificate is not base64")?;
    let key = base64::decode(&key).map_err(|_| "the private key is not base64")?;
    x509::check(&cert)?;
    keys::check(&key)?;
    Ok(Val::object(Certificate { cert: cert.into(), key: key.into() }))
}

fn authority(host: &mut dyn Host, name: Text, days: i64, key: Option<Text>) -> Outcome<Val> {
    let request = Request { is_authority: true, ..request(host, &name, days)? };
    issue(host, &request, None, key)
}

fn leaf(
    host: &mut dyn Host,
    name: Text,
    addresses: List,
    dns_names: List,
    days: i64,
    signer: Option<Certificate>,
    key: Option<Text>,
) -> Outcome<Val> {
    let request = Request {
        addresses: parse_each(&addresses, "IP address", parse_address)?,
        dns_names: parse_each(&dns_names, "DNS name", |name| Ia5String::new(name).ok())?,
        ..request(host, &name, days)?
    };
    let signer = signer.map(|signer| Authority::from_pem(&signer.cert, &signer.key)).transpose()?;
    issue(host, &request, signer.as_ref(), key)
}

fn issue(
    host: &mut dyn Host,
    request: &Request,
    signer: Option<&Authority>,
    key: Option<Text>,
) -> Outcome<Val> {
    let key = match key {
        Some(pem) => PrivateKey::from_pem(&pem)?,
        None => PrivateKey::generate_for_certificate(host)?,
    };
    Ok(Val::object(Certificate { cert: x509::issue(host, request, &key, signer)?, key: key.to_pem()? }))
}

fn request(host: &mut dyn Host, name: &[u8], days: i64) -> Outcome<Request> {
    /// Beyond this Go's durations overflow, and the certificate would expire on an arbitrary date.
    const MAX_DAYS: i64 = 106_751;
    const CLOCK_OUT_OF_RANGE: &str = "the clock is outside the range of certificates";

    if !(-MAX_DAYS..=MAX_DAYS).contains(&days) {
        return Err(format!("a certificate can be valid for at most {MAX_DAYS} days").into());
    }
    let now = Timestamp::try_from(host.now()).map_err(|_| CLOCK_OUT_OF_RANGE)?;
    Ok(Request {
        common_name: str::from_utf8(name).map_err(|_| "the common name is not UTF-8")?.to_owned(),
        dns_names: Vec::new(),
        addresses: Vec::new(),
        not_before: now,
        not_after: now.checked_add(SignedDuration::from_hours(24 * days)).map_err(|_| CLOCK_OUT_OF_RANGE)?,
        is_authority: false,
    })
}

fn parse_each<T>(list: &List, what: &str, parse: impl Fn(&[u8]) -> Option<T>) -> Outcome<Vec<T>> {
    /// About what encoding a name takes, beside its text.
    const OVERHEAD_BYTES: usize = 128;

    let mut parsed = Vec::new();
    let mut total_bytes = 0;
    for (index, item) in list.iter().enumerate() {
        let Val::String(text) = item else {
            return Err(format!("the {what} at index {index} is {}, not a string", item.describe()).into());
        };
        // A list can hold one long string many times over at no cost, but a certificate cannot.
        total_bytes += OVERHEAD_BYTES + text.len();
        meter::allow_text(total_bytes)?;
        meter::work((OVERHEAD_BYTES + text.len()) / meter::BYTES_PER_STEP)?;
        parsed.push(parse(text).ok_or_else(|| format!("the {what} at index {index} is not valid"))?);
    }
    Ok(parsed)
}

fn parse_address(text: &[u8]) -> Option<IpAddr> {
    Some(str::from_utf8(text).ok()?.parse::<IpAddr>().ok()?.to_canonical())
}
