//! Limits, isolation between renders, and properties on seeded random templates.
//!
//! What templates print is tested against Go's own answers, in the pipeline crate.

use std::time::{Instant, SystemTime};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tenon_template::limits::{
    Limit, MAX_CALL_DEPTH, MAX_INCLUDE_RECURSION, MAX_NESTING, MAX_SOURCE_BYTES, MAX_TEXT_BYTES,
};
use tenon_template::{Delimiters, Error, ErrorKind, Host, MissingKey, Program, Rendered, function_names};
use tenon_value::{Value, yaml};

#[derive(Default)]
struct CountingHost {
    counter: u8,
    deadline: Option<Instant>,
}

impl Host for CountingHost {
    fn now(&mut self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }

    fn fill_random(&mut self, bytes: &mut [u8]) {
        self.counter = self.counter.wrapping_add(1);
        bytes.fill(self.counter);
    }

    fn deadline(&self) -> Option<Instant> {
        self.deadline
    }
}

fn data() -> Value {
    yaml::parse("{list: [1, a, null], map: {a: {b: 1}}}").expect("it is YAML")
}

fn render(source: &str) -> Result<Rendered, Box<Error>> {
    Program::compile(source, &Delimiters::default())?.render(
        &data(),
        MissingKey::default(),
        &mut CountingHost::default(),
    )
}

#[track_caller]
fn assert_limit(limit: Limit, within: &str, beyond: &str) {
    assert_eq!(render(within).err(), None);
    assert_eq!(render(beyond).err().map(|error| error.kind), Some(ErrorKind::Limit(limit)));
}

#[test]
fn the_source_is_limited() {
    assert_limit(Limit::Source, &" ".repeat(MAX_SOURCE_BYTES), &" ".repeat(MAX_SOURCE_BYTES + 1));
}

#[test]
fn nesting_in_the_source_is_limited_but_a_chain_of_else_if_is_not() {
    let blocks = |depth| "{{ if 1 }}".repeat(depth) + &"{{ end }}".repeat(depth);
    assert_limit(Limit::Nesting, &blocks(MAX_NESTING), &blocks(MAX_NESTING + 1));
    let chain = format!(
        "{{{{ if 0 }}}}{}{{{{ else }}}}last{{{{ end }}}}",
        "{{ else if 0 }}".repeat(10 * MAX_NESTING)
    );
    assert_eq!(render(&chain).unwrap().text(), b"last");
}

#[test]
fn recursion_is_limited() {
    let countdown = |call: &str, from: usize| {
        format!(
            r#"{{{{ define "t" }}}}{{{{ if . }}}}{{{{ {call} "t" (sub . 1) }}}}{{{{ end }}}}{{{{ end }}}}{{{{ {call} "t" {from} }}}}"#
        )
    };
    assert_limit(
        Limit::CallDepth,
        &countdown("template", MAX_CALL_DEPTH / 2 - 2),
        &countdown("template", MAX_CALL_DEPTH / 2),
    );
    let include = |from| countdown("include", from);
    assert_limit(
        Limit::IncludeRecursion,
        &include(MAX_INCLUDE_RECURSION - 1),
        &include(MAX_INCLUDE_RECURSION),
    );
}

#[test]
fn work_is_limited() {
    assert_limit(Limit::Steps, "{{ range 1000000 }}{{ end }}", "{{ range 1000000000000 }}{{ end }}");
}

