//! What `Crd::admit` says, and its limits. `tests/apiserver` compares its verdicts with a real server's.

use tenon_schema::{Admission, Crd, MAX_VIOLATIONS, Write, Xrd};
use tenon_value::limits::MAX_DEPTH;
use tenon_value::{Manifest, Map, Origin, Source, Value, map, yaml};

fn manifest(text: &str) -> Manifest {
    Manifest { object: object(text), origin: Origin::new(&Source::new("kind.yaml", text), 0..text.len()) }
}

fn object(text: &str) -> Map {
    yaml::parse(text).expect("it is YAML").make_map().clone()
}

fn crd_text(spec: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1
metadata: {{name: as.example.org}}
spec:
  group: example.org
  names: {{kind: A}}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {spec}}}}}}}"
    )
}

fn crd(spec: &str) -> Crd {
    Crd::new(manifest(&crd_text(spec))).expect("it is a CRD")
}

fn resource(rest: &str) -> Map {
    let mut resource = object("apiVersion: example.org/v1\nkind: A\nmetadata: {name: a}");
    resource.merge(&object(rest));
    resource
}

fn said(admission: &Admission) -> Vec<String> {
    let help = |help: &Option<String>| help.iter().map(|help| format!(" ({help})")).collect::<String>();
    admission.violations.iter().map(|it| format!("{}: {}{}", it.code, it.message, help(&it.help))).collect()
}

fn create(crd: &Crd, rest: &str) -> Vec<String> {
    said(&crd.admit(&resource(rest), None, Write::Create))
}

#[test]
fn every_fault_is_named_with_advice_and_without_its_value() {
    let crd =
        crd("{type: object, required: [zone], properties: {region: {type: string}, zone: {type: string}, \
                   size: {type: string, enum: [small, large]}, version: {type: string}}}");
    assert_eq!(
        create(&crd, "spec: {regoin: hunter2, size: smal, version: 1.30}"),
        [
            "unknown-field: `spec` has no field `regoin` (did you mean `region`?)",
            "missing-field: `spec.zone` is required",
            "invalid-value: `spec.size` must be one of `small`, `large` (did you mean `small`?)",
            "wrong-type: `spec.version` must be a string, not a fraction (quote it, so that YAML reads it as a string)",
        ]
    );
}

#[test]
fn a_failed_rule_points_at_where_it_was_written() {
    let crd = crd(
        "{type: array, items: {type: integer,\n        x-kubernetes-validations: [{rule: self > 0},\n        \
                   {rule: self < 5, message: too many}]}}",
    );
    let admission = crd.admit(&resource("spec: [1, 9]"), None, Write::Create);
    assert_eq!(said(&admission), ["rule-failed: `spec[1]`: too many"]);
    assert_eq!(admission.violations[0].rule.as_ref().unwrap().line_and_column().0, 12);
}

#[test]
fn what_cannot_be_evaluated_is_not_passed_in_silence() {
    for schema in [
        "{type: strnig}",
        "{type: string, pattern: '(?=a)'}",
        "{type: string, x-kubernetes-validations: [{rule: self.new()}]}",
    ] {
        let admission = crd(schema).admit(&resource("spec: a"), None, Write::Create);
        assert!(admission.is_accepted());
        assert_eq!(admission.violations.iter().map(|it| it.code).collect::<Vec<_>>(), ["not-checked"]);
    }
}

#[test]
fn a_long_unicode_pattern_is_still_checked() {
    let crd = crd(r"{type: string, pattern: '^[\p{L}\p{N}]{1,256}$'}");
    assert_eq!(create(&crd, "spec: été"), [""; 0]);
    assert!(create(&crd, "spec: a b")[0].starts_with("invalid-value"));
}

#[test]
fn a_field_that_apply_would_lose_is_a_warning() {
    let admission = crd("{type: object}").admit(&resource("spec: {a: 1}"), None, Write::Apply);
    assert!(admission.is_accepted() && admission.object["spec"].get("a").is_none());
    assert!(said(&admission)[0].starts_with("unknown-field: `spec` has no field `a`, and"));
}

#[test]
fn a_map_in_place_of_a_string_is_one_fault() {
    for write in [Write::Create, Write::Apply] {
        let admission = crd("{type: string}").admit(&resource("spec: {a: 1}"), None, write);
        assert_eq!(said(&admission), ["wrong-type: `spec` must be a string, not a map"]);
    }
}

#[test]
fn annotations_may_have_256_kib() {
    for (size, is_accepted) in [(256 << 10, true), ((256 << 10) + 1, false)] {
        let body = resource(&format!("metadata: {{annotations: {{a: {}}}}}", "b".repeat(size - 1)));
        assert_eq!(crd("{}").admit(&body, None, Write::Create).is_accepted(), is_accepted);
    }
}

#[test]
fn errors_past_the_limit_are_counted_out() {
    let crd = crd("{type: array, items: {type: string}}");
    for (count, last) in [(MAX_VIOLATIONS, "wrong-type"), (50 * MAX_VIOLATIONS, "not-checked")] {
        let body = resource(&format!("spec: [{}]", "1,".repeat(count)));
        let violations = crd.admit(&body, None, Write::Create).violations;
        assert_eq!(violations.len(), count.min(MAX_VIOLATIONS + 1));
        assert_eq!(violations.last().unwrap().code, last);
    }
}

