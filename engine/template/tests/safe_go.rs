//! The Go dialect of safe templates, and the reading of documents that both dialects share.

mod support;

use std::time::{Instant, SystemTime};

use support::{Outcome, compile, data, host, piece, scope};
use tenon_template::limits::{Limit, MAX_GENERATED_SECRETS, MAX_SOURCE_BYTES};
use tenon_template::safe::{Arm, Dialect, Document, Role, Suite, resolve_path};
use tenon_template::{ErrorKind, SeededHost};
use tenon_value::Value;

fn names() -> Value {
    data(
        r#"
spec: {name: web, size: 1000000, ratio: 1.5, "off": false, none: null, zones: [a, b], tags: {team: x}, attack: "{{ 1 }}"}
observed: {my-db: {status: {id: db-1}}}
values: {greeting: "hi {{ .spec.name }}", again: "{{ tpl .values.again }}", broken: "{{ .nope }}", alike: "b{{ 1 }}"}
environment: {patched: "x-{{ 1 }}"}
"#,
    )
}

fn render(template: &str) -> Outcome<Document> {
    support::document(Dialect::Go, template, &names())
}

#[track_caller]
fn gives(template: &str, expected: &str) {
    assert_eq!(render(template).map(|document| document.value), Ok(data(expected)), "{template}");
}

/// Checks the text that an error points at, and a part of its message or help.
#[track_caller]
fn fails(template: &str, at: &str, says: &str) {
    let Err(error) = render(template) else { panic!("no error: {template}") };
    let said = format!("{error}; {}", error.help.as_deref().unwrap_or_default());
    assert!(said.contains(says), "{template}: {said}");
    assert_eq!(&format!("{template}\n")[error.span.range()], at, "{template}: {said}");
}

