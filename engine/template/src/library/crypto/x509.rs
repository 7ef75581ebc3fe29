//! X.509 certificates, with the fields and extensions that Go writes, in Go's order.
//!
//! The outer structures are declared here because `x509_cert`'s own re-encode names, while a chain needs the
//! issuer's name byte for byte.

use std::net::IpAddr;

use der::asn1::{Any, BitString, Ia5String, Int, OctetString, PrintableStringRef, SetOfVec, Uint};
use der::oid::AssociatedOid;
use der::oid::db::{rfc4519, rfc5280};
use der::{Decode, Encode, Sequence, Tag};
use jiff::Timestamp;
use jiff::tz::Offset;
use sha2::{Digest, Sha256};
use x509_cert::Version;
use x509_cert::attr::AttributeTypeAndValue;
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    AuthorityKeyIdentifier, BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages, SubjectAltName,
    SubjectKeyIdentifier,
};
use x509_cert::spki::{AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};

use super::keys::PrivateKey;
use super::{charge_for_reading, pem, random_bytes};
use crate::Host;
use crate::data::Text;
use crate::error::{Fault, Outcome};

/// What a new certificate is to say.
pub struct Request {
    pub common_name: String,
    pub dns_names: Vec<Ia5String>,
    pub addresses: Vec<IpAddr>,
    pub not_before: Timestamp,
    pub not_after: Timestamp,
    pub is_authority: bool,
}

/// A certificate with its own key, ready to sign others.
pub struct Authority {
    name: Any,
    key_id: Option<OctetString>,
    key: PrivateKey,
}

impl Authority {
    pub fn from_pem(certificate: &[u8], key: &[u8]) -> Outcome<Self> {
        let body = read(certificate)?;
        let key = PrivateKey::from_pem(key)?;
        if key.public_key()?.subject_public_key != body.public_key.subject_public_key {
            return Err("the authority's private key does not belong to its certificate".into());
        }
        Ok(Self { key_id: body.key_id().map_err(|_| MALFORMED)?, name: body.subject, key })
    }
}

/// Fails unless the text holds a certificate.
pub fn check(text: &[u8]) -> Outcome<()> {
    read(text).map(drop)
}

/// Makes a certificate for a key. Without an authority, that key signs it.
pub fn issue(
    host: &mut dyn Host,
    request: &Request,
    key: &PrivateKey,
    authority: Option<&Authority>,
) -> Outcome<Text> {
    let signer = authority.map_or(key, |authority| &authority.key);
    let subject = name(&request.common_name).map_err(unwritable)?;
    let public_key = key.public_key()?;
    // Go takes a certificate with its issuer's name for self-signed, and then names no issuing key.
    let issuing_key =
        authority.filter(|authority| authority.name != subject).and_then(|it| it.key_id.clone());
    let body = Body {
        version: Version::V3,
        serial_number: Uint::new(&random_bytes::<16>(host)).map_err(unwritable)?.into(),
        algorithm: signer.signature_algorithm(),
        issuer: authority.map_or(&subject, |authority| &authority.name).clone(),
        validity: Validity { not_before: time(request.not_before)?, not_after: time(request.not_after)? },
        subject,
        extensions: Some(extensions(request, &public_key, issuing_key).map_err(unwritable)?),
        public_key,
        issuer_unique_id: None,
        subject_unique_id: None,
    };
    let message = body.to_der().map_err(unwritable)?;
    charge_for_reading(&message)?;
    let signature = BitString::from_bytes(&signer.sign(host, &message)?).map_err(unwritable)?;
    let signed = Signed { algorithm: body.algorithm.clone(), body, signature };
    pem::encode("CERTIFICATE", &signed.to_der().map_err(unwritable)?)
}

const MALFORMED: &str = "the certificate is malformed";

fn unwritable(_: der::Error) -> Fault {
    "the certificate cannot be encoded".into()
}

fn read(text: &[u8]) -> Outcome<Body> {
    /// Real certificates take a few KiB. Decoding a huge one would take memory that the meter cannot see.
    const MAX_BYTES: usize = 1 << 20;

    let block = pem::first_block(text)?.ok_or("the certificate is not in PEM form")?;
    if block.der.len() > MAX_BYTES {
        return Err(format!("the certificate is larger than {} MiB", MAX_BYTES >> 20).into());
    }
    match Signed::from_der(&block.der) {
        Ok(signed) if signed.algorithm == signed.body.algorithm => Ok(signed.body),
        _ => Err(MALFORMED.into()),
    }
}

