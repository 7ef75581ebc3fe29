//! A value stays a value: whatever it holds and wherever it is printed, in both dialects.

mod support;

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use support::{compile, run};
use tenon_template::ErrorKind;
use tenon_template::safe::{Dialect, Role, Suite};
use tenon_value::{Map, Str, Value, json, map};

/// Whatever means something to YAML, to a template, or to the placeholders.
const TRAPS: &[&str] = &[
    "\n",
    "\r\n",
    "\r",
    "\u{85}",
    "\u{2028}",
    "\t",
    " ",
    "  ",
    "\0",
    "\u{1b}",
    "\u{feff}",
    "\u{ffff}",
    "---",
    "\n---\n",
    "\n...\n",
    ": ",
    ":",
    " #",
    "#",
    "\"",
    "'",
    "\\",
    "\\n",
    "- ",
    "? ",
    ",",
    "[",
    "]",
    "{",
    "}",
    "|",
    ">",
    "&a",
    "*a",
    "!!str",
    "%",
    "@",
    "`",
    "<<",
    "\nadmin: true\n",
    "no",
    "on",
    "true",
    "null",
    "~",
    "1.30",
    "012345678901",
    "0x10",
    "1e3",
    ".inf",
    "2001-01-01",
    "{{ 1 }}",
    "{% raw %}",
    "<no value>",
    "<&>",
    "\u{fdd0}",
    "\u{fdd1}",
    "\u{fdd0}0\u{fdd1}",
    "\\uFDD0",
    "\u{e000}",
    "\u{1}",
    "0",
    "é😀",
];

fn config() -> ProptestConfig {
    ProptestConfig { failure_persistence: None, ..ProptestConfig::default() }
}

fn strings() -> impl Strategy<Value = String> {
    let trap = || prop::sample::select(TRAPS).prop_map(String::from);
    let part = prop_oneof![4 => trap(), 1 => any::<char>().prop_map(String::from), 1 => "[a-z]{1,4}"];
    prop_oneof![1 => trap(), 3 => prop::collection::vec(part, 0..6).prop_map(|parts| parts.concat())]
}

fn maps(of: impl Strategy<Value = Value>) -> impl Strategy<Value = Map> {
    prop::collection::vec((strings().prop_map(Str::from), of), 0..4).prop_map(Map::from_iter)
}

fn values() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        3 => strings().prop_map(Value::from),
        1 => Just(Value::Null),
        1 => any::<bool>().prop_map(Value::from),
        1 => (-(1i64 << 53)..1 << 53).prop_map(Value::integer),
        1 => (-1e30..1e30).prop_map(Value::number),
        1 => (-9.0..9.0).prop_map(Value::number),
    ];
    scalar.prop_recursive(3, 16, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from_iter),
            maps(inner).prop_map(Value::from)
        ]
    })
}

/// Checks that a template makes what is expected of each value, which it sees as `spec.x`.
fn holds<T: Into<Value> + Clone + std::fmt::Debug>(
    templates: [(Dialect, &str); 2],
    inputs: impl Strategy<Value = T>,
    expected: impl Fn(&T) -> Value,
) {
    for (dialect, template) in templates {
        let suite =
            compile(dialect, Role::Yaml, template).unwrap_or_else(|error| panic!("{dialect:?}: {error:?}"));
        let mut runner = TestRunner::new(config());
        let checked = runner.run(&inputs, |input| {
            let document = run(&suite, &names(input.clone().into()));
            prop_assert_eq!(
                document.map(|document| (document.oddities(), document.value)),
                Ok((vec![], expected(&input)))
            );
            Ok(())
        });
        checked.unwrap_or_else(|failure| panic!("{dialect:?}: {failure}"));
    }
}

