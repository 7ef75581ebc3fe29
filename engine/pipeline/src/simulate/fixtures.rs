//! What the user says about resources, which wins over what would be made up.

use std::sync::atomic::{AtomicBool, Ordering};

use tenon_value::{Diagnostic, Location, Manifest, Map, Object, Path, Severity, Source, Str, Value};

use super::EXTERNAL_NAME;
use crate::{RESOURCE_NAME, read_conditions};

const FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "status", "connectionDetails"];

/// What resources of some kind, or of some kind and name in their Composition, look like once they exist.
#[derive(Default)]
pub struct Fixtures {
    sorted: Vec<Manifest>,
    is_used: Vec<AtomicBool>,
}

/// Connection details stay out of logs.
impl std::fmt::Debug for Fixtures {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.sorted.iter().map(subject)).finish()
    }
}

/// All that the user says about one resource.
#[derive(Default)]
pub(super) struct Said {
    pub external_name: Option<Str>,
    pub status: Map,
    /// Connection details, as plain text.
    pub details: Map,
}

impl Said {
    /// Lets a fixture or an observed resource win over what has been said so far.
    pub fn overrule(&mut self, object: &Map) {
        self.external_name = object.annotation(EXTERNAL_NAME).map(Str::from).or(self.external_name.take());
        object["status"].as_map().into_iter().for_each(|status| self.status.merge(status));
    }
}

/// The group, the kind and the resource name that a fixture is for.
fn subject(fixture: &Manifest) -> (&str, &str, Option<&str>) {
    (fixture.group(), fixture.kind(), fixture.annotation(RESOURCE_NAME))
}

impl Fixtures {
    /// Reads fixtures: manifests with no name, and a `status`, an external name or `connectionDetails`.
    pub fn new(manifests: &[Manifest]) -> Result<Self, Diagnostic> {
        manifests.iter().try_for_each(check)?;
        let mut fixtures = manifests.to_vec();
        fixtures.sort_by(|a, b| subject(a).cmp(&subject(b)));
        if let Some([first, second]) = fixtures.windows(2).find(|pair| subject(&pair[0]) == subject(&pair[1]))
        {
            let name = subject(first).2.map(|name| format!(" `{name}`")).unwrap_or_default();
            return Err(Diagnostic::error(
                "invalid-observed",
                format!("there are two fixtures for the {}{name}", first.kind()),
            )
            .at(second.origin.field(&["kind"]))
            .label(first.origin.field(&["kind"]), "the other one")
            .help(format!("merge them, or tell them apart with the annotation `{RESOURCE_NAME}`")));
        }
        Ok(Self { is_used: fixtures.iter().map(|_| AtomicBool::new(false)).collect(), sorted: fixtures })
    }

    /// These fixtures and more, which replace those for the same resources. Only the new ones can be unused.
    pub fn with(&self, manifests: &[Manifest]) -> Result<Self, Diagnostic> {
        let is_new = |fixture: &Manifest| manifests.iter().any(|new| subject(new) == subject(fixture));
        let kept = self.sorted.iter().filter(|fixture| !is_new(fixture));
        let mut all = Self::new(&Vec::from_iter(kept.chain(manifests).cloned()))?;
        all.is_used = all.sorted.iter().map(|fixture| AtomicBool::new(!is_new(fixture))).collect();
        Ok(all)
    }

    /// A note for each fixture that no resource has matched so far, as one with a misspelt kind never does.
    pub fn unused(&self) -> impl Iterator<Item = Diagnostic> {
        let unused = self.sorted.iter().zip(&self.is_used).filter(|(_, used)| !used.load(Ordering::Relaxed));
        unused.map(|(fixture, _)| {
            Diagnostic::new(
                Severity::Note,
                "unused-fixture",
                format!("no simulated {} matches this fixture", fixture.kind()),
            )
            .at(locate(fixture, &Path::of(&["kind"])))
        })
    }

    pub(super) fn about(&self, object: &Map, name: &str) -> Said {
        let mut said = Said::default();
        for name in [None, Some(name)] {
            let wanted = (object.group(), object.kind(), name);
            if let Ok(index) = self.sorted.binary_search_by(|fixture| subject(fixture).cmp(&wanted)) {
                let fixture = &self.sorted[index].object;
                self.is_used[index].store(true, Ordering::Relaxed);
                said.overrule(fixture);
                fixture["connectionDetails"]
                    .as_map()
                    .into_iter()
                    .for_each(|details| said.details.merge(details));
            }
        }
        said
    }
}

fn check(fixture: &Manifest) -> Result<(), Diagnostic> {
    let object = &fixture.object;
    let invalid = |path: &[&str], problem: &str| {
        let path = Path::of(path);
        Diagnostic::error("invalid-observed", format!("a fixture's `{path}` {problem}"))
            .at(locate(fixture, &path))
    };
    if let Some(field) = ["apiVersion", "kind"].into_iter().find(|field| object[field].text().is_empty()) {
        return Err(invalid(&[field], "is missing"));
    }
    if !object.metadata()["name"].is_null() {
        let help = format!("to single out a resource, use the annotation `{RESOURCE_NAME}`");
        return Err(
            invalid(&["metadata", "name"], "cannot be set, since a fixture is for every claim").help(help)
        );
    }
    let annotations = &object.metadata()["annotations"];
    // Each map, with the keys that it may have if not any.
    let maps: [(&[_], _, Option<&[_]>); 5] = [
        (&[], &Value::from(object.clone()), Some(&FIELDS)),
        (&["metadata"], object.metadata(), Some(&["annotations"])),
        (&["metadata", "annotations"], annotations, Some(&[RESOURCE_NAME, EXTERNAL_NAME])),
        (&["status"], &object["status"], None),
        (&["connectionDetails"], &object["connectionDetails"], None),
    ];
    for (path, value, known) in maps {
        if !matches!(value, Value::Map(_) | Value::Null) {
            return Err(invalid(path, &format!("is {}, not a map", value.describe())));
        }
        if let Some(known) = known
            && let Some((key, _)) = value.entries().find(|(key, _)| !known.contains(&key.as_str()))
        {
            let error = invalid(&[path, &[key.as_str()]].concat(), "would have no effect");
            return Err(error
                .help(format!("only these count here: {}", known.join(", ")))
                .suggest(key, known.iter().copied()));
        }
    }
    if let Some((key, _)) = annotations.entries().find(|(_, value)| value.text().is_empty()) {
        return Err(invalid(&["metadata", "annotations", key], "is not a name"));
    }
    if let Some((key, value)) =
        object["connectionDetails"].entries().find(|(_, value)| value.as_str().is_none())
    {
        let problem = format!("is {}, not a string", value.describe());
        return Err(invalid(&["connectionDetails", key], &problem).help("quote it"));
    }
    match read_conditions(&object["status"]) {
        Some(_) => Ok(()),
        None => Err(invalid(&["status", "conditions"], "is not a list of conditions")),
    }
}

/// A position with no excerpt, if the fixture may hold connection details, however misspelt.
fn locate(fixture: &Manifest, path: &Path) -> Location {
    let location = fixture.origin.locate_key(path);
    if fixture.object.keys().all(|key| key != "connectionDetails" && FIELDS.contains(&key.as_str())) {
        return location;
    }
    let (source, everything) = (location.source(), std::iter::once(0..usize::MAX).collect());
    Location::new(&Source::with_secrets(source.name(), source.text(), everything), location.span())
}
