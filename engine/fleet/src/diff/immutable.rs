//! The fields that cannot change in place, though no schema says so.

use tenon_value::{Map, Object, Path};

/// A field of one kind that cannot change in place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImmutableField {
    /// The kind, as `Kind.group`.
    pub kind: String,
    /// The field. All below it counts too.
    pub path: Path,
}

pub struct ImmutableFields(Vec<ImmutableField>);

impl ImmutableFields {
    pub fn with(own: &[ImmutableField]) -> Self {
        Self(own.to_vec())
    }

    /// Why a change at `path` of an object is dangerous, if it is.
    pub fn reason(&self, object: &Map, path: &Path) -> Option<String> {
        let kind = format!("{}.{}", object.kind(), object.group());
        let is_listed =
            |each: &ImmutableField| each.kind == kind && path.segments().starts_with(each.path.segments());
        self.0.iter().any(is_listed).then(|| "it cannot change in place".to_owned())
    }
}
