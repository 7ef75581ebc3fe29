//! Versions as Masterminds' semver reads them: `v1.30`, `22.04` and `1` are all versions.

mod constraint;
mod version;

use super::binding::Table;
use crate::data::{Text, Val};
use crate::error::Outcome;
use version::Version;

pub fn register(table: &mut Table) {
    table.add("semver", |text: Text| Version::parse(&text.lossy()).map(Val::object));
    table.add("semverCompare", |constraint: Text, version: Text| -> Outcome<bool> {
        crate::meter::work(32 + constraint.len())?;
        let version = Version::parse(&version.lossy())?;
        Ok(constraint::matches(&constraint.lossy(), &version).ok_or("the constraint is malformed")?)
    });
}
