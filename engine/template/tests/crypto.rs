//! The properties of keys, certificates and hashes that recorded answers cannot show, since they are random.
#![cfg(test)]

use std::time::{Duration, SystemTime};

use der::oid::AssociatedOid;
use der::{Decode, Encode};
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use rsa::pkcs8::{DecodePublicKey, EncodePrivateKey};
use rsa::signature::Verifier;
use tenon_template::limits::Limit;
use tenon_template::{Delimiters, Error, ErrorKind, Host, MissingKey, Program};
use tenon_value::Value;
use tenon_value::go::base64;
use x509_cert::Certificate;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    AuthorityKeyIdentifier, BasicConstraints, KeyUsage, SubjectAltName, SubjectKeyIdentifier,
};

const NOW: Duration = Duration::from_secs(1_800_000_000);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Defines `$key` and `$ca`, cheaply.
const AUTHORITY: &str = r#"{{ $key := genPrivateKey "ecdsa" }}{{ $ca := genCAWithKey "ca" 1 $key }}"#;

struct Seeded(ChaCha20Rng);

impl Host for Seeded {
    fn now(&mut self) -> SystemTime {
        SystemTime::UNIX_EPOCH + NOW
    }

    fn fill_random(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }
}

fn try_render(seed: u64, source: &str) -> Result<String, Box<Error>> {
    let program = Program::compile(source, &Delimiters::default()).unwrap();
    let host = &mut Seeded(ChaCha20Rng::seed_from_u64(seed));
    let rendered = program.render(&Value::Null, MissingKey::default(), host)?;
    Ok(String::from_utf8(rendered.text().to_vec()).unwrap())
}

fn render(source: &str) -> String {
    try_render(1, source).unwrap()
}

fn pem(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", base64::encode(der))
}

fn certificates(text: &str) -> Vec<Certificate> {
    let bodies = text.split("-----").skip(2).step_by(4);
    bodies.map(|body| Certificate::from_der(&base64::decode(body.as_bytes()).unwrap()).unwrap()).collect()
}

/// The extension, and whether it is critical.
fn extension<T>(certificate: &Certificate) -> Option<(bool, T)>
where
    T: AssociatedOid + for<'a> Decode<'a, Error = der::Error>,
{
    certificate.tbs_certificate().get_extension().unwrap()
}

fn is_signed_by<Key, Signature>(certificate: &Certificate, issuer: &Certificate) -> bool
where
    Key: DecodePublicKey + Verifier<Signature>,
    Signature: for<'a> TryFrom<&'a [u8]>,
{
    let key = issuer.tbs_certificate().subject_public_key_info().to_der().unwrap();
    let key = Key::from_public_key_der(&key).unwrap();
    let message = certificate.tbs_certificate().to_der().unwrap();
    let signature = Signature::try_from(certificate.signature().raw_bytes());
    signature.is_ok_and(|signature| key.verify(&message, &signature).is_ok())
}

fn assert_chain_verifies<Key, Signature>(make_authority: &str)
where
    Key: DecodePublicKey + Verifier<Signature>,
    Signature: for<'a> TryFrom<&'a [u8]>,
{
    let chain = certificates(&render(&format!(
        r#"{{{{ $ca := {make_authority} }}}}{{{{ $key := genPrivateKey "ed25519" }}}}{{{{ $ca.Cert }}}}
           {{{{ (genSignedCertWithKey "leaf" nil nil 1 $ca $key).Cert }}}}
           {{{{ (genSelfSignedCertWithKey "leaf" nil nil 1 $key).Cert }}}}"#
    )));
    let [authority, leaf, stranger] = &chain[..] else { panic!("expected three certificates") };
    assert!(is_signed_by::<Key, Signature>(authority, authority));
    assert!(is_signed_by::<Key, Signature>(leaf, authority));
    assert!(!is_signed_by::<Key, Signature>(stranger, authority));
    assert_eq!(leaf.tbs_certificate().issuer(), authority.tbs_certificate().subject());
}

