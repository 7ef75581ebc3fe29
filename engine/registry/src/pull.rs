//! Finds the layer of a package that holds `package.yaml`, and downloads no other that it can avoid.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::pin::Pin;
use std::task::{Context, Poll};

use oci_client::RegistryOperation;
use oci_client::manifest::{
    IMAGE_MANIFEST_LIST_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE,
    OCI_IMAGE_MEDIA_TYPE,
};
use tenon_value::{Value, json};
use tokio::io::AsyncWrite;

use crate::contents::{self, Fault};
use crate::layer::{self, Finding};
use crate::session::Session;
use crate::{Digest, Error, PackageReference};

const MEDIA_TYPES: [&str; 4] = [
    OCI_IMAGE_INDEX_MEDIA_TYPE,
    OCI_IMAGE_MEDIA_TYPE,
    IMAGE_MANIFEST_LIST_MEDIA_TYPE,
    IMAGE_MANIFEST_MEDIA_TYPE,
];
/// How much of one package is downloaded.
const MAX_DOWNLOAD_BYTES: u64 = 1 << 30;
const MAX_LAYERS: usize = 256;

/// A package that a registry has.
pub struct Remote {
    pub digest: Digest,
    /// Its index, or its only manifest.
    root: Value,
    reference: PackageReference,
    session: Session,
}

impl Remote {
    pub fn find(reference: &PackageReference) -> Result<Self, Error> {
        let session = Session::open(&reference.0, RegistryOperation::Pull)?;
        let (digest, root) = manifest(&session, reference)?;
        Ok(Self { digest, root, reference: reference.clone(), session })
    }

    /// Writes its CRDs and XRDs into an empty folder.
    pub fn unpack(&self, folder: &Path) -> Result<(), Error> {
        self.search_layers(folder).map_err(|fault| {
            let reference = self.reference.to_string();
            match fault {
                Fault::Invalid(problem) => Error::NotPackage { reference, problem },
                Fault::Limit(problem) => Error::TooLarge { reference, problem },
                Fault::Other(error) => error,
            }
        })
    }

    /// The topmost layer that has or removes the file decides, as in the flattened image.
    fn search_layers(&self, folder: &Path) -> Result<(), Fault> {
        let image = self.image()?;
        let mut allowance = MAX_DOWNLOAD_BYTES;
        for descriptor in candidate_layers(&image)?.into_iter().rev() {
            let size = size_in(descriptor)?;
            allowance = allowance.checked_sub(size).ok_or_else(|| {
                Fault::Limit(format!("its layers are larger than {} GiB", MAX_DOWNLOAD_BYTES >> 30))
            })?;
            let file = self.download(&digest_in(descriptor)?, size, folder)?;
            match layer::search(file, "package.yaml", |stream| contents::unpack(stream, folder))? {
                Finding::Read => return Ok(()),
                Finding::Removed => break,
                Finding::Nothing => {}
            }
        }
        Err(Fault::invalid("it has no package.yaml"))
    }

    /// All platforms have the same `package.yaml`. Crossplane reads that of linux/amd64.
    fn image(&self) -> Result<Value, Fault> {
        let Some(images) = self.root["manifests"].as_list() else { return Ok(self.root.clone()) };
        let rank = |image: &&Value| {
            let platform = &image["platform"];
            (platform["os"].text() != "linux", platform["architecture"].text() != "amd64")
        };
        let chosen = images.iter().min_by_key(rank).ok_or_else(|| Fault::invalid("its index is empty"))?;
        Ok(manifest(&self.session, &self.reference.at(&digest_in(chosen)?))?.1)
    }

    /// To a file, so that nothing is unpacked before its digest has been checked.
    fn download(&self, digest: &Digest, size: u64, folder: &Path) -> Result<File, Error> {
        let mut file = tempfile::tempfile_in(folder).map_err(Error::writing(folder))?;
        blob(&self.session, digest, size, &mut file)?;
        file.rewind().map_err(Error::writing(folder))?;
        Ok(file)
    }
}

/// The client checks it against its digest once all of it is written.
pub fn blob(session: &Session, digest: &Digest, size: u64, file: &mut dyn Write) -> Result<(), Error> {
    session.run(session.client.pull_blob(
        &session.purpose.reference,
        digest.as_str(),
        Spool { file, room: size },
    ))
}

/// The client checks it against the digest in the reference, if there is one.
pub fn raw_manifest(session: &Session, reference: &PackageReference) -> Result<Vec<u8>, Error> {
    let pull = session.client.pull_manifest_raw(&reference.0, &session.purpose.auth, &MEDIA_TYPES);
    Ok(session.run(pull)?.0.into())
}

fn manifest(session: &Session, reference: &PackageReference) -> Result<(Digest, Value), Error> {
    let bytes = raw_manifest(session, reference)?;
    let document = json::parse(&String::from_utf8_lossy(&bytes)).map_err(|_| Error::NotPackage {
        reference: reference.to_string(),
        problem: "its manifest is not JSON".to_owned(),
    })?;
    Ok((Digest::of(&bytes), document))
}

fn candidate_layers(image: &Value) -> Result<Vec<&Value>, Fault> {
    let layers = image["layers"].items();
    let is_base = |layer: &&Value| layer["annotations"]["io.crossplane.xpkg"].text() == "base";
    match layers.iter().filter(is_base).collect::<Vec<_>>()[..] {
        [base] => Ok(vec![base]),
        [] if layers.len() > MAX_LAYERS => Err(Fault::Limit(format!("it has more than {MAX_LAYERS} layers"))),
        [] => Ok(layers.iter().collect()),
        _ => Err(Fault::invalid("several of its layers are marked as the base")),
    }
}

pub fn size_in(descriptor: &Value) -> Result<u64, Fault> {
    let size = descriptor["size"].as_i64().and_then(|size| u64::try_from(size).ok());
    size.ok_or_else(|| Fault::invalid("a layer has no size"))
}

pub fn digest_in(descriptor: &Value) -> Result<Digest, Fault> {
    Digest::parse(descriptor["digest"].text())
        .ok_or_else(|| Fault::invalid("it has a digest that is not SHA-256"))
}

/// Takes no more than a layer's stated size. It blocks, since nothing else runs meanwhile.
struct Spool<'a> {
    file: &'a mut dyn Write,
    room: u64,
}

impl AsyncWrite for Spool<'_> {
    fn poll_write(mut self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let Some(room) = self.room.checked_sub(bytes.len() as u64) else {
            return Poll::Ready(Err(io::Error::other("a layer is longer than its manifest says")));
        };
        self.room = room;
        Poll::Ready(self.file.write_all(bytes).map(|()| bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
