//! AES-256 in CBC mode. A message is the base64 of the initialisation vector and the padded ciphertext.

use aes::Aes256;
use cbc::cipher::block_padding::{NoPadding, Pkcs7};
use cbc::cipher::{BlockModeDecrypt, BlockModeEncrypt, KeyIvInit};
use tenon_value::go::base64;

use super::{charge_for_reading, random_bytes};
use crate::data::Text;
use crate::derivations::noted;
use crate::error::Outcome;
use crate::library::Table;
use crate::{Host, meter};

const BLOCK_BYTES: usize = 16;
const KEY_BYTES: usize = 32;

pub fn register(table: &mut Table) {
    table.add("encryptAES", encrypt);
    table.add("decryptAES", decrypt);
}

/// `{{ "text" | encryptAES "password" }}`
fn encrypt(host: &mut dyn Host, password: Text, plain: Text) -> Outcome<String> {
    if plain.is_empty() {
        return Ok(String::new());
    }
    let padded_length = (plain.len() + 1).next_multiple_of(BLOCK_BYTES);
    meter::allow_text((BLOCK_BYTES + padded_length).div_ceil(3) * 4)?;
    charge_for_reading(&plain)?;

    let vector: [u8; BLOCK_BYTES] = random_bytes(host);
    let cipher = cbc::Encryptor::<Aes256>::new(&key_from(&password).into(), &vector.into());
    let message = [&vector[..], &cipher.encrypt_padded_vec::<Pkcs7>(&plain)].concat();
    Ok(noted(&[&password, &plain], base64::encode(&message)))
}

/// `{{ $message | decryptAES "password" }}`
fn decrypt(password: Text, encoded: Text) -> Outcome<Text> {
    const WRONG_LENGTH: &str = "the message does not have a length that encryptAES gives";
    if encoded.is_empty() {
        return Ok(Text::default());
    }
    charge_for_reading(&encoded)?;
    let message = base64::decode(&encoded).map_err(|corrupt| corrupt.to_string())?;
    let (vector, blocks) = message.split_first_chunk::<BLOCK_BYTES>().ok_or(WRONG_LENGTH)?;
    let cipher = cbc::Decryptor::<Aes256>::new(&key_from(&password).into(), vector.into());
    let mut plain = cipher.decrypt_padded_vec::<NoPadding>(blocks).map_err(|_| WRONG_LENGTH)?;

    // Sprig believes the last byte and checks no other, so a wrong password may give noise and no error.
    let padding = usize::from(*plain.last().ok_or(WRONG_LENGTH)?);
    let length = plain.len().checked_sub(padding).ok_or("the password is wrong or the message is damaged")?;
    plain.truncate(length);
    Ok(plain.into())
}

/// Sprig derives nothing: the key is the password itself, cut or filled with zeros.
fn key_from(password: &[u8]) -> [u8; KEY_BYTES] {
    std::array::from_fn(|index| password.get(index).copied().unwrap_or(0))
}
