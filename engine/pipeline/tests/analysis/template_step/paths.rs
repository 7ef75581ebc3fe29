use super::{block, expect, go, jinja, said};

#[test]
fn reads_are_checked_against_the_xrd_in_every_branch() {
    let bodies = [
        "a: {{ spec.«regoin» }}",
        "a: {{ spec[«'regoin'»] }}",
        "a: {{ xr.metadata.«nmae» }}{{ claim.«nmae» }}{{ request.«obsrved» }}",
        "a: {{ spec.«regoin» | default('x') }}",
        "{% if spec.public %}a: 1{% elif spec.«sise» is defined %}a: 2{% else %}a: {{ spec.note.«b» }}{% endif %}",
        "{% if false %}a: {{ spec.«regoin» }}{% endif %}",
        "a: {{ 1 if «'regoin'» in spec else spec.get(«'sise'») }}",
        "a: {{ spec.users[0].«nmae» }}{{ spec.databases.any.«engin» }}",
    ];
    expect("unknown-path", bodies.map(jinja));
    let bodies = [
        "a: {{ .spec«.regoin» }}",
        "{{ range .spec.users }}a: {{ «.nmae» }}{{ $.spec«.regoin» | default 1 }}{{ end }}",
        r#"{{ if hasKey .spec «"regoin"» }}{{ end }}"#,
    ];
    expect("unknown-path", bodies.map(go));
    let lost = said(&go("{{ range .spec.users }}{{ .spec.note }}{{ end }}"));
    assert!(lost.ends_with("within `range` and `with`, write `$.spec`"), "{lost}");
    let said = said(&jinja("a: {{ spec.regoin }}"));
    assert_eq!(said, "Error: XApp (example.org/v1) has no field `spec.regoin`; did you mean `region`?");
}

#[test]
fn values_are_followed_through_jinjas_statements_and_filters() {
    let bodies = [
        "{% set net = spec.network %}a: {{ net.«cdir» }}",
        "{% with net = spec.network | default({}) %}a: {{ net.«cdir» }}{% endwith %}",
        "{% for user in spec.users %}a: {{ user.«nmae» }}{{ loop.index }}{% endfor %}",
        "{% for name, db in spec.databases | items %}a: {{ db.«engin» }}{% endfor %}",
        "{% for name, db in spec.databases.items() %}a: {{ db.«engin» }}{% endfor %}",
        "{% for name in spec.databases %}a: {{ spec.databases[name].«engin» }}{% endfor %}",
        "{% for a, b in [(1, spec.network)] %}a: {{ b.«cdir» }}{% endfor %}",
        "a: {{ spec.users | selectattr(«'rol'») | map(attribute=«'nmae'») | list }}",
        "a: {{ (spec.users | sort(attribute='name') | first).«nmae» }}{{ spec.users[1:][0].«rol» }}",
        "{% macro cidr(of, or=spec.network) %}{{ of.«cdir» }}{{ or.«cdir» }}{% endmacro %}a: {{ cidr(spec.network) }}",
        "{% macro each() %}{{ caller(spec.network) }}{% endmacro %}{% call(n) each() %}a: {{ n.«cdir» }}{% endcall %}",
        "{% set ns = namespace(net=none) %}{% for _ in spec.zones %}{% set ns.net = spec.network %}{% endfor %}\n\
         a: {{ ns.net.«cdir» }}",
        "a: {{ (spec.network | required('why')).«cdir» }}{{ {'n': spec.network}.n.«cdir» }}",
    ];
    expect("unknown-path", bodies.map(jinja));
}

#[test]
fn what_may_be_there_is_not_reported() {
    let bodies = [
        "a: {{ spec.extra.any }}{{ spec.tags.any }}{{ environment.any.more }}{{ context.any }}",
        "{% set it = spec.network if spec.public else spec.users[0] %}a: {{ it.name }}",
        "{% set it = spec.network %}{% if spec.public %}{% set it = spec.users[0] %}{% endif %}a: {{ it.name }}",
        "{% if spec.public %}{% set spec = {'other': 1} %}{% endif %}a: {{ spec.other }}{{ spec.note }}",
        "{% for spec in spec.users %}a: {{ spec.role }}{% endfor %}{{ spec.note }}",
        "{% macro m(v, mode) %}{% if mode == 'user' %}{{ v.name }}{% endif %}{% endmacro %}a: {{ m(spec.network, 'net') }}",
        "a: {{ spec.note[0] }}{{ spec.note.upper() }}{{ (spec.note | fromYaml).any }}",
        "{% set ns = namespace(last=spec.network) %}{% for u in spec.users %}{{ ns.last.name | default('') }}\
         {% set ns.last = u %}{% endfor %}",
        "{% macro unused() %}{{ spec.ofAnotherXrd }}{% endmacro %}",
    ];
    expect("unknown-path", bodies.map(jinja));
}

