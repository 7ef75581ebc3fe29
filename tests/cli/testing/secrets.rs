//! No secret reaches a snapshot or a report.

use sha2::{Digest, Sha256};

use super::files::{MIRROR, login, mirror, write_test};
use super::{says, snapshots};

#[track_caller]
fn assert_hides(text: &str, secret: &str) {
    let digest = data_encoding::HEXLOWER.encode(&Sha256::digest(secret));
    for form in [secret, &data_encoding::BASE64.encode(secret.as_bytes()), &digest[..12]] {
        assert!(!text.contains(form), "{form} is in:\n{text}");
    }
}

#[test]
fn a_snapshot_has_keys_but_no_values_or_hashes() {
    let project = mirror();
    says(&project, "test --update", 0, &[]);
    let text = String::from_iter(snapshots(&project).into_values());
    assert!(text.contains("password: '[redacted]'") && text.contains("admin:[redacted]@db"), "{text}");
    assert_hides(&text, "c0rrect-h0rse");
    // Nothing in it can depend on the value, if another gives the same.
    project.write("login.yaml", &login("quite-different-and-l0nger"));
    says(&project, "test", 0, &[]);
}

#[test]
fn a_failed_assertion_shows_its_position_and_no_secret() {
    let project = mirror();
    write_test(
        &project,
        &[
            "claim: a",
            "assert:",
            "- resources.mirror.spec.url == 'other'",
            "- resources.mirror.spec.url.substring(15, 24) == 'other'",
            "- resources.mirror.spec.digest == 'other'",
            "- \"!resources.mirror.spec.url.contains('c0rrect-h0rse')\"",
            "- resources.copy.data.password == 'what-it-sh0uld-be'",
            "- resources.copy.data.password.size() == 0",
        ],
    );
    let positions = [6, 7, 8, 9, 10, 11].map(|line| format!("tests/t.test.yaml:{line}:"));
    let said = says(&project, "test --junit out.xml", 1, &positions.each_ref().map(String::as_str));
    for text in [said, std::fs::read_to_string(project.path("out.xml")).unwrap()] {
        assert_hides(&text, "c0rrect-h0rse");
        assert!(!text.contains("0rrect") && !text.contains("sh0uld"), "{text}");
    }
}

#[test]
fn no_line_is_shown_of_a_test_file_that_holds_a_secret() {
    let project = mirror();
    for broken in ["}]", ", other: 1}]", ", {"] {
        let test = format!("{{name: one, claim: b, functionCredentials: [{}]{broken}", login("an0ther-0ne"));
        project.write("tests/t.test.yaml", &format!("version: 1\ntests: [{test}"));
        assert_hides(&says(&project, "test", 1, &["tests/t.test.yaml:2:"]), "an0ther-0ne");
    }
}

#[test]
fn a_failure_shows_no_secret_that_its_own_call_has_used() {
    let project = mirror();
    let failure =
        r#"{{ fail (print "bad " (sha256sum $password) " " .observed.composite.resource.spec.tags) }}"#;
    project.write("composition.yaml", &format!("{MIRROR}            {failure}\n"));
    write_test(&project, &["claim: a", "patch: {spec: {tags: {password: fr0m-the-claim}}}"]);
    let said = says(&project, "test --junit out.xml", 1, &["bad [redacted]", "password:[redacted]"]);
    for text in [said, std::fs::read_to_string(project.path("out.xml")).unwrap()] {
        assert_hides(&text, "c0rrect-h0rse");
        assert_hides(&text, "fr0m-the-claim");
    }
}

#[test]
fn an_assertion_sees_a_secret_and_its_note_says_that_it_does_not() {
    let project = mirror();
    let sizes = [64, 1].map(|size| format!("- resources.mirror.spec.digest.size() == {size}"));
    write_test(&project, &["claim: a", "assert:", &sizes[0], &sizes[1]]);
    let said = says(&project, "test", 1, &["is 10, once secrets are hidden"]);
    assert_eq!(said.matches("does not hold").count(), 1, "{said}");
}