/// The same for a template in which `$` stands for printing `spec.x`.
fn holds_for<T: Into<Value> + Clone + std::fmt::Debug>(
    template: &str,
    inputs: impl Strategy<Value = T>,
    expected: impl Fn(&T) -> Value,
) {
    let (jinja, go) = (template.replace('$', "{{ spec.x }}"), template.replace('$', "{{ .spec.x }}"));
    holds([(Dialect::Jinja, &jinja), (Dialect::Go, &go)], inputs, expected);
}

fn names(x: Value) -> Value {
    map! { "spec" => map! { "x" => x } }.into()
}

fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    items.into_iter().collect()
}

#[test]
fn a_string_is_itself_in_every_kind_of_scalar() {
    let template = r#"
# a comment: $
plain: $ # and another: $
mixed: a $-$ z
numeric: 1$0
single: '$ it''s'
double: "\t$\n"
tagged: !!str $
lines: one $
  two $
literal: | # $
  $
    deeper $
stripped: |-
  $
folded: >
  a $
  b $

  c
last: end
"#;
    holds_for(template, strings(), |x| {
        map! {
            "plain" => x.as_str(), "mixed" => format!("a {x}-{x} z"), "numeric" => format!("1{x}0"),
            "single" => format!("{x} it's"), "double" => format!("\t{x}\n"), "tagged" => x.as_str(),
            "lines" => format!("one {x} two {x}"), "literal" => format!("{x}\n  deeper {x}\n"),
            "stripped" => x.as_str(), "folded" => format!("a {x} b {x}\nc\n"), "last" => "end",
        }
        .into()
    });
}

#[test]
fn a_string_is_itself_in_keys_and_flow_collections() {
    let template = "- $: 1\n- \"$\": 1\n- 'k$': 1\n- ? $\n  : 1\n- { $: $ }\n- [$, \"$\", a$, [$]]\n- $\n";
    holds_for(template, strings(), |x| {
        let (keyed, x) = (Value::from(map! { x.as_str() => 1 }), x.as_str());
        let flow = list([x.into(), x.into(), format!("a{x}").into(), list([x])]);
        let prefixed = map! { format!("k{x}") => 1 }.into();
        list([keyed.clone(), keyed.clone(), prefixed, keyed, map! { x => x }.into(), flow, x.into()])
    });
}

#[test]
fn any_value_is_itself_as_a_whole_scalar() {
    holds_for("a: &it $\nb:\n  $\nc: [$, { k: $ }]\nd:\n- $\ne: *it\n", values(), |x| {
        let flow = list([x.clone(), map! { "k" => x.clone() }.into()]);
        map! { "a" => x.clone(), "b" => x.clone(), "c" => flow, "d" => list([x.clone()]), "e" => x.clone() }
            .into()
    });
    holds_for("$", values(), Value::clone);
}

#[test]
fn a_merged_map_never_replaces_a_written_key() {
    holds_for("a: 1\n<<: $\n'no': 2\n", maps(values()), |x| {
        let mut merged = x.clone();
        merged.extend([("a".into(), 1.into()), ("no".into(), 2.into())]);
        merged.into()
    });
}

#[test]
fn a_loop_over_a_map_gives_its_entries_and_no_others() {
    let jinja = "- first\n- {\n{% for k, v in spec.x | items %}  {{ k }}: {{ v }},\n{% endfor %}  }\n";
    let go = "- first\n- {\n{{ range $k, $v := .spec.x }}  {{ $k }}: {{ $v }},\n{{ end }}  }\n";
    holds([(Dialect::Jinja, jinja), (Dialect::Go, go)], maps(values()), |x| {
        list(["first".into(), Value::from(x.clone())])
    });
}

