//! Hashing and deriving passwords. As in Sprig, a refused argument gives a message as the result, not an error.

use std::sync::LazyLock;

use data_encoding::{Encoding, Specification};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{charge_for_reading, joined, random_bytes};
use crate::data::Text;
use crate::derivations::noted;
use crate::error::Outcome;
use crate::library::Table;
use crate::{Host, meter};

const BCRYPT_STEPS: usize = 350_000;
const SCRYPT_STEPS: usize = 700_000;

pub fn register(table: &mut Table) {
    table.add("bcrypt", bcrypt);
    table.add("htpasswd", htpasswd);
    table.add("derivePassword", derive_password);
}

/// `{{ bcrypt "password" }}`
fn bcrypt(host: &mut dyn Host, password: Text) -> Outcome<String> {
    const COST: u32 = 10;
    const MAX_KEY_BYTES: usize = 72;
    /// The format leaves out the hash's last byte.
    const WRITTEN_BYTES: usize = 23;

    if password.len() > MAX_KEY_BYTES {
        return Ok("failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes".into());
    }
    meter::work(BCRYPT_STEPS)?;
    // The crate's ready-made format comes only together with the system's randomness.
    let key: Vec<u8> = password.iter().copied().chain([0]).take(MAX_KEY_BYTES).collect();
    let salt = random_bytes(host);
    let hash = bcrypt::bcrypt(COST, salt, &key);
    Ok(format!("$2a${COST}${}{}", BCRYPT_BASE64.encode(&salt), BCRYPT_BASE64.encode(&hash[..WRITTEN_BYTES])))
}

static BCRYPT_BASE64: LazyLock<Encoding> = LazyLock::new(|| {
    let symbols = "./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789".into();
    let specification = Specification { symbols, ..Default::default() };
    specification.encoding().expect("the alphabet has 64 distinct symbols")
});

/// A line of an Apache password file: `{{ htpasswd "user" "password" }}`.
fn htpasswd(host: &mut dyn Host, user: Text, password: Text) -> Outcome<Text> {
    charge_for_reading(&user)?;
    if user.contains(&b':') {
        return joined(&[b"invalid username: ", &user]);
    }
    joined(&[&user, b":", bcrypt(host, password)?.as_bytes()])
}

/// The Master Password algorithm: `{{ derivePassword 1 "long" "password" "user" "example.com" }}`.
fn derive_password(counter: u32, kind: Text, password: Text, user: Text, site: Text) -> Outcome<Text> {
    let Some(patterns) = patterns_of(&kind) else {
        return joined(&[b"cannot find password template ", &kind]);
    };
    meter::work(SCRYPT_STEPS)?;
    [&password, &user, &site].into_iter().try_for_each(|text| charge_for_reading(text))?;
    let seed = site_seed(counter, &password, &user, &site).ok_or("the password cannot be derived")?;

    let patterns: Vec<&str> = patterns.split_whitespace().collect();
    let characters = pick(&patterns, seed[0]).bytes().zip(&seed[1..]);
    let derived = characters.map(|(class, &choice)| char::from(pick(members_of(class), choice))).collect();
    Ok(noted(&[&password, &user, &site], derived).into_bytes().into())
}

fn site_seed(counter: u32, password: &[u8], user: &[u8], site: &[u8]) -> Option<[u8; 32]> {
    let scoped =
        |name: &[u8]| [b"com.lyndir.masterpassword", &(name.len() as u32).to_be_bytes()[..], name].concat();
    let mut master_key = [0; 64];
    scrypt::scrypt(password, &scoped(user), &scrypt::Params::new(15, 8, 2).ok()?, &mut master_key).ok()?;
    let code = Hmac::<Sha256>::new(&master_key.into()).chain_update(scoped(site));
    Some(code.chain_update(counter.to_be_bytes()).finalize().into_bytes().into())
}

fn pick<T: Copy>(options: &[T], choice: u8) -> T {
    options[usize::from(choice) % options.len()]
}

/// The shapes that a kind of password may take. Each letter is a class of characters.
fn patterns_of(kind: &[u8]) -> Option<&'static str> {
    Some(match kind {
        b"maximum" => "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno",
        b"long" => {
            "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno
             CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno
             CvcvnoCvccCvcv CvcvCvccnoCvcv CvcvCvccCvcvno
             CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno
             CvccnoCvccCvcv CvccCvccnoCvcv CvccCvccCvcvno
             CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno
             CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno"
        }
        b"medium" => "CvcnoCvc CvcCvcno",
        b"short" => "Cvcn",
        b"basic" => "aaanaaan aannaaan aaannaaa",
        b"pin" => "nnnn",
        _ => return None,
    })
}

fn members_of(class: u8) -> &'static [u8] {
    match class {
        b'C' => b"BCDFGHJKLMNPQRSTVWXYZ",
        b'c' => b"bcdfghjklmnpqrstvwxyz",
        b'v' => b"aeiou",
        b'a' => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz",
        b'n' => b"0123456789",
        b'o' => b"@&%?,=[]_:-+*$#!'^~;()/.",
        _ => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()",
    }
}
