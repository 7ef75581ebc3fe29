//! Where in an artifact the module is.

use std::io::Read;

use tenon_value::{Value, json};

use super::MAX_MODULE_BYTES;
use crate::contents::Fault;
use crate::layer::{self, Finding};
use crate::{Digest, Error, PackageReference};

/// The types of a layer that is the module itself: the CNCF's, and two older ones.
pub const WASM_TYPES: [&str; 3] = [
    "application/wasm",
    "application/vnd.wasm.content.layer.v1+wasm",
    "application/vnd.module.wasm.content.layer.v1+wasm",
];

/// The layer in which a module asks function-wasm for files or the network.
const REQUIREMENTS_TYPE: &str = "application/vnd.wasmfn.manifest.v1+json";

/// Where an image that was built `FROM scratch` has it.
const FILE_IN_IMAGE: &str = "fn.wasm";

pub struct ModuleLayer {
    pub digest: Digest,
    pub size: u64,
    is_archive: bool,
}

impl ModuleLayer {
    pub fn find(manifest: &[u8], reference: &PackageReference) -> Result<Self, Error> {
        Self::choose(manifest).map_err(|fault| explain(fault, reference))
    }

    pub fn unpack(&self, content: Vec<u8>, reference: &PackageReference) -> Result<Vec<u8>, Error> {
        if self.is_archive {
            extract(&content).map_err(|fault| explain(fault, reference))
        } else {
            Ok(content)
        }
    }

    fn choose(manifest: &[u8]) -> Result<Self, Fault> {
        let manifest = json::parse(&String::from_utf8_lossy(manifest));
        let manifest = manifest.map_err(|_| Fault::invalid("its manifest is not JSON"))?;
        if manifest["manifests"].as_list().is_some() {
            return Err(Fault::invalid("it is an index; name the manifest that holds the module"));
        }
        let is_one_of = |types: &[&str], layer: &Value| types.contains(&layer["mediaType"].text());
        let layers = manifest["layers"].items().iter();
        let layers: Vec<_> = layers.filter(|layer| !is_one_of(&[REQUIREMENTS_TYPE], layer)).collect();
        let only = layers.first().filter(|_| layers.len() == 1);
        let layer = layers.iter().find(|layer| is_one_of(&WASM_TYPES, layer)).or(only).ok_or_else(|| {
            Fault::Invalid(format!(
                "it has {} layers, and none is of the type {}",
                layers.len(),
                WASM_TYPES[0]
            ))
        })?;
        let size = crate::pull::size_in(layer)?;
        if size > MAX_MODULE_BYTES {
            return Err(too_large());
        }
        let is_archive = layer["mediaType"].text().contains("tar");
        Ok(Self { digest: crate::pull::digest_in(layer)?, size, is_archive })
    }
}

fn extract(archive: &[u8]) -> Result<Vec<u8>, Fault> {
    let mut module = Vec::new();
    let finding = layer::search(archive, FILE_IN_IMAGE, |file| {
        let length = file.take(MAX_MODULE_BYTES + 1).read_to_end(&mut module).map_err(Fault::damaged)?;
        if length as u64 > MAX_MODULE_BYTES { Err(too_large()) } else { Ok(()) }
    })?;
    match finding {
        Finding::Read => Ok(module),
        _ => Err(Fault::Invalid(format!("its layer is an archive without /{FILE_IN_IMAGE}"))),
    }
}

fn too_large() -> Fault {
    Fault::Limit(format!("its module is larger than {} MiB", MAX_MODULE_BYTES >> 20))
}

fn explain(fault: Fault, reference: &PackageReference) -> Error {
    let reference = reference.to_string();
    match fault {
        Fault::Invalid(problem) => Error::NotModule { reference, problem },
        Fault::Limit(problem) => Error::TooLarge { reference, problem },
        Fault::Other(error) => error,
    }
}
