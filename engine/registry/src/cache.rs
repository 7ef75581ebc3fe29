//! The schemas of pulled packages: a folder for each digest, which is there whole or not at all.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::contents::DEPENDENCIES;
use crate::pull::Remote;
use crate::{Digest, Error, PackageReference, Pin};

/// Changes when what is kept of a package does.
const PACKAGES: &str = "packages-v1";

/// Where tenon keeps what it can make or fetch again.
pub fn cache_folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    variable("TENON_CACHE_DIR").or_else(|| {
        // The XDG specification says to ignore a relative path.
        let shared = variable("XDG_CACHE_HOME").filter(|folder| folder.is_absolute());
        Some(shared.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("tenon"))
    })
}

/// A folder of pulled packages. Several processes may use it at once.
pub struct Cache {
    packages: PathBuf,
}

/// A package that is in a [`Cache`].
pub struct Pulled {
    /// Which package.
    pub pin: Pin,
    /// A file for each CRD and XRD, sorted.
    pub files: Vec<PathBuf>,
    /// The repositories of the providers and configurations that it depends on.
    pub dependencies: Vec<String>,
}

impl Cache {
    /// The one in the [`cache_folder`].
    pub fn open() -> Result<Self, Error> {
        cache_folder().map(|folder| Self::at(&folder)).ok_or(Error::NoCache)
    }

    /// One in the given folder, which is made when it is needed.
    pub fn at(folder: &Path) -> Self {
        Self { packages: folder.join(PACKAGES) }
    }

    /// Asks the registry what a tag means now, and fetches that unless it is here.
    pub fn pull(&self, reference: &PackageReference) -> Result<Pulled, Error> {
        if let Some(digest) = reference.digest() {
            return self.restore(&Pin { reference: reference.clone(), digest });
        }
        let remote = Remote::find(reference)?;
        if self.folder(&remote.digest).is_none() {
            self.add(&remote)?;
        }
        self.describe(Pin { reference: reference.clone(), digest: remote.digest })
    }

    /// Fetches a package by its digest. If it is here, the network is not used.
    pub fn restore(&self, pin: &Pin) -> Result<Pulled, Error> {
        if !self.has(pin) {
            self.add(&Remote::find(&pin.reference.at(&pin.digest))?)?;
        }
        self.describe(pin.clone())
    }

    /// Whether a package is here.
    pub fn has(&self, pin: &Pin) -> bool {
        self.folder(&pin.digest).is_some()
    }

    /// The folder of a package, if it is here. One that a cleaner has emptied is not.
    pub(crate) fn folder(&self, digest: &Digest) -> Option<PathBuf> {
        Some(self.place(digest)).filter(|folder| folder.join(DEPENDENCIES).is_file())
    }

    fn place(&self, digest: &Digest) -> PathBuf {
        self.packages.join(digest.as_str().replace(':', "-"))
    }

    fn add(&self, remote: &Remote) -> Result<(), Error> {
        let mut builder = tempfile::Builder::new();
        builder.permissions(PermissionsExt::from_mode(0o777));
        let staging = fs::create_dir_all(&self.packages).and_then(|()| builder.tempdir_in(&self.packages));
        let staging = staging.map_err(Error::writing(&self.packages))?;
        remote.unpack(staging.path())?;
        self.install(staging.path(), &remote.digest).map_err(Error::writing(&self.place(&remote.digest)))
    }

    fn install(&self, staged: &Path, digest: &Digest) -> io::Result<()> {
        let exclusive = fs::File::open(&self.packages)?;
        exclusive.lock()?;
        let place = self.place(digest);
        // Another process may have been quicker, with the same content.
        if self.folder(digest).is_some() {
            return Ok(());
        }
        if place.exists() {
            fs::remove_dir_all(&place)?;
        }
        fs::rename(staged, place)
    }

    fn describe(&self, pin: Pin) -> Result<Pulled, Error> {
        let folder = self.place(&pin.digest);
        let read = || {
            let entries = fs::read_dir(&folder)?.map(|entry| Ok(entry?.path()));
            let mut files = entries.collect::<io::Result<Vec<_>>>()?;
            files.retain(|file| !file.ends_with(DEPENDENCIES));
            files.sort();
            let dependencies = fs::read_to_string(folder.join(DEPENDENCIES))?;
            Ok(Pulled { pin, files, dependencies: dependencies.lines().map(str::to_owned).collect() })
        };
        read().map_err(|source| Error::Read { path: folder.clone(), source })
    }
}
