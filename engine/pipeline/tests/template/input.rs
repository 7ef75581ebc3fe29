use crate::support::{Step, names, object, status};

#[test]
fn a_resource_name_used_twice_is_an_error() {
    Step::new("resources: [{name: a, template: BODY}, {name: a, template: BODY}]")
        .fails("duplicate-resource", "`a`");
    let repeated = Step::new("resources: [{name: 's-{{ item }}', forEach: spec.zones, template: BODY}]");
    repeated.clone().xr("spec: {zones: [a, a]}").fails("duplicate-resource", "`s-a` is used twice");
    repeated.clone().after(&repeated.run()).fails("duplicate-resource", "an earlier step");
}

#[test]
fn two_entries_may_take_turns_at_one_name() {
    let input = "resources: [{name: a, when: spec.big, template: BODY}, {name: a, when: not spec.big, template: BODY}]";
    assert_eq!(names(&Step::new(input).xr("spec: {big: true}").run()), ["a"]);
}

#[test]
fn when_is_asked_before_the_list_unless_it_reads_the_item() {
    let input = "resources:
  - {name: 'a-{{ item }}', when: spec.extra is defined, forEach: spec.extra, template: BODY}
  - {name: 'b-{{ key }}-{{ index }}', when: item > 1, forEach: {x: 1, z: 2}, template: BODY}";
    assert_eq!(names(&Step::new(input).run()), ["b-z-1"]);
}

#[test]
fn templates_see_short_names_in_both_dialects() {
    for (dialect, dot) in [("Jinja", ""), ("Go", ".")] {
        let paths = [
            "claim.name",
            "environment.tier",
            "values.size",
            "first",
            "request.observed.composite.resource.kind",
        ];
        let seen = paths.map(|path| format!("{{{{ {dot}{path} }}}}")).join(", ");
        let mut step = Step::new(&format!(
            "{{dialect: {dialect}, values: {{size: 3}}, variables: [{{name: first, value: {dot}xr.metadata.name}}], status: 'seen: [{seen}]'}}"
        ))
        .xr("spec: {claimRef: {name: web, namespace: acme}}");
        step.0.context = Some(object("apiextensions.crossplane.io/environment: {tier: gold}"));
        assert_eq!(status(&step.run()), object("seen: [web, gold, 3, shop, XApp]").into(), "{dialect}");
    }
}

#[test]
fn bundled_files_are_found_and_errors_name_them() {
    let input = "resources: [{name: a, file: parts/a.j2}]
files:
  parts/a.j2: '{% import \"../lib.j2\" as lib %}{{ lib.body() }}'
  lib.j2: \"{% macro body() %}\\nkind: {{ spec.knid }}{% endmacro %}\"";
    Step::new(input).fails("template-error", "lib.j2:2:");
    Step::new("resources: [{name: a, file: a.j2}]").fails("template-file", "tenon package");
}

#[test]
fn what_is_malformed_is_named() {
    for (input, code, text) in [
        ("{}", "invalid-input", "nothing to write"),
        ("resources: [{name: a}]", "invalid-input", "either a `template` or a `file`"),
        (
            "resources: [{name: a, dependOn: [], template: BODY}]",
            "invalid-input",
            "did you mean `dependsOn`?",
        ),
        ("resources: [{name: a, forEach: spec.zones, template: BODY}]", "invalid-input", "this same name"),
        ("resources: [{name: a, when: '{{ spec.on }}', template: BODY}]", "invalid-input", "takes no `{{`"),
        ("resources: [{name: a, file: /etc/passwd}]", "invalid-input", "relative"),
        (
            "resources: [{name: a, when: xr.kind, template: BODY}]",
            "template-error",
            "a string, not a boolean",
        ),
        (
            "resources: [{name: 'a{{ item }}', forEach: xr.kind, template: BODY}]",
            "template-error",
            "not a list",
        ),
        (
            "resources: [{name: 'a{{ item }}', forEach: range(5001), template: BODY}]",
            "limit",
            "5000 resources",
        ),
        (
            "resources: [{name: a, template: '{% if false %}a: b{% endif %}'}]",
            "invalid-manifest",
            "give it a `when`",
        ),
        ("resources: [{name: a, template: 'kind: A'}]", "invalid-manifest", "no `apiVersion`"),
        (
            "resources: [{name: a, template: '{apiVersion: v1, kind: A, metadata: {labels: {a: 1}}}'}]",
            "invalid-manifest",
            "quote it",
        ),
        ("status: {id: a}", "invalid-input", "give a template as a string"),
        ("status: '[a]'", "invalid-manifest", "a list, not a map"),
        ("{status: 'a: 1', variables: [{name: spec, value: 1}]}", "invalid-input", "already see"),
        ("conditions: [{type: Ready, status: true, reason: A}]", "invalid-input", "cannot set `Ready`"),
    ] {
        Step::new(input).fails(code, text);
    }
    let most = Step::new("resources: [{name: 'a{{ item }}', forEach: range(5000), template: BODY}]");
    assert_eq!(names(&most.run()).len(), 5000);
}
