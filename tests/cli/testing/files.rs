//! Test files.

use std::collections::BTreeSet;

use tenon_value::yaml;

use super::{project, recorded, says, snapshots};
use crate::output_dir::{Project, claim};

const OBSERVED: &str = "{apiVersion: s3.aws.upbound.io/v1beta1, kind: BucketVersioning, \
    metadata: {name: old, annotations: {crossplane.io/composition-resource-name: versioning}}}";

/// Copies what it sees into one resource.
pub const MIRROR: &str = r#"
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: bucket}
spec:
  compositeTypeRef: {apiVersion: storage.example.org/v1alpha1, kind: XBucket}
  mode: Pipeline
  pipeline:
    - step: render
      functionRef: {name: function-go-templating}
      credentials: [{name: login, source: Secret, secretRef: {namespace: ops, name: login}}]
      requirements:
        requiredResources: [{requirementName: settings, apiVersion: v1, kind: ConfigMap, name: settings, namespace: ops}]
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{- $password := (getCredentialData . "login").password | toString }}
            apiVersion: example.org/v1
            kind: Mirror
            metadata:
              annotations: {{ dict "gotemplating.fn.crossplane.io/composition-resource-name" "mirror" | toJson }}
            spec:
              context: {{ toJson .context }}
              settings: {{ (index .requiredResources.settings.items 0).resource.data | toJson }}
              url: https://admin:{{ $password }}@db
              digest: {{ sha256sum $password }}
            ---
            apiVersion: v1
            kind: Secret
            metadata:
              namespace: ops
              annotations: {{ dict "gotemplating.fn.crossplane.io/composition-resource-name" "copy" | toJson }}
            data:
              password: {{ b64enc $password }}
"#;

/// A project of [`MIRROR`], with all that it needs.
pub fn mirror() -> Project {
    let project = project(["a"]);
    project.write("composition.yaml", MIRROR);
    project.write(
        "tenon.yaml",
        "version: 1\nrequiredResources: [settings.yaml]\nfunctionCredentials: [login.yaml]",
    );
    project.write("settings.yaml", &settings("shared"));
    project.write("login.yaml", &login("c0rrect-h0rse"));
    project
}

fn settings(tier: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: settings, namespace: ops}}, data: {{tier: {tier}}}}}"
    )
}

pub fn login(password: &str) -> String {
    let metadata = "metadata: {name: login, namespace: ops}";
    format!("{{apiVersion: v1, kind: Secret, {metadata}, stringData: {{password: {password}}}}}")
}

/// Writes a file with one test, whose other fields are on lines of their own from the fourth.
pub fn write_test(project: &Project, fields: &[&str]) {
    let fields = String::from_iter(fields.iter().map(|field| format!("  {field}\n")));
    project.write("tests/t.test.yaml", &format!("version: 1\ntests:\n- name: one\n{fields}"));
}

#[test]
fn a_claim_is_named_or_in_a_file_or_inline() {
    let project = recorded(["a"]);
    project.write("tests/b.yaml", &claim("b"));
    let inline = "claim: {apiVersion: storage.example.org/v1alpha1, kind: Bucket, metadata: {name: c, namespace: ns}, spec: {tags: {}}}";
    for (field, name) in
        [("claim: a", "a"), ("claim: Bucket acme/a", "a"), ("claimFile: b.yaml", "b"), (inline, "c")]
    {
        let assertion =
            format!("assert: [\"xr.spec.claimRef.name == '{name}'\", \"xr.spec.region == 'mars'\"]");
        write_test(&project, &[field, "patch: {spec: {region: mars}}", "snapshot: false", &assertion]);
        says(&project, "test", 0, &["ok: 2 passed\n"]);
    }
}

#[test]
fn observed_resources_are_seen_by_one_reconcile_or_by_all() {
    let project = recorded(["a"]);
    project.write("tests/observed.yaml", OBSERVED);
    for (converge, has_arn) in
        [("converge: false", "!has(xr.status.arn)"), ("converge: true", "has(xr.status.arn)")]
    {
        let assertions = format!("assert: [\"deleted == ['versioning']\", \"{has_arn}\"]");
        let patch = "patch: {spec: {versioned: null}}";
        write_test(
            &project,
            &["claim: a", patch, "observedResources: [observed.yaml]", converge, &assertions],
        );
        says(&project, "test --update", 0, &[]);
        assert!(snapshots(&project)["tests/t/one.snap"].contains("deleted:\n- versioning\n"));
    }
}