#[test]
fn every_kind_of_authority_signs_verifiably() {
    assert_chain_verifies::<rsa::pkcs1v15::VerifyingKey<sha2::Sha256>, rsa::pkcs1v15::Signature>(
        r#"genCA "ca" 1"#,
    );
    assert_chain_verifies::<p256::ecdsa::VerifyingKey, p256::ecdsa::DerSignature>(
        r#"genCAWithKey "ca" 1 (genPrivateKey "ecdsa")"#,
    );
    assert_chain_verifies::<ed25519_dalek::VerifyingKey, ed25519_dalek::Signature>(
        r#"genCAWithKey "ca" 1 (genPrivateKey "ed25519")"#,
    );

    let with_key = |label, der: &[u8]| format!(r#"genCAWithKey "ca" 1 `{}`"#, pem(label, der));
    let pkcs8 = p384::SecretKey::from_slice(&[1; 48]).unwrap().to_pkcs8_der().unwrap();
    assert_chain_verifies::<p384::ecdsa::VerifyingKey, p384::ecdsa::DerSignature>(&with_key(
        "PRIVATE KEY",
        pkcs8.as_bytes(),
    ));
    let sec1 = p521::SecretKey::from_slice(&[1; 66]).unwrap().to_sec1_der().unwrap();
    assert_chain_verifies::<p521::ecdsa::VerifyingKey, p521::ecdsa::DerSignature>(&with_key(
        "EC PRIVATE KEY",
        &sec1,
    ));
}

#[test]
fn a_certificate_says_what_was_asked() {
    let action = r#"{{ $ca.Cert }}{{ (genSignedCertWithKey "*.example.org" (list "::ffff:192.0.2.1" "2001:db8::1")
        (list "example.org") 36500 $ca $key).Cert }}"#;
    let chain = certificates(&render(&[AUTHORITY, action].concat()));
    let [authority, leaf] = &chain[..] else { panic!("expected two certificates") };

    assert_eq!(leaf.tbs_certificate().subject().to_string(), "CN=*.example.org");
    let validity = leaf.tbs_certificate().validity();
    assert_eq!(validity.not_before.to_unix_duration(), NOW);
    assert_eq!(validity.not_after.to_unix_duration(), NOW + 36500 * DAY);

    let address = |text: &str| GeneralName::from(text.parse::<std::net::IpAddr>().unwrap());
    let dns_name = GeneralName::DnsName(der::asn1::Ia5String::new("example.org").unwrap());
    let names = SubjectAltName(vec![dns_name, address("192.0.2.1"), address("2001:db8::1")]);
    assert_eq!(extension(leaf), Some((false, names)));

    for (certificate, is_authority) in [(authority, true), (leaf, false)] {
        let constraints = BasicConstraints { ca: is_authority, path_len_constraint: None };
        assert_eq!(extension(certificate), Some((true, constraints)));
        assert_eq!(extension::<KeyUsage>(certificate).unwrap().1.key_cert_sign(), is_authority);
    }
    let (_, SubjectKeyIdentifier(key_id)) = extension(authority).unwrap();
    assert_eq!(extension::<AuthorityKeyIdentifier>(leaf).unwrap().1.key_identifier, Some(key_id));
}