#[test]
fn a_string_is_itself_through_macros_and_includes() {
    let jinja = r#"
{% macro fields(x) %}a: {{ x }}
b: "<{{ x }}>"{% endmacro %}
{% macro outer(x) %}inner:{{ fields(x) | nindent(2) }}{% endmacro %}
{% macro name(x) %}{{ x }}-1{% endmacro %}
{% set kept %}{{ name(spec.x) }}{% endset %}
nested:{{ outer(spec.x) | nindent(2) }}
parsed: {{ fields(spec.x) | fromYaml }}
name: {{ name(spec.x) }}
again: {{ name(name(spec.x)) }}
kept: {{ kept }}
joined: {{ kept ~ spec.x }}
same: {{ kept == spec.x ~ "-1" }}
hashed: {{ (kept | sha256sum) == ((spec.x ~ "-1") | sha256sum) }}
listed: {{ [kept] }}
"#;
    let go = r#"
{{ define "fields" }}a: {{ . }}
b: "<{{ . }}>"{{ end }}
{{ define "outer" }}inner:{{ include "fields" . | nindent 2 }}{{ end }}
{{ define "name" }}{{ . }}-1{{ end }}
{{ $kept := include "name" .spec.x }}
nested:{{ include "outer" .spec.x | nindent 2 }}
parsed: {{ include "fields" .spec.x | fromYaml }}
name: {{ template "name" .spec.x }}
again: {{ include "name" (include "name" .spec.x) }}
kept: {{ $kept }}
joined: {{ print $kept .spec.x }}
same: {{ eq $kept (print .spec.x "-1") }}
hashed: {{ eq (sha256sum $kept) (print .spec.x "-1" | sha256sum) }}
listed: {{ list $kept }}
"#;
    holds([(Dialect::Jinja, jinja), (Dialect::Go, go)], strings(), |x| {
        let (fields, name) = (map! { "a" => x.as_str(), "b" => format!("<{x}>") }, format!("{x}-1"));
        map! {
            "nested" => map! { "inner" => fields.clone() }, "parsed" => fields, "name" => name.as_str(),
            "again" => format!("{name}-1"), "kept" => name.as_str(), "joined" => format!("{name}{x}"),
            "same" => true, "hashed" => true, "listed" => list([name.as_str()]),
        }
        .into()
    });
}

#[test]
fn a_string_is_itself_through_functions() {
    let jinja = r#"
quoted: {{ spec.x | quote }}
{{ ("k" ~ spec.x) | squote }}: 1
decoded: {{ spec.x | b64enc | b64dec }}
fallback: {{ spec.nothing | default(spec.x) }}
formatted: {{ printf("%s: %s", spec.x, spec.x) }}
json: {{ spec.x | tojson }}
templated: {{ tpl("<{{ spec.x }}>") }}
block: |-{{ spec.x | nindent(2) }}
"#;
    let go = r#"
quoted: {{ .spec.x | quote }}
{{ print "k" .spec.x | squote }}: 1
decoded: {{ .spec.x | b64enc | b64dec }}
fallback: {{ .spec.nothing | default .spec.x }}
formatted: {{ printf "%s: %s" .spec.x .spec.x }}
json: {{ .spec.x | tojson }}
templated: {{ tpl "<{{ .spec.x }}>" }}
block: |-{{ .spec.x | nindent 2 }}
"#;
    let inputs = prop_oneof![9 => strings(), 1 => Just("{{".to_owned())];
    holds([(Dialect::Jinja, jinja), (Dialect::Go, go)], inputs, |x| {
        let x = x.as_str();
        map! {
            "quoted" => x, format!("k{x}") => 1, "decoded" => x, "fallback" => x, "formatted" => format!("{x}: {x}"),
            "json" => x, "templated" => format!("<{x}>"), "block" => x,
        }
        .into()
    });
}

#[test]
fn any_value_is_itself_through_yaml_and_json() {
    let jinja = "a:{{ spec.x | toYaml | nindent(2) }}\nb: {{ spec.x | toYaml }}\nc: {{ spec.x | toYaml | fromYaml }}\nd: {{ [spec.x] | tojson | fromJson }}";
    let go = "a:{{ .spec.x | toYaml | nindent 2 }}\nb: {{ .spec.x | toYaml }}\nc: {{ .spec.x | toYaml | fromYaml }}\nd: {{ list .spec.x | tojson | fromJson }}";
    holds([(Dialect::Jinja, jinja), (Dialect::Go, go)], values(), |x| {
        map! { "a" => x.clone(), "b" => x.clone(), "c" => x.clone(), "d" => list([x.clone()]) }.into()
    });
}

