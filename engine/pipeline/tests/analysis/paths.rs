use tenon_value::Severity;

use crate::support::{expect, findings, said};

/// Each template may use `$spec`.
#[track_caller]
fn check(templates: &[&str]) {
    for template in templates {
        expect("unknown-path", &[&format!("{{{{ $spec := XR.spec }}}}{template}")]);
    }
}

#[test]
fn a_path_that_the_xrd_or_the_request_lacks_is_reported_once() {
    check(&[
        "{{ XR.spec«.regoin» }} {{ XR.spec.region }} {{ $«.observd».composite }}",
        "{{ XR.spec«.netwrk».cidr.more }}",
        "{{ .observed«.composit».resource }} {{ .observed.composite«.spec» }}",
        "{{ .desired.composite.resource.status«.uri» }}",
        "{{ (getCompositeResource .).metadata«.nmae» }}",
        "{{ $spec.note«.text» }} {{ $spec.users«.name» }}",
        "{{ range $spec.users }}{{ «.observed».composite }}{{ getCompositeResource «.» }}{{ end }}",
        r#"{{ (getResourceCondition "Ready" .observed.composite)«.status» }}"#,
    ]);
}

#[test]
fn messages_name_the_field_and_what_may_be_meant() {
    assert_eq!(
        said("{{ XR.spec.regoin }}"),
        "XApp (example.org/v1) has no field `spec.regoin`; did you mean `region`?"
    );
    assert_eq!(
        said("{{ .observed.composite.spec }}"),
        "the request has no field `observed.composite.spec`; did you mean `resource.spec`?"
    );
    assert_eq!(
        said("{{ XR.spec.users.name }}"),
        "in XApp (example.org/v1), `spec.users` is a list, so it has no field `name`; its items have that field"
    );
}

#[test]
fn values_are_followed_through_blocks_and_variables() {
    check(&[
        "{{ if $spec«.publik» }}{{ else if $spec.public }}{{ else }}{{ $spec«.x» }}{{ end }}",
        "{{ with $spec.network }}{{ «.cider» }}{{ else }}{{ .observed }}{{ end }}",
        "{{ with $n := $spec.network }}{{ $n«.cider» }}{{ else with $spec.values }}{{ .any }}{{ end }}",
        "{{ range $spec.users }}{{ «.rol» }}{{ $.observed«.x» }}{{ end }}",
        "{{ range $i, $u := $spec.users }}{{ $u«.rol» }}{{ (index $spec.users $i)«.rol» }}{{ end }}",
        "{{ range $name, $db := $spec.databases }}{{ $db«.engin» }}{{ end }}{{ $spec.databases.a«.engin» }}",
        "{{ $x := dict }}{{ if $spec.public }}{{ $x = $spec.network }}{{ end }}{{ $x.cidr }}{{ $x«.cider» }}",
        "{{ $x := $spec }}{{ $x = $spec.network }}{{ $x«.note» }}",
        "{{ if false }}{{ $spec«.x» }}{{ end }}{{ $on := false }}{{ if $on }}{{ $spec«.y» }}{{ end }}",
    ]);
}

#[test]
fn values_are_followed_through_functions() {
    check(&[
        r#"{{ index $spec "network" «"cider"» }} {{ (index $spec.users 0)«.rol» }}"#,
        r#"{{ dig "network" «"cider"» "" $spec }} {{ $spec | dig «"x"» "y" 1 }}"#,
        r#"{{ (dig "network" dict $spec)«.cider» }} {{ get $spec «"x"» }} {{ hasKey $spec «"x"» }}"#,
        r#"{{ pluck «"x"» $spec }} {{ (pluck "network" $spec | first)«.x» }} {{ pick $spec «"x"» }}"#,
        r#"{{ ($spec.network | default dict)«.x» }} {{ $spec«.x» | default "a" }}"#,
        "{{ (coalesce $spec.network dict)«.x» }} {{ (ternary $spec.network dict $spec.public)«.x» }}",
        "{{ (and $spec.public $spec.network)«.x» }} {{ (or $spec.network dict)«.x» }}",
        "{{ (last $spec.users)«.x» }} {{ range concat (rest $spec.users) list | mustUniq }}{{ «.x» }}{{ end }}",
        r#"{{ (deepCopy $spec)«.x» }} {{ (dict "s" $spec).s«.x» }} {{ (first (list $spec))«.x» }}"#,
        r#"{{ $key := "netwrk" }}{{ index $spec «$key» }} {{ (omit $spec "note")«.x» }}"#,
        "{{ $all := list }}{{ range $spec.users }}{{ $all = append $all . }}{{ end }}{{ range $all }}{{ «.x» }}{{ end }}",
        r#"{{ $m := merge (dict) $spec.network (dict "mtu" 1) }}{{ $m.mtu }}{{ $m.cidr }}{{ $m«.x» }}"#,
    ]);
}

