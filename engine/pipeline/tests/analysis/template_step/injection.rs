use super::{expect, go, jinja, said};

#[test]
fn a_value_in_json_within_a_string_is_reported() {
    let bodies = [
        "policy: |\n  {\n    \"Statement\": [{\"Resource\": \"arn:{{ «spec.note» }}/*\"}]\n  }",
        "policy: >-\n  [\"{{ «spec.region» }}\"]",
        r#"policy: '{"a": "{{ «spec.note» }}", "b": {{ «spec.zones» }} }'"#,
        r#"policy: "{\"a\":\n\"{{ «spec.note» }}\"}""#,
        r#"argument: --config={"a":"{{ «spec.note» }}"}"#,
        "script: |\n  curl -d '{\"a\": \"{{ «environment.a» }}\"}' {{ spec.note }}",
        r#"policy: '{"a": "{{ «spec.note | tojson» }}"}'"#,
        r#"policy: '{"{{ «spec.note» }}": 1}'"#,
        r#"policy: {{ «'{"a": "' ~ spec.note ~ '"}'» }}"#,
        "policy: |\n  {\"a\": [\n  {% for zone in spec.zones %}\n    \"{{ «zone» }}\"{{ ',' if not loop.last }}\n  {% endfor %}\n  ]}",
        "{% macro p() %}{\"a\": \"{{ «spec.note» }}\"}{% endmacro %}\npolicy: |\n  {{ p() | indent(2) }}",
    ];
    expect("json-interpolation", bodies.map(jinja));
    let bodies = [
        "policy: |\n  {\"a\": \"{{ «.spec.note» }}\"}",
        r#"policy: {{ «printf `{"a": "%s"}` .spec.note» }}"#,
    ];
    expect("json-interpolation", bodies.map(go));
    assert_eq!(
        said(&jinja(r#"policy: '{"a": "{{ spec.note }}"}'"#)),
        "Error: a value is printed into JSON within a string, where a quote in it would change the JSON; \
         build the JSON as a value, and pass that through `tojson`"
    );
}

#[test]
fn json_that_is_built_as_a_value_and_text_that_is_no_json_are_not() {
    let bodies = [
        "policy: {{ {'a': 'arn:' ~ spec.note} | tojson }}",
        "policy: |\n  {{ {'a': spec.note} | tojson }}",
        "policy: |\n  {\"a\": {{ spec.note | tojson }}, \"n\": {{ spec.replicas }}, \"c\": \"{{ 'constant' }}\"}",
        r#"map: {"a": "{{ spec.note }}", "b": ["{{ spec.note }}"]}"#,
        "a: '{\"a\": 1}'\nb: {{ spec.note }}\nc: |\n  {\"a\": \"}\"} {{ spec.note }}",
        "script: |\n  [ \"{{ spec.note }}\" = a ] && { echo \"{{ spec.note }}\"; }",
        "config: |\n  [section]\n  a = \"{{ spec.note }}\"\n  server { name {{ spec.note }}; }",
        "query: up{job=\"{{ spec.note }}\"}\n# {\"a\": \"{{ spec.note }}\"}",
        "{% set policy %}{\"a\": \"{{ spec.note }}\"}{% endset %}policy: {{ policy | fromYaml | tojson }}",
    ];
    expect("json-interpolation", bodies.map(jinja));
    expect(
        "json-interpolation",
        [go("policy: |\n  {\"a\": {{ .spec.note | quote }}, \"b\": {{ toJson .spec.zones }} }")],
    );
}

#[test]
fn a_claims_text_must_not_be_run_or_printed_as_yaml() {
    let bodies = [
        "a: {{ spec.note | «raw» }}",
        "a: {{ ('b: ' ~ spec.users[0].name | lower) | «raw» }}",
        "a: {{ «tpl»(spec.region) }}{{ spec.note | default('x') | «tpl» }}",
        "a: {{ spec.size | raw }}{{ spec.region | raw }}{{ environment.a | raw }}{{ spec.note | tojson | raw }}",
        "a: {{ tpl('{{ spec.note }}') }}{{ environment.a | tpl }}",
    ];
    expect("claim-text-as-code", bodies.map(jinja));
    let bodies =
        ["a: {{ .spec.note | «raw» }}{{ «tpl» .spec.note . }}", r#"a: {{ tpl "{{ . }}" .spec.note }}"#];
    expect("claim-text-as-code", bodies.map(go));
}