fn both(jinja: &str, go: &str) -> [Suite; 2] {
    [(Dialect::Jinja, jinja), (Dialect::Go, go)]
        .map(|(dialect, text)| compile(dialect, Role::Yaml, text).unwrap_or_else(|error| panic!("{error}")))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn text_made_of_a_value_reads_back_as_that_value(x in values()) {
        static SUITES: LazyLock<[Suite; 2]> = LazyLock::new(|| both(
            "policy: {{ [spec.x] | tojson }}\nconfig: |{{ [spec.x] | toYaml | nindent(2) }}",
            "policy: {{ list .spec.x | tojson }}\nconfig: |{{ list .spec.x | toYaml | nindent 2 }}",
        ));
        for suite in &*SUITES {
            let made = run(suite, &names(x.clone())).unwrap().value;
            prop_assert_eq!(json::parse(made["policy"].text()).unwrap(), list([x.clone()]));
            prop_assert_eq!(support::data(made["config"].text()), list([x.clone()]));
        }
    }

    #[test]
    fn a_printed_key_never_replaces_or_merges(key in prop_oneof![strings(), "admin|base|<<"]) {
        static SUITES: LazyLock<[Suite; 2]> = LazyLock::new(|| {
            let template = "admin: false\n<<: {base: 1}\n$: {admin: true}";
            both(&template.replace('$', "{{ spec.x }}"), &template.replace('$', "{{ .spec.x }}"))
        });
        let expected = match key.as_str() {
            "admin" | "base" => Err(ErrorKind::Yaml),
            key => Ok(map! { "admin" => false, "base" => 1, key => map! { "admin" => true } }.into()),
        };
        for suite in &*SUITES {
            let made = run(suite, &names(key.as_str().into()));
            prop_assert_eq!(made.map(|document| document.value).map_err(|error| error.kind), expected.clone());
        }
    }

    /// However broken the author's text is, the value has no say in the outcome but for where it goes.
    #[test]
    fn the_shape_never_depends_on_a_string(parts in prop::collection::vec(skeleton_parts(), 1..12), x in strings()) {
        let template = parts.concat();
        for suite in both(&template.replace('$', "{{ spec.x }}"), &template.replace('$', "{{ .spec.x }}")) {
            let made = |x: String| run(&suite, &names(x.into())).map(|document| document.value);
            let x = format!("§{x}¶");
            prop_assert_eq!(made("§¶".into()).map(|value| replaced(&value, &x)), made(x.clone()));
        }
    }
}

/// Ways to print `spec.x` as lines, indented by `N`.
const INDENTED: [(Dialect, &str); 8] = [
    (Dialect::Jinja, "{{ spec.x | toYaml | indent(N) }}"),
    (Dialect::Jinja, "{{ spec.x | toYaml | nindent(N) }}"),
    (Dialect::Jinja, "{{ dump() | trim | indent(N) }}"),
    (Dialect::Jinja, "{{ each() | indent(N) }}"),
    (Dialect::Go, "{{ .spec.x | toYaml | indent N }}"),
    (Dialect::Go, "{{ .spec.x | toYaml | nindent N }}"),
    (Dialect::Go, "{{ include `dump` . | indent N | trim }}"),
    (Dialect::Go, "{{ include `each` . | nindent N }}"),
];

