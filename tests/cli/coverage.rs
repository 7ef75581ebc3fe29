//! `tenon test --coverage`.

use tempfile::TempDir;

use crate::support::{Run, folder_with, run, tenon};

/// A Composition with one step, whose input starts on line 11.
pub fn composition(kind: &str, input: &str) -> String {
    format!(
        "apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {{name: {}}}
spec:
  compositeTypeRef: {{apiVersion: example.org/v1, kind: {kind}}}
  mode: Pipeline
  pipeline:
  - step: render
    functionRef: {{name: function-tenon}}
    input:
      {}
",
        kind.to_lowercase(),
        input.trim().replace('\n', "\n      ")
    )
}

pub fn xr(kind: &str, name: &str, spec: &str) -> String {
    format!("---\napiVersion: example.org/v1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {spec}\n")
}

pub const TEMPLATE: &str = "apiVersion: tenon.fn.crossplane.io/v1alpha1\nkind: Template\n";
pub const GO_TEMPLATE: &str = "apiVersion: gotemplating.fn.crossplane.io/v1beta1\nkind: GoTemplate\nsource: Inline\ninline:\n  template: |\n";

const JINJA: &str = "\
resources:
- name: disk-{{ item }}
  forEach: spec.zones
  when: spec.backup
  template: |
    {% from 'macros.j2' import class %}
    apiVersion: example.org/v1
    kind: Disk
    spec:
      class: {{ class(spec.size) }}
      zones: '{% for zone in spec.zones %}x{% endfor %}'
";
const MACROS: &str =
    "{% macro class(size) -%}\n{% if size > 100 %}big{% else %}small{% endif %}\n{%- endmacro %}\n";

const GO: &str = r#"    {{ define "ports" }}{{ range . }}x{{ else }}none{{ end }}{{ end }}
    apiVersion: example.org/v1
    kind: Thing
    metadata:
      annotations: {gotemplating.fn.crossplane.io/composition-resource-name: thing}
    spec:
      ports: {{ include "ports" .observed.composite.resource.spec.ports }}
      seen: {{ if .observed.resources }}a{{ else }}b{{ end }}
"#;

fn project(files: &[(&str, String)]) -> TempDir {
    let shared = [("tenon.yaml", "version: 1\n".to_owned()), ("macros.j2", MACROS.to_owned())];
    folder_with(shared.iter().chain(files).map(|(name, text)| (*name, text)))
}

fn test(folder: &TempDir, flags: &[&str]) -> Run {
    run(tenon(folder.path()).args(["test", "--update"]).args(flags))
}

#[test]
fn every_kind_of_template_is_counted_at_its_own_lines() {
    let go_dialect = "dialect: Go\nresources:\n- name: a\n  template: |\n    {{ if .spec.x }}{{ end }}\n";
    let nesting = "resources:\n- name: inner\n  template: '{apiVersion: example.org/v1, kind: XGo, spec: {ports: [1]}}'";
    let folder = project(&[
        ("a.yaml", composition("XA", &format!("{TEMPLATE}{JINJA}"))),
        ("b.yaml", composition("XB", &format!("{TEMPLATE}{JINJA}"))),
        ("go.yaml", composition("XGo", &format!("{GO_TEMPLATE}{GO}"))),
        ("outer.yaml", composition("XOuter", &format!("{TEMPLATE}{nesting}"))),
        ("unused.yaml", composition("XUnused", &format!("{TEMPLATE}{go_dialect}"))),
        ("xa.yaml", xr("XA", "a", "{zones: [a], backup: true, size: 1}")),
        (
            "xb.yaml",
            xr("XB", "b", "{zones: [a], backup: true, size: 500}") + &xr("XB", "c", "{backup: false}"),
        ),
        ("xouter.yaml", xr("XOuter", "outer", "{}")),
    ]);
    let run = test(&folder, &["--lcov", "out/lcov.info"]);
    assert_eq!(run.status, Some(0), "{run:?}");
    let lcov = std::fs::read_to_string(folder.path().join("out/lcov.info")).unwrap();
    insta::assert_snapshot!(format!("{}\n{lcov}", run.stdout));
}

#[test]
fn a_threshold_is_never_met_by_rounding() {
    let input = format!(
        "{TEMPLATE}resources:\n- {{name: 'a{{{{ item }}}}', forEach: '[1]', when: 'true', template: '{{apiVersion: a.org/v1, kind: A}}'}}"
    );
    let folder = project(&[("a.yaml", composition("XA", &input)), ("xa.yaml", xr("XA", "a", "{}"))]);
    for (threshold, status) in [("66.6", 0), ("66.67", 1), ("67%", 1), ("0", 0), ("101", 2), ("NaN", 2)] {
        let run = test(&folder, &["--coverage-threshold", threshold]);
        assert_eq!(run.status, Some(status), "{threshold}: {run:?}");
        assert_eq!(run.stderr.contains("2 of 3 branches, 66.6%"), status == 1, "{run:?}");
    }
    assert!(!test(&folder, &[]).stdout.contains("Coverage"));
}

#[test]
fn a_template_that_does_not_compile_cannot_be_left_out() {
    let folder = project(&[
        ("a.yaml", composition("XA", &format!("{TEMPLATE}{JINJA}"))),
        ("broken.yaml", composition("XBroken", &format!("{GO_TEMPLATE}    {{{{ if }}}}"))),
        ("xa.yaml", xr("XA", "a", "{backup: false}")),
    ]);
    let run = test(&folder, &["--coverage"]);
    assert!(run.status == Some(1) && run.stderr.contains("broken.yaml:16"), "{run:?}");
}
