use tenon_template::safe::Role;

use crate::{Step, fail};

#[test]
fn an_undefined_value_is_named_as_it_is_written() {
    fail(
        Role::Expression,
        &[
            ("spec.tgas.team", "at <spec.tgas>: `spec.tgas` is undefined (did you mean `tags`?)"),
            ("sepc.name", "at <sepc>: `sepc` is undefined (did you mean `spec`?)"),
            (
                "spec.tags['taem']",
                "at <spec.tags['taem']>: `spec.tags['taem']` is undefined (did you mean `team`?)",
            ),
            (
                "spec.tags[spec.secret]",
                "at <spec.tags[spec.secret]>: `spec.tags[spec.secret]` is undefined (if it is optional",
            ),
            ("spec.zones[3]", "at <spec.zones[3]>: `spec.zones[3]` is undefined: the list has no such item"),
            ("spec.unset.a", "at <spec.unset.a>: `spec.unset.a` is undefined: `spec.unset` is null"),
            (
                "spec.tags.cost-center",
                "at <spec.tags.cost>: `spec.tags.cost` is undefined (a key with `-`, `.` or `/` goes in brackets: `[\"cost-center\"]`)",
            ),
            (
                "(spec.users | first).nmae",
                "at <(spec.users | first).nmae>: `(spec.users | first).nmae` is undefined (did you mean `name`?)",
            ),
            (
                "spec.tags.keys",
                "at <spec.tags.keys>: `spec.tags.keys` is undefined (to call the method, write `keys()`)",
            ),
            ("now", "at <now>: `now` is undefined (to call the function, write `now()`"),
            ("[] | first", "at <first>: `first` finds nothing"),
            ("spec.a.b | required('say where')", "at <required('say where')>: say where"),
        ],
    );
}

#[test]
fn an_undefined_value_slips_in_nowhere() {
    for source in [
        "{{ [spec.x] }}",
        "{{ {'a': spec.x} | length }}",
        "{% set a = spec.x %}",
        "{% if spec.x %}{% endif %}",
        "{% for a in spec.x %}{% endfor %}",
        "{% for a in [1] if spec.x %}{% endfor %}",
        "{{ spec.x == 1 }}",
        "{{ spec.x | tojson }}",
        "{{ spec.x is none }}",
        "{{ spec.x or 1 }}",
        "{{ not spec.x }}",
        "{{ b64enc(spec.x) }}",
        "{% macro m(a) %}{% endmacro %}{{ m(spec.x) }}",
        "{{ namespace(a=spec.x).b | default(1) }}",
        "{{ spec.x | upper | default(1) }}",
        "{{ spec.y | default(spec.x) }}",
        "{{ spec.tags[spec.x] | default(1) }}",
        "{{ (spec.x if true else 1) | default(1) }}",
        "{{ (spec.x ~ 'a') is defined }}",
        "{{ spec.x.get('a') }}",
        "{{ spec.zones[spec.x:] }}",
        "{% with a = spec.x %}{% endwith %}",
        "{{ required(spec.x, 1) }}",
    ] {
        let report = Step::yaml(source).report();
        assert!(report.starts_with("at <spec.x>: `spec.x` is undefined"), "{source}: {report}");
    }
    for filter in [
        "map(attribute='age')",
        "selectattr('age')",
        "rejectattr('age', 'eq', 1)",
        "sort(attribute='age')",
        "sum('age')",
        "max(attribute='age')",
        "unique(attribute='age')",
        "groupby('age')",
        "join(',', 'age')",
    ] {
        let report = Step::of(Role::Expression, &format!("spec.users | {filter}")).report();
        assert!(
            report.starts_with(&format!("at <{filter}>")) && report.contains("`age` is undefined in item 1"),
            "{report}"
        );
    }
}

