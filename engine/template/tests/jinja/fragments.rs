use tenon_template::safe::Role;
use tenon_value::{Value, map};

use crate::{NAMES, Step, data, give};

#[test]
fn lines_of_tags_leave_the_yaml_intact() {
    give(
        Role::Yaml,
        &[
            ("a:\n  {% for z in spec.zones %}\n  - {{ z }}\n  {% endfor %}\nb: 1", "{a: [a, b, c], b: 1}"),
            ("a: {% if spec.off %}1{% else %}2{% endif %}\nb: 3\n", "{a: 2, b: 3}"),
            ("a:\n  {% if true %}b: 1{% endif %}\n  c: 2\n", "{a: {b: 1, c: 2}}"),
            ("a: 1\n{%- if true %}\nb: 2\n{%- endif %}\nc: 3\n", "{a: 1, b: 2, c: 3}"),
            ("a:\n  {% if true -%}\n  b: 1\n  {% endif -%}\n  c: 2\n", "{a: {b: 1, c: 2}}"),
            (
                "a: |\n  x\n  {# note #}\n  {% if true %} {% set b = 1 %}\n  y\n    {% endif %}\n\n  z\n",
                r#"a: "x\ny\n\nz\n""#,
            ),
            ("a: |\r\n  {% if true %}\r\n  y\r\n  {% endif %}", r#"a: "y\n""#),
            ("a: |\n  {% raw %}\n  {{ b }}\n  {% endraw %}\n", r#"a: "{{ b }}\n""#),
            (
                "a: {{ 1 if false }}\nb: x{{ 1 if false }}\nc: {{ spec.c | default(omit) }}\nd: {{ none }}",
                "{b: x, d: null}",
            ),
            ("{% if false %}\na: 1\n{% endif %}\n", "null"),
        ],
    );
}

#[test]
fn a_fragment_follows_the_line_on_which_it_is_printed() {
    let macros = "{% macro m() %}\n  a: {{ spec.replicas }}\n  b:\n    c: {{ spec.zones }}\n{% endmacro %}\n\
                  {% macro flush() %}\na: 3\nb:\n  c: {{ spec.zones }}\n{% endmacro %}\n";
    let inner = "{a: 3, b: {c: [a, b, c]}}";
    for source in [
        "x:\n    {{ m() }}\nz: 1",
        "x:\n  {{ flush() }}\nz: 1",
        "x:\n{{ m() }}\nz: 1",
        "x:\n{{ m() -}}\nz: 1",
        "x:\n  {{ flush() | indent(2) }}\nz: 1",
        "x:\n{{ flush() | indent(2) }}\nz: 1",
        "x:\n{{ flush() | indent(2, first=true) }}\nz: 1",
        "x: {{ flush() | nindent(2) }}\nz: 1",
        "x: {{ m() | fromYaml }}\nz: 1",
        "x:\n  {{ m() | fromYaml | toYaml | indent(2) }}\nz: 1",
        "{% set y = m() if true else '' %}x:\n      {{ y | default('') }}\nz: 1",
        "x:\n  {% filter trim %}\n  {{ m() }}\n  {% endfilter %}\nz: 1",
    ] {
        Step::yaml(&format!("{macros}{source}")).gives(&format!("{{x: {inner}, z: 1}}"));
    }
    Step::yaml(&format!("{macros}- {{{{ m() }}}}\n- 1")).gives(&format!("[{inner}, 1]"));
}

#[test]
fn blocks_and_callers() {
    give(
        Role::Yaml,
        &[
            ("{% macro m() %}\n  {{ spec.name }}-x\n{% endmacro %}\na: \"{{ m() }}-z\"", "a: shop-x-z"),
            (
                "{% macro m(k) %}\n{{ k }}: 1\n{% endmacro %}\n{% for z in ['a', 'b'] %}{{ m(z) }}{% endfor %}",
                "{a: 1, b: 1}",
            ),
            (
                "{% macro m() %}\nb:\n  {{ caller(1) }}\n{% endmacro %}\na:\n  {% call(k) m() %}\n  c: {{ k }}\n  d: 2\n  {% endcall %}\ne: 3",
                "{a: {b: {c: 1, d: 2}}, e: 3}",
            ),
            (
                "a: |\n  {% filter upper %}\n  x {{ spec.name }}\n  y\n  {% endfilter %}\n  z\n",
                r#"a: "X SHOP\nY\nz\n""#,
            ),
            ("{% set s | upper %}a{{ spec.name }}{% endset %}a: {{ s }}", "a: ASHOP"),
            ("a:\n  {{ 'b: 1\\nc: 2' | raw }}\n", "a: {b: 1, c: 2}"),
            ("{% macro m() %}{% endmacro %}a: {{ m() or 'empty' }}", "a: empty"),
        ],
    );
}

#[test]
fn a_value_stays_a_value_on_every_route() {
    let evil = data(NAMES)["spec"]["evil"].clone();
    let start = "{% macro m(v) %}{{ v }}{% endmacro %}{% set c %}{{ spec.evil }}{% endset %}\
                 {% set ns = namespace(c=c) %}\n";
    for printed in [
        "{{ c }}",
        "\"{{ m(m(c)) }}\"",
        "{{ c ~ '' }}",
        "{{ c + '' }}",
        "{{ c[:] }}",
        "{{ c * 1 }}",
        "{{ [c][0] }}",
        "{{ ns.c }}",
        "{{ c | trim }}",
        "{{ c | string }}",
        "{{ c | list | join }}",
        "{{ '%s' | format(c) }}",
        "{{ c | b64enc | b64dec }}",
        "{{ c | tojson | fromJson }}",
        "{{ {'k': c}.k }}",
        "{{ dict(k=c).k }}",
        "{{ c.replace('?', '') }}",
        "{{ [c] | map('trim') | first }}",
        "{{ spec.evil if c == spec.evil }}",
        "{{ c if c | length == spec.evil | length }}",
        "{% filter replace('?', '') %}{{ c }}{% endfilter %}",
        "{{ tpl('{{ spec.evil }}') }}",
        "|-\n  {{ spec.evil | indent(2) }}",
        "|-\n  {{ m(c) }}",
    ] {
        let value = Step::yaml(&format!("{start}a: {printed}\n")).run();
        assert_eq!(value, Ok(Value::Map(map! { "a" => evil.clone() })), "{printed}");
    }
}

#[test]
fn the_example_of_the_manual() {
    let example = include_str!("../../../../docs/jinja.md").split("```").nth(1).unwrap();
    Step::yaml(example.strip_prefix("jinja\n").unwrap()).gives(
        "{metadata: {labels: {app: shop, role: database}}, spec: {size: 20, zones: [eu-1a, eu-1b, eu-1c]}}",
    );
}
