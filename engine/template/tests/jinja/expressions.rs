use tenon_template::safe::{Arm, Dialect, Role, Suite};

use crate::{Step, give};

#[test]
fn operators() {
    give(
        Role::Expression,
        &[
            ("spec.replicas * 2 + 1 - 3", "4"),
            (
                "[7 / 2, 6 / 2, 7 // 2, -7 % 3, 2 ** 10, -spec.replicas, spec.ratio * 3]",
                "[3.5, 3, 3, 2, 1024, -3, 1.5]",
            ),
            ("10 - (4 - 3) - 2 * (1 + 1)", "5"),
            ("'a' ~ spec.big ~ true ~ spec.ratio ~ 4 / 2", "a1000000true0.52"),
            (
                "['ab' * 2, 2 * [1], 'a' + 'b', spec.zones + ['d'], 'a' * -1]",
                "[abab, [1, 1], ab, [a, b, c, d], '']",
            ),
            (
                "[1 < spec.replicas <= 3, 'a' < 'b', 3 == 3.0, spec.zones == ('a', 'b', 'c')]",
                "[true, true, true, true]",
            ),
            (
                "['a' in spec.zones, 'env' in spec.tags, 'ho' in spec.name, 'x' not in spec]",
                "[true, true, true, true]",
            ),
            (
                "[spec.off or 'x', spec.name and 1, not spec.zones, 0 or '' or none, null]",
                "[x, 1, false, null, null]",
            ),
            ("(true or false) and false", "false"),
            (
                "[spec.zones[-1], spec.zones.0, spec.zones[1:], spec.name[::-1], spec.name[0]]",
                "[c, a, [b, c], pohs, s]",
            ),
            ("{80: 'http'}[80] ~ spec.tags['cost-center'] ~ spec['tags'][{'k': 'env'}.k]", "http012prod"),
            (r#"'a"\\' ~ "\n}}%}é\u0000""#, r#""a\"\\\n}}%}é\0""#),
            ("[1e3, 1.5e-7, 0x10]", "[1000, 0.00000015, 16]"),
        ],
    );
}

#[test]
fn optional_values() {
    give(
        Role::Expression,
        &[
            ("spec.a.b[0].c | default('x')", "x"),
            ("nothing.at.all | d(1)", "1"),
            ("[spec.unset | default(1), spec.unset.a | default(2), spec.zones[9] | default(3)]", "[1, 2, 3]"),
            (
                "[spec.off | default(1), 0 | default(1), '' | default(1), '' | default(1, true)]",
                "[false, 0, '', 1]",
            ),
            ("spec.a | default(spec.b.c) | default(spec.name)", "shop"),
            ("spec.name | default(fail('not needed'))", "shop"),
            ("[[] | first | default(1), ([] | first).a | default(2), default(3, spec.a.b)]", "[1, 2, 3]"),
            (
                "[spec.a.b is defined, spec.unset is defined, spec.a is not undefined, defined(spec.a.b)]",
                "[false, true, false, false]",
            ),
            (
                "[spec.name | required('m'), required('m', spec.name), coalesce(spec.a.b, 2)]",
                "[shop, shop, 2]",
            ),
            (
                "{'a': spec.a | default(omit) | upper, 'b': [1, omit, 2 if false], 'c': 1 if false}",
                "{b: [1]}",
            ),
            ("'a' ~ ('-b' if spec.off) ~ (('c' if false) | default('d'))", "ad"),
            ("spec.users | map(attribute='age', default=0)", "[40, 0, 0]"),
            ("spec.users | selectattr('age', 'defined') | map(attribute='name')", "[ann]"),
        ],
    );
}

#[test]
fn jinjas_filters_and_tests() {
    give(
        Role::Expression,
        &[
            (
                "spec.users | rejectattr('role', '==', 'dev') | map(attribute='name') | map('upper') | join('+')",
                "ANN+CY",
            ),
            ("spec.users | groupby('role') | map(attribute='grouper')", "[admin, dev]"),
            ("(spec.users | groupby('role'))[0].list | join(',', attribute='name')", "ann,cy"),
            (
                "spec.users | sort(attribute='role,name', reverse=true) | map(attribute='name')",
                "[bob, cy, ann]",
            ),
            (
                "[range(5) | select('odd') | sum, [[1], [2]] | sum(start=[]), [2, 1, 2] | unique | max]",
                "[4, [1, 2], 2]",
            ),
            (
                "[spec.zones | batch(2), spec.zones | zip([1]), spec.zones | reverse | last]",
                "[[[a, b], [c]], [[a, 1]], a]",
            ),
            (
                "[spec.tags | dictsort | first, spec.tags | list | last, spec.tags | length]",
                "[[cost-center, '012'], team, 3]",
            ),
            (
                "[{'a': 1} | chain({'b': 2}), dict(a=1), dict({'a': 1}, b=2), dict('a', 1)]",
                "[{a: 1, b: 2}, {a: 1}, {a: 1, b: 2}, {a: 1}]",
            ),
            (
                "['%s-%03d-%.1f-%s' | format('a', 7, 0.25, true), true | string, [true, 1] | join]",
                "[a-007-0.2-true, 'true', true1]",
            ),
            (
                "['42' | int, '1.5' | float, 2.6 | round | int, true | upper, 'a-b' | replace('-', 1)]",
                "[42, 1.5, 3, 'TRUE', a1b]",
            ),
            ("['a\nb' | indent(2), 'a b/c' | urlencode, ' a ' | trim]", r#"["a\n  b", a%20b%2Fc, a]"#),
            (
                "[{'a': [1, '<']} | tojson, {'a': 1} | tojson(indent=4)]",
                r#"['{"a":[1,"<"]}', "{\n    \"a\": 1\n}"]"#,
            ),
            (
                "[spec is mapping, spec.zones is sequence, 6 is divisibleby 3, 'b64enc' is filter]",
                "[true, true, true, true]",
            ),
        ],
    );
}

#[test]
fn pythons_methods_leave_keys_of_the_same_name_reachable() {
    give(
        Role::Expression,
        &[
            ("[spec.items, spec.items() | length, values.keys()]", "[[1, 2], 14, [endless, pattern]]"),
            ("[spec.tags.values(), spec.tags.items() | last]", "[['012', prod, web], [team, web]]"),
            ("[spec.get('a'), spec.get('a', 1), spec.get('name', 1)]", "[null, 1, shop]"),
            (
                "[spec.name.startswith(('x', 'sh')), spec.name.endswith('x'), '12'.isdigit()]",
                "[true, false, true]",
            ),
            (
                "['a.b.c'.split('.', 1), 'a.b.c'.rsplit('.', 1), ' a b'.split()]",
                "[[a, b.c], [a.b, c], [a, b]]",
            ),
            (
                "['-'.join(spec.zones), '{}:{n:>3}'.format(1, n='x'), '-7'.zfill(4)]",
                "[a-b-c, '1:  x', '-007']",
            ),
            (
                "['xax'.strip('x'), 'xax'.lstrip('x'), 'ab'.removesuffix('b'), 'éa'.find('a')]",
                "[a, ax, a, 1]",
            ),
            ("[spec.zones.index('b'), spec.zones.count('b')]", "[1, 1]"),
        ],
    );
}

#[test]
fn the_shared_library() {
    give(
        Role::Expression,
        &[
            (
                "[spec.name | b64enc, spec.name | trunc(2), trunc(2, spec.name), spec.zones | has('a')]",
                "[c2hvcA==, sh, sh, true]",
            ),
            ("[split('-', 'a-b'), 'a-b' | split('-')]", "[{_0: a, _1: b}, [a, b]]"),
            (
                "[values(spec.tags) | sort, omit(spec.tags, 'env', 'team')]",
                "[['012', prod, web], {cost-center: '012'}]",
            ),
            ("[mergeOverwrite(spec.tags, {'env': 'dev'}).env, spec.tags.env]", "[dev, prod]"),
            ("[now() | date('2006'), semver('1.2.3').Minor(), now().Year()]", "['1970', 2, 1970]"),
            ("'/w==' | b64dec | b64enc", "/w=="),
            ("cidrSubnet('10.0.0.0/16', 8, 2)", "10.0.2.0/24"),
            ("[generatedSecret('db', 'kept'), generatedSecret('db', 'new', 9) | length]", "[old, 9]"),
            (
                "[values.pattern | tpl, tpl(values.pattern, {'suffix': 1}), tpl('{{ 1 + 1 }}')]",
                "[shop-x, shop-1, '2']",
            ),
        ],
    );
}

#[test]
fn statements() {
    give(
        Role::Text,
        &[
            (
                "{% for k, v in spec.tags.items() if k != 'env' %}{{ loop.index }}{{ k }}={{ v }};{% endfor %}",
                "1cost-center=012;2team=web;",
            ),
            (
                "{% for z in [] %}a{% else %}b{% endfor %}{% for z in [1] %}c{% break %}{% else %}d{% endfor %}",
                "bc",
            ),
            (
                "{% for n in range(9) %}{% if n == 1 %}{% continue %}{% elif n > 2 %}{% break %}{% endif %}n{{ n }}{% endfor %}",
                "n0n2",
            ),
            (
                "{% for z in spec.zones %}{{ loop.cycle('x', 'y') }}{{ loop.previtem | default('-') }}{% endfor %}",
                "x-yaxb",
            ),
            (
                "{% for n in [[1, [2]], 3] recursive %}{{ '<' ~ loop(n) ~ '>' if n is sequence else n }}{% endfor %}",
                "<1<2>>3",
            ),
            (
                "{% set ns = namespace(all=[]) %}{% for z in spec.zones %}{% set ns.all = [z] + ns.all %}{% endfor %}{{ ns.all | join }}",
                "cba",
            ),
            (
                "{% set a, (b, c) = 'x', ['y', 'z'] %}{% with d = a ~ b, e = c %}{{ d }}{{ e }}{% endwith %}",
                "xyz",
            ),
            (
                "{% for role, users in spec.users | groupby('role') %}{{ role }}{{ users | length }}{% endfor %}",
                "admin2dev1",
            ),
            (
                "{% macro m(a, b=2, c=none) %}m{{ a }}{{ b }}{% endmacro %}{{ m(1) }}{{ m(*[3], **{'b': 4}) }}",
                "m12m34",
            ),
            ("{% macro m(a) %}m{{ a | default(0) }}{% endmacro %}{{ m() }}", "m0"),
            (
                "{% set a, b = 'x', 'y' %}{% macro m() %}{% set a = a ~ 1 %}{% with b = b ~ 2 %}{{ a }}{{ b }}{% endwith %}{% endmacro %}{{ m() }}{{ a }}",
                "x1y2x",
            ),
            ("a{% raw %}{{ b }}{% endraw %}{# c #} {{- 1 -}} d", "a{{ b }}1d"),
            ("n{{ 9007199254740993 }}{{ true }}", "n9007199254740993true"),
        ],
    );
}

#[test]
fn names_can_be_bound_and_unbound() {
    let step = Step::of(Role::Expression, "item | default('none')");
    let values = step.session(None, |mut session| {
        session.set("item", Some("a".into()));
        let bound = session.evaluate(0)?;
        session.set("item", None);
        Ok([bound, session.evaluate(0)?])
    });
    assert_eq!(values.unwrap(), ["a".into(), "none".into()]);
}

#[test]
fn decisions_tell_which_branches_ran() {
    let step = Step::yaml(
        "{% from 'lib' import m %}a: {% if spec.off %}1{% elif spec.name not in [] %}{{ m() }}{% endif %}",
    )
    .with("lib", "{% macro m() %}{% for z in spec.zones %}{{ z if z != 'b' }}{% endfor %}{% endmacro %}");
    let branches = Suite::compile(Dialect::Jinja, &step.0).unwrap().branches();
    let effects = step.session(None, |mut session| session.document(0).map(|_| session.finish()));
    let taken = effects.unwrap().decisions.taken(&branches);
    let listed: Vec<_> =
        branches.iter().map(|way| (step.source(way.condition), way.arm, taken.contains(way))).collect();
    let expected = [
        ("spec.off", Arm::Then, false),
        ("spec.name not in []", Arm::Then, true),
        ("spec.name not in []", Arm::Else, false),
        ("spec.zones", Arm::Body, true),
        ("spec.zones", Arm::Empty, false),
        ("z != 'b'", Arm::Then, true),
        ("z != 'b'", Arm::Else, true),
    ];
    assert_eq!(listed, expected.map(|(source, arm, ran)| (source.to_owned(), arm, ran)));
}
