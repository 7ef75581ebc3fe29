use tenon_template::safe::{Dialect, Piece, Role, imports};
use tenon_value::Path;

use crate::Step;

fn with_library(source: &str) -> Step {
    Step::yaml(source)
        .with("lib/names.j2", "{% set prefix = 'acme' %}\nnoise\n{% macro full(part) %}{{ prefix }}-{{ spec.name }}-{{ part }}{% endmacro %}\n{% macro bad() %}{{ spec.nmae }}{% endmacro %}")
        .with("lib/labels.j2", "{% from './names.j2' import full %}\napp: {{ full('app') }}\nzone: {{ zone | default('none') }}")
        .with("base.j2", "kind: {% block kind required %}{% endblock %}\nspec:\n{% block spec %}\n  a: {{ spec.replicas }}\n{% endblock %}\n")
        .with("lib/broken.j2", "a: {{ 1 // 0 }}")
}

#[test]
fn imports_see_the_top_level_names() {
    with_library("{% import 'lib/names.j2' as names %}a: {{ names.full('db') }}\nb: {{ names.prefix }}")
        .gives("{a: acme-shop-db, b: acme}");
    with_library("{% from 'lib/../lib/names.j2' import full as f %}a: {{ f(part=1) | upper }}")
        .gives("a: ACME-SHOP-1");
}

#[test]
fn an_included_file_takes_the_indentation_of_its_tag() {
    with_library("{% set zone = 'a' %}\nlabels:\n  {% include 'lib/labels.j2' %}\n  {% include 'x' ignore missing %}\n  b: 1\n")
        .gives("labels: {app: acme-shop-app, zone: a, b: 1}");
    with_library("- {% include ['x', 'lib/labels.j2'] %}\n- 1")
        .gives("[{app: acme-shop-app, zone: none}, 1]");
}

#[test]
fn templates_extend_others() {
    with_library("{% extends 'base.j2' %}\nnoise {{ 1 }}\n{% block kind %}Pod{% endblock %}\n{% block spec %}\n{{ super() }}\n  b: {{ self.kind() | lower }}\n{% endblock %}")
        .gives("{kind: Pod, spec: {a: 3, b: pod}}");
}

#[test]
fn errors_are_at_the_files_own_lines_and_name_their_callers() {
    for (source, expected) in [
        (
            "{% from 'lib/names.j2' import bad %}{{ bad() }}",
            "at <spec.nmae>: `spec.nmae` is undefined (did you mean `name`?) <- bad()",
        ),
        (
            "{% include 'lib/broken.j2' %}",
            "at <1 // 0>: this divides by zero, or the result is too large <- include 'lib/broken.j2'",
        ),
        (
            "{% import 'lib/names.j2' as n %}{{ n.ful(1) }}",
            "at <n.ful(1)>: there is no macro `ful` in it (did you mean `full`?)",
        ),
        ("{% from 'lib/names.j2' import full %}{{ full(1, 2) }}", "at <full(1, 2)>: too many arguments"),
        ("{% from 'lib/names.j2' import full %}{{ full() }}", "at <part>: `part` is undefined"),
        (
            "{% from 'lib/names.j2' import ful %}{{ ful() }}",
            "at <ful()>: there is no macro or function `ful`",
        ),
        ("{% include spec.secret %}", "at <spec.secret>: there is no such file"),
        ("{% extends 'base.j2' %}", "at <{% extends 'base.j2' %}>: Required block 'kind' not found"),
    ] {
        let report = with_library(source).report();
        assert!(report.starts_with(expected), "{report}");
    }
}

#[test]
fn fields_are_traced_into_macros_and_files() {
    let step = with_library(
        "{% macro m() %}\n  size: {{ spec.replicas }}\n{% endmacro %}\na:\n    {{ m() }}\n    {% include 'lib/labels.j2' %}\n",
    );
    let document = step.session(None, |mut session| session.document(0)).unwrap();
    let located = |field, key| step.source(document.locate(&Path::of(&["a", field]), key).unwrap());
    assert_eq!(
        [located("size", true), located("size", false), located("zone", true)],
        ["size", "spec.replicas", "zone"]
    );
}

#[test]
fn the_files_that_a_piece_names_are_listed() {
    let text = "{% extends '../base.j2' %}{% macro m() %}{% include ['a', 'b'] %}{% endmacro %}{% import name as n %}";
    let listed = |text: &'static str| -> Vec<_> {
        let found =
            imports(Dialect::Jinja, &Piece { role: Role::Yaml, path: "dir/x.j2".into(), text: text.into() });
        found.into_iter().map(|(path, at)| format!("{path} {}", &text[at])).collect()
    };
    assert_eq!(listed(text), ["base.j2 '../base.j2'", "dir/a 'a'", "dir/b 'b'"]);
    assert!(listed("{% include 'a' %}{% if %}").is_empty());
}

#[test]
fn a_printed_path_is_read_in_its_own_scope_and_traced_to_its_includer() {
    let step = |source| {
        Step::yaml(source).with("part.j2", "name: {{ spec.name }}").with("typo.j2", "a: {{ spec.nmae }}")
    };
    step("{% include 'part.j2' %}").gives("name: shop");
    step(
        "{% with spec = {'name': 'inner'} %}\n{% include 'part.j2' %}\n{% endwith %}\nouter: {{ spec.name }}",
    )
    .gives("{name: inner, outer: shop}");
    assert_eq!(
        step("{% include 'typo.j2' %}").report(),
        "at <spec.nmae>: `spec.nmae` is undefined (did you mean `name`?) <- include 'typo.j2'"
    );
}