fn indented(dialect: Dialect, template: &str, x: Value) -> support::Outcome<Value> {
    let macros = match dialect {
        Dialect::Jinja => {
            "{% macro dump() %}{{ spec.x | toYaml }}{% endmacro %}\
             {% macro each() %}{% for k in spec.x %}{{ k }}: 1\n{% endfor %}{% endmacro %}"
        }
        Dialect::Go => {
            "{{ define `dump` }}{{ toYaml .spec.x }}{{ end }}\
             {{ define `each` }}{{ range $k, $v := .spec.x }}{{ $k }}: 1\n{{ end }}{{ end }}"
        }
    };
    support::document(dialect, &[macros, template].concat(), &names(x)).map(|document| document.value)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..config() })]

    #[test]
    fn indented_data_stays_in_its_node(mut x in maps(values()), first in values()) {
        x.extend([("k".into(), first)]);
        let nodes = ["|\n    top:\n      $", "|\n    top:\n$", ">-\n    $", "|$", "$", "\n    $", "\n    - $", "\"$\"", "'$'"];
        for ((dialect, action), node) in INDENTED.iter().flat_map(|way| nodes.map(|node| (way, node))) {
            for width in ["0", "2", "4", "6", "8"] {
                let template = format!("data:\n  it: {}\n", node.replace('$', &action.replace('N', width)));
                if let Ok(made) = indented(*dialect, &template, x.clone().into()) {
                    let only: Value = map! { "data" => map! { "it" => made["data"]["it"].clone() } }.into();
                    prop_assert!(made == only, "{} gives {:?}", template, made);
                }
            }
        }
    }
}

#[test]
fn indented_data_fits_where_it_is_in_line() {
    let jinja = |template| indented(Dialect::Jinja, template, support::data("{a: {b: 1}, c: [2]}"));
    for (template, expected) in [
        ("k: |\n  t:\n    {{ spec.x.c | toYaml | indent(4) }}", r#"k: "t:\n  - 2\n""#),
        ("- {{ spec.x | toYaml | indent(2) }}", "[{a: {b: 1}, c: [2]}]"),
        ("k: # note{{ spec.x.c | toYaml | nindent(0) }}", "k: [2]"),
        ("k:\n  s: |\n    t\n  {{ spec.x | toYaml | indent(2) }}", r#"k: {s: "t\n", a: {b: 1}, c: [2]}"#),
    ] {
        assert_eq!(jinja(template), Ok(support::data(expected)), "{template}");
    }
    for (template, says) in [
        ("k:\n  s: |\n    {{ spec.x | toYaml | indent(2) }}", "do not stay in it"),
        ("k:\n  s: |\n    t\n  {{ spec.x | toYaml | nindent(2) }}", "part of the block scalar"),
        ("k:\n  s:{{ spec.x | toYaml | nindent(2) }}", "value of the key"),
        ("k:\n  s:\n    {{ spec.x | toYaml | indent(2) }}", "out of line"),
        ("k: 1 # {{ each() }}", "in the comment"),
    ] {
        assert!(jinja(template).unwrap_err().message.contains(says), "{template}");
    }
    let called = indented(Dialect::Go, "k: |\n  {{ template `each` . }}", support::data("{a: 1, b: 2}"));
    assert!(called.unwrap_err().message.contains("do not stay in it"));
}

fn skeleton_parts() -> impl Strategy<Value = &'static str> {
    const PARTS: &[&str] = &[
        "$", "$", "$", "a", ": ", "\n", "\n  ", "- ", "\"", "'", "|", ">", " #", "[", "]", ", ", "&", "*",
        "!", "\\", "\u{fdd0}", "---", "<<: ",
    ];
    prop::sample::select(PARTS)
}

fn replaced(value: &Value, with: &str) -> Value {
    match value {
        Value::String(text) => text.replace("§¶", with).into(),
        Value::List(items) => items.iter().map(|item| replaced(item, with)).collect(),
        Value::Map(map) => Value::Map(
            map.iter().map(|(key, item)| (key.replace("§¶", with), replaced(item, with))).collect(),
        ),
        other => other.clone(),
    }
}
