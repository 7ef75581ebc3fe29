//! Makes tests that are ready to run, of claims and of test files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tenon_value::{Diagnostic, Manifest, Map, Object, Origin, Value};

use super::assertion::Assertion;
use super::discover::is_test_file;
use super::file::{self, CODE, Claim, Failure, Test};
use super::{Layout, Selection};
use crate::fleet::Scenario;
use crate::identity::Identity;
use crate::{Fleet, LoadError, files};

pub struct Case {
    pub name: String,
    pub origin: Origin,
    /// Its file, as its snapshot names it.
    pub source: String,
    pub snapshot: Option<PathBuf>,
    pub claim: Manifest,
    /// The member of the fleet that the claim is, or was before its patch.
    pub member: Option<usize>,
    /// What a test file adds.
    pub scenario: Option<Scenario>,
    pub is_patched: bool,
    pub failure: Option<Failure>,
    pub assertions: Vec<Assertion>,
    /// Why it cannot run.
    pub fault: Option<Diagnostic>,
}

pub fn of_claims(fleet: &Fleet, layout: &Layout) -> Vec<Case> {
    let cases = fleet.members.par_iter().enumerate().map(|(index, member)| Case {
        name: member.written.display_name(),
        origin: member.written.origin.child(&tenon_value::Path::of(&["metadata"])),
        source: layout.source(Path::new(member.written.origin.source().name())),
        snapshot: Some(layout.snapshot_of_claim(&Identity::of(&member.written))),
        claim: member.written.clone(),
        member: Some(index),
        scenario: None,
        is_patched: false,
        failure: None,
        assertions: Vec::new(),
        fault: member.composite.as_ref().err().cloned(),
    });
    cases.collect()
}

pub fn of_files(
    fleet: &Fleet,
    layout: &Layout,
    errors: &mut Vec<Diagnostic>,
) -> Result<Vec<Case>, LoadError> {
    let found = files::find(&layout.tests, |_| None)?;
    let claims = Claims::new(fleet);
    let read = |found: &files::Found| -> Result<Vec<Result<Case, LoadError>>, LoadError> {
        let text = files::read_text(&found.path)?;
        if !is_test_file(&found.path, &text) {
            return Ok(Vec::new());
        }
        let source = layout.source(&found.path);
        let tests = file::read(&found.path, text)?.into_iter();
        Ok(tests.map(|test| Ok(of_test(test?, &source, &claims, layout)?)).collect())
    };
    let mut cases = Vec::new();
    for file in found.par_iter().map(read).collect::<Vec<_>>() {
        let tests = match file {
            Err(unusable @ LoadError::Unusable(_)) => return Err(unusable),
            file => file.unwrap_or_else(|invalid| vec![Err(invalid)]),
        };
        for test in tests {
            test.map_or_else(|error| errors.extend(error.into_diagnostics()), |case| cases.push(case));
        }
    }
    Ok(cases)
}

fn of_test(test: Test, source: &str, claims: &Claims<'_>, layout: &Layout) -> Result<Case, Diagnostic> {
    let (member, mut claim) = match test.claim {
        Claim::Own(claim) => (None, claim),
        Claim::Named(name) => {
            let index = claims.find(&name).map_err(|error| error.at(test.origin.field(&["claim"])))?;
            (Some(index), claims.fleet.members[index].written.clone())
        }
    };
    merge_patch(&mut claim.object, &test.patch);
    Ok(Case {
        name: format!("{source}: {}", test.name),
        source: source.to_owned(),
        snapshot: test.has_snapshot.then(|| layout.snapshot_of_test(source, &test.name)),
        origin: test.origin,
        claim,
        member,
        scenario: Some(test.scenario),
        is_patched: !test.patch.is_empty(),
        failure: test.failure,
        assertions: test.assertions,
        fault: None,
    })
}

/// RFC 7386: maps are merged, `null` removes, and all else replaces.
fn merge_patch(target: &mut Map, patch: &Map) {
    for (key, value) in patch.iter() {
        match value {
            Value::Null => _ = target.remove(key),
            Value::Map(inner) => merge_patch(target.child(key), inner),
            other => target.insert(key.clone(), other.clone()),
        }
    }
}

/// The members of a fleet by their names.
struct Claims<'a> {
    fleet: &'a Fleet,
    by_name: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Claims<'a> {
    fn new(fleet: &'a Fleet) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, member) in fleet.members.iter().enumerate() {
            by_name.entry(member.written.name()).or_default().push(index);
        }
        Self { fleet, by_name }
    }

    /// Finds `[KIND ][NAMESPACE/]NAME`.
    fn find(&self, wanted: &str) -> Result<usize, Diagnostic> {
        let (kind, rest) = wanted.split_once(' ').map_or((None, wanted), |(kind, rest)| (Some(kind), rest));
        let (namespace, name) =
            rest.split_once('/').map_or((None, rest), |(space, name)| (Some(space), name));
        let written = |index: usize| &self.fleet.members[index].written;
        let fits = |&index: &usize| {
            kind.is_none_or(|kind| kind == written(index).kind())
                && namespace.is_none_or(|namespace| namespace == written(index).namespace())
        };
        let namesakes = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        match namesakes.iter().copied().filter(fits).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] => {
                let error = Diagnostic::error(CODE, format!("the project has no claim or XR `{wanted}`"));
                Err(match namesakes.first() {
                    Some(&other) => error.help(format!("did you mean `{}`?", written(other).display_name())),
                    None => error
                        .help("a claim in a file of its own is given as `claimFile`")
                        .suggest(name, self.by_name.keys().copied()),
                })
            }
            [first, ..] => {
                Err(Diagnostic::error(CODE, format!("several claims or XRs are called `{wanted}`"))
                    .help(format!("write it in full, such as `{}`", written(first).display_name())))
            }
        }
    }
}

/// Says whether a test is selected.
pub fn selector(selection: &Selection) -> Result<impl Fn(&Case) -> bool, LoadError> {
    let real = |path: &PathBuf| {
        path.canonicalize().map_err(|error| LoadError::Unusable(files::unreadable(path, &error)))
    };
    let paths = selection.paths.iter().map(real).collect::<Result<Vec<_>, _>>()?;
    let names: Vec<_> = selection.names.iter().map(|name| name.to_lowercase()).collect();
    Ok(move |case: &Case| {
        let is_below = |file: PathBuf| paths.iter().any(|path| file.starts_with(path));
        (names.is_empty() || names.iter().any(|name| case.name.to_lowercase().contains(name)))
            && selection.shard.is_none_or(|shard| shard.holds(&case.claim))
            && (paths.is_empty() || Path::new(case.origin.source().name()).canonicalize().is_ok_and(is_below))
    })
}
