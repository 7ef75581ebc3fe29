//! Private keys: making them, reading and writing them as PEM, and signing with them.

use der::asn1::{Any, ObjectIdentifier, Uint, UintRef};
use der::oid::AssociatedOid;
use der::oid::db::{rfc5912, rfc8410};
use der::{Decode, Encode, Sequence};
use ed25519_dalek::pkcs8::KeypairBytes;
use p256::NistP256;
use p384::NistP384;
use p521::NistP521;
use rsa::pkcs1::{EncodeRsaPrivateKey, RsaPrivateKeyRef};
use rsa::pkcs8::{EncodePrivateKey, EncodePublicKey, PrivateKeyInfoRef};
use rsa::signature::{SignatureEncoding, Signer};
use rsa::traits::PublicKeyParts;
use rsa::{BoxedUint, Generate, Pkcs1v15Sign};
use sha2::{Digest, Sha256};
use x509_cert::spki::{AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};

use super::{generator, joined, pem, random_bytes};
use crate::data::Text;
use crate::error::Outcome;
use crate::library::Table;
use crate::{Host, meter};

const RSA_2048_STEPS: usize = 350_000;
const LARGE_KEY_STEPS: usize = 2_000_000;
/// Making, checking or signing with a key on a curve, or checking an RSA key of 1024 bits.
const ARITHMETIC_STEPS: usize = 4_000;

const MALFORMED: &str = "the private key is malformed";
const UNSUPPORTED: &str = "the private key is not an RSA, P-256, P-384, P-521 or Ed25519 key";
const UNWRITABLE: &str = "the key cannot be encoded";

const DSA_LABEL: &str = "DSA PRIVATE KEY";

pub fn register(table: &mut Table) {
    table.add("genPrivateKey", generate);
}

/// `{{ genPrivateKey "ecdsa" }}`. As in Sprig, an unknown kind gives a message as the result, not an error.
fn generate(host: &mut dyn Host, kind: Text) -> Outcome<Text> {
    match &*kind {
        b"" | b"rsa" => {
            meter::work(LARGE_KEY_STEPS)?;
            generate_rsa(host, 4096)?.to_pem()
        }
        b"dsa" => {
            meter::work(LARGE_KEY_STEPS)?;
            pem::encode(DSA_LABEL, &generate_dsa(host).map_err(|_| UNWRITABLE)?)
        }
        b"ecdsa" => {
            meter::work(ARITHMETIC_STEPS)?;
            PrivateKey::P256(Generate::generate_from_rng(&mut generator(host))).to_pem()
        }
        b"ed25519" => {
            meter::work(ARITHMETIC_STEPS)?;
            PrivateKey::Ed25519(random_bytes(host)).to_pem()
        }
        _ => joined(&[b"Unknown type ", &kind]),
    }
}

fn generate_rsa(host: &mut dyn Host, bits: usize) -> Outcome<PrivateKey> {
    let key = rsa::PrivateKey::new(&mut generator(host), bits).map_err(|_| "no RSA key can be made")?;
    Ok(PrivateKey::Rsa(key))
}

/// OpenSSL's traditional form.
#[derive(Sequence)]
struct DsaKey {
    version: u8,
    p: Uint,
    q: Uint,
    g: Uint,
    y: Uint,
    x: Uint,
}

fn generate_dsa(host: &mut dyn Host) -> der::Result<Vec<u8>> {
    let generator = &mut generator(host);
    let Ok(group) =
        dsa::Components::try_generate_from_rng_with_key_size(generator, dsa::KeySize::DSA_2048_256);
    let Ok(key) = dsa::SigningKey::try_generate_from_rng_with_components(generator, group.clone());
    let integer = |number: &BoxedUint| Uint::new(&number.to_be_bytes());
    let (p, q, g) = (integer(group.p())?, integer(group.q())?, integer(group.g())?);
    DsaKey { version: 0, p, q, g, y: integer(key.verifying_key().y())?, x: integer(key.x())? }.to_der()
}

/// Fails unless the text holds a private key. This alone accepts DSA, with which Go makes no certificate.
pub fn check(text: &[u8]) -> Outcome<()> {
    let block = key_block(text)?;
    if block.label == DSA_LABEL.as_bytes() {
        DsaKey::from_der(&block.der).map_err(|_| MALFORMED)?;
    } else {
        PrivateKey::from_block(&block)?;
    }
    Ok(())
}

