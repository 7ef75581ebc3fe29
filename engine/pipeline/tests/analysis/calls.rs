use crate::support::{expect, findings, findings_in_steps, said, step};

#[test]
fn every_unknown_function_is_reported() {
    expect(
        "unknown-template-function",
        &[
            "{{ «lowr» 1 }}{{ if false }}{{ 1 | «qoute» }}{{ end }}{{ print («required» 1 2) «nope».a }}",
            r#"{{ define "unused" }}{{ «tpl» . }}{{ end }}"#,
        ],
    );
    assert_eq!(said("{{ 1 | qoute }}"), "there is no function `qoute`; did you mean `quote`?");
}

#[test]
fn an_unknown_function_does_not_end_the_analysis() {
    let codes: Vec<_> = findings("{{ lowr XR.spec.x }}").iter().map(|finding| finding.code).collect();
    assert_eq!(codes, ["unknown-template-function", "unknown-path"]);
}

#[test]
fn arguments_are_counted_with_the_one_piped_in() {
    expect(
        "argument-count",
        &[
            r#"{{ «trunc 3» }}{{ "a" | trunc 3 }}{{ "a" | «trunc 3 "b"» }}{{ print «lower» dict }}"#,
            r#"{{ define "t" }}{{ «include "t"» }}{{ «dig "a" .» }}{{ «eq 1» }}{{ «and» }}{{ end }}"#,
            r#"{{ «.context.a» default 1 }}{{ $x := 1 }}{{ «$x» 2 }}{{ now.Format "2006" }}"#,
            r#"{{ printf «"%s-%s"» "a" }}{{ printf «"%d%%"» 1 2 }}{{ 1 | printf "%03d%%" }}{{ printf "%[1]s%[1]s" 1 }}"#,
        ],
    );
}

#[test]
fn a_template_that_is_not_defined_is_reported() {
    expect(
        "unknown-template",
        &[
            r#"{{ define "a" }}{{ end }}{{ «template "b"» }}{{ include «"c"» . }}{{ include "a" . }}{{ include .context.t . }}"#,
        ],
    );
}

#[test]
fn syntax_errors_and_malformed_input_keep_their_codes() {
    let steps = step("{{ if 1 }}") + &step("a").replace("Inline", "Inlined") + &step("{{ XR.x }}");
    let codes: Vec<_> = findings_in_steps(&steps).iter().map(|finding| finding.code).collect();
    assert_eq!(codes, ["template-syntax", "invalid-input", "unknown-path"]);
}

#[test]
fn a_step_s_own_delimiters_count() {
    let steps = step("{{ nope }} [[ lowr 1 ]]") + "    delims: {left: '[[', right: ']]'}\n";
    let messages: Vec<_> = findings_in_steps(&steps).iter().map(|finding| finding.message.clone()).collect();
    assert_eq!(messages, ["there is no function `lowr`"]);
}