#[test]
fn the_deepest_object_fits_on_a_small_stack() {
    let (mut schema, mut value) = (map! { "type" => "string" }, Value::Bool(true));
    for _ in 0..MAX_DEPTH - 1 {
        schema = map! { "type" => "object", "additionalProperties" => schema };
        value = map! { "a" => value }.into();
    }
    let mut definition = manifest(&crd_text("{}"));
    let Value::List(versions) = definition.object.child("spec").entry("versions") else { panic!() };
    let root = versions.make_mut()[0].make_map().child("schema").child("openAPIV3Schema");
    root.child("properties").insert("spec", schema);
    let (mut body, old) = (resource("spec: {}"), resource("spec: {}"));
    body.insert("spec", value);
    let admission = Crd::new(definition).unwrap().admit(&body, Some(&old), Write::Apply);
    assert_eq!(admission.violations[0].path.segments().len(), MAX_DEPTH);
}

#[test]
fn a_malformed_crd_is_refused_where_it_is_wrong() {
    for (from, to, line) in
        [("k8s.io/v1", "k8s.io/v1beta1", 1), ("Namespaced", "Global", 6), ("openAPIV3", "open", 10)]
    {
        let error = Crd::new(manifest(&crd_text("{}").replace(from, to))).unwrap_err();
        assert_eq!((error.code, error.location().unwrap().line_and_column().0), ("invalid-schema", line));
    }
}

#[test]
fn a_built_in_kind_takes_nulls_and_has_its_own_names() {
    let schema = "type: object\nproperties: {cpu: {x-kubernetes-int-or-string: true, format: quantity}, \
                  port: {type: integer, format: int32}, raw: {type: object}}";
    let kind = |group, kind| Crd::built_in(group, kind, true, vec![("v1".into(), object(schema).into())]);
    let (role, service) = (kind("rbac.authorization.k8s.io", "Role"), kind("", "Service"));
    let valid = "metadata: {name: 'system:a'}\ncpu: 0.5\nport: null\nraw: {any: [thing]}";
    for write in [Write::Create, Write::Apply] {
        assert_eq!(said(&role.admit(&resource(valid), None, write)), [""; 0]);
    }
    assert!(create(&service, valid)[0].starts_with("invalid-metadata: `metadata.name`"));
    assert_eq!(
        create(&role, "port: '80'"),
        ["wrong-type: `port` must be a whole number, not a string (remove the quotes)"]
    );
}

fn xrd(version: &str, settings: &str) -> Xrd {
    let text = format!(
        "apiVersion: apiextensions.crossplane.io/{version}
spec:
  group: example.org
  names: {{kind: A}}
  {settings}
  versions:
    - name: v1
      served: true
      schema:
        openAPIV3Schema:
          properties:
            extra: {{type: string}}
            metadata: {{properties: {{name: {{maxLength: 99}}}}}}
            spec: {{default: {{}}, minProperties: 9, required: [size], properties: {{size: {{type: string}}}}}}
            status: {{x-kubernetes-preserve-unknown-fields: true}}"
    );
    Xrd::new(manifest(&text)).expect("it is an XRD")
}

/// The keys at a dotted path of a kind's schema.
fn keys(crd: &Crd, path: &str) -> String {
    let schema = crd.schema("v1").expect("it has that version");
    let map = path.split('.').fold(&schema, |schema, key| &schema[key]);
    map.entries().map(|(key, _)| key.as_str()).collect::<Vec<_>>().join(" ")
}

const OF_CROSSPLANE_1: &str = "environmentConfigRefs publishConnectionDetailsTo";

// The other expectations of the next two tests are from `crossplane xrd convert`.
const SELECTION: &str = "compositionRef compositionRevisionRef compositionRevisionSelector compositionSelector compositionUpdatePolicy";

#[test]
fn a_legacy_xrd_gives_two_kinds_with_crossplanes_fields_in_spec() {
    let xrd = xrd("v1", "claimNames: {kind: B}\n  defaultCompositeDeletePolicy: Foreground");
    let (composite, claim) = (xrd.composite_crd(), xrd.claim_crd().unwrap());
    assert_eq!((composite.is_namespaced(), claim.is_namespaced(), claim.kind()), (false, true, "B"));
    assert_eq!(
        keys(composite, "properties.spec.properties"),
        format!("claimRef {SELECTION} {OF_CROSSPLANE_1} resourceRefs size writeConnectionSecretToRef")
    );
    assert_eq!(
        keys(claim, "properties.spec.properties"),
        format!(
            "compositeDeletePolicy {SELECTION} {OF_CROSSPLANE_1} resourceRef size writeConnectionSecretToRef"
        )
    );
    assert_eq!(
        keys(claim, "properties.status.properties"),
        "claimConditionTypes conditions connectionDetails"
    );
    let stored = claim.admit(&resource("spec: {size: s}"), None, Write::Create).object;
    assert_eq!(stored["spec"]["compositeDeletePolicy"].text(), "Foreground");
}

#[test]
fn crossplane_keeps_only_some_of_an_xrds_schema() {
    let xrd = xrd("v2", "scope: Namespaced");
    let crd = xrd.composite_crd();
    assert!(crd.is_namespaced() && xrd.claim_crd().is_none());
    assert_eq!(keys(crd, "properties"), "apiVersion kind metadata spec status");
    assert_eq!(keys(crd, "properties.spec"), "properties required type");
    assert_eq!(keys(crd, "properties.status"), "properties type");
    assert_eq!(
        keys(crd, "properties.spec.properties.crossplane.properties"),
        format!("{SELECTION} resourceRefs")
    );
    assert_eq!(
        create(crd, &format!("metadata: {{name: {}}}", "a".repeat(64))),
        [
            "missing-field: `spec` is required",
            "invalid-value: `metadata.name` must have at most 63 characters"
        ]
    );
}
