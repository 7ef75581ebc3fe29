//! Semantic versions.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{READS_FIRST, Table, UNIT, built};
use crate::cel::meter::{Fault, Outcome};
use crate::cel::val::Val;

/// A version without its build metadata, which nothing can tell apart.
pub struct Version {
    numbers: [u64; 3],
    pub prerelease: String,
}

pub(super) fn register(table: &mut Table) {
    for parameters in ["string", "string, bool"] {
        table.add(&format!("semver({parameters}) -> Semver"), READS_FIRST, |args, meter| {
            let version = read(args)?.ok_or(Fault::Error("a string is not a semantic version"))?;
            built(Val::Semver(Arc::new(version)), meter)
        });
        table.add(&format!("isSemver({parameters}) -> bool"), READS_FIRST, |args, _| {
            Ok(read(args)?.is_some().into())
        });
    }
    table.add("Semver.major() -> int", UNIT, |args, _| Ok(Val::Int(args[0].semver()?.numbers[0] as i64)));
    table.add("Semver.minor() -> int", UNIT, |args, _| Ok(Val::Int(args[0].semver()?.numbers[1] as i64)));
    table.add("Semver.patch() -> int", UNIT, |args, _| Ok(Val::Int(args[0].semver()?.numbers[2] as i64)));
    table.add("Semver.compareTo(Semver) -> int", UNIT, |args, _| Ok(Val::Int(compare(args)? as i64)));
    table.add("Semver.isLessThan(Semver) -> bool", UNIT, |args, _| Ok(compare(args)?.is_lt().into()));
    table.add("Semver.isGreaterThan(Semver) -> bool", UNIT, |args, _| Ok(compare(args)?.is_gt().into()));
}

fn compare(args: &[Val]) -> Outcome<Ordering> {
    Ok(args[0].semver()?.compare(args[1].semver()?))
}

fn read(args: &[Val]) -> Outcome<Option<Version>> {
    let (text, normalises) = (args[0].text()?, args.get(1).map_or(Ok(false), Val::bool)?);
    Ok(if normalises { Version::parse(&normalise(text)) } else { Version::parse(text) })
}

/// Drops a `v` and leading zeros, and fills in a missing minor or patch number.
fn normalise(text: &str) -> String {
    let parts = text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(|part| {
        match part.trim_start_matches('0') {
            _ if part.len() <= 1 => part.to_owned(),
            trimmed if trimmed.starts_with(|c: char| c.is_ascii_digit()) => trimmed.to_owned(),
            trimmed => format!("0{trimmed}"),
        }
    });
    parts.chain(std::iter::repeat("0".to_owned())).take(3).collect::<Vec<_>>().join(".")
}

fn number(digits: &str) -> Option<u64> {
    digits.parse().ok().filter(|_| digits == "0" || !digits.starts_with(['0', '+']))
}

fn is_identifier(part: &str) -> bool {
    !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

impl Version {
    fn parse(text: &str) -> Option<Self> {
        let (text, build) = text.split_once('+').unwrap_or((text, "0"));
        let (numbers, prerelease) =
            text.split_once('-').map_or((text, None), |(numbers, rest)| (numbers, Some(rest)));
        let is_prerelease_part = |part: &str| {
            is_identifier(part) && (number(part).is_some() || !part.bytes().all(|byte| byte.is_ascii_digit()))
        };
        let is_valid = build.split('.').all(is_identifier)
            && prerelease.is_none_or(|prerelease| prerelease.split('.').all(is_prerelease_part));
        let numbers = numbers.splitn(3, '.').map(number).collect::<Option<Vec<_>>>()?.try_into().ok()?;
        is_valid.then(|| Self { numbers, prerelease: prerelease.unwrap_or_default().to_owned() })
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let release = |version: &Self| (version.numbers, version.prerelease.is_empty());
        release(self).cmp(&release(other)).then_with(|| self.prerelease_parts().cmp(other.prerelease_parts()))
    }

    /// `Ok` sorts before `Err`, as a number does before a word.
    fn prerelease_parts(&self) -> impl Iterator<Item = Result<u64, &str>> {
        self.prerelease.split('.').map(|part| number(part).ok_or(part))
    }
}
