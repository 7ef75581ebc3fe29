//! Kubernetes' own kinds, which have no CRD.
//!
//! `kinds.txt` is generated from a real API server. It starts with a line for each version of each kind: its
//! `apiVersion`, `kind`, scope and type. Then each type has a paragraph: its name, and a line for each field.
//!
//! ```text
//! core.v1.PodSpec
//!   containers []core.v1.Container required keys=name
//!   nodeSelector {}string
//!   restartPolicy string enum=|Always|Never|OnFailure
//! ```
//!
//! `[]` is a list and `{}` a map of the type that follows. `set` and `keys=` forbid repeated items. A kind's
//! paragraphs are read when it is first asked for.

mod types;

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use self::types::Types;
use crate::Crd;

/// The release of Kubernetes whose kinds are built in.
pub const KUBERNETES_VERSION: &str = "1.34";

const TABLE: &str = include_str!("kinds.txt");

static KINDS: LazyLock<BTreeMap<(&str, &str), Kind>> = LazyLock::new(read_kinds);

#[derive(Default)]
struct Kind {
    is_namespaced: bool,
    /// Each version, with the name of its type.
    versions: Vec<(&'static str, &'static str)>,
    crd: OnceLock<Crd>,
}

/// One of Kubernetes' own kinds. The core group is the empty string.
pub fn built_in(group: &str, kind: &str) -> Option<&'static Crd> {
    let (_, found) = KINDS.iter().find(|(name, _)| **name == (group, kind))?;
    Some(found.crd.get_or_init(|| {
        let mut types = Types::default();
        let versions = found.versions.iter().map(|&(version, name)| (version.to_owned(), types.schema(name)));
        Crd::built_in(group, kind, found.is_namespaced, versions.collect())
    }))
}

/// The group and kind of all that [`built_in`] knows, sorted.
pub fn built_in_kinds() -> impl Iterator<Item = (&'static str, &'static str)> {
    KINDS.keys().copied()
}

fn read_kinds() -> BTreeMap<(&'static str, &'static str), Kind> {
    let mut kinds = BTreeMap::<_, Kind>::new();
    for line in TABLE.lines().take_while(|line| !line.is_empty()).filter(|line| !line.starts_with('#')) {
        let mut words = line.split(' ');
        let [api_version, kind, scope, type_name] = std::array::from_fn(|_| words.next().unwrap_or_default());
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let entry = kinds.entry((group, kind)).or_default();
        entry.is_namespaced = scope == "namespaced";
        entry.versions.push((version, type_name));
    }
    kinds
}