fn name(common_name: &str) -> der::Result<Any> {
    let mut parts = Vec::new();
    if !common_name.is_empty() {
        let tag =
            if PrintableStringRef::new(common_name).is_ok() { Tag::PrintableString } else { Tag::Utf8String };
        let value = Any::new(tag, common_name.as_bytes())?;
        parts.push(SetOfVec::try_from([AttributeTypeAndValue { oid: rfc4519::COMMON_NAME, value }])?);
    }
    Any::encode_from(&parts)
}

/// RFC 5280 asks for a year of two digits wherever that is unambiguous.
fn time(instant: Timestamp) -> Outcome<Any> {
    let digits = instant.strftime("%Y%m%d%H%M%SZ").to_string();
    match Offset::UTC.to_datetime(instant).year() {
        1950..2050 => Any::new(Tag::UtcTime, &digits.as_bytes()[2..]),
        _ => Any::new(Tag::GeneralizedTime, digits.as_bytes()),
    }
    .map_err(unwritable)
}

fn extensions(
    request: &Request,
    public_key: &SubjectPublicKeyInfoOwned,
    issuing_key: Option<OctetString>,
) -> der::Result<Vec<Extension>> {
    let mut usages = KeyUsages::DigitalSignature | KeyUsages::KeyEncipherment;
    if request.is_authority {
        usages |= KeyUsages::KeyCertSign;
    }
    let mut all = vec![
        critical(extension(&KeyUsage(usages))?),
        extension(&ExtendedKeyUsage(vec![rfc5280::ID_KP_SERVER_AUTH, rfc5280::ID_KP_CLIENT_AUTH]))?,
        critical(extension(&BasicConstraints { ca: request.is_authority, path_len_constraint: None })?),
    ];
    if request.is_authority {
        // The first method of RFC 7093, which Go has used since 1.25.
        let digest = Sha256::digest(public_key.subject_public_key.raw_bytes());
        all.push(extension(&SubjectKeyIdentifier(OctetString::new(&digest[..20])?))?);
    }
    if issuing_key.is_some() {
        all.push(extension(&AuthorityKeyIdentifier { key_identifier: issuing_key, ..Default::default() })?);
    }
    let dns_names = request.dns_names.iter().cloned().map(GeneralName::DnsName);
    let names: Vec<_> = dns_names.chain(request.addresses.iter().copied().map(GeneralName::from)).collect();
    if !names.is_empty() {
        let names = extension(&SubjectAltName(names))?;
        all.push(if request.common_name.is_empty() { critical(names) } else { names });
    }
    Ok(all)
}

fn extension<T: AssociatedOid + Encode>(value: &T) -> der::Result<Extension> {
    Ok(Extension { extn_id: T::OID, critical: false, extn_value: OctetString::new(value.to_der()?)? })
}

fn critical(extension: Extension) -> Extension {
    Extension { critical: true, ..extension }
}

#[derive(Sequence)]
struct Signed {
    body: Body,
    algorithm: AlgorithmIdentifierOwned,
    signature: BitString,
}

#[derive(Sequence)]
struct Body {
    #[asn1(context_specific = "0", default = "Default::default")]
    version: Version,
    serial_number: Int,
    algorithm: AlgorithmIdentifierOwned,
    issuer: Any,
    validity: Validity,
    subject: Any,
    public_key: SubjectPublicKeyInfoOwned,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", optional = "true")]
    issuer_unique_id: Option<BitString>,
    #[asn1(context_specific = "2", tag_mode = "IMPLICIT", optional = "true")]
    subject_unique_id: Option<BitString>,
    #[asn1(context_specific = "3", optional = "true")]
    extensions: Option<Vec<Extension>>,
}

impl Body {
    fn key_id(&self) -> der::Result<Option<OctetString>> {
        let found = self.extensions.iter().flatten().find(|each| each.extn_id == SubjectKeyIdentifier::OID);
        let id = found.map(|found| OctetString::from_der(found.extn_value.as_bytes())).transpose()?;
        Ok(id.filter(|id| !id.is_empty()))
    }
}

/// Left undecoded, since the time types of `der` start in 1970.
#[derive(Sequence)]
struct Validity {
    not_before: Any,
    not_after: Any,
}
