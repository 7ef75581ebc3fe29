//! Uploads a package.

use std::io;

use oci_client::errors::OciDistributionError as Failure;
use oci_client::{Client, Reference, RegistryOperation};

use crate::blob::Blob;
use crate::session::Session;
use crate::{Destination, Error, Package};

pub fn push(package: &Package, Destination(tag): &Destination) -> Result<(), Error> {
    let session = Session::open(tag, RegistryOperation::Push)?;
    session.run(upload(package, &session.client, tag))
}

async fn upload(package: &Package, client: &Client, tag: &Reference) -> Result<(), Failure> {
    for image in &package.images {
        upload_blobs(client, tag, image.blobs()).await?;
        if image.manifest.digest != package.root.digest {
            // In the tag's place, or the client panics when a registry's answer has no Location.
            let digest = image.manifest.digest.clone();
            let by_digest = Reference::with_tag(tag.registry().into(), tag.repository().into(), digest);
            upload_manifest(client, &by_digest, &image.manifest).await?;
        }
    }
    upload_manifest(client, tag, &package.root).await
}

/// Sends those that the registry lacks.
pub async fn upload_blobs(
    client: &Client,
    tag: &Reference,
    blobs: impl IntoIterator<Item = &Blob>,
) -> Result<(), Failure> {
    for blob in blobs {
        if !client.blob_exists(tag, &blob.digest).await? {
            client.push_blob(tag, blob.bytes.clone(), &blob.digest).await?;
        }
    }
    Ok(())
}

/// Sends the very bytes that the digest was taken of.
pub async fn upload_manifest(client: &Client, reference: &Reference, manifest: &Blob) -> Result<(), Failure> {
    let media_type = manifest.media_type.parse().map_err(io::Error::other)?;
    client.push_manifest_raw(reference, manifest.bytes.clone(), media_type).await.map(drop)
}