#[test]
fn alternative_names_are_critical_without_a_common_name() {
    let text = render(r#"{{ (genSelfSignedCertWithKey "" nil (list "a") 1 (genPrivateKey "ecdsa")).Cert }}"#);
    let certificate = &certificates(&text)[0];
    assert!(certificate.tbs_certificate().subject().is_empty());
    assert!(extension::<SubjectAltName>(certificate).unwrap().0);
}

#[test]
fn a_key_is_read_from_untidy_pem() {
    let action = r#"{{ $untidy := print "Bag Attributes\n" $key $ca.Cert | replace "\n" " \r\n" }}
        {{- eq (genCAWithKey "ca" 1 $untidy).Key $key }}"#;
    assert_eq!(render(&[AUTHORITY, action].concat()), "true");
}

#[test]
fn the_seed_alone_decides_the_output() {
    let source = r#"{{ genPrivateKey "ecdsa" }}|{{ genPrivateKey "ed25519" }}|{{ (genCA "ca" 1).Cert }}|
        {{- bcrypt "a" }}|{{ encryptAES "k" "a" }}"#;
    let [first, again, other] = [1, 1, 2].map(|seed| try_render(seed, source).unwrap());
    assert_eq!(first, again);
    assert!(first.split('|').zip(other.split('|')).all(|(first, other)| first != other));
}

#[test]
fn refusals_that_sprig_prints_are_not_errors() {
    for (source, expected) in [
        (r#"{{ genPrivateKey "RSA" }}"#, "Unknown type RSA"),
        (r#"{{ htpasswd "a:b" "c" }}"#, "invalid username: a:b"),
        (r#"{{ derivePassword 1 "huge" "a" "b" "c" }}"#, "cannot find password template huge"),
        (
            r#"{{ bcrypt (repeat 73 "a") }}"#,
            "failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes",
        ),
    ] {
        assert_eq!(render(source), expected);
    }
}

#[test]
fn bad_arguments_are_errors_that_quote_nothing() {
    for (action, expected) in [
        (r#"genCAWithKey "a" 1 "secret""#, "not in PEM form"),
        (r#"genCAWithKey "a" 1 $ca.Cert"#, "holds something else"),
        (r#"genCAWithKey "a" 1 (replace "EC P" "RSA P" $key)"#, "malformed"),
        (r#"genCAWithKey "a" 1 (replace "EC P" "secret P" $key)"#, "is not an RSA"),
        (r#"genCAWithKey "secret\xff" 1 $key"#, "not UTF-8"),
        (r#"genCA "a" 106752"#, "at most 106751 days"),
        (r#"genCA "a" -9223372036854775808"#, "at most 106751 days"),
        (r#"genSelfSignedCert "a" (list "secret") nil 1"#, "IP address at index 0"),
        (r#"genSelfSignedCert "a" nil (list "a" "secreté") 1"#, "DNS name at index 1"),
        (r#"genSelfSignedCert "a" nil (list 1) 1"#, "not a string"),
        (r#"buildCustomCert (b64enc $key) (b64enc $key)"#, "certificate is malformed"),
        (
            r#"buildCustomCert (b64enc $ca.Cert) (genPrivateKey "ecdsa" | b64enc) | genSignedCert "a" nil nil 1"#,
            "does not belong",
        ),
        (r#"decryptAES "secret" (b64enc "secret")"#, "length"),
        (r#"decryptAES "secret" (repeat 16 "a" | b64enc)"#, "length"),
        (r#"decryptAES "secret" (repeat 33 "a" | b64enc)"#, "length"),
    ] {
        let error = try_render(1, &format!("{AUTHORITY}{{{{ {action} }}}}")).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Runtime, "{action}");
        assert!(error.message.contains(expected) && !error.message.contains("secret"), "{action}: {error}");
    }
}

#[test]
fn an_absurd_rsa_key_is_refused_before_any_arithmetic() {
    let [zero, huge] = [&[0][..], &[0x7f; 100_000]].map(|bytes| der::asn1::Uint::new(bytes).unwrap());
    let numbers: Vec<_> = [zero].into_iter().chain(std::iter::repeat_n(huge, 8)).collect();
    let key = pem("RSA PRIVATE KEY", &numbers.to_der().unwrap());
    let error = try_render(1, &format!(r#"{{{{ genCAWithKey "ca" 1 `{key}` }}}}"#)).unwrap_err();
    assert!(error.message.contains("between 1024 and 8192 bits"), "{error}");
}

#[test]
fn slow_functions_count_against_the_step_limit() {
    let hashes =
        |count: usize| try_render(1, &format!(r#"{{{{ range {count} }}}}{{{{ bcrypt "a" }}}}{{{{ end }}}}"#));
    assert!(hashes(25).is_ok());
    assert_eq!(hashes(30).unwrap_err().kind, ErrorKind::Limit(Limit::Steps));
}
