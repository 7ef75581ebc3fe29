//! The index of the schema path must never give another answer than reading the files would.

use std::fs;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;
use tenon_value::{json, yaml};

use crate::support::{Run, folder_with, run, tenon};

/// The rule is in the fifteenth line.
fn crd(kind: &str, limit: u32) -> String {
    let plural = kind.to_lowercase();
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {plural}s.example.org}}
spec:
  group: example.org
  names: {{kind: {kind}, plural: {plural}s}}
  scope: Cluster
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties: {{size: {{type: integer}}}}
        x-kubernetes-validations: [{{rule: self.size <= {limit}, message: über {limit}}}]
"
    )
}

fn project(schemas: &[(&str, &[u8])]) -> TempDir {
    let disk: &[u8] = b"{apiVersion: example.org/v1, kind: Disk, metadata: {name: a}, size: 9}\n";
    folder_with([("disk.yaml", disk)].iter().chain(schemas).copied())
}

fn validate(folder: &Path) -> Run {
    // An index trusts only files that have been at rest for a moment.
    std::thread::sleep(Duration::from_millis(50));
    let mut command = tenon(folder);
    run(command.env("TENON_CACHE_DIR", folder.join(".cache")).args([
        "validate",
        "disk.yaml",
        "--schemas",
        "crds",
    ]))
}

#[test]
fn changes_to_the_files_are_noticed() {
    let folder =
        project(&[("crds/a.yaml", crd("Disk", 1).as_bytes()), ("crds/b/b.yaml", crd("Tape", 1).as_bytes())]);
    let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
    let says = |expected: &str| {
        for _ in ["making the index", "using it"] {
            let output = validate(folder.path()).stdout;
            assert!(output.contains(expected), "no `{expected}` in:\n{output}");
        }
    };
    says("über 1");
    write("crds/a.yaml", crd("Disk", 2));
    says("über 2");
    write("crds/b/c.yaml", crd("Disk", 3));
    says("duplicate-object");
    fs::remove_file(folder.path().join("crds/a.yaml")).unwrap();
    says("über 3");
    write("crds/b/c.yaml", crd("Drum", 3));
    says("missing-schema");
    write("crds/b/b.yaml", crd("Disk", 4));
    says("über 4");
}

#[test]
fn a_crd_that_is_not_needed_is_not_read_again() {
    let folder =
        project(&[("crds/a.yaml", crd("Disk", 1).as_bytes()), ("crds/b.yaml", crd("Tape", 1).as_bytes())]);
    fs::write(folder.path().join("tenon.yaml"), "version: 1\n").unwrap();
    let first = validate(folder.path());
    fs::write(folder.path().join("crds/b.yaml"), "kind: CustomResourceDefinition\nspec: {").unwrap();
    assert_eq!(validate(folder.path()), first);

    fs::remove_dir_all(folder.path().join(".cache")).unwrap();
    assert!(validate(folder.path()).stdout.contains("invalid-yaml"));
}

#[test]
fn a_damaged_or_unwritable_cache_changes_nothing() {
    let folder = project(&[("crds/a.yaml", crd("Disk", 1).as_bytes())]);
    let (first, cache) = (validate(folder.path()), folder.path().join(".cache"));
    assert!(first.stdout.contains("über 1"), "{first:?}");
    let index = cache.join("indexes").read_dir().unwrap().next().unwrap().unwrap().path();
    let whole = fs::read(&index).unwrap();
    for length in [0, 10, whole.len() - 10] {
        fs::write(&index, &whole[..length]).unwrap();
        assert_eq!(validate(folder.path()), first);
    }
    fs::remove_dir_all(&cache).unwrap();
    fs::write(&cache, "").unwrap();
    assert_eq!(validate(folder.path()), first);
}

#[test]
fn one_crd_of_many_in_a_file_is_found_with_its_lines() {
    let [tape, disk] = [crd("Tape", 2), crd("Disk", 1)];
    let stream = format!("{tape}---\n{disk}");
    let item = |crd: &str| format!("- {}\n", crd.trim_end().replace('\n', "\n  "));
    let list = format!("kind: List\nitems:\n{}{}", item(&tape), item(&disk));
    let with_alias =
        list.replacen("group: ", "group: &group ", 1).replace("group: example.org", "group: *group");
    let as_json = |crd: &str| json::to_string(&yaml::parse(crd).unwrap());
    let json_list = format!("{{\"kind\": \"List\", \"items\": [\n{},\n{}]}}", as_json(&tape), as_json(&disk));
    let utf16: Vec<u8> = format!("\u{feff}{stream}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = [
        (stream.clone().into_bytes(), 31),
        (stream.replace('\n', "\r\n").into_bytes(), 31),
        (format!("\u{feff}{stream}").into_bytes(), 31),
        (utf16, 31),
        (list.into_bytes(), 32),
        (with_alias.into_bytes(), 32),
        (json_list.into_bytes(), 3),
    ];
    for (file, line) in files {
        let folder = project(&[("crds/all.yaml", &file)]);
        let output = validate(folder.path()).stdout;
        assert!(output.contains("über 1") && output.contains(&format!("crds/all.yaml:{line}:")), "{output}");
        assert_eq!(validate(folder.path()).stdout, output);
    }
}

#[test]
fn schemas_may_come_through_standard_input() {
    let folder = project(&[("crd.yaml", crd("Disk", 1).as_bytes())]);
    let stdin = fs::File::open(folder.path().join("crd.yaml")).unwrap();
    let run = run(tenon(folder.path()).args(["validate", "disk.yaml", "--schemas", "-"]).stdin(stdin));
    assert!(run.status == Some(1) && run.stdout.contains("über 1"), "{run:?}");
}
