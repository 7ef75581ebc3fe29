//! Content that is named by its digest.

use bytes::Bytes;
use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};
use tenon_value::{Map, Value, json, map};

#[derive(Clone)]
pub struct Blob {
    pub media_type: &'static str,
    pub digest: String,
    pub bytes: Bytes,
}

impl Blob {
    pub fn new(media_type: &'static str, bytes: Vec<u8>) -> Self {
        Self { media_type, digest: digest(&bytes), bytes: bytes.into() }
    }

    pub fn json(media_type: &'static str, document: Map) -> Self {
        Self::new(media_type, json::to_string(&document.into()).into_bytes())
    }

    /// How another document refers to this one, with any further fields.
    pub fn descriptor(&self, further: Map) -> Value {
        let own = map! {
            "mediaType" => self.media_type,
            "digest" => self.digest.as_str(),
            "size" => self.bytes.len() as i64,
        };
        own.iter()
            .chain(further.iter())
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect::<Map>()
            .into()
    }

    /// Where it lies in an OCI layout.
    pub fn path(&self) -> String {
        format!("blobs/{}", self.digest.replace(':', "/"))
    }
}

pub fn digest(bytes: &[u8]) -> String {
    format!("sha256:{}", HEXLOWER.encode(&Sha256::digest(bytes)))
}
