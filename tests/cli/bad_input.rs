//! Hostile files and templates end in an error that names a limit, never in a crash.

use crate::support::{EXAMPLE_CLAIM, EXAMPLE_COMPOSITION, Run, render_with_example};

const DEEP: usize = 100_000;

fn assert_meets_a_limit(run: &Run, file: &str, what: &str) {
    assert_eq!(run.status, Some(1), "{what}: {}", run.stderr);
    assert!(run.stderr.starts_with("error[limit]") && run.stderr.contains(file), "{what}: {}", run.stderr);
    assert!(run.stderr.len() < 4096, "{what}: the message is {} bytes long", run.stderr.len());
}

fn alias_bomb() -> String {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
    format!("a0: &a0 x\n{}", (1..12).map(level).collect::<String>())
}

#[test]
fn hostile_files_meet_a_limit() {
    let files = [
        ("an alias bomb", alias_bomb()),
        ("flow lists", format!("a: {}", "[".repeat(DEEP))),
        ("block lists", "- ".repeat(DEEP)),
        ("explicit keys", "? ".repeat(DEEP)),
        ("JSON", format!("{}1{}", r#"{"a":"#.repeat(DEEP), "}".repeat(DEEP))),
    ];
    for (what, text) in files {
        assert_meets_a_limit(&render_with_example(&[("claim.yaml", text.as_bytes())]), "claim.yaml", what);
    }
}

#[test]
fn hostile_templates_meet_a_limit() {
    let templates = [
        r#"{{ define "t" }}{{ template "t" }}{{ end }}{{ template "t" }}"#.to_owned(),
        r#"{{ define "t" }}{{ include "t" . }}{{ end }}{{ include "t" . }}"#.to_owned(),
        "{{ until 1000000000 }}".to_owned(),
        r#"{{ repeat 1000000000 "ab" }}"#.to_owned(),
        r#"{{ $s := "a" }}{{ range 64 }}{{ $s = cat $s $s }}{{ end }}"#.to_owned(),
        r#"{{ $d := dict }}{{ set $d "self" $d | toYaml }}"#.to_owned(),
        format!("{{{{ {}1{} }}}}", "(".repeat(DEEP), ")".repeat(DEEP)),
        "{{ if 1 }}".repeat(DEEP),
        format!(r#"a: {{{{ repeat {DEEP} "[" }}}}"#),
        format!("{{{{ {:?} }}}}", alias_bomb()),
    ];
    for template in templates {
        let (head, _) = EXAMPLE_COMPOSITION.split_once("{{-").unwrap();
        let composition = format!("{head}{template}\n");
        let run = render_with_example(&[
            ("claim.yaml", EXAMPLE_CLAIM.as_bytes()),
            ("composition.yaml", composition.as_bytes()),
        ]);
        assert_meets_a_limit(&run, "composition.yaml:20", &template[..template.len().min(80)]);
    }
}
