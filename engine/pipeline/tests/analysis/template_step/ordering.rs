use super::{OTHERS, expect, go, jinja, said};

/// The input with one more resource, which reads the bucket.
fn reader(fields: &str, read: &str) -> String {
    format!("resources:\n{OTHERS}\n- {{{fields}, template: 'a: {{{{ observed.{read}.status }}}}'}}")
}

#[test]
fn a_read_that_fails_on_the_first_reconcile_is_reported_once() {
    let bodies = [
        "a: {{ observed.«bucket».status.atProvider.arn }}{{ observed.bucket.spec }}",
        "a: {{ observed.«own».status }}{{ connections.«queue».password }}",
        "{% set bucket = observed.«bucket» %}",
        "{% if observed.«bucket».status %}{% endif %}",
        "a: {{ observed.«bucket».kind | upper | default('') }}{{ observed.«queue».kind | required('why') }}",
        "a: {{ observed.bucket.kind | default('') }}{% if spec.public %}{{ observed.«bucket».kind }}{% endif %}",
        "{% macro arn() %}{{ observed.«bucket».kind }}{% endmacro %}a: {{ arn() }}",
    ];
    expect("unguarded-read", bodies.map(jinja));
    let bodies = ["a: {{ .observed«.bucket».kind }}", r#"{{ with index .observed «"queue"» }}{{ end }}"#];
    expect("unguarded-read", bodies.map(go));
    let elsewhere = [
        format!("resources:\n{OTHERS}\nstatus: 'url: {{{{ observed.«bucket».kind }}}}'"),
        format!("resources:\n{OTHERS}\nvariables: [{{name: a, value: observed.«bucket».kind}}]"),
        reader("name: a, dependsOn: [queue]", "«bucket»"),
        reader("name: a, when: spec.public", "«bucket»"),
        reader("name: a, when: observed.«queue».spec.fifo", "bucket"),
    ];
    expect("unguarded-read", elsewhere);
}

#[test]
fn it_is_an_error_only_if_every_claim_meets_it() {
    assert!(
        said(&reader("name: a", "bucket"))
            .starts_with("Error: `bucket` does not exist on the first reconcile")
    );
    assert!(said(&reader("name: a, when: spec.public", "bucket")).starts_with("Warning"));
    assert!(said(&reader("name: a, when: false", "bucket")).starts_with("Warning"));
    let late = said(&reader("name: a, dependsOn: [queue]", "bucket"));
    assert!(late.starts_with("Warning: `dependsOn` does not lead to `bucket`"), "{late}");
    assert!(said(&reader("name: a, dependsOn: [queue]", "a")).starts_with("Error"));
}

#[test]
fn a_read_that_is_guarded_is_not() {
    let bodies = [
        "a: {{ observed.bucket.status.atProvider.arn | default(omit) }}",
        "{% if observed.bucket is defined %}a: {{ observed.bucket.kind }}{% endif %}",
        "{% if 'bucket' not in observed %}{% else %}a: {{ observed.bucket.kind }}{% endif %}",
        "{% set ready = isReady(observed.bucket) %}a: {{ observed.bucket.kind if ready }}",
        "a: {{ observed.bucket is defined and observed.bucket.kind }}",
        "{% set bucket = observed.get('bucket') %}{% if bucket %}a: {{ bucket.kind }}{% endif %}",
        "{% set bucket = observed.bucket | default({'kind': ''}) %}a: {{ bucket.kind }}",
        "{% if xr.status.url is defined %}a: {{ observed.bucket.kind }}{% endif %}",
        "{% for name in observed %}a: {{ observed[name].kind }}{% endfor %}",
        "{% for z in spec.zones %}{% if observed.bucket is undefined %}{% continue %}{% endif %}\
         {{ observed.bucket.kind }}{% endfor %}",
    ];
    expect("unguarded-read", bodies.map(jinja));
    let bodies = [
        r#"a: {{ .observed.bucket.kind | default "" }}{{ default "" (index .observed "queue").kind }}"#,
        "{{ if defined .observed.bucket }}a: {{ .observed.bucket.kind }}{{ end }}",
        r#"{{ if and (hasKey .observed "bucket") .observed.bucket.kind }}{{ end }}"#,
        r#"a: {{ dig "bucket" "kind" "" .observed }}"#,
    ];
    expect("unguarded-read", bodies.map(go));
    let flag = "variables: [{name: made, value: observed.bucket is defined}]\n";
    expect(
        "unguarded-read",
        [
            reader("name: a, when: observed.bucket is defined", "bucket"),
            flag.to_owned() + &reader("name: a, when: made", "bucket"),
            reader("name: a, dependsOn: [bucket], ready: observed.a.status", "bucket"),
            reader("name: a, dependsOn: ['b*']", "bucket"),
            reader("name: a, dependsOn: [b]", "bucket") + "\n- {name: b, dependsOn: [bucket], template: ''}",
        ],
    );
}

#[test]
fn repeated_resources_are_waited_for_by_their_pattern() {
    let input = |needs: &str, [open, close]: [&str; 2]| {
        format!(
            "resources:\n- {{name: 'net-{{{{ item }}}}', forEach: spec.zones, template: ''}}\n\
             - {{name: 'route-{{{{ item }}}}', forEach: spec.zones, dependsOn: [{needs}],\n   \
             template: \"a: {{{{ observed[{open}'net-' ~ item{close}] }}}}\"}}"
        )
    };
    expect(
        "unguarded-read",
        [input("'net-{{ item }}'", [""; 2]), input("'net-*'", [""; 2]), input("", ["«", "»"])],
    );
}

#[test]
fn a_dependency_that_nothing_composes_is_reported() {
    expect(
        "unknown-dependency",
        [format!("resources:\n{OTHERS}\n- {{name: a, dependsOn: [«bukcet», 'q*'], template: ''}}")],
    );
}
