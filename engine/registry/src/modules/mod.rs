//! WebAssembly modules as OCI artifacts, in the layouts that function-wasm reads.

mod artifact;
mod push;

use std::fs;
use std::path::{Path, PathBuf};

use oci_client::RegistryOperation;

pub use push::push_module;

use crate::session::Session;
use crate::{Digest, Error, Login, PackageReference, credentials, pull, write_file};
use artifact::ModuleLayer;

/// The largest module, before and after any compression. It is function-wasm's limit too.
pub const MAX_MODULE_BYTES: u64 = 128 << 20;

/// Changes when what is kept of a module does.
const MODULES: &str = "modules-v1";

/// A module's manifest and layer as the registry sent them, both checked against their digests.
pub struct ModuleArtifact {
    /// What it was asked for by, with the digest of its manifest.
    pub reference: PackageReference,
    digest: Digest,
    manifest: Vec<u8>,
    layer: ModuleLayer,
    content: Vec<u8>,
}

impl ModuleArtifact {
    /// Downloads one, with the given login or else with Docker's credentials.
    pub fn pull(reference: &PackageReference, login: Option<Login<'_>>) -> Result<Self, Error> {
        let session = match login {
            Some(login) => {
                let auth = credentials::of_login(reference.0.registry(), login)?;
                Session::open_as(&reference.0, RegistryOperation::Pull, auth).map_err(Error::of_step)?
            }
            None => Session::open(&reference.0, RegistryOperation::Pull)?,
        };
        Self::download(&session, reference)
            .map_err(|error| if login.is_some() { error.of_step() } else { error })
    }

    /// The module itself.
    pub fn into_module(self) -> Result<Vec<u8>, Error> {
        self.layer.unpack(self.content, &self.reference)
    }

    fn download(session: &Session, reference: &PackageReference) -> Result<Self, Error> {
        let manifest = pull::raw_manifest(session, reference)?;
        let (digest, layer) = (Digest::of(&manifest), ModuleLayer::find(&manifest, reference)?);
        let mut content = Vec::new();
        pull::blob(session, &layer.digest, layer.size, &mut content)?;
        // The client has checked both, but it is code that is about to run.
        if reference.digest().is_some_and(|pinned| pinned != digest) || Digest::of(&content) != layer.digest {
            return Err(Error::Corrupt { reference: reference.to_string() });
        }
        Ok(Self { reference: reference.pinned(&digest), digest, manifest, layer, content })
    }
}

/// A folder of pulled modules. Its files are named by their digests, and checked whenever they are read.
#[derive(Clone)]
pub struct ModuleCache(PathBuf);

impl ModuleCache {
    /// The one in a [`cache_folder`](crate::cache_folder).
    pub fn at(folder: &Path) -> Self {
        Self(folder.join(MODULES))
    }

    /// What a reference pins, if that is here and whole.
    pub fn get(&self, reference: &PackageReference) -> Option<ModuleArtifact> {
        let digest = reference.digest()?;
        let manifest = self.read(&digest)?;
        let layer = ModuleLayer::find(&manifest, reference).ok()?;
        let content = self.read(&layer.digest)?;
        Some(ModuleArtifact { reference: reference.clone(), digest, manifest, layer, content })
    }

    /// Keeps an artifact.
    pub fn add(&self, artifact: &ModuleArtifact) -> Result<(), Error> {
        write_file(&self.place(&artifact.layer.digest), &artifact.content)?;
        write_file(&self.place(&artifact.digest), &artifact.manifest)
    }

    fn read(&self, digest: &Digest) -> Option<Vec<u8>> {
        fs::read(self.place(digest)).ok().filter(|content| Digest::of(content) == *digest)
    }

    fn place(&self, digest: &Digest) -> PathBuf {
        self.0.join(digest.as_str().replace(':', "-"))
    }
}
