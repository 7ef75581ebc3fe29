use crate::support::{expect, expect_in_steps, said, step};

const CODE: &str = "unknown-resource";

#[test]
fn a_name_that_nothing_composes_is_reported() {
    expect(
        CODE,
        &[
            "QUEUE\nNAMED jobs\n# {{ .observed.resources.jobs }} {{ .observed.resources«.job» }}",
            "QUEUE\nNAMED 'jobs' # a\n# {{ index .observed.resources «\"job\"» }} {{ getComposedResource . \"jobs\" }}",
            r#"{{ getComposedResource . «"a"» }}{{ getComposedConnectionDetails . «"a"» }}"#,
            r#"{{ if hasKey .observed.resources «"a"» }}{{ end }}{{ $_ := dig "resources" «"a"» "" .observed }}"#,
        ]
        .map(|template| format!("# {template}").replace("# QUEUE", "QUEUE"))
        .each_ref()
        .map(String::as_str),
    );
    assert_eq!(
        said("QUEUE\nNAMED jobs\n# {{ .observed.resources.job }}"),
        "no step composes a resource named `job`; did you mean `jobs`?"
    );
}

#[test]
fn names_that_are_partly_computed_are_patterns() {
    let reads = r#"
{{ $_ := getComposedResource . "jobs-a" }}{{ $_ := getComposedResource . (print "jobs-" XR.spec.size) }}
{{ $_ := getComposedResource . XR.spec.size }}{{ $_ := getComposedResource . «"job"» }}
{{ $_ := getComposedResource . «(printf "job-%s" XR.spec.size)» }}"#;
    for composed in [
        "QUEUE\nNAMED jobs-{{ XR.spec.size }}",
        "QUEUE\nNAMED {{ printf \"jobs-%d\" XR.spec.replicas | quote }}",
        "QUEUE\nNAMED {{ printf \"Jobs-%s\" XR.spec.size | lower | trunc 63 | trimSuffix \".\" }}",
        "QUEUE\nNAMED jobs-{{ range XR.spec.zones }}b{{ end }}",
        "QUEUE\nmetadata:\n  annotations:\n    {{ setResourceNameAnnotation (print \"jobs-\" XR.spec.size) }}",
        "{{ range list \"a\" \"b\" }}\n---\nQUEUE\nNAMED jobs-{{ . }}\n{{ end }}",
        "{{ define \"n\" }}\njobs\n{{ end }}QUEUE\nNAMED {{ include \"n\" . | trim }}-a",
    ] {
        expect(CODE, &[&format!("{composed}{reads}")]);
    }
}

#[test]
fn a_name_that_computed_text_may_hold_is_silent() {
    for composed in [
        "{{ toYaml .context.manifest }}",
        "QUEUE\nmetadata: {{ toJson .context.metadata }}",
        "QUEUE\nmetadata:\n  annotations:\n    {{- toYaml .context.annotations | nindent 4 }}",
        "QUEUE\nmetadata:\n  annotations:\n    {{ .context.key }}: a",
        "QUEUE\nNAMED >-\n      a",
        "QUEUE\nNAMED jobs\n{{ include .context.template . }}",
    ] {
        expect(CODE, &[&format!("{composed}\n{{{{ $_ := .observed.resources.a }}}}")]);
    }
    let named_too = "QUEUE\nNAMED jobs\n    {{- toYaml .context.annotations | nindent 4 }}\n{{ $_ := .observed.resources«.a» }}";
    expect(CODE, &[named_too]);
}

#[test]
fn names_are_gathered_from_all_steps() {
    let other = |function: &str, input: &str| {
        format!("- step: o\n  functionRef: {{name: {function}}}\n  input: {input}\n")
    };
    let reads = |template: &str| step(&format!("# {template}"));
    let a_not_b = reads("{{ .observed.resources.a }}{{ .observed.resources«.b» }}");
    expect_in_steps(CODE, &(a_not_b.clone() + &step("QUEUE\nNAMED a") + &other("auto-ready", "null")));
    let patches =
        other("p", "{apiVersion: pt.fn.crossplane.io/v1beta1, resources: [{name: a, base: {kind: Q}}]}");
    let environment = other("e", "{apiVersion: environmentconfigs.fn.crossplane.io/v1beta1}");
    expect_in_steps(CODE, &(patches + &environment + &a_not_b));
    for unreadable in
        [other("kcl", "{}"), other("go-templating", "{source: Environment, environment: {key: k}}")]
    {
        expect_in_steps(CODE, &(unreadable + &reads("{{ .observed.resources.b }}")));
    }
}

#[test]
fn a_resource_has_the_fields_of_the_kind_that_composes_it() {
    let composed = "QUEUE\nNAMED jobs\n---\nBUCKET\nNAMED b-{{ XR.spec.size }}\n---\n\
                    OBJECT\nNAMED o\nspec: {forProvider: {manifest: {apiVersion: example.org/v1, kind: Queue}}}\n---\n\
                    apiVersion: v9\nkind: Other\nNAMED other\n# ";
    for reads in [
        "{{ .observed.resources.jobs.resource.status.depth }} {{ .desired.resources.jobs.resource«.x» }}",
        r#"{{ (getComposedResource . "b-small").status.atProvider«.anr» }} {{ .observed.resources.jobs«.status» }}"#,
        "{{ .observed.resources.o.resource.status.atProvider.manifest.status«.dept» }}",
        "{{ .observed.resources.other.resource.any.thing }} {{ .observed.resources.other«.status» }}",
        "{{ range .observed.resources }}{{ .resource.status.depth }}{{ .connectionDetails.any }}{{ «.x» }}{{ end }}",
    ] {
        expect("unknown-path", &[&format!("{composed}{reads}")]);
    }
}

#[test]
fn a_required_resource_has_the_fields_of_its_kind() {
    let required = "apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1\nkind: ExtraResources\n\
                    requirements:\n  q:\n    apiVersion: example.org/v1\n    kind: Queue\n# ";
    for reads in [
        r#"{{ range getExtraResources . "q" }}{{ .resource.spec.fifo }}{{ .resource.spec«.x» }}{{ end }}"#,
        r#"{{ (index .extraResources.q.items 0)«.spec» }}{{ (first (getExtraResourcesFromContext . "q")).resource«.x» }}"#,
        r#"{{ (first (getExtraResources . "other")).resource.x }}{{ (first (getExtraResourcesFromContext . "other")).x }}"#,
    ] {
        expect("unknown-path", &[&format!("{required}{reads}")]);
    }
    let requirement = "  requirements: {requiredResources: [{requirementName: q, apiVersion: example.org/v1, kind: Queue}]}\n";
    expect_in_steps(
        "unknown-path",
        &(step("# {{ (first .requiredResources.q.items).resource«.x» }}") + requirement),
    );
}