#[test]
fn whatever_is_undefined_is_an_error() {
    fails("a: {{ .spec.nmae }}", ".nmae", "`.spec.nmae` is undefined; did you mean `name`?");
    fails("{{ if .spec.public }}{{ end }}", ".public", "give it a `default`");
    fails("{{ range .spec.regions }}{{ end }}", ".regions", "undefined");
    fails("{{ eq .spec.tier 1 }}", ".tier", "undefined");
    fails("{{ $x := .spec.tier }}", ".tier", "undefined");
    fails("{{ .spec.tier | upper | default 1 }}", ".tier", "undefined");
    fails("{{ .spec.none.x }}", ".x", "`.spec.none` is null");
    fails("{{ .spec.name.x | default 1 }}", ".x", "`.spec.name` is a string");
    fails("{{ range .spec.zones }}{{ .spec.name }}{{ end }}", ".spec", "write `$.spec`");
    fails(r#"{{ index .observed "my-bd" }}"#, r#"index .observed "my-bd""#, "did you mean `my-db`?");
    fails("{{ index .spec.zones 2 }}", "index .spec.zones 2", "undefined");
}

#[test]
fn optional_values_have_an_easy_form() {
    gives(
        "[{{ .spec.a.b.c | default 1 }}, {{ default 2 .spec.none.b }}, {{ .spec.off | default true }}]",
        "[1, 2, false]",
    );
    gives("{{ .spec.a | default .spec.b | default 3 }}", "3");
    gives(
        r#"[{{ (index .observed "x").status.id | default 1 }}, {{ index .observed "my-db" "status" "id" }}]"#,
        "[1, db-1]",
    );
    gives(
        "[{{ defined .spec.a.b }}, {{ .spec.off | defined }}, {{ and (defined .spec.a) (eq .spec.a 1) }}]",
        "[false, true, false]",
    );
    gives(
        "a: {{ .spec.a | default omit | quote }}\nb: [1, {{ omit }}]\nc: {{ dict 1 omit 2 (list omit) }}",
        "{b: [1], c: {'2': []}}",
    );
    gives(
        "{{ with .spec.a | default omit }}1{{ else }}2{{ end }}{{ range .spec.a | default nil }}3{{ end }}",
        "2",
    );
    fails("a: x{{ omit }}", "omit", "cannot be part of a string");
    fails("a: {{ append .spec.zones omit }}", "append .spec.zones omit", "cannot take `omit`");
}

#[test]
fn only_a_whole_plain_scalar_has_its_values_type() {
    gives(
        "[{{ .spec.size }}, '{{ .spec.size }}', {{ .spec.ratio }}0, {{ 1 }}{{ 2 }}, {{ .spec.none }}, {{ mulf 1000 1000 }}Mi, a{{ 9007199254740993 }}]",
        "[1000000, '1000000', '1.50', '12', null, 1000000Mi, a9007199254740993]",
    );
    fails("a: x{{ .spec.zones }}", ".spec.zones", "a list cannot be part of a string");
    fails("{{ .spec.none }}: 1", ".spec.none", "null cannot be part of a string or a key");
    fails("a: !!int {{ 1 }}", "1", "takes no tag");
    fails("a: {{ b64dec `/w==` }}", "b64dec `/w==`", "not UTF-8");
}

#[test]
fn a_value_cannot_be_part_of_a_tag_or_an_anchor() {
    for template in ["a: &{{ 1 }} b", "a: &x{{ 1 }} b", "a: *{{ 1 }}", "a: !{{ 1 }} b", r#"a: "\{{ 1 }}""#] {
        let error = render(template).unwrap_err();
        assert!(
            error.help.as_ref().is_some_and(|help| help.contains("cannot be part of a tag")),
            "{template}: {error:?}"
        );
    }
}

#[test]
fn the_placeholder_character_is_text_like_any_other() {
    gives("a: \u{fdd0}{{ 1 }}\nb: {{ raw `x\u{fdd0}` }}\nc: {{ 2 }}", "{a: \u{fdd0}1, b: x\u{fdd0}, c: 2}");
    fails(r#"a: "\uFDD0""#, r#""\uFDD0""#, "cannot be written as an escape");
}

#[test]
fn a_template_makes_one_document_with_no_key_twice() {
    gives("# nothing\n{{ if false }}a: 1{{ end }}", "null");
    gives("---\na: 1\n---\n", "a: 1");
    fails("a: 1\n---\nb: 2", "b", "this starts another");
    fails("  a: 1\nb: 2", "b", "has ended before this");
    fails("a: 1\na: 2", "a", "the key `a` is set twice");
    fails("web: 1\n{{ .spec.name }}: 2", ".spec.name", "this key is set twice");
    fails("a: 1\n{{ .spec.tags }}\nb: 2", ".spec.tags", "write `<<:` before it");
    fails("<<: {{ .spec.name }}", ".spec.name", "merges a map");
    gives("<<: [{{ .spec.tags }}, {team: z, b: 1}, {{ omit }}]", "{team: x, b: 1}");
}

#[test]
fn helm_habits_do_what_they_mean_or_fail() {
    gives(
        "a: 1\n{{ toYaml .spec.tags }}b:\n- 0{{ toYaml .spec.zones | nindent 0 }}",
        "{a: 1, team: x, b: [0, a, b]}",
    );
    gives(
        "a: {{ .spec.size | quote }}\nb: |\n  X={{ .spec.name | quote }}",
        r#"{a: "1000000", b: "X=\"web\"\n"}"#,
    );
    gives("a: |\n  top{{ \"x\\ny\" | nindent 4 }}", r#"a: "top\n  x\n  y\n""#);
    gives("a: |{{ .spec.tags | toPrettyJson | nindent 2 }}", r#"a: "{\n  \"team\": \"x\"\n}\n""#);
    gives("a: {{ .spec.tags | toYaml | b64enc | b64dec }}", r#"a: "team: x\n""#);
    gives(
        "a: {{ .spec.tags | toJson | quote }}\nb:{{ raw `c: 1` | nindent 2 }}",
        r#"{a: '{"team":"x"}', b: {c: 1}}"#,
    );
    gives(r#"{{ define "n" }} {{ . }} {{ end }}a: "{{ include "n" " x " | trim }}""#, "a: x");
    fails("a: {{ .spec.tags | toJson }}", ".spec.tags | toJson", "use `tojson`");
    fails("a:{{ `b: 1` | nindent 2 }}", "`b: 1` | nindent 2", "outside a block scalar");
}

#[test]
fn tpl_runs_only_the_authors_text() {
    gives("[{{ tpl .values.greeting . }}, {{ tpl `{{ . }}: 1` 5 }}]", "[hi web, '5: 1']");
    fails("{{ tpl .spec.attack }}", "tpl .spec.attack", "holds a string of the XR");
    fails("{{ tpl .environment.patched }}", "tpl .environment.patched", "holds a string of the XR");
    fails("{{ tpl .environment.patched }}", "tpl .environment.patched", "from `attack`");
    gives("[{{ tpl `a{{ 1 }}` }}, {{ tpl .values.alike }}]", "[a1, b1]");
    fails("{{ tpl .spec.name }}", "tpl .spec.name", "only a whole string");
    fails("{{ print `{` `{ 2 }}` | tpl }}", "tpl", "only a whole string");
    fails(
        "{{ tpl .values.broken }}",
        "tpl .values.broken",
        "in the text given to `tpl`: `.nope` is undefined",
    );
    fails("{{ tpl .values.again }}", "tpl .values.again", "deeper than the limit of 16");
}

#[test]
fn an_error_in_a_library_points_there_and_at_its_callers() {
    let library =
        r#"{{ define "inner" }}{{ .nope }}{{ end }}{{ define "outer" }}{{ template "inner" . }}{{ end }}"#;
    let template = r#"a: {{ include "outer" .spec }}"#;
    let pieces = [piece(Role::Yaml, template), piece(Role::Library, library)];
    let suite = Suite::compile(Dialect::Go, &pieces).unwrap();
    let error = suite.start(scope(&names()), &mut host()).document(0).unwrap_err();
    let all = format!("{template}\n{library}\n");
    let places: Vec<_> = [error.span].iter().chain(&error.callers).map(|span| &all[span.range()]).collect();
    assert_eq!(places, [".nope", r#"template "inner""#, r#"include "outer" .spec"#]);

    let twice = Suite::compile(Dialect::Go, &[pieces[1].clone(), pieces[1].clone()]).err().unwrap();
    assert_eq!(twice.span.range().start, library.len() + 1 + "{{ define ".len());
}

#[test]
fn pieces_share_names_that_are_set_and_nothing_else() {
    let pieces = [
        piece(Role::Expression, r#"set .spec "name" "changed" | pluck "name""#),
        piece(Role::Text, "{{ .spec.name }}-{{ .item }}"),
    ];
    let (suite, mut host) = (Suite::compile(Dialect::Go, &pieces).unwrap(), host());
    let mut session = suite.start(scope(&names()), &mut host);
    assert_eq!(session.evaluate(0), Ok(data("[changed]")));
    session.set("item", Some(1.into()));
    assert_eq!(session.text(1), Ok("web-1".into()));
    session.set("item", None);
    assert_eq!(session.text(1).unwrap_err().message, "`.item` is undefined");
}

#[test]
fn a_malformed_expression_says_why() {
    let problem =
        |text| compile(Dialect::Go, Role::Expression, text).err().map(|error| (error.message, error.help));
    assert_eq!(problem("{{ .a }}").unwrap().1.unwrap(), "an expression has no `{{ }}` around it");
    assert_eq!(problem(" ").unwrap().0, "expected a value, but the expression ends");
    assert_eq!(problem("spec.a").unwrap().1.unwrap(), "did you mean `.spec`?");
    assert!(problem(".a }} text").is_some() && problem("(.a").is_some() && problem(".a)").is_some());
}

#[test]
fn a_field_is_traced_to_what_wrote_it() {
    let template = "{{ define `d` }}x: 1\ny2: {{ . }}{{ end }}a:{{ include `d` 2 | nindent 2 }}\n\
                    {{ .spec.name }}: [{{ omit }}, one]\nt: {{ .spec.tags }}\nm:\n  <<: {{ $.spec.tags }}";
    let document = render(template).unwrap();
    let place = |path: &str, key| &template[document.locate(&path.parse().unwrap(), key).unwrap().range()];
    assert_eq!(
        [place("a.x", false), place("a.y2", true), place("a.y2", false), place("a.z", false)],
        ["1", "y2", ".", "a"]
    );
    assert_eq!([place("web", true), place("web[0]", false)], [".spec.name", "one"]);
    assert_eq!([place("t.team", true), place("m.team", true)], [".spec.tags", "$.spec.tags"]);
}

#[test]
fn traps_in_the_authors_own_text_are_reported() {
    let template = "a: 1.30\nb: no\non: true\nc: '1.30'\nd: {{ `no` }}\nmode: 0644\ne: {{ raw `012` }}";
    let oddities = render(template).unwrap().oddities();
    let found: Vec<_> = oddities.iter().map(|oddity| (oddity.code, &template[oddity.span.range()])).collect();
    assert_eq!(found, [("lost-digits", "1.30"), ("yaml-boolean", "no"), ("yaml-boolean", "on")]);
}

#[test]
fn what_earlier_calls_wrote_has_no_say_in_a_later_one() {
    let template = "{{ if eq .n 0 }}k: no{{ else if eq .n 1 }}k: no{{ else }}k: [{{ range .n }}{{ $.n }}, {{ end }}]{{ end }}";
    let suite = compile(Dialect::Go, Role::Yaml, template).unwrap();
    let made = |suite: &Suite, n| {
        let document = support::run(suite, &data(&format!("{{'n': {n}}}"))).unwrap();
        (document.oddities(), document.locate(&"k".parse().unwrap(), true), document.value)
    };
    for n in (0..30).chain([900]).chain((0..30).rev()) {
        let fresh = compile(Dialect::Go, Role::Yaml, template).unwrap();
        assert_eq!(made(&suite, n), made(&fresh, n));
    }
}

#[test]
fn branches_are_listed_and_recorded() {
    let template = "{{ if .spec.off }}{{ else if true }}{{ range .spec.zones }}{{ end }}{{ end }}";
    let (suite, mut host) = (compile(Dialect::Go, Role::Text, template).unwrap(), host());
    let mut session = suite.start(scope(&names()), &mut host);
    session.text(0).unwrap();
    let (all, decisions) = (suite.branches(), session.finish().decisions);
    let taken = decisions.taken(&all);
    let listed: Vec<_> = all
        .iter()
        .map(|branch| (&template[branch.condition.range()], branch.arm, taken.contains(branch)))
        .collect();
    let zones = [(".spec.zones", Arm::Body, true), (".spec.zones", Arm::Empty, false)];
    assert_eq!(
        listed[..3],
        [(".spec.off", Arm::Then, false), ("true", Arm::Then, true), ("true", Arm::Else, false)]
    );
    assert_eq!(listed[3..], zones);
}

#[test]
fn a_secret_is_generated_once_and_then_read_back() {
    let template = "[{{ generatedSecret `db` `password` }}, {{ generatedSecret `a` `k` 20 }}, {{ generatedSecret `a` `k` }}, {{ generatedSecret `a` `other` }}]";
    let (suite, mut host) = (compile(Dialect::Go, Role::Yaml, template).unwrap(), host());
    let mut session = suite.start(scope(&names()), &mut host);
    let made = session.document(0).unwrap().value;
    let reported: Value = session.finish().secrets.into_iter().map(|secret| secret.value).collect();
    let [kept, new, same, other] = [0, 1, 2, 3].map(|index| made.items()[index].text());
    assert_eq!((kept, new.len(), same, other.len()), ("kept", 20, new, 32));
    assert!(!other.starts_with(new) && other.bytes().all(|byte| byte.is_ascii_alphanumeric()));
    assert!(reported == made && host.used_randomness);

    let many = |count| {
        render(&format!("{{{{ range {count} }}}}# {{{{ generatedSecret `a` (toString .) }}}}{{{{ end }}}}"))
    };
    assert!(many(MAX_GENERATED_SECRETS).is_ok() && many(MAX_GENERATED_SECRETS + 1).is_err());
}

#[test]
fn runaway_templates_meet_a_limit() {
    let big = "{{ $big := repeat 1000000 `x` }}";
    let aliases = ["*a"; 20].join(", ");
    for (template, limit) in [
        ("{{ define `a` }}{{ include `a` . }}{{ end }}{{ include `a` . }}".to_owned(), Limit::CallDepth),
        (format!("{big}{{{{ range 20 }}}}- {{{{ $big }}}}\n{{{{ end }}}}"), Limit::Text),
        (format!("{big}[&a {{{{ $big }}}}, {aliases}]"), Limit::Text),
        ("{{ repeat 9999 `\n` | indent 9999 | len }}".to_owned(), Limit::Text),
        ("{{ `x` | nindent 99999999999 }}".to_owned(), Limit::Text),
        ("{{ $d := dict }}{{ set $d `self` $d }}".to_owned(), Limit::ValueDepth),
    ] {
        assert_eq!(
            render(&template).err().map(|error| error.kind),
            Some(ErrorKind::Limit(limit)),
            "{template}"
        );
    }
    let half = piece(Role::Text, &"x".repeat(MAX_SOURCE_BYTES / 2));
    let too_large = Suite::compile(Dialect::Go, &[half.clone(), half]).err().unwrap();
    assert_eq!(too_large.kind, ErrorKind::Limit(Limit::Source));
}

#[test]
fn the_pieces_of_a_call_share_one_budget_and_its_deadline() {
    let suite = compile(Dialect::Go, Role::Yaml, "{{ repeat 6000000 `x` }}").unwrap();
    let mut host = host();
    let mut session = suite.start(scope(&names()), &mut host);
    let outcomes = [(); 3].map(|()| session.document(0).err().map(|error| error.kind));
    assert_eq!(outcomes, [None, None, Some(ErrorKind::Limit(Limit::Text))]);
    drop(session);

    let mut late = SeededHost::new(SystemTime::UNIX_EPOCH, [0; 32], Some(Instant::now()));
    let endless = compile(Dialect::Go, Role::Yaml, "{{ range 9999999999 }}{{ end }}").unwrap();
    let error = endless.start(scope(&names()), &mut late).document(0).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Limit(Limit::Deadline));
}

#[test]
fn paths_are_relative_to_the_file_that_names_them() {
    let resolved = |from, named| resolve_path(from, named).unwrap_or_default();
    assert_eq!(
        [resolved("", "./a//b"), resolved("a/b", "../../c"), resolved("../a/b", "c")],
        ["a/b", "../c", "../a/c"]
    );
    assert_eq!(
        [resolve_path("a", "/b"), resolve_path("a", ""), resolve_path("a/b", "..")],
        [None, None, None]
    );
}

#[test]
fn go_template_gains_no_function() {
    let known: Vec<_> = tenon_template::function_names().collect();
    assert!(
        ["required", "tpl", "raw", "defined", "tojson", "cidrHost", "shortName"]
            .iter()
            .all(|name| !known.contains(name))
    );
}