#[test]
fn wrong_values_are_refused_without_quoting_them() {
    fail(
        Role::Expression,
        &[
            ("spec.secret + 1", "at <spec.secret + 1>: `+` does not work with a string and a number"),
            ("(1 + 2) * spec.tags", "at <(1 + 2) * spec.tags>: `*` does not work with a number and a map"),
            ("spec.secret - 1", "at <spec.secret>: `-` takes numbers, but this is a string"),
            ("not (spec.secret > 5)", "at <spec.secret > 5>: `>` does not work with a string and a number"),
            ("1 + spec.replicas % 0", "at <spec.replicas % 0>: this divides by zero"),
            ("9223372036854775807 + 1", "at <9223372036854775807 + 1>: the result is too large"),
            ("'a' ~ spec.zones", "at <'a' ~ spec.zones>: a list cannot be part of a text"),
            ("spec.unset | upper", "at <upper>: `upper`: null cannot be part of a text"),
            ("spec.secret | int", "at <int>: `int`: the text is not a number"),
            ("spec.secret | format(1, 2)", "at <format(1, 2)>: `format`: the pattern does not fit"),
            ("spec.zones | map(spec.secret)", "at <map(spec.secret)>: there is no filter `…`"),
            (
                "spec.users | map(attribute=spec.secret)",
                "at <map(attribute=spec.secret)>: `map`: item 0 does not have",
            ),
            (
                "spec.zones | sort(**{spec.secret: 1})",
                "at <sort(**{spec.secret: 1})>: `sort`: it has no argument of that name",
            ),
            ("spec.unset[1:]", "at <spec.unset>: only a list or a string can be sliced, but this is null"),
            ("spec.secret is odd", "at <spec.secret is odd>: `odd` takes numbers"),
            ("spec.zones[::0]", "at <spec.zones[::0]>: cannot slice"),
            ("1 in spec.unset", "at <1 in spec.unset>: `in` looks into a list, map or string, not null"),
            (
                "spec.zones.append(1)",
                "at <spec.zones.append(1)>: a list has no method `append` (lists and maps never change",
            ),
            (
                "spec.name.startwith('a')",
                "at <spec.name.startwith('a')>: a string has no method `startwith` (did you mean `startswith`?)",
            ),
            ("spec()", "at <spec()>: a map cannot be called"),
            (
                "[namespace()]",
                "at <[namespace()]>: a namespace, a loop or an imported file cannot be used as a value",
            ),
            ("spec.code | tpl", "at <tpl>: `tpl`: this text holds a string of the XR"),
            (
                "tpl('{{ ' ~ spec.secret ~ ' }}')",
                "at <tpl('{{ ' ~ spec.secret ~ ' }}')>: `tpl`: only a whole string",
            ),
            ("tpl('{{ a }}')", "at <tpl('{{ a }}')>: in the text given to `tpl`: `a` is undefined"),
        ],
    );
    fail(
        Role::Yaml,
        &[
            (
                "{% for a in spec.secret %}{% endfor %}",
                "at <spec.secret>: a loop goes through a list or a map, but this is a string",
            ),
            ("{% for a, b in spec.zones %}{% endfor %}", "at <spec.zones>: value is not iterable"),
            ("{% set a, b = spec.zones %}", "at <set a, b = spec.zones>: sequence of wrong length"),
            ("{% set spec.a = 1 %}", "at <set spec.a = 1>: can only assign to namespaces"),
            (
                "{% for a in [1] %}{{ loop.cycle() }}{% endfor %}",
                "at <loop.cycle()>: `cycle` takes one or more values",
            ),
            (
                "{% macro m() %}{% endmacro %}a: {{ m }}",
                "at <m>: a macro cannot be used as a value here (to call it, add `()`)",
            ),
            (
                "{% macro name() %}{% endmacro %}a: {{ nmae() }}",
                "at <nmae()>: there is no macro or function `nmae` (did you mean `name`?)",
            ),
            ("{% macro m() %}{{ caller() }}{% endmacro %}{{ m() }}", "at <caller()>: there is no `caller`"),
            (
                "a: {{ spec.name }}{{ spec.name.a }}",
                "at <spec.name.a>: `spec.name.a` is undefined: `spec.name` is a string",
            ),
            ("{% set a %}{% set b = 1 %}{% endset %}{{ b }}", "at <b>: `b` is undefined"),
            ("{% do fail('stop') %}", "at <fail('stop')>: stop"),
            ("a: x{{ spec.zones }}", "at <spec.zones>: a list cannot be part of a string"),
        ],
    );
}

#[test]
fn mistakes_are_found_when_compiling() {
    fail(
        Role::Yaml,
        &[
            ("é: {{ .spec.name }}", "at <.>: unexpected `.` (this looks like a Go template"),
            (
                "{% if false %}{{ 1 | uper }}{% endif %}",
                "at <uper>: there is no filter `uper` (did you mean `upper`?)",
            ),
            ("{{ 1 is defnied }}", "at <defnied>: there is no test `defnied` (did you mean `defined`?)"),
            ("{{ spec.evil | safe }}", "at <safe>: there is no filter `safe` (values never need it"),
            ("{% autoescape false %}{% endautoescape %}", "at <false>: there is no `autoescape`"),
            ("{{ __tenon(1, 0) }}", "at <__tenon(1, 0)>: names that start with `__tenon` are reserved"),
            ("{{ 1 | __tenon(0) }}", "at <__tenon(0)>: there is no filter"),
            ("{% set %}{% endset %}", "at <%>: expected a name"),
            ("{% import 'a' as 1 %}", "at <1>: expected a name"),
            (
                "{% for a in [1] %}{% with %}{% break %}{% endwith %}{% endfor %}",
                "at <break>: `break` cannot leave",
            ),
            ("{% for a in [] %}{% else %}{% break %}{% endfor %}", "at <break>: `break` cannot leave"),
            ("{% do set(spec, 'a', 1) %}", "at <set(spec, 'a', 1)>: `set` gives a new value"),
        ],
    );
    fail(
        Role::Expression,
        &[
            ("{{ spec.zones }}", "at <{{ spec.zones }}>: this is an expression, not a template"),
            ("1 }} x", "at <}}>: unexpected `}}`"),
            ("", "at <>: unexpected end of input"),
        ],
    );
}

#[test]
fn habits_from_elsewhere_get_a_hint() {
    for (source, hint) in [
        ("{{ spec.my-vpc.id }}", r#"`spec["my-vpc"]`"#),
        ("{{ loop.index }}", "`index`"),
        ("{% set item = 'a' %}{{ item.key }}", "`key` is the key"),
        ("{{ spec.a?.b }}", "| default("),
        ("{{ 10 | sub(3) }}", "`sub(a, b)`"),
        ("{{ [10] | map('sub', 3) | first }}", "`sub(a, b)`"),
        ("{{ 'a' | mustRegexReplaceAll('a', 'b') }}", "`mustRegexReplaceAll(pattern, text, replacement)`"),
    ] {
        let report = crate::Step::yaml(source).report();
        assert!(report.contains(hint), "{source}: {report}");
    }
}
