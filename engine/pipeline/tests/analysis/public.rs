//! Analyses public Compositions. They belong to others, so they are read from `../shared`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use tenon_pipeline::Composition;
use tenon_pipeline::analysis::analyse;
use tenon_schema::{Crd, Xrd, built_in};
use tenon_value::{Manifest, Object, Severity, Value};

use crate::support::{WithSchemas, manifests};

pub struct Case {
    pub name: String,
    pub composition: Composition,
    xrd: Option<Xrd>,
}

impl Case {
    pub fn composite_schema(&self) -> Option<Value> {
        let api_version = self.composition.manifest().object["spec"]["compositeTypeRef"]["apiVersion"].text();
        self.xrd.as_ref()?.composite_crd().schema(version(api_version))
    }
}

fn version(api_version: &str) -> &str {
    api_version.rsplit('/').next().unwrap_or_default()
}

fn shared(what: &str) -> Option<PathBuf> {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    if !shared.exists() {
        // Not `eprintln!`, which the test harness would hide.
        _ = writeln!(std::io::stderr(), "\nSKIPPED: {what}, since there is no ../shared folder\n");
        return None;
    }
    Some(shared)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("it is readable").path()).collect();
    paths.sort();
    paths
}

fn read(path: &Path) -> Vec<Manifest> {
    manifests(&path.display().to_string(), &std::fs::read_to_string(path).expect("it is readable"))
}

/// Nothing, and says so, where there is no `../shared`.
pub fn cases(purpose: &str) -> Option<Vec<Case>> {
    let folders =
        entries(&shared(purpose)?.join("conformance/render")).into_iter().filter(|path| path.is_dir());
    let case = |folder: PathBuf| Case {
        name: folder.file_name().unwrap_or_default().display().to_string(),
        composition: Composition::new(read(&folder.join("composition.yaml")).remove(0)).expect("it is valid"),
        xrd: Some(folder.join("xrd.yaml"))
            .filter(|file| file.exists())
            .map(|file| Xrd::new(read(&file).remove(0)).expect("it is valid")),
    };
    Some(folders.map(case).collect())
}

fn provider_crds() -> BTreeMap<(String, String), Crd> {
    let folder = shared("the providers' CRDs").unwrap_or_default().join("crds");
    let files = entries(&folder).into_iter().flat_map(|provider| entries(&provider));
    let all =
        files.filter(|file| file.extension().is_some_and(|it| it == "yaml")).flat_map(|file| read(&file));
    let keyed = |manifest: Manifest| {
        let spec = &manifest.object["spec"];
        let key = (spec["group"].text().to_owned(), spec["names"]["kind"].text().to_owned());
        (key, Crd::new(manifest).expect("it is valid"))
    };
    all.filter(|manifest| manifest.kind() == "CustomResourceDefinition").map(keyed).collect()
}

/// `public_faults.txt` lists real faults only: check a new line against the Composition and its schemas.
#[test]
fn the_errors_in_public_compositions_are_the_known_faults() {
    let Some(cases) = cases("the analysis of public Compositions") else { return };
    let (crds, mut errors) = (provider_crds(), String::new());
    for case in &cases {
        let schema = |api_version: &str, kind: &str| {
            let group = api_version.rsplit_once('/').map_or("", |(group, _)| group);
            if case.xrd.as_ref().is_some_and(|xrd| (group, kind) == (xrd.group(), xrd.composite_kind())) {
                return case.composite_schema();
            }
            let crd = crds.get(&(group.to_owned(), kind.to_owned())).or_else(|| built_in(group, kind))?;
            crd.schema(version(api_version))
        };
        for finding in
            analyse(&case.composition, &WithSchemas(|version: &str, kind: &str| Ok(schema(version, kind))))
        {
            println!("{} {finding}", finding.code);
            if finding.severity == Severity::Error {
                let (line, column) = finding.location().unwrap().line_and_column();
                errors += &format!("{} {line}:{column} {}\n", case.name, finding.code);
            }
        }
    }
    assert!(errors == include_str!("public_faults.txt"), "the errors are now:\n{errors}");
}
