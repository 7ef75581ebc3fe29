use crate::support::{expect, expect_in_steps, said, step};

#[track_caller]
fn check(templates: &[&str]) {
    expect("unknown-field", templates);
}

#[test]
fn a_field_that_the_kind_lacks_is_reported_and_its_children_are_not() {
    check(&[
        "BUCKET\nmetadata:\n  «lables»:\n    a: b\nspec:\n  forProvider:\n    region: a\n    «regoin»: b",
        "BUCKET\nspec:\n  forProvider:\n    rules:\n    - id: a\n      «day»: 1\n    -   «di»: b\n    «x»: 1",
        "BUCKET\nspec:\n  forProvider:\n    rules:\n      -\n        «x»: 1\n    tags:\n      any: thing",
        "BUCKET\nspec:\n  forProvider:\n    rules:\n      «id»: a",
        "spec:\n  «fifi»: true\nkind: 'Queue' # last\napiVersion: \"example.org/v1\"",
        "QUEUE\n«\"spek\"»: {}\nspec: {fifo: true, «x»: [1, {y: 2}], «'z'»: 1}\n«w»: 1",
        "BUCKET\nspec: {\"forProvider\":{rules: [\n  {id: a},\n  {«x»: b}]}}",
        "QUEUE\nspec:\n  fifo: true\n--- # next\nBUCKET\nspec:\n  «fifo»: true",
        "apiVersion: {{ XR.apiVersion }}\nkind: {{ XR.kind }}\nstatus:\n  «uri»: a",
        "apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1\nkind: ExtraResources\nrequirements:\n  a:\n    «matchLabel»: {}",
    ]);
    assert_eq!(
        said("BUCKET\nspec:\n  region: a"),
        "Bucket (example.org/v1) has no field `spec.region`; did you mean `forProvider.region`?"
    );
}

#[test]
fn a_wrapped_manifest_is_checked_by_its_own_kind() {
    check(&[
        "OBJECT\nspec:\n  forProvider:\n    manifest:\n      spec:\n        «x»: 1\n      apiVersion: example.org/v1\n      kind: Queue\n    «y»: 1",
        "OBJECT\nspec:\n  forProvider:\n    manifest:\n      apiVersion: v9\n      kind: Other\n      x: 1",
    ]);
}

#[test]
fn every_branch_is_read() {
    check(&[
        "QUEUE\nspec:\n  {{- if XR.spec.public }}\n  «a»: 1\n  {{- else }}\n  «b»: 1\n  {{- end }}\n  «c»: 1",
        "QUEUE\nspec:\n  {{ if XR.spec.public -}}\n  «a»: 1\n  {{ end -}}\n  «c»: 1",
        "{{ range XR.spec.zones }}\n---\nQUEUE\nspec:\n  «a»: {{ . }}\n{{ end }}",
        "BUCKET\nspec:\n  forProvider:\n    rules:\n    {{- range XR.spec.zones }}\n    - id: {{ . }}\n      «x»: 1\n    {{- end }}",
        "{{ if XR.spec.public }}\nQUEUE\nspec:\n  «forProvider»: {}\n{{ else }}\nBUCKET\nspec:\n  «fifo»: 1\n{{ end }}",
        "{{ if XR.spec.public }}\nQUEUE\n{{ else }}\nBUCKET\n{{ end }}\nspec:\n  «x»: 1",
        "{{ $kind := \"Queue\" }}apiVersion: {{ printf \"%s/v1\" \"example.org\" }}\nkind: {{ $kind | quote }}\n«x»: 1",
        "{{ define \"unused\" }}\nQUEUE\n«x»: 1\n{{ end }}",
    ]);
}

#[test]
fn included_text_is_read_where_it_lands() {
    check(&[
        "{{ define \"t\" }}\nfifo: true\n«x»: 1\n{{ end }}\nQUEUE\nspec: {{- include \"t\" . | nindent 2 }}",
        "{{ define \"t\" }}\nfifo: true\n«x»: 1\n{{ end }}\nQUEUE\nspec:\n  {{ include \"t\" . | indent 2 | trim }}\n  «y»: 1",
        "{{ define \"t\" }}«fifo»: true{{ end }}\nQUEUE\nspec:\n  {{ template \"t\" }}\n---\nBUCKET\nspec:\n  {{ template \"t\" }}",
        "QUEUE\nmetadata:\n  {{- toYaml XR.metadata | nindent 2 }}\n  «x»: 1\nspec:\n  «y»: 1",
    ]);
}