#[test]
fn text_is_limited() {
    let repeat = |count: usize| format!(r#"{{{{ repeat {count} "a" }}}}"#);
    assert_limit(Limit::Text, &repeat(MAX_TEXT_BYTES), &repeat(MAX_TEXT_BYTES + 1));
    assert_limit(Limit::Text, &repeat(MAX_TEXT_BYTES / 2).repeat(2), &repeat(MAX_TEXT_BYTES / 2).repeat(3));
}

#[test]
fn only_memory_that_is_still_held_counts() {
    let keeping = |kept: &str| {
        format!(
            r#"{{{{ $l := list }}}}{{{{ range 100 }}}}{{{{ $l = list {kept} (repeat 1000000 "a") }}}}{{{{ end }}}}"#
        )
    };
    assert_limit(Limit::Memory, &keeping(""), &keeping("$l"));
}

#[test]
fn a_large_regular_expression_is_an_error_even_where_a_malformed_one_is_not() {
    assert_limit(Limit::Regex, r#"{{ regexMatch "(" "" }}"#, r#"{{ regexMatch `(\pL{1000}){1000}` "" }}"#);
}

#[test]
fn a_map_that_contains_itself_can_be_held_but_not_walked() {
    let cycle =
        |name: &str| format!(r#"{{{{ ${name} := dict }}}}{{{{ $_ := set ${name} "self" ${name} }}}}"#);
    let with_cycles = |action: &str| format!("{}{}{{{{ {action} }}}}", cycle("a"), cycle("b"));
    for walk in
        ["$a", "toJson $a", "toYaml $a", "deepCopy $a", "deepEqual $a $b", "merge $a $b", "printf `%#v` $a"]
    {
        assert_limit(Limit::ValueDepth, &with_cycles("len $a.self.self"), &with_cycles(walk));
    }
}

#[test]
fn a_very_deep_value_is_freed_without_recursion() {
    let deep = r#"{{ $v := 0 }}{{ range 50000 }}{{ $v = list (dict "a" $v) }}{{ end }}{{ len $v }}"#;
    assert_eq!(render(deep).unwrap().text(), b"1");
}

#[test]
fn a_render_stops_at_its_deadline() {
    let program = Program::compile("{{ range 1000000 }}{{ end }}", &Delimiters::default()).unwrap();
    let mut host = CountingHost { deadline: Some(Instant::now()), ..CountingHost::default() };
    assert_eq!(
        program.render(&data(), MissingKey::default(), &mut host).unwrap_err().kind,
        ErrorKind::Limit(Limit::Deadline)
    );
}

#[test]
fn what_a_template_changes_is_not_seen_by_the_next_render() {
    let program = Program::compile(
        r#"{{ .map.a.b }}{{ $_ := set .map.a "b" 2 }}{{ .map.a.b }}"#,
        &Delimiters::default(),
    )
    .unwrap();
    let data = data();
    for _ in 0..2 {
        assert_eq!(
            program.render(&data, MissingKey::default(), &mut CountingHost::default()).unwrap().text(),
            b"12"
        );
    }
}

#[test]
fn the_environment_and_the_network_are_out_of_reach() {
    assert_eq!(render(r#"{{ env "HOME" }}"#).unwrap_err().kind, ErrorKind::Syntax);
    assert_eq!(render(r#"{{ expandenv "$HOME" }}"#).unwrap_err().kind, ErrorKind::Syntax);
    assert!(render(r#"{{ getHostByName "localhost" }}"#).unwrap_err().message.contains("network"));
}

const PIECES: [&str; 36] = [
    "{{",
    "{{",
    "{{- ",
    "}}",
    "}}",
    " -}}",
    " ",
    " ",
    "if ",
    "else",
    "end",
    "range ",
    "with ",
    "define \"t\"",
    "template \"t\"",
    "break",
    "$x",
    ":=",
    "=",
    ",",
    ".",
    ".list",
    "(",
    ")",
    "|",
    "\"",
    "`",
    "'",
    "1",
    "0x",
    "-",
    "/*",
    "*/",
    "é",
    "\n",
    "print",
];

const ARGUMENTS: [&str; 22] = [
    "\"\"",
    "\"a b\"",
    "\"é\\xff\"",
    "\"%[2]*d\"",
    "\"(a)|$1\"",
    "\"2006-01-02\"",
    "0",
    "1",
    "-1",
    "7",
    "9223372036854775807",
    "-9223372036854775808",
    "1e308",
    "0.5",
    "nil",
    "true",
    ".list",
    ".map",
    ".absent",
    "now",
    "(semver \"1\")",
    "(float64 \"NaN\")",
];

/// All but those that take seconds by design.
fn quick_functions() -> Vec<&'static str> {
    function_names()
        .filter(|name| !name.starts_with("gen") && !["bcrypt", "htpasswd", "derivePassword"].contains(name))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 30_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_source_renders_or_gets_an_error_that_points_into_it(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..14)) {
        let source = pieces.concat();
        match render(&source) {
            Ok(rendered) => prop_assert!((0..rendered.text().len()).all(|at| rendered.trace(at..at + 1).is_some())),
            Err(error) => prop_assert!(source.get(error.span.range()).is_some()),
        }
    }

    #[test]
    fn any_call_gives_a_value_or_an_error_within_the_call(
        function in prop::sample::select(quick_functions()),
        arguments in prop::collection::vec(prop::sample::select(&ARGUMENTS[..]), 0..4),
    ) {
        let source = format!("{{{{ {function} {} }}}}", arguments.join(" "));
        if let Err(error) = render(&source) {
            prop_assert!(error.kind != ErrorKind::Syntax && error.span.range().start >= 3, "{error:?}");
        }
    }
}
