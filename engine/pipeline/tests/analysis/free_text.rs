use crate::support::{expect, findings};

/// Each template may use `$spec`.
#[track_caller]
fn check(templates: &[&str]) {
    for template in templates {
        expect("unquoted-text", &[&format!("{{{{ $spec := XR.spec }}}}\n{template}")]);
    }
}

#[test]
fn text_is_free_unless_its_schema_rules_out_a_newline() {
    check(&[
        "a: {{ «$spec.note» }}\nb: {{ «$spec.prefix» }}\nc: {{ «$spec.folder» }}\nd: {{ «$spec.fixed» }}",
        "a: {{ $spec.size }}{{ $spec.region }}{{ $spec.since }}{{ $spec.owner }}{{ $spec.replicas }}{{ $spec.values.a }}",
        "a: {{ XR.metadata.name }}{{ XR.metadata.labels.a }}{{ $spec.claimRef.name }}{{ XR.status.url }}",
        "a: {{ «XR.metadata.annotations.a» }}{{ range $k, $_ := XR.metadata.annotations }}{{ $k }}{{ end }}",
        "{{ range $k, $v := $spec.tags }}\n{{ «$k» }}: {{ «$v» }}\n{{ end }}",
        "a:\n{{ range $i, $zone := $spec.zones }}\n- {{ $i }}{{ «$zone» }}\n{{ end }}\nb: [{{ «join \",\" $spec.zones» }}]",
    ]);
    let found = findings("{{ range $k, $_ := XR.spec.tags }}{{ $k }}: a{{ end }}");
    assert!(found[0].message.starts_with("a key of `spec.tags` is free text"), "{}", found[0]);
}

#[test]
fn it_is_followed_through_functions_and_templates() {
    check(&[
        r#"a: {{ «$spec.note | default "b" | lower | trunc 9» }}{{ «printf "%s-a" $spec.note» }}"#,
        r#"a: {{ «$spec.note | trim» }}{{ «$spec.note | b64dec» }}{{ «splitList "," $spec.note | first» }}"#,
        "{{ define \"t\" }}b: {{ «.» }}{{ end }}a: {{ include \"t\" $spec.note | nindent 2 }}",
    ]);
}

#[test]
fn quoting_and_encoding_make_it_safe() {
    check(&[
        "a: {{ $spec.note | quote }}\nb: {{ toJson $spec.note }}\nc: {{ $spec.note | b64enc }}{{ sha256sum $spec.note }}",
        "a: {{ printf \"%q\" $spec.note }}\nb: {{ toYaml $spec.tags | nindent 2 }}\nc: {{ $spec.note | replace \"\\n\" \" \" }}",
        "a: \"b {{ $spec.note }}\"\nc: '{{ $spec.note }}'\nd: e \"{{ «$spec.note» }}\"",
        "{{ define \"t\" }}{{ . }}{{ end }}a: {{ include \"t\" $spec.note | quote }}",
    ]);
}

#[test]
fn blocks_and_comments_do_not_hold_it_unless_it_is_indented() {
    check(&[
        "a: |\n  b {{ «$spec.note» }}\n  \"{{ «$spec.note» }}\"\n# {{ «$spec.note» }}",
        "a:\n  b: |\n    {{- $spec.note | nindent 4 }}\n  c: |\n{{ $spec.note | indent 4 }}",
        "a:\n  b: |\n    {{ «$spec.note | indent 2» }}",
        "a:\n  {{- $spec.note | nindent 2 }}",
    ]);
}

#[test]
fn text_that_the_template_tests_is_silent() {
    check(&[
        "{{ if not (regexMatch \"^a+$\" $spec.note) }}{{ fail \"no\" }}{{ end }}a: {{ $spec.note }}",
        "{{ if eq $spec.note \"b\" }}a: {{ $spec.note }}{{ else }}a: {{ «$spec.note» }}{{ end }}",
    ]);
}

#[test]
fn a_rule_on_the_size_alone_leaves_text_free() {
    check(&["a: {{ «$spec.host» }}{{ $spec.short }}"]);
}

#[test]
fn it_is_followed_through_splits_and_replacements_that_leave_newlines() {
    check(&[
        r#"a: {{ «regexReplaceAll "[.]" $spec.note "-"» }}{{ «mustRegexReplaceAllLiteral "a" "b" $spec.note» }}"#,
        r#"a: {{ «(split ":" $spec.note)._0» }}{{ «(splitn ":" 2 $spec.note)._1» }}{{ «regexSplit ",+" $spec.note -1 | last» }}"#,
        r#"a: {{ regexReplaceAll "[^a-z]" $spec.note "-" }}{{ regexReplaceAll "\\s+" $spec.note "" }}"#,
        r#"a: {{ regexReplaceAll .context.bad $spec.note "" }}{{ (split "\n" $spec.note)._0 }}"#,
    ]);
}
