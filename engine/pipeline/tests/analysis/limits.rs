use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tenon_template::limits::MAX_FINDINGS;

use crate::support::{findings, findings_in_steps, step};

fn codes(template: &str) -> Vec<&'static str> {
    findings(template).iter().map(|finding| finding.code).collect()
}

/// Templates that each call the next one twice.
fn doubling(levels: usize) -> String {
    let level = |n| {
        format!(
            r#"{{{{ define "t{n}" }}}}{{{{ template "t{0}" }}}}{{{{ template "t{0}" }}}}{{{{ end }}}}"#,
            n + 1
        )
    };
    (0..levels).map(level).collect::<String>()
        + &format!(r#"{{{{ define "t{levels}" }}}}#{{{{ end }}}}{{{{ template "t0" }}}}"#)
}

#[test]
fn too_much_work_is_said_and_leaves_the_checks_that_need_no_data() {
    assert_eq!(codes(&(doubling(8) + "{{ XR.x }}{{ nope }}")), ["unknown-path", "unknown-template-function"]);
    assert_eq!(
        codes(&(doubling(30) + "{{ XR.x }}{{ nope }}")),
        ["not-analysed", "unknown-template-function"]
    );
}

#[test]
fn findings_past_the_limit_are_said_to_be_left_out() {
    assert_eq!(codes(&"{{ a }}".repeat(MAX_FINDINGS)).len(), MAX_FINDINGS);
    let found = codes(&"{{ a }}".repeat(2 * MAX_FINDINGS));
    assert_eq!((found.len(), found.last()), (MAX_FINDINGS + 1, Some(&"not-analysed")));
    let found = findings_in_steps(&step(&"{{ a }}".repeat(MAX_FINDINGS / 2)).repeat(3));
    assert_eq!((found.len(), found[MAX_FINDINGS].code), (MAX_FINDINGS + 1, "not-analysed"));
}

#[test]
fn values_that_grow_or_hold_themselves_are_cut_short() {
    for hostile in [
        r#"{{ $s := "a" }}"#.to_owned() + &"{{ $s = print $s $s }}".repeat(2_000) + "# {{ $s | quote }}",
        r#"{{ $s := "a" }}"#.to_owned() + &"{{ $s = list (trim $s) | first }}".repeat(5_000) + "# {{ $s }}",
        r#"{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $_ := merge $d $d $d.d }}# {{ keys $d }}{{ $d.d.d.e }}"#.to_owned(),
        "{{ if .context }}".repeat(250) + "a: b" + &"{{ end }}".repeat(250),
        "a: ".to_owned() + &"[".repeat(10_000),
        "{{ if .context }}a{{ else }}b{{ end }}".repeat(100) + ": c",
    ] {
        assert_eq!(codes(&(hostile + "{{ $_ := XR.x }}")), ["unknown-path"]);
    }
}

#[test]
fn many_optional_documents_are_all_checked() {
    let document = |n| format!("{{{{ if .context }}}}\n---\napiVersion: v{n}\nkind: Other\n{{{{ end }}}}");
    let template =
        (0..150).map(document).collect::<String>() + "{{ if .context }}\n---\nQUEUE\nx: 1\n{{ end }}";
    assert_eq!(codes(&template), ["unknown-field"]);
}

const FRAGMENTS: [&str; 30] = [
    "\n",
    "\n  ",
    " ",
    "- ",
    "-",
    "\n---\n",
    ":",
    ": ",
    "\"",
    "'",
    "\\",
    "{ ",
    " }",
    "[",
    "]",
    ",",
    "#",
    "|",
    "&",
    "é",
    "spec",
    "\nBUCKET\n",
    "\nNAMED ",
    "{{ XR.spec.note }}",
    "{{ XR.spec.note | nindent 2 | trim }}",
    "{{ if .context }}a: {{ else }}\n- {{ end }}",
    "{{ range .context }}\n b:{{ end }}",
    "{{ \"é: \" }}",
    "kind: ",
    "\t",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_read_and_its_findings_lie_within_it(parts in prop::collection::vec(prop::sample::select(&FRAGMENTS[..]), 0..40)) {
        for finding in findings(&format!("a{}", parts.concat())) {
            let location = finding.location().unwrap();
            prop_assert!(location.source().text().get(location.span()).is_some_and(|text| !text.is_empty()), "{finding}");
        }
    }
}