fn key_block(text: &[u8]) -> Outcome<pem::Block<'_>> {
    Ok(pem::first_block(text)?.ok_or("the private key is not in PEM form")?)
}

/// A key that a certificate can be for, or be signed with.
pub enum PrivateKey {
    Rsa(rsa::PrivateKey),
    P256(p256::SecretKey),
    P384(p384::SecretKey),
    P521(p521::SecretKey),
    Ed25519(ed25519_dalek::SecretKey),
}

impl PrivateKey {
    /// What a certificate gets when the template brings no key.
    pub fn generate_for_certificate(host: &mut dyn Host) -> Outcome<Self> {
        meter::work(RSA_2048_STEPS)?;
        generate_rsa(host, 2048)
    }

    pub fn from_pem(text: &[u8]) -> Outcome<Self> {
        Self::from_block(&key_block(text)?)
    }

    fn from_block(block: &pem::Block) -> Outcome<Self> {
        meter::work(ARITHMETIC_STEPS)?;
        match block.label {
            b"PRIVATE KEY" => Self::from_pkcs8(&block.der),
            b"RSA PRIVATE KEY" => Self::from_pkcs1(&block.der),
            b"EC PRIVATE KEY" => Self::from_sec1(&block.der, None),
            b"ENCRYPTED PRIVATE KEY" => Err("the private key is encrypted".into()),
            label if label.ends_with(b" PRIVATE KEY") => Err(UNSUPPORTED.into()),
            _ => Err("the first PEM block of the private key holds something else".into()),
        }
    }

    fn from_pkcs8(der: &[u8]) -> Outcome<Self> {
        let info = PrivateKeyInfoRef::from_der(der).map_err(|_| MALFORMED)?;
        let wrapped = info.private_key.as_bytes();
        match info.algorithm.oid {
            rfc5912::RSA_ENCRYPTION => Self::from_pkcs1(wrapped),
            rfc5912::ID_EC_PUBLIC_KEY => Self::from_sec1(wrapped, info.algorithm.parameters_oid().ok()),
            rfc8410::ID_ED_25519 => {
                Ok(Self::Ed25519(KeypairBytes::try_from(info).map_err(|_| MALFORMED)?.secret_key))
            }
            _ => Err(UNSUPPORTED.into()),
        }
    }

    fn from_pkcs1(der: &[u8]) -> Outcome<Self> {
        const MIN_BITS: usize = rsa::PublicKey::MIN_SIZE;
        const MAX_BITS: usize = rsa::PublicKey::MAX_SIZE;

        let parts = RsaPrivateKeyRef::from_der(der).map_err(|_| MALFORMED)?;
        if parts.other_prime_infos.is_some() {
            return Err("an RSA key must have exactly two primes".into());
        }
        let bits = parts.modulus.as_bytes().len() * 8;
        if !(MIN_BITS..=MAX_BITS).contains(&bits) {
            return Err(format!("an RSA key must have between {MIN_BITS} and {MAX_BITS} bits").into());
        }
        meter::work(ARITHMETIC_STEPS * (bits / MIN_BITS).pow(2))?;
        let number =
            |part: UintRef| BoxedUint::from_be_slice(part.as_bytes(), bits as u32).map_err(|_| MALFORMED);
        // The crate's own decoder refuses primes of unequal length, which some tools make on purpose.
        let key = rsa::PrivateKey::from_components_with_wide_primes(
            number(parts.modulus)?,
            BoxedUint::from_be_slice(parts.public_exponent.as_bytes(), u64::BITS).map_err(|_| MALFORMED)?,
            number(parts.private_exponent)?,
            vec![number(parts.prime1)?, number(parts.prime2)?],
        );
        Ok(Self::Rsa(key.map_err(|_| MALFORMED)?))
    }

    /// PKCS#8 names the curve outside the key.
    fn from_sec1(der: &[u8], outer_curve: Option<ObjectIdentifier>) -> Outcome<Self> {
        let parts = sec1::EcPrivateKey::from_der(der).map_err(|_| MALFORMED)?;
        // Some encoders pad the number and some strip it.
        let scalar = UintRef::new(parts.private_key).map_err(|_| MALFORMED)?.as_bytes();
        let key = match outer_curve.or(parts.parameters.and_then(sec1::EcParameters::named_curve)) {
            Some(NistP256::OID) => p256::SecretKey::from_slice(scalar).map(Self::P256),
            Some(NistP384::OID) => p384::SecretKey::from_slice(scalar).map(Self::P384),
            Some(NistP521::OID) => p521::SecretKey::from_slice(scalar).map(Self::P521),
            _ => return Err(UNSUPPORTED.into()),
        };
        Ok(key.map_err(|_| MALFORMED)?)
    }

