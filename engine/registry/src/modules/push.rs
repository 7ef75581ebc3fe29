use oci_client::RegistryOperation;
use oci_client::manifest::OCI_IMAGE_MEDIA_TYPE;
use tenon_value::{Map, Value, map};

use super::artifact::WASM_TYPES;
use crate::blob::Blob;
use crate::push::{upload_blobs, upload_manifest};
use crate::session::Session;
use crate::{Destination, Digest, Error, PackageReference};

const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";

/// Publishes a module in the CNCF's layout, and gives the reference that pins it. One module has one digest.
pub fn push_module(module: Vec<u8>, Destination(tag): &Destination) -> Result<PackageReference, Error> {
    let layer = Blob::new(WASM_TYPES[0], module);
    let digests = Value::from_iter([layer.digest.as_str()]);
    let config = map! {"architecture" => "wasm", "os" => "wasip1", "layerDigests" => digests};
    let config = Blob::json(CONFIG_TYPE, config);
    let manifest = map! {
        "schemaVersion" => 2,
        "mediaType" => OCI_IMAGE_MEDIA_TYPE,
        "config" => config.descriptor(Map::new()),
        "layers" => Value::from_iter([layer.descriptor(Map::new())]),
    };
    let manifest = Blob::json(OCI_IMAGE_MEDIA_TYPE, manifest);
    let session = Session::open(tag, RegistryOperation::Push)?;
    session.run(upload_blobs(&session.client, tag, [&layer, &config]))?;
    session.run(upload_manifest(&session.client, tag, &manifest))?;
    Ok(PackageReference(tag.clone()).pinned(&Digest::of(&manifest.bytes)))
}