#[test]
fn values_are_followed_into_templates() {
    check(&[
        r#"{{ define "t" }}{{ «.cider» }}{{ $«.x» }}{{ end }}{{ template "t" $spec.network }}"#,
        r#"{{ define "t" }}{{ .net«.x» }}{{ .optional.y }}{{ end }}{{ include "t" (dict "net" $spec.network) }}"#,
        r#"{{ define "t" }}{{ «.x» }}{{ include "t" .network }}{{ end }}{{ include "t" $spec }}"#,
    ]);
}

#[test]
fn a_helper_s_read_is_only_a_warning_if_it_suits_another_call() {
    let found = findings(
        r#"{{ define "t" }}{{ if .cidr }}{{ end }}{{ if .x }}{{ end }}{{ end }}{{ include "t" XR.spec.network }}{{ include "t" XR.spec }}"#,
    );
    let summary: Vec<_> = found.iter().map(|finding| (finding.severity, finding.labels.len())).collect();
    assert_eq!(summary, [(Severity::Warning, 2), (Severity::Error, 2)]);
}

#[test]
fn open_schemas_and_unknown_values_are_silent() {
    check(&[
        "{{ $spec.values.a.b }} {{ $spec.values.image«.tga» }} {{ $spec.extra.a.b }} {{ $spec.tags.any }}",
        r#"{{ .context.a.b }} {{ .input.a }} {{ (fromYaml $spec.note).a }} {{ (index $spec $spec.note).cidr }}"#,
        "{{ ($spec.network | default .context.network).mtu }}",
        "{{ $x := $spec }}{{ if $spec.public }}{{ $x = $spec.network }}{{ end }}{{ $x.cidr }}{{ $x.note }}",
        "{{ $x := $spec }}{{ range $spec.zones }}{{ $x.cidr }}{{ $x = $spec.network }}{{ end }}",
        "{{ $x := $spec }}{{ range $spec.zones }}{{ $x = $spec.network }}{{ if . }}{{ break }}{{ end }}{{ $x = $spec }}{{ end }}{{ $x.cidr }}",
        r#"{{ range $spec.zones }}{{ if kindIs "map" . }}{{ .name }}{{ end }}{{ end }}"#,
        r#"{{ define "t" }}{{ if eq .is "net" }}{{ .it.cidr }}{{ end }}{{ end }}{{ include "t" (dict "is" "xr" "it" $spec) }}"#,
        r#"{{ define "unused" }}{{ .observed.any.thing }}{{ end }}"#,
        r#"{{ (getResourceCondition "Ready" .observed.composite).Status }} {{ now.Unix }}"#,
    ]);
}

#[test]
fn what_a_template_puts_into_the_xr_may_be_read() {
    check(&[
        r#"{{ $_ := set $spec "added" 1 }}{{ XR.spec.added }}{{ $spec«.other» }}"#,
        r#"{{ $_ := set $spec $spec.note 1 }}{{ $spec.added }}"#,
        r#"{{ $net := $spec.network }}{{ $_ := merge $spec (dict "network" (dict "mtu" 1)) }}{{ $net.mtu }}{{ $net«.x» }}"#,
        "{{ $_ := mergeOverwrite $spec .context.defaults }}{{ $spec.a }}{{ $spec.network.b }}",
        r#"{{ range $spec.users }}{{ .seen }}{{ $_ := set . "seen" true }}{{ end }}"#,
        r#"{{ define "t" }}{{ $_ := set .s "added" 1 }}{{ end }}{{ include "t" (dict "s" $spec) }}{{ $spec.added }}"#,
        r#"{{ $_ := set $ "shared" $spec }}{{ $.shared.note }}{{ $.shared«.x» }}"#,
    ]);
}

#[test]
fn a_near_miss_among_preserved_fields_is_a_warning() {
    check(&[
        "{{ $spec.values«.imoge».a }} {{ $spec.values«.imag» }} {{ $spec.values«.images» }} {{ $spec.values«.iamge» }}",
        "{{ $spec.values.imogen }} {{ $spec.values.img }} {{ ($spec.values | default .context.values).imoge }}",
        r#"{{ $_ := set $spec.values "images" 1 }}{{ $spec.values.images }}"#,
    ]);
    let template = "{{ XR.spec.values.imoge }}";
    assert_eq!(findings(template)[0].severity, Severity::Warning);
    assert_eq!(
        said(template),
        "XApp (example.org/v1) allows `spec.values.imoge`, but does not declare it; did you mean `image`?"
    );
}
