use tenon_guest::testing::{call, json, object, value};

use super::*;

/// A request for one resource, `it`, of an XR that has a label and a few fields.
macro_rules! run {
    ($config:tt, $api_version:expr, $kind:expr, $for_provider:tt) => {
        call(enforce, json!({
            "config": $config,
            "xr": {"metadata": {"labels": {"example.org/team": "a"}}, "spec": {"centre": 42, "zones": []}},
            "desired": {"it": {"apiVersion": $api_version, "kind": $kind, "spec": {"forProvider": $for_provider}}},
        }))
    };
}

const S3: &str = "s3.aws.upbound.io/v1beta1";

fn for_provider(response: &Response) -> &Value {
    assert_eq!(response.fatal(), None);
    &response.desired.resources["it"].object["spec"]["forProvider"]
}

#[test]
fn tags_come_from_the_config_and_the_xr() {
    let response = run!({
        "tags": {"owner": "platform", "tier": "none", "team": "none"},
        "fromFields": {"centre": "spec.centre", "tier": "spec.tier"}, "fromLabels": {"team": "example.org/team"},
    }, "s3.aws.m.upbound.io/v1beta1", "Bucket", {"region": "eu", "tags": {"own": "x"}});
    let tags = json!({"owner": "platform", "tier": "none", "team": "a", "centre": "42", "own": "x"});
    assert_eq!(*for_provider(&response), value(json!({"region": "eu", "tags": tags})));
}

#[test]
fn the_mode_decides_on_missing_and_other_values() {
    let run = |mode| run!({"mode": mode, "tags": {"a": "1", "b": "2"}}, S3, "Bucket", {"tags": {"a": "0"}});
    assert_eq!(for_provider(&run("Overwrite"))["tags"], value(json!({"a": "1", "b": "2"})));
    assert_eq!(for_provider(&run("Default"))["tags"], value(json!({"a": "0", "b": "2"})));
    assert_eq!(run("Enforce").fatal(), Some("`it` has another value for the tag `a`"));
    assert_eq!(run("Check").fatal(), Some("`it` has another value for the tag `a`; `it` lacks the tag `b`"));
}

#[test]
fn a_required_tag_may_have_any_value_but_none() {
    let response = run!({"required": ["a", "b", "c"]}, S3, "Bucket", {"tags": {"a": "x", "b": ""}});
    assert_eq!(response.fatal(), Some("`it` lacks the tag `b`; `it` lacks the tag `c`"));
}

#[test]
fn what_takes_no_tags_is_left_alone() {
    let response = run!({"tags": {"a": "1"}}, S3, "BucketVersioning", {});
    assert_eq!(*for_provider(&response), value(json!({})));
    let response =
        run!({"tags": {"a": "1"}}, "compute.gcp.upbound.io/v1beta1", "Instance", {"tags": ["web"]});
    assert_eq!(*for_provider(&response), value(json!({"tags": ["web"]})));
    let response = run!({"tags": {"a": "1"}, "exceptKinds": ["Bucket.s3.aws.upbound.io"]}, S3, "Bucket", {});
    assert_eq!(*for_provider(&response), value(json!({})));

    let imported = json!({"apiVersion": S3, "kind": "Bucket", "spec": {"managementPolicies": ["Observe"]}});
    let response = call(enforce, json!({"config": {"tags": {"a": "1"}}, "desired": {"it": imported}}));
    assert_eq!(response.desired.resources["it"].object, object(imported));
}

#[test]
fn lists_keep_their_shape_and_other_fields() {
    let response = run!({"tags": {"a": "1", "b": "2"}}, "ec2.aws.crossplane.io/v1beta1", "VPC",
        {"tags": [{"key": "a", "value": "0", "more": true}]});
    let tags = json!([{"key": "a", "value": "1", "more": true}, {"key": "b", "value": "2"}]);
    assert_eq!(for_provider(&response)["tags"], value(tags));
    let response = run!({"tags": {"a": "1"}, "kinds": [{"kind": "Key.kms.aws.crossplane.io", "shape": "TagKeyValueList"}]},
        "kms.aws.crossplane.io/v1alpha1", "Key", {});
    assert_eq!(for_provider(&response)["tags"], value(json!([{"tagKey": "a", "tagValue": "1"}])));
}

#[test]
fn a_launch_template_passes_the_tags_on() {
    let response = run!({"tags": {"a": "1"}}, "ec2.aws.upbound.io/v1beta1", "LaunchTemplate",
        {"tagSpecifications": [{"resourceType": "instance"}]});
    let expected =
        json!({"tags": {"a": "1"}, "tagSpecifications": [{"resourceType": "instance", "tags": {"a": "1"}}]});
    assert_eq!(*for_provider(&response), value(expected));
}

#[test]
fn an_unknown_kind_is_tagged_once_its_provider_reports_tags() {
    let queue = json!({"apiVersion": "sqs.aws.upbound.io/v1beta1", "kind": "Queue"});
    let mut observed = queue.clone();
    observed["status"] = json!({"atProvider": {"tagsAll": {}}});
    let request =
        json!({"config": {"tags": {"a": "1"}}, "desired": {"it": queue}, "observed": {"it": observed}});
    assert_eq!(*for_provider(&call(enforce, request)), value(json!({"tags": {"a": "1"}})));
}

#[test]
fn a_policy_that_cannot_be_met_is_fatal() {
    for (config, message) in [
        (json!({}), "`config` names no tags"),
        (
            json!({"fromLabels": {"a": "x.io/y"}}),
            "the XR has no `metadata.labels[x.io/y]`, which the tag `a` needs",
        ),
        (json!({"fromFields": {"a": "spec.zones"}}), "the XR's `spec.zones` is a list"),
        (json!({"fromFields": {"a": "b"}, "fromLabels": {"a": "b"}}), "is in both"),
        (
            json!({"tags": {"a": "1"}}),
            "`it` cannot be tagged: `spec.forProvider.tags`: expected a map, found a list",
        ),
    ] {
        let response = run!(config, S3, "Bucket", {"tags": []});
        assert!(response.fatal().unwrap().contains(message), "{response:?}");
    }
}
