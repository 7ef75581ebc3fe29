//! Packages of the user's own definitions.

use std::io::Read;

use tenon_value::{Value, yaml};

use crate::registry::Registry;
use crate::support::{Archive, Scratch, assert_refused, digest_from};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/workspace");

fn documents(text: &[u8]) -> Vec<Value> {
    yaml::documents(text).map(|each| each.expect("it is YAML").value).filter(|each| !each.is_null()).collect()
}

fn packaged(folder: &Scratch, file: &str) -> Vec<Value> {
    let (archive, mut text) = (Archive::open(&folder.path(file)), Vec::new());
    let mut layer = tar::Archive::new(archive.layer(0));
    let mut only =
        layer.entries().expect("it is an archive").next().expect("it has a file").expect("that is whole");
    only.read_to_end(&mut text).expect("it can be read");
    documents(&text)
}

fn composition(input: &str) -> String {
    format!(
        "{{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {{name: a}}, spec: {{
           compositeTypeRef: {{apiVersion: example.org/v1, kind: XA}},
           pipeline: [{{step: a, functionRef: {{name: function-tenon}}, input: {input}}}]}}}}"
    )
}

#[test]
fn a_configuration_holds_the_definitions_with_their_files_and_no_claim() {
    let (folder, registry) = (Scratch::new(), Registry::open());
    folder.write(
        "function.yaml",
        "{apiVersion: pkg.crossplane.io/v1, kind: Function, metadata: {name: function-tenon},
        spec: {package: 'registry.example.org/function-tenon:v0.1.0'}}",
    );
    let package =
        |rest: &str| digest_from(folder.package(&format!("function.yaml --name apis{rest}")).arg(EXAMPLE));
    assert_eq!(package(""), package(&format!(" --push {}/apis:v1", registry.address)));

    let documents = packaged(&folder, "apis.xpkg");
    let kinds = Vec::from_iter(documents.iter().map(|each| each["kind"].text()));
    assert_eq!(kinds, ["Configuration", "CompositeResourceDefinition", "Composition"]);
    assert_eq!(documents[0]["spec"]["dependsOn"].items()[0]["version"].text(), ">=v0.1.0");
    let files = &documents[2]["spec"]["pipeline"].items()[0]["input"]["files"];
    assert_eq!(files["../../lib/aws.j2"].text(), include_str!("../../examples/workspace/lib/aws.j2"));
}

#[test]
fn a_module_and_a_folder_of_go_templates_go_inline() {
    let folder = Scratch::new();
    folder.write("m.wasm", b"\0asm\x01\0\0\0");
    std::fs::create_dir(folder.path("templates")).unwrap();
    folder.write("templates/a.tmpl", "kind: {{ .kind }}");
    let input_of = |input: &str| {
        folder.write("c.yaml", composition(input));
        assert!(folder.package("c.yaml -o out.yaml").status().unwrap().success());
        documents(&folder.read("out.yaml"))[0]["spec"]["pipeline"].items()[0]["input"].clone()
    };
    let wasm = input_of("{apiVersion: tenon.fn.crossplane.io/v1alpha1, kind: Wasm, module: {path: m.wasm}}");
    assert!(
        wasm["module"]["inline"].text().starts_with("H4sI") && wasm["module"]["path"].is_null(),
        "{wasm:?}"
    );
    let go = input_of(
        "{apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate, source: FileSystem, fileSystem: {dirPath: /templates}}",
    );
    assert_eq!(
        (go["source"].text(), go["inline"]["template"].text()),
        ("Inline", "kind: {{ .kind }}\n---\n")
    );
}

#[test]
fn a_bundle_replaces_no_source_and_is_not_taken_for_one() {
    let folder = Scratch::new();
    let source = composition(
        "{apiVersion: tenon.fn.crossplane.io/v1alpha1, kind: Template, resources: [{name: a, file: a.yaml}]}",
    );
    folder.write("c.yaml", &source);
    folder.write("a.yaml", "{% if true %}kind: A{% endif %}");
    assert_refused(&mut folder.package(". -o c.yaml"), "did not write it");
    assert_eq!(folder.read("c.yaml"), source.as_bytes());
    for _ in 0..2 {
        assert!(folder.package(". -o bundled.yaml").status().unwrap().success());
    }
}
