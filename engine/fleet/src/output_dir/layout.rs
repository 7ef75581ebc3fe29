//! What is where in an output folder.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use tenon_registry::safe_name;

use crate::identity::Identity;

/// Neither `.yaml` nor `.json`, so that kubectl and Argo CD pass records over.
const RECORD_ENDING: &str = ".tenon";

/// That of a claim's graph in Mermaid, which lies beside its manifests.
pub const GRAPH_ENDING: &str = ".mmd";

/// Every ending that a claim's file can have.
pub const ENDINGS: [&str; 3] = [".yaml", ".json", GRAPH_ENDING];

/// How deep files lie: kind, namespace and name.
pub const DEPTH: usize = 3;

/// The format of a file of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// `.yaml`.
    Yaml,
    /// `.json`.
    Json,
}

impl Ending {
    pub(super) fn text(self) -> &'static str {
        if self == Self::Yaml { ".yaml" } else { ".json" }
    }

    pub(super) fn other(self) -> Self {
        if self == Self::Yaml { Self::Json } else { Self::Yaml }
    }
}

/// A claim's path without its ending. It is all in lower case, so it is the same on every file system.
pub fn stem(claim: &Identity) -> String {
    let kind = safe_name(&format!("{}.{}", claim.kind.to_ascii_lowercase(), claim.group));
    match claim.namespace.as_str() {
        "" => format!("{kind}/{}", safe_name(&claim.name)),
        namespace => format!("{kind}/{}/{}", safe_name(namespace), safe_name(&claim.name)),
    }
}

pub fn path(root: &Path, stem: &str, ending: &str) -> PathBuf {
    root.join(format!("{stem}{ending}"))
}

pub fn record_of(file: &Path) -> PathBuf {
    let parts = [".".as_ref(), file.file_name().unwrap_or_default(), RECORD_ENDING.as_ref()];
    file.with_file_name(OsString::from_iter(parts))
}

/// The file that a path is the record of, if it is one.
pub fn file_of(record: &Path) -> Option<PathBuf> {
    let name = record.file_name()?.to_str()?.strip_prefix('.')?.strip_suffix(RECORD_ENDING)?;
    ENDINGS.iter().any(|ending| name.ends_with(ending)).then(|| record.with_file_name(name))
}

/// Whether a file was written to an output folder, and so holds nothing to render.
pub fn is_output(file: &Path) -> bool {
    record_of(file).is_file()
}

/// The way from a folder to a file, both canonical.
pub fn relative(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared)).collect()
}