#[test]
fn what_a_test_adds_wins_and_reaches_no_other_test() {
    let project = mirror();
    project.write("tests/zone.json", r#"{"id": 7}"#);
    let (required, credentials) = (settings("own"), login("an0ther-0ne"));
    let assertions = "assert: [\"resources.mirror.spec.settings.tier == 'own'\", \
        \"resources.mirror.spec.context.size == 'xl' && context.zone.id == 7\", \
        \"resources.mirror.spec.url.contains('an0ther')\"]";
    write_test(
        &project,
        &[
            "claim: a",
            &format!("requiredResources: [{required}]"),
            &format!("functionCredentials: [{credentials}]"),
            "context: {size: xl}",
            "contextFiles: {zone: zone.json}",
            assertions,
        ],
    );
    says(&project, "test --update", 0, &["2 written"]);
    let of_claim = &snapshots(&project)["bucket.storage.example.org/acme/a.snap"];
    assert!(of_claim.contains("tier: shared") && !of_claim.contains("xl"), "{of_claim}");
}

#[test]
fn a_fixture_wins_over_the_projects_and_an_unused_one_is_named() {
    let fixture = |kind, arn| {
        format!(
            "{{apiVersion: s3.aws.upbound.io/v1beta2, kind: {kind}, status: {{atProvider: {{arn: {arn}}}}}}}"
        )
    };
    let project = project(["a"]);
    project.write("tenon.yaml", "version: 1\nfixtures: [fixtures.yaml]");
    project.write("fixtures.yaml", &fixture("Bucket", "shared"));
    let fixtures = format!("fixtures: [{}, {}]", fixture("Bucket", "own"), fixture("Bukket", "x"));
    write_test(&project, &["claim: a", &fixtures, "assert: [\"xr.status.arn == 'own'\"]"]);
    says(&project, "test --update", 0, &["no simulated Bukket matches this fixture"]);
}

#[test]
fn an_expected_failure_must_happen_and_in_that_way() {
    let project = recorded(["a"]);
    let bad = "patch: {spec: {versioned: often}}";
    for (patch, failure, status, message) in [
        (bad, "{message: spec.versioned}", 0, "ok: 2 passed\n"),
        (bad, "{code: oscillation, message: spec.versioned}", 1, "fails in another way"),
        (bad, "{message: spec.region}", 1, "with this patch"),
        ("patch: {}", "{code: oscillation}", 1, "must fail, but its claim renders"),
    ] {
        write_test(&project, &["claim: a", patch, &format!("expectFailure: {failure}")]);
        says(&project, "test", status, &[message]);
    }
}

#[test]
fn a_failed_assertion_is_shown_and_writes_no_snapshot() {
    let project = recorded(["a"]);
    write_test(
        &project,
        &[
            "claim: a",
            "assert:",
            "- {rule: \"xr.spec.region == 'mars'\", message: we moved}",
            "- resources.bukket.kind == 'Bucket'",
            "- xr.spec.region",
        ],
    );
    says(
        &project,
        "test --update",
        1,
        &[
            "tests/t.test.yaml:6:12",
            "note: we moved",
            "`xr.spec.region` is \"eu-west-1\"",
            "this assertion has no value",
            "gives a string, not true or false",
            "FAILED: 1 passed, 1 failed",
        ],
    );
    assert_eq!(snapshots(&project).len(), 1);
}

#[test]
fn a_faulty_test_is_refused_with_its_position_and_keeps_its_snapshot() {
    let project = project(["a"]);
    project.write("claims/other.yaml", &claim("a").replace("acme", "globex"));
    write_test(&project, &["claim: acme/a"]);
    says(&project, "test --update", 0, &[]);
    let before = snapshots(&project);
    for (fields, position, message) in [
        (&["claim: acme/a", "asert: []"][..], ":5:", "did you mean `assert`?"),
        (&["claim: acme/a", "converge: often"], ":5:", "expected a boolean"),
        (&["claim: acme/a", "assert: ['xr.']"], ":5:", "not a valid assertion"),
        (&["claim: acme/a", "assert: [resource.a]"], ":5:", "not a valid assertion"),
        (&["claim: acme/a", "expectFailure: {}"], ":5:", "needs a `code` or a `message`"),
        (&["claim: acme/a", "expectFailure: {code: x}", "assert: ['true']"], ":6:", "no result to assert"),
        (&["claim: acme/a", "fixtures: [nothing.yaml]"], ":5:", "cannot read"),
        (&["claim: acme/a", "fixtures: [{a: b}]"], ":5:", "it has no `kind`"),
        (&["claim: acme/a", "claimFile: a.yaml"], ":4:", "either a `claim` or a `claimFile`"),
        (&["claim: acme/a", "claim: acme/a"], ":5:", "claim"),
        (&["claim: acme/b"], ":4:", "no claim or XR `acme/b`"),
        (&["claim: a"], ":4:", "several claims or XRs are called `a`"),
        (
            &["claim: {apiVersion: storage.example.org/v1alpha1, kind: Bukket}"],
            ":4:",
            "did you mean `Bucket`?",
        ),
    ] {
        write_test(&project, fields);
        says(&project, "test --update", 1, &[&format!("tests/t.test.yaml{position}"), message, "2 passed"]);
        assert_eq!(snapshots(&project), before);
    }
    for (text, message) in [
        ("tests: []", "must say `version: 1`"),
        ("version: 2\ntests: []", "upgrade tenon"),
        ("version: 1\ntest: []", "did you mean `tests`?"),
    ] {
        project.write("tests/plain.yaml", text);
        says(&project, "test", 1, &["tests/plain.yaml", message]);
    }
}

#[test]
fn a_test_reads_nothing_outside_its_project() {
    let outer = Project::with(["outside"]);
    outer.write("inner/tenon.yaml", "version: 1\nxrds: [../xrd.yaml]\ncompositions: [../composition.yaml]");
    outer.write(
        "inner/tests/t.test.yaml",
        "version: 1\ntests: [{name: one, claimFile: ../../claims/outside.yaml}]",
    );
    says(&outer, "test inner", 1, &["error[outside-project]"]);
}

#[test]
fn other_commands_pass_over_what_only_tests_use() {
    let project = project(["a"]);
    project.write("tests/b.yaml", &claim("only-for-tests"));
    // With no test file in it, the folder is like any other.
    says(&project, "render", 0, &["only-for-tests"]);
    write_test(&project, &["claimFile: b.yaml"]);
    project.write("tests/observed.yaml", OBSERVED);
    project.write("tests/broken.test.yaml", "tests: [");
    for command in ["render", "render .", "check", "validate ."] {
        let said = says(&project, command, 0, &[]);
        assert!(!said.contains("tests"), "{said}");
    }
    says(&project, "render tests/b.yaml", 0, &["only-for-tests"]);
    std::fs::remove_file(project.path("tests/broken.test.yaml")).unwrap();
    std::fs::remove_file(project.path("tests/b.yaml")).unwrap();
    says(&project, "render --observed-resources tests", 0, &["name: old"]);
}

#[test]
fn tests_may_lie_beside_the_claims() {
    let project = project(["a"]);
    project.write("tenon.yaml", "version: 1\ntests: [.]");
    project.write("claims/a.test.yaml", "version: 1\ntests: [{name: one, claim: a}]");
    says(&project, "test --update", 0, &["2 written"]);
}

#[test]
fn the_schema_and_the_manual_have_the_fields_that_are_read() {
    let schema = yaml::parse(include_str!("../../../schemas/test.json")).unwrap();
    let in_schema =
        BTreeSet::from_iter(schema["$defs"]["test"]["properties"].entries().map(|(key, _)| key.to_string()));
    let source = include_str!("../../../engine/fleet/src/testing/file.rs");
    let fields = source.split("struct Fields {\n").nth(1).unwrap().split('}').next().unwrap();
    let read = fields.lines().map(|line| line.trim().split(':').next().unwrap().replace('_', ""));
    assert_eq!(BTreeSet::from_iter(in_schema.iter().map(|key| key.to_lowercase())), read.collect());
    for field in in_schema {
        assert!(include_str!("../../../docs/test.md").contains(&format!("`{field}`")), "{field}");
    }
}
