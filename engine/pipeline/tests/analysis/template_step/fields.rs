use super::{block, expect, go, jinja, said};

fn for_provider(fields: &str) -> String {
    format!("BUCKET\nspec:\n  forProvider:\n    {}", fields.replace('\n', "\n    "))
}

#[test]
fn written_fields_are_checked_in_every_branch() {
    let bodies = [
        for_provider("«regoin»: {{ spec.region }}"),
        for_provider("{% if spec.public %}\nregion: a\n{% else %}\n«polcy»: b\n{% endif %}\n«tgas»: {}"),
        for_provider("rules:\n{% for zone in spec.zones %}\n- id: {{ zone }}\n  «dyas»: 1\n{% endfor %}"),
        for_provider("{{ «'regoin'» }}: a\n{{ spec.note }}: b\n<<: {{ spec.extra }}"),
        "{% macro rule() %}\n- id: a\n  «dyas»: 1\n{% endmacro %}\n".to_owned()
            + &for_provider("rules:\n  {{ rule() | indent(6) }}"),
        "{% set kind = 'Queue' %}\napiVersion: example.org/v1\nkind: {{ kind }}\nspec: {«fifi»: true}"
            .to_owned(),
        "OBJECT\nspec:\n  forProvider:\n    manifest: {apiVersion: example.org/v1, kind: Queue, «sepc»: {}}"
            .to_owned(),
    ];
    expect("unknown-field", bodies.map(|body| jinja(&body)));
    let named = "{{ define \"r\" }}«regoin»: a{{ end }}".to_owned()
        + &for_provider("{{- include \"r\" . | nindent 4 }}");
    expect(
        "unknown-field",
        [go(&named), go(&for_provider("tags: {{- .spec.tags | toYaml | nindent 6 }}\n«polcy»: a"))],
    );
}

#[test]
fn a_macros_lines_follow_the_line_that_it_is_printed_on() {
    let macros = "{% macro place() %}\n  region: a\n  «polcy»: b\n  rules:\n    - {{ rule() }}\n{% endmacro %}\n\
                  {% macro rule() %}\nid: {{ id() }}-a\n«dyas»: 1\n{% endmacro %}\n\
                  {% macro id() %}\n{{ spec.replicas }}\n{% endmacro %}\n";
    let uses =
        ["{{ place() }}\ntags: {}", "{% set text = place() %}\n{{ text }}", "{{- place() | nindent(2) }}"];
    expect("unknown-field", uses.map(|fields| jinja(&(macros.to_owned() + &for_provider(fields)))));
    let file = format!("files:\n  place.j2: {}\n", block("region: a\n«polcy»: b"));
    expect("unknown-field", [file + &jinja(&for_provider("{% include 'place.j2' %}\n«tgas»: {}"))]);
}

#[test]
fn kinds_and_versions_are_checked() {
    expect("unknown-version", [jinja("apiVersion: «example.org/v0»\nkind: Queue")]);
    expect("missing-schema", [go("apiVersion: example.org/v1\nkind: «queue»")]);
}

#[test]
fn a_printed_value_is_never_yaml() {
    let bodies = [
        for_provider("region: {{ 'a\\nwrong: b' }}\npolicy: {{ spec.note }}"),
        for_provider("policy: |\n  wrong: {{ spec.note }}\n# {{ spec.note }}"),
        "{{ spec.extra }}".to_owned(),
    ];
    expect("unknown-field", bodies.map(|body| jinja(&body)));
    expect("unknown-field", [jinja(&for_provider("{{ «'wrong: b'» | raw }}"))]);
}

#[test]
fn types_are_checked() {
    let fields = [
        "region: {{ «spec.replicas» }}\npolicy: {{ «{'a': spec.note}» }}",
        "region: «no»\npolicy: «1.30» # a comment",
        "tags: {a: «1», b: {{ «spec.public» }}, c: '1'}",
        "tags: {{ «spec.zones» }}\nrules: {{ «spec.tags | default({})» }}",
        "tags:\n«-» a\n- b\nregion: «[»a]",
        "rules:\n- days: {{ «spec.note» }}\n- days: «\"»{{ spec.replicas }}\"\n- days: {{ «spec.replicas» }}0\n- «a»",
        "rules:\n- id: {{ «spec.zones | length» }}\n  days: «|»\n    1",
    ];
    expect("wrong-type", fields.map(|fields| jinja(&for_provider(fields))));
    expect(
        "wrong-type",
        [go(&for_provider("rules: [{id: {{ «.spec.replicas» }}, days: {{ «.spec.replicas | quote» }} }]"))],
    );
    assert_eq!(
        said(&jinja(&for_provider("region: {{ spec.replicas }}"))),
        "Error: in Bucket (example.org/v1), `spec.forProvider.region` takes a string, but this is a number; put it in quotes"
    );
}

#[test]
fn a_type_that_may_be_right_is_not_reported() {
    let fields = [
        "region: \"{{ spec.replicas }}\"\npolicy: v{{ spec.replicas }}\ntags: {{ spec.tags }}",
        "region: {{ spec.replicas | string }}\npolicy: {{ {'a': 1} | tojson }}\ntags: {{ omit }}\nrules:",
        "region: {{ spec.replicas | default('a') }}\npolicy: {{ environment.a }}\ntags: null",
        "region: some words\n  123\npolicy: !!str 1\nrules: []",
        "rules:\n- days: {{ spec.note | int }}\n- days: {{ spec.replicas * 2 }}\n- days: -1\n- days: {{ fail('no') }}",
        "rules:\n- days: {{ 1 if spec.public }}\n- days: {% if spec.public %}1{% else %}2{% endif %}\n- {{ spec.extra }}",
        "{% if spec.replicas is string %}\nregion: {{ spec.replicas }}\n{% endif %}",
        "tags:\n  <<: {{ spec.tags }}\n  <<: [{a: b}]",
        "tags: &tags\n  a: b\nregion: *other",
    ];
    expect("wrong-type", fields.map(|fields| jinja(&for_provider(fields))));
    let fields = "rules:\n{{- range $i, $zone := .spec.zones }}\n- {id: {{ $zone | quote }}, days: {{ $i }} }\n{{- end }}";
    expect("wrong-type", [go(&for_provider(fields))]);
}

#[test]
fn the_status_is_checked_against_the_xrd() {
    let status = |text| format!("status:\n- template: {}", block(text));
    expect("unknown-field", [status("url: a\n{% if spec.public %}\n«ulr»: b\n{% endif %}")]);
    expect("wrong-type", [status("url: {{ «spec.replicas» }}")]);
    expect("unknown-field", ["context: 'kind: Queue'\nconnectionDetails: 'any: 1'"]);
}
