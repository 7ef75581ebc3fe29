//! Pushing to a registry.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::registry::{PASSWORD, Registry};
use crate::support::{Archive, SMALL_PROGRAM, Scratch, assert_refused, digest_from};

fn push(scratch: &Scratch, address: &str, arguments: &str) -> Command {
    scratch.package(&format!("--push {address}/acme/tenon:v1 {arguments}"))
}

fn closed_port() -> String {
    TcpListener::bind("127.0.0.1:0")
        .and_then(|socket| socket.local_addr())
        .expect("a port is free")
        .to_string()
}

#[test]
fn the_registry_serves_what_the_archive_holds() {
    let (scratch, registry) = (Scratch::new(), Registry::open());
    let digest =
        digest_from(&mut push(&scratch, &registry.address, &format!("--binary {SMALL_PROGRAM} -o out")));
    let archive = Archive::open(&scratch.path("out"));
    for name in ["v1", &digest] {
        assert_eq!(registry.get(&format!("manifests/{name}")), archive.blob(&archive.root()));
    }
    let manifest = archive.manifest();
    for blob in manifest["layers"].items().iter().chain([&manifest["config"]]) {
        assert!(registry.get(&format!("blobs/{}", blob["digest"].text())) == archive.blob(blob));
    }
}

#[test]
fn an_index_is_pushed_without_the_blobs_that_are_there() {
    let (scratch, registry) = (Scratch::new(), Registry::open());
    digest_from(&mut push(&scratch, &registry.address, "--binary amd64"));
    assert_eq!(registry.uploads(), 3);
    assert!(!scratch.path("function-tenon.xpkg").exists());

    digest_from(&mut push(&scratch, &registry.address, "--binary amd64 --binary arm64 -o out"));
    assert_eq!(registry.uploads(), 5, "only arm64's runtime layer and configuration are new");
    let archive = Archive::open(&scratch.path("out"));
    assert_eq!(registry.get("manifests/v1"), archive.blob(&archive.root()));
    for image in archive.manifest()["manifests"].items() {
        assert_eq!(registry.get(&format!("manifests/{}", image["digest"].text())), archive.blob(image));
    }
}

#[test]
fn credentials_come_from_dockers_configuration_and_are_never_shown() {
    let (scratch, registry) = (Scratch::new(), Registry::private());
    let address = &registry.address;
    let mut push = push(&scratch, address, "--binary amd64");
    let log_in = |password: &str| {
        let config =
            format!(r#"{{"auths": {{"{address}": {{"username": "me", "password": "{password}"}}}}}}"#);
        scratch.write("config.json", config);
    };
    assert_refused(&mut push, &format!("run `docker login {address}`"));
    log_in("hunter2");
    assert!(!assert_refused(&mut push, "refused the credentials").contains("hunter2"));
    log_in("hunter2\"");
    assert!(!assert_refused(&mut push, "config.json: it is not Docker's JSON").contains("hunter2"));
    log_in(PASSWORD);
    assert!(digest_from(&mut push).starts_with("sha256:"));
}

#[test]
fn a_credential_helper_is_asked_and_never_quoted() {
    let (scratch, registry) = (Scratch::new(), Registry::private());
    scratch.write("config.json", r#"{"credsStore": "test"}"#);
    let answer = format!(r#"{{"Username": "me", "Secret": "{PASSWORD}"}}"#);
    scratch.write("docker-credential-test", format!("#!/bin/sh\nread -r _\necho '{answer}'\nexit $STATUS\n"));
    std::fs::set_permissions(scratch.path("docker-credential-test"), PermissionsExt::from_mode(0o755))
        .unwrap();

    let mut push = push(&scratch, &registry.address, "--binary amd64");
    push.env("PATH", scratch.path(""));
    assert!(!assert_refused(push.env("STATUS", "1"), "test` failed").contains(PASSWORD));
    assert!(digest_from(push.env("STATUS", "0")).starts_with("sha256:"));
}

#[test]
fn plain_text_does_not_go_through_a_proxy() {
    let (scratch, registry) = (Scratch::new(), Registry::open());
    let mut push = push(&scratch, &registry.address, "--binary amd64");
    push.env("HTTP_PROXY", format!("http://{}", closed_port())).env_remove("NO_PROXY").env_remove("no_proxy");
    digest_from(&mut push);
    assert_eq!(registry.uploads(), 3);
}

#[test]
fn an_unreachable_registry_is_named() {
    let address = closed_port();
    let reason = format!("cannot reach {address}: Connection refused");
    assert_refused(&mut push(&Scratch::new(), &address, "--binary amd64"), &reason);
}
