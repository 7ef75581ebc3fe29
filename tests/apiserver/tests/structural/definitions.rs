//! Compares `Crd::faults` with the server's verdict on the CRD itself.

use std::sync::Arc;

use tenon_schema::Crd;
use tenon_value::{Manifest, Origin, Severity, Source};

use crate::{assert_none, fixture, server};

/// Each line of the fixture is a verdict and the schema of a field, or a replacement in the text of the CRD.
fn definition(index: usize, change: &str) -> String {
    let (from, to) = change.split_once(" => ").unwrap_or(("{type: boolean}", change));
    let text = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.GROUP},
        spec: {group: GROUP, scope: Cluster, names: {kind: Thing, plural: things}, versions: [
        {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {a: {type: boolean}}}}}]}}";
    let text = if from == "GROUP" { text.replace(from, to) } else { text.replacen(from, to, 1) };
    text.replace("GROUP", &format!("definition{index}.example.org"))
}

#[test]
fn a_definition_has_errors_if_the_server_refuses_it() {
    let (server, mut disagreements) = (server(), Vec::new());
    for (index, line) in include_str!("fixtures/definitions.txt").lines().enumerate() {
        let (expected, change) = line.split_once(' ').unwrap();
        let text = definition(index, change);
        let (crd, source) = (fixture(&text), Arc::new(Source::new("crd.yaml", text.clone())));
        let manifest =
            Manifest { object: crd.as_map().unwrap().clone(), origin: Origin::new(&source, 0..text.len()) };
        let faults = Crd::new(manifest).unwrap().faults();
        let errors: Vec<_> =
            faults.iter().filter(|it| it.severity == Severity::Error).map(|it| &it.message).collect();
        let theirs = server.try_install_crd(&crd);
        if [errors.is_empty(), theirs.is_ok()] != [expected == "accepted"; 2] {
            disagreements.push(format!("{line}\n  tenon: {errors:?}\n  server: {theirs:?}"));
        }
    }
    assert_none(&disagreements);
}
