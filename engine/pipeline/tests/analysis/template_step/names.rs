use super::{block, expect, go, jinja, said, step};
use crate::support::{self, expect_in_steps};

#[test]
fn a_name_that_nothing_sets_is_reported() {
    let bodies = [
        "a: {{ «sepc».region }}",
        "a: {{ «item» }}{{ «resource» }}",
        "{% for zone in spec.zones %}{% set last = zone %}{% endfor %}a: {{ «last» }}",
        "{% macro m(a) %}{{ «b» }}{% endmacro %}a: {{ m(1) }}",
    ];
    expect("unknown-name", bodies.map(jinja));
    expect("unknown-name", ["a: {{ «.sepc».region }}", "{{ with .spec }}{{ $«.itme» }}{{ end }}"].map(go));
    expect(
        "unknown-name",
        ["variables: [{name: a, value: «later»}, {name: later, value: a}]\ncontext: '{}'"],
    );
    let body = "{% set region = 1 %}a: {{ regoin }}";
    assert_eq!(said(&jinja(body)), "Error: nothing is named `regoin` here; did you mean `region`?");
}

#[test]
fn a_name_that_may_be_set_or_is_tested_for_is_not() {
    let bodies = [
        "{% if spec.public %}{% set a = 1 %}{% endif %}a: {{ a }}",
        "{% if optional is defined %}a: {{ optional }}{% endif %}{{ unheard | default(omit) }}",
        "{% macro a() %}{{ b() }}{{ late }}{% endmacro %}{% macro b() %}{% endmacro %}{% set late = 1 %}{{ a() }}",
        "{% include spec.size ~ '.j2' %}a: {{ from_there }}",
    ];
    expect("unknown-name", bodies.map(jinja));
    let typo = said(&jinja("a: {{ sepc.region | default('x') }}"));
    assert_eq!(typo, "Warning: nothing is named `sepc` here; did you mean `spec`?");
}

#[test]
fn an_import_of_what_a_file_lacks_is_reported() {
    let files = format!("files:\n  lib.j2: {}\n", block("{% macro labels() %}{% endmacro %}"));
    let bodies = ["{% from 'lib.j2' import «lables» %}", "{% import 'lib.j2' as lib %}{{ lib.«lables»() }}"];
    expect("unknown-name", bodies.map(|body| files.clone() + &jinja(body)));
}

#[test]
fn lookups_must_be_declared_before_they_are_read() {
    let lookup = |name, selector| {
        format!("{{name: {name}, apiVersion: v1, kind: ConfigMap, matchName: '{selector}'}}")
    };
    let lookups =
        [lookup("first", "{{ lookups.«second».a }}"), lookup("second", "{{ lookups.first.a }}")].join(", ");
    expect(
        "unknown-lookup",
        [format!("lookups: [{lookups}]\ncontext: 'a: {{{{ lookups.«frist» is defined }}}}'")],
    );
}

#[test]
fn calls_are_checked() {
    expect("unknown-template-function", [jinja("a: {{ «shortNme»(63, 'a') }}{{ range(3) }}{{ dict(a=1) }}")]);
    expect(
        "argument-count",
        [jinja("a: {{ 'a' | «trunc» }}{{ 'a' | trunc(3) }}{{ «cidrHost»('a') }}"), go("a: {{ «trunc 3» }}")],
    );
    expect("unknown-template", [go(r#"{{ define "a" }}{{ end }}{{ include "a" . }}{{ include «"b"» . }}"#)]);
}

#[test]
fn steps_of_both_kinds_know_each_others_resources() {
    let upstream =
        support::step("BUCKET\nNAMED early\n# {{ .observed.resources.own }}{{ .observed.resources«.onw» }}");
    let own = step(&jinja("a: {{ observed.early is defined }}{{ observed.«erly» is defined }}"));
    expect_in_steps("unknown-resource", &(upstream + &own));
}
