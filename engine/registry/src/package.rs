use std::path::{Path, PathBuf};

use oci_client::manifest::OCI_IMAGE_INDEX_MEDIA_TYPE;
use tenon_value::{Value, map};

use crate::binary::Binary;
use crate::blob::Blob;
use crate::image::Image;
use crate::metadata::{NAME, VERSION};
use crate::{Destination, Error, InputCrds, archive, push, safe_name};

/// `function-tenon` for one architecture or several, or a Configuration.
pub struct Package {
    /// What an archive calls it: a repository and a tag.
    pub(crate) name: (String, String),
    pub(crate) images: Vec<Image>,
    /// What a tag points at: the only image's manifest, or an index of all.
    pub(crate) root: Blob,
}

impl Package {
    /// Builds an image around each binary. Their order makes no difference.
    pub fn build(binaries: &[PathBuf], crds: InputCrds) -> Result<Self, Error> {
        let mut programs =
            binaries.iter().map(|path| Binary::read_program(path)).collect::<Result<Vec<_>, _>>()?;
        programs.sort_by_key(|program| program.architecture.name);
        if let Some([first, second]) =
            programs.array_windows().find(|[a, b]| a.architecture == b.architecture)
        {
            return Err(Error::SameArchitecture {
                first: first.path.clone(),
                second: second.path.clone(),
                architecture: first.architecture.name,
            });
        }
        let images =
            programs.iter().map(|program| Image::build(program, crds)).collect::<Result<Vec<_>, _>>()?;
        let root = match &images[..] {
            [only] => only.manifest.clone(),
            several => index(several.iter().map(Image::descriptor).collect()),
        };
        Ok(Self { name: (NAME.into(), format!("v{VERSION}")), images, root })
    }

    /// A Configuration, from its `package.yaml`.
    pub fn configuration(name: &str, package_yaml: String) -> Result<Self, Error> {
        let image = Image::of_definitions(package_yaml)?;
        Ok(Self {
            name: (safe_name(name), "latest".into()),
            root: image.manifest.clone(),
            images: vec![image],
        })
    }

    /// The digest that a registry knows the package by.
    pub fn digest(&self) -> &str {
        &self.root.digest
    }

    /// Writes it as an `.xpkg` archive. The file is replaced whole or not at all.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        archive::write(self, path).map_err(|source| Error::Write { path: path.to_owned(), source })
    }

    /// Uploads what the registry lacks, and moves the tag last.
    pub fn push(&self, destination: &Destination) -> Result<(), Error> {
        push::push(self, destination)
    }
}

pub fn index(manifests: Value) -> Blob {
    let index =
        map! {"schemaVersion" => 2, "mediaType" => OCI_IMAGE_INDEX_MEDIA_TYPE, "manifests" => manifests};
    Blob::json(OCI_IMAGE_INDEX_MEDIA_TYPE, index)
}