    /// Each kind has one form, whichever it was read from.
    pub fn to_pem(&self) -> Outcome<Text> {
        match self {
            Self::Rsa(key) => {
                pem::encode("RSA PRIVATE KEY", key.to_pkcs1_der().map_err(|_| UNWRITABLE)?.as_bytes())
            }
            Self::P256(key) => pem::encode("EC PRIVATE KEY", &key.to_sec1_der().map_err(|_| UNWRITABLE)?),
            Self::P384(key) => pem::encode("EC PRIVATE KEY", &key.to_sec1_der().map_err(|_| UNWRITABLE)?),
            Self::P521(key) => pem::encode("EC PRIVATE KEY", &key.to_sec1_der().map_err(|_| UNWRITABLE)?),
            Self::Ed25519(seed) => {
                let secret_only = KeypairBytes { secret_key: *seed, public_key: None };
                pem::encode("PRIVATE KEY", secret_only.to_pkcs8_der().map_err(|_| UNWRITABLE)?.as_bytes())
            }
        }
    }

    pub fn public_key(&self) -> Outcome<SubjectPublicKeyInfoOwned> {
        let document = match self {
            Self::Rsa(key) => key.as_public_key().to_public_key_der(),
            Self::P256(key) => key.public_key().to_public_key_der(),
            Self::P384(key) => key.public_key().to_public_key_der(),
            Self::P521(key) => key.public_key().to_public_key_der(),
            Self::Ed25519(seed) => ed25519_dalek::SigningKey::from(seed).verifying_key().to_public_key_der(),
        };
        Ok(document.ok().and_then(|document| document.decode_msg().ok()).ok_or(UNWRITABLE)?)
    }

    pub fn signature_algorithm(&self) -> AlgorithmIdentifierOwned {
        let (oid, parameters) = match self {
            Self::Rsa(_) => (rfc5912::SHA_256_WITH_RSA_ENCRYPTION, Some(Any::null())),
            Self::P256(_) => (rfc5912::ECDSA_WITH_SHA_256, None),
            Self::P384(_) => (rfc5912::ECDSA_WITH_SHA_384, None),
            Self::P521(_) => (rfc5912::ECDSA_WITH_SHA_512, None),
            Self::Ed25519(_) => (rfc8410::ID_ED_25519, None),
        };
        AlgorithmIdentifierOwned { oid, parameters }
    }

    pub fn sign(&self, host: &mut dyn Host, message: &[u8]) -> Outcome<Vec<u8>> {
        meter::work(self.signing_steps())?;
        let signature = match self {
            Self::Rsa(key) => {
                let blinding = &mut generator(host);
                key.sign_with_rng(blinding, Pkcs1v15Sign::new::<Sha256>(), &Sha256::digest(message)).ok()
            }
            Self::P256(key) => {
                signed::<p256::ecdsa::DerSignature>(p256::ecdsa::SigningKey::from(key), message)
            }
            Self::P384(key) => {
                signed::<p384::ecdsa::DerSignature>(p384::ecdsa::SigningKey::from(key), message)
            }
            Self::P521(key) => {
                signed::<p521::ecdsa::DerSignature>(p521::ecdsa::SigningKey::from(key), message)
            }
            Self::Ed25519(seed) => signed(ed25519_dalek::SigningKey::from(seed), message),
        };
        Ok(signature.ok_or("the private key cannot sign")?)
    }

    fn signing_steps(&self) -> usize {
        match self {
            Self::Rsa(key) => ARITHMETIC_STEPS / 2 * key.size().div_ceil(1024 / 8).pow(3),
            _ => ARITHMETIC_STEPS,
        }
    }
}

fn signed<Signature: SignatureEncoding>(key: impl Signer<Signature>, message: &[u8]) -> Option<Vec<u8>> {
    Some(key.try_sign(message).ok()?.to_vec())
}
