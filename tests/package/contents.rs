//! What is in the archive.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::time::SystemTime;

use tenon_value::{Value, yaml};

use crate::support::{Archive, SMALL_PROGRAM, Scratch, digest_from, parse_json};

fn build(arguments: &str) -> (String, Archive) {
    let scratch = Scratch::new();
    let digest = digest_from(&mut scratch.package(arguments));
    (digest, Archive::open(&scratch.path("function-tenon.xpkg")))
}

fn metadata(archive: &Archive) -> Vec<Value> {
    let text = String::from_utf8_lossy(&Archive::read(archive.layer(0)).0["package.yaml"]).into_owned();
    text.split("\n---\n").map(|document| yaml::parse(document).expect("it is YAML")).collect()
}

#[test]
fn only_the_bytes_of_the_binary_matter() {
    let scratch = Scratch::new();
    fs::copy(SMALL_PROGRAM, scratch.path("copy")).unwrap();
    let copy = File::open(scratch.path("copy")).unwrap();
    copy.set_modified(SystemTime::now()).unwrap();
    copy.set_permissions(PermissionsExt::from_mode(0o600)).unwrap();

    let first = digest_from(&mut scratch.package(&format!("--binary {SMALL_PROGRAM} -o first")));
    let second = digest_from(scratch.package("--binary copy -o second").env("TZ", "Asia/Tokyo"));
    assert_eq!(first, second);
    assert!(scratch.read("first") == scratch.read("second"));
    assert_ne!(first, digest_from(&mut scratch.package("--binary amd64")));
}

#[test]
fn layers_record_no_time_or_owner_and_anyone_can_read_them() {
    let (_, archive) = build(&format!("--binary {SMALL_PROGRAM}"));
    for (index, mode) in [(0, 0o644), (1, 0o755)] {
        assert_eq!(archive.blob(&archive.manifest()["layers"].items()[index])[4..8], [0; 4], "gzip's time");
        let mut layer = tar::Archive::new(archive.layer(index));
        for header in layer.entries().unwrap().map(|entry| entry.unwrap().header().clone()) {
            assert_eq!([header.mtime(), header.uid(), header.gid()].map(Result::unwrap), [0; 3]);
            assert_eq!(header.mode().unwrap(), mode);
        }
    }
}

#[test]
fn crossplane_can_find_the_metadata() {
    let (digest, archive) = build("--binary amd64");
    assert_eq!(archive.root()["digest"].text(), digest);
    let manifest = archive.manifest();
    let base = &manifest["layers"].items()[0];
    assert_eq!(base["annotations"]["io.crossplane.xpkg"].text(), "base");
    let label = format!("io.crossplane.xpkg:{}", base["digest"].text());
    assert_eq!(archive.document(&manifest["config"])["config"]["Labels"][label.as_str()].text(), "base");

    let [function, crd, ..] = &metadata(&archive)[..] else { panic!("expected a Function and a CRD") };
    assert_eq!(function["apiVersion"].text(), "meta.pkg.crossplane.io/v1");
    assert_eq!(function["metadata"]["name"].text(), "function-tenon");
    assert_eq!(function["spec"]["capabilities"], Value::from_iter(["composition"]));
    assert_eq!(crd["metadata"]["name"].text(), "gotemplates.gotemplating.fn.crossplane.io");
    assert!(metadata(&archive).iter().any(|crd| crd["spec"]["names"]["kind"].text() == "Guard"));
}

#[test]
fn the_input_crds_can_be_left_out() {
    let documents = metadata(&build("--binary amd64 --no-input-crds").1);
    assert_eq!(documents.iter().map(|document| document["kind"].text()).collect::<Vec<_>>(), ["Function"]);
}

#[test]
fn dockers_manifest_describes_the_same_image() {
    let (_, archive) = build("--binary amd64");
    let (docker, oci) = (parse_json(&archive.0["manifest.json"]).items()[0].clone(), archive.manifest());
    assert_eq!(archive.0[docker["Config"].text()], archive.blob(&oci["config"]));
    let layers: Vec<_> = docker["Layers"].items().iter().map(|path| &archive.0[path.text()][..]).collect();
    assert_eq!(layers, oci["layers"].items().iter().map(|layer| archive.blob(layer)).collect::<Vec<_>>());
}

#[test]
fn a_static_binary_is_alone_in_its_layer() {
    let (_, archive) = build("--binary arm64");
    assert_eq!(Archive::read(archive.layer(1)).0.keys().collect::<Vec<_>>(), ["tenon"]);
}

#[test]
fn several_binaries_in_any_order_give_one_index() {
    let (digest, archive) = build("--binary arm64 --binary amd64");
    assert_eq!(digest, build("--binary amd64 --binary arm64").0);
    let index = archive.manifest();
    assert_eq!(index["manifests"].items().len(), 2);
    for (entry, architecture) in index["manifests"].items().iter().zip(["amd64", "arm64"]) {
        assert_eq!(entry["platform"]["architecture"].text(), architecture);
        assert_eq!(archive.document(&archive.document(entry)["config"])["architecture"].text(), architecture);
    }
}