#[test]
fn text_that_is_no_key_is_silent() {
    check(&[
        "BUCKET\nspec:\n  forProvider:\n    policy: |-\n      a: b\n\n      \"c: {{ 1 }}\n    # d: e\n    «x»: http://f # g: h",
        "BUCKET\nspec:\n  forProvider:\n    policy: \"a \\\" \n    b: c\"\n    region: 'it''s\n    d: e'\n    «x»: 1",
        "BUCKET\nspec:\n  forProvider:\n    tags: &tags\n      a: b\n    <<: *tags\n    «x»: !!str 1",
    ]);
}

#[test]
fn what_is_computed_is_silent() {
    check(&[
        "apiVersion: example.org/v1\nkind: {{ XR.spec.size }}\nx: 1",
        "apiVersion: example.org/v9\nkind: Queue\nx: 1",
        "QUEUE\nspec:\n  {{ XR.spec.size }}:\n    x: 1\n  a{{ XR.spec.size }}: 1\n  «y»: 1",
        "QUEUE\nspec:\n{{ repeat 2 \" \" }}fifo: 1\n    x: 1",
        "{{ define \"t\" }}fifo: 1{{ end }}QUEUE\nspec: {{ include \"t\" . | nindent XR.spec.replicas }}",
        "BUCKET\nspec:\n  forProvider:{{ .context.more }}\n    region: a",
        "QUEUE\n{{ .context.more }}\nspec:\n  forProvider: {}",
        "{{ if XR.spec.public }}\nQUEUE\n{{ else }}\nBUCKET\n{{ end }}\nspec:\n  {{ if XR.spec.public }}fifo{{ else }}forProvider{{ end }}: {}",
        "BUCKET\nspec:\n  forProvider:\n{{ if XR.spec.public }}\n    tags:\n{{ end }}{{ if XR.spec.public }}\n      a: b\n{{ end }}",
        "{{ if XR.spec.public }}\nQUEUE\nspec:\n  fifo: 1\n{{ end }}{{ if not XR.spec.public }}\nBUCKET\nspec:\n  forProvider: {}\n{{ end }}",
    ]);
}

#[test]
fn a_branch_that_a_call_rules_out_is_not_read_for_that_call() {
    let conditions = [
        "with .fifo",
        "if .fifo",
        "range .fifo",
        "if not (empty .fifo)",
        "if hasKey . \"fifo\"",
        "if eq .fifo \"a\"",
        "if and .kind .fifo now",
        "if .fifo | default false",
        "if .count",
        "if eq .count 1",
    ];
    for condition in conditions {
        let calls = |key: &str, bucket: &str| {
            format!(
                "{{{{ define \"t\" }}}}\n---\napiVersion: example.org/v1\nkind: {{{{ .kind }}}}\nspec:\n\
                 {{{{ {condition} }}}}\n  {key}: true\n{{{{ end }}}}{{{{ end }}}}\
                 {{{{ include \"t\" (dict \"kind\" \"Queue\" \"fifo\" \"a\" \"count\" 1) }}}}\
                 {{{{ include \"t\" (dict \"kind\" \"Bucket\" {bucket}) }}}}"
            )
        };
        check(&[&calls("fifo", "\"count\" 0"), &calls("«fifo»", "\"fifo\" \"a\" \"count\" 1")]);
    }
    check(&["QUEUE\n{{ if false }}\n«x»: 1\n{{ end }}"]);
}

#[test]
fn a_version_that_is_not_served_is_reported_at_its_value() {
    expect(
        "unknown-version",
        &[
            "{{ if XR.spec.public }}\napiVersion: «example.org/v0» # old\nkind: Queue\nx: 1\n{{ end }}",
            "kind: Queue\napiVersion: «\"example.org/v0\"»",
            "OBJECT\nspec:\n  forProvider:\n    manifest: {apiVersion: «example.org/v0», kind: Queue}",
            "apiVersion: example.org/v0\nkind: {{ XR.spec.size }}",
            "apiVersion: v1\nkind: Other\nspec:\n  forProvider:\n    manifest: {apiVersion: example.org/v0, kind: Queue}",
        ],
    );
}

#[test]
fn an_error_about_a_kind_is_reported_where_it_is_named() {
    expect(
        "missing-schema",
        &[
            "apiVersion: example.org/v1\nkind: «queue»\n---\nkind: «queue»\napiVersion: example.org/v1",
            "apiVersion: {{ if XR.spec.public }}v1{{ else }}example.org/v1{{ end }}\n\
         kind: {{ if XR.spec.public }}Secret{{ else }}Queue{{ end }}",
        ],
    );
    let patched = "- step: «p»\n  functionRef: {name: p}\n  input:\n    apiVersion: pt.fn.crossplane.io/v1beta1\n    \
                   resources: [{name: a, base: {apiVersion: v1, kind: Queue}}]\n";
    expect_in_steps("missing-schema", &(patched.to_owned() + &step("{{ .observed.resources.a }}")));
}
