//! `tenon.lock`: the packages whose schemas a project uses, each pinned to a digest.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use tenon_value::{Diagnostic, FileFormat, Origin, Source, typed};

use crate::{Cache, Digest, Error, PackageReference, write_file};

const CODE: &str = "invalid-lock";
const FORMAT: FileFormat = FileFormat { name: "lock file", code: CODE, version: Lock::VERSION };
const MAX_BYTES: u64 = 1 << 20;

/// The content of a lock file: at most one version of each package.
#[derive(Debug, Default)]
pub struct Lock {
    by_repository: BTreeMap<String, Pin>,
}

/// A reference, and what it meant when it was pulled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    /// What was asked for.
    pub reference: PackageReference,
    /// The digest of its index, or of its only manifest.
    pub digest: Digest,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written<'a> {
    #[serde(rename = "version")]
    _version: i64,
    #[serde(borrow)]
    packages: Vec<WrittenPin<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenPin<'a> {
    reference: &'a str,
    digest: &'a str,
}

impl Lock {
    /// The name of the file.
    pub const FILE: &str = "tenon.lock";

    /// The version of its format that this release writes, and the newest that it reads.
    pub const VERSION: i64 = 1;

    /// Reads a lock file, which must exist.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let (value, origin) = FORMAT.read(&read_source(path)?)?;
        let written: Written = typed::from_value(&value)
            .map_err(|error| error.into_diagnostic(CODE, "lock file", Some(&origin)))?;
        let mut lock = Self::default();
        for (index, entry) in written.packages.iter().enumerate() {
            let origin = origin.child(&tenon_value::Path::of(&["packages"]).index(index));
            let pin = entry.check(&origin)?;
            let repository = pin.reference.repository();
            if lock.pin(pin).is_some() {
                let error = Diagnostic::error(CODE, format!("{repository} is pinned twice"));
                return Err(error.at(origin.field(&["reference"])).help("remove one of the two entries"));
            }
        }
        Ok(lock)
    }

    /// The packages, in the order of their repositories.
    pub fn pins(&self) -> impl Iterator<Item = &Pin> {
        self.by_repository.values()
    }

    /// Adds a package. Gives the entry for the same repository that it replaces.
    pub fn pin(&mut self, pin: Pin) -> Option<Pin> {
        self.by_repository.insert(pin.reference.repository(), pin)
    }

    /// The cached folder of each package. This never uses the network.
    pub fn folders(&self) -> Result<Vec<PathBuf>, Diagnostic> {
        let cache = Cache::open().ok();
        let folder = |pin: &Pin| {
            cache.as_ref().and_then(|cache| cache.folder(&pin.digest)).ok_or_else(|| {
                let message = format!("{} pins {}, which is not in the cache", Self::FILE, pin.reference);
                Diagnostic::error("not-pulled", message).help("run `tenon schemas pull`")
            })
        };
        self.pins().map(folder).collect()
    }

    /// Replaces the file, whole or not at all.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let entries =
            self.pins().map(|pin| format!("\n  - reference: {}\n    digest: {}", pin.reference, pin.digest));
        let packages = if self.by_repository.is_empty() { " []".to_owned() } else { entries.collect() };
        let header = "# Written by `tenon schemas pull`. Keep it under version control.";
        write_file(path, format!("{header}\nversion: {}\npackages:{packages}\n", Self::VERSION).as_bytes())
    }
}

impl WrittenPin<'_> {
    fn check(&self, origin: &Origin) -> Result<Pin, Diagnostic> {
        let reference: PackageReference =
            self.reference.parse().map_err(|error: Diagnostic| error.at(origin.field(&["reference"])))?;
        let invalid = |problem| Diagnostic::error(CODE, problem).at(origin.field(&["digest"]));
        let digest = Digest::parse(self.digest)
            .ok_or_else(|| invalid("a digest is `sha256:` and 64 lower-case hexadecimal digits"))?;
        if reference.digest().is_some_and(|named| named != digest) {
            return Err(invalid("this is not the digest that the reference names"));
        }
        Ok(Pin { reference, digest })
    }
}

fn read_source(path: &Path) -> Result<Arc<Source>, Diagnostic> {
    let name = path.strip_prefix(".").unwrap_or(path).display().to_string();
    let mut bytes = Vec::new();
    let unreadable =
        |error: io::Error| Diagnostic::error("unreadable", format!("cannot read `{name}`: {error}"));
    File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
    if bytes.len() as u64 > MAX_BYTES {
        let message = format!("`{name}` is larger than the limit of {} MiB", MAX_BYTES >> 20);
        return Err(Diagnostic::error("limit", message));
    }
    Ok(Source::new(name, encoding_rs::UTF_8.decode(&bytes).0))
}