#[test]
fn files_are_followed_into_each_other() {
    let files = format!(
        "files:\n  lib/net.j2: {}\n  lib/more.j2: {}\n  part.j2: {}\n",
        block(
            "{% from 'more.j2' import user %}{% macro cidr(net) %}{{ net.«cdir» }}{{ user() }}{% endmacro %}"
        ),
        block("{% macro user() %}{{ spec.«usres» }}{% endmacro %}"),
        block("b: {{ own.«nmae» }}"),
    );
    let body = "{% import 'lib/net.j2' as net %}{% set own = spec.users[0] %}\n\
                a: {{ net.cidr(spec.network) }}\n{% include 'part.j2' %}";
    let library = format!(
        "libraries: [a.tpl]\nfiles:\n  a.tpl: {}\n",
        block(r#"{{ define "n" }}{{ «.cdir» }}{{ end }}"#)
    );
    expect("unknown-path", [files + &jinja(body), library + &go(r#"a: {{ include "n" .spec.network }}"#)]);
}

#[test]
fn items_variables_lookups_and_values_have_the_shapes_of_what_they_come_from() {
    expect(
        "unknown-path",
        [
            "resources: [{name: 'u-{{ item.«nmae» }}', forEach: spec.users, when: item.«rol», template: '{{ item.«x» }}'}]",
            "dialect: Go\nresources: [{name: 'd-{{ .key }}', forEach: .spec.databases, template: '{{ .item«.engin» }}'}]",
            "resources: [{name: 'a-{{ item.a }}', forEach: [{a: x}], template: '{{ item.«m» }}'}]",
            "variables: [{name: a, value: spec.network}, {name: b, value: a}]\nstatus: 'url: {{ b.«cdir» }}'",
            "values: {sizes: {small: {cpu: 1}}}\nstatus: 'url: a{{ values.sizes[spec.size].«cpus» }}'",
            "lookups:\n- {name: one, apiVersion: example.org/v1, kind: Queue, matchName: '{{ spec.«nmae» }}'}\n\
             - {name: all, apiVersion: example.org/v1, kind: Queue, matchLabels: {a: b}}\n\
             context: '{a: {{ lookups.one.status.«dept» }}, b: {{ lookups.all[0].spec.«fifi» }} }'",
            "resources: [{name: q, template: '{apiVersion: example.org/v1, kind: Queue}', ready: resource.status.«dept»}]",
            "events: [{type: Normal, message: '{{ spec.«a» }}', when: spec.«b»}]\n\
             conditions: [{type: T, status: spec.«c», reason: '{{ spec.«d» }}'}]",
        ],
    );
}

#[test]
fn observed_resources_have_the_schemas_of_their_kinds() {
    expect("unknown-path", [jinja("a: {{ observed.bucket.status.atProvider.«anr» | default('') }}")]);
    expect("unknown-path", [go("a: {{ .observed.queue«.resource».status | default 1 }}")]);
    expect("unknown-resource", [jinja("a: {{ observed.«bukcet».status }}{{ connections.«qeueu».key }}")]);
    let repeated = "resources: [{name: 'q-{{ item }}', forEach: spec.zones, template: '{apiVersion: example.org/v1, kind: Queue}'}]";
    expect(
        "unknown-path",
        [format!("{repeated}\ncontext: \"a: {{{{ observed['q-' ~ spec.note].spec.«fifi» is defined }}}}\"")],
    );
    expect(
        "unknown-resource",
        [format!("{repeated}\ncontext: \"a: {{{{ observed[«'p-' ~ spec.note»] is defined }}}}\"")],
    );
}
