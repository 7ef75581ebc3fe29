//! Which resources take tags, and where. An API server refuses the field on any other.

use serde::Deserialize;
use tenon_guest::{Map, Result, Value};

use crate::tags::Shape;

const TAGS: &str = "spec.forProvider.tags";

/// The kinds of provider-upjet-aws that are known to have a map of tags, by service.
const AWS: [(&str, &[&str]); 5] = [
    (
        "ec2",
        &[
            "EIP",
            "InternetGateway",
            "LaunchTemplate",
            "NATGateway",
            "RouteTable",
            "SecurityGroup",
            "SecurityGroupEgressRule",
            "SecurityGroupIngressRule",
            "Subnet",
            "VPC",
            "VPCEndpoint",
        ],
    ),
    ("eks", &["AccessEntry", "Addon", "Cluster", "NodeGroup", "PodIdentityAssociation"]),
    ("iam", &["OpenIDConnectProvider", "Policy", "Role", "User"]),
    ("kms", &["Key"]),
    ("s3", &["Bucket"]),
];

/// A kind that the config says takes tags.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kind<'a> {
    /// `Kind.group`.
    kind: &'a str,
    field: Option<&'a str>,
    #[serde(default)]
    shape: Shape,
}

/// Where a resource keeps its tags.
pub struct Place<'a> {
    pub field: &'a str,
    pub shape: Shape,
}

impl<'a> Place<'a> {
    pub fn of<'o>(
        object: &Map,
        observed: impl FnOnce() -> Option<&'o Map>,
        added: &[Kind<'a>],
        excepted: &[&str],
    ) -> Result<Option<Self>> {
        let group = object["apiVersion"].text().split_once('/').map_or("", |(group, _)| group);
        let kind = object["kind"].text();
        let is_named = |name: &str| name.split_once('.').unwrap_or((name, "")) == (kind, group);
        if excepted.iter().any(|name| is_named(name)) || is_only_observed(object) {
            return Ok(None);
        }
        if let Some(added) = added.iter().find(|added| is_named(added.kind)) {
            return Ok(Some(Self { field: added.field.unwrap_or(TAGS), shape: added.shape }));
        }
        let shape = if is_known(group, kind) { Some(Shape::Map) } else { Shape::of(object.at(TAGS)?) };
        // Terraform's AWS provider reports `tagsAll` for just the kinds that have a map of tags.
        let shape = shape.or_else(|| {
            let observed = observed()
                .filter(|it| it["kind"] == object["kind"] && it["apiVersion"] == object["apiVersion"])?;
            observed["status"]["atProvider"]["tagsAll"].as_map().map(|_| Shape::Map)
        });
        Ok(shape.map(|shape| Self { field: TAGS, shape }))
    }

    /// Its own tags, and those that a launch template gives to what it launches.
    pub fn paths(&self, object: &Map) -> Vec<String> {
        let has_launched = self.shape == Shape::Map && object["kind"].text() == "LaunchTemplate";
        let launched =
            if has_launched { object["spec"]["forProvider"]["tagSpecifications"].items() } else { &[] };
        let paths =
            (0..launched.len()).map(|index| format!("spec.forProvider.tagSpecifications[{index}].tags"));
        std::iter::once(self.field.to_owned()).chain(paths).collect()
    }
}

fn is_known(group: &str, kind: &str) -> bool {
    let Some((service, "aws.upbound.io" | "aws.m.upbound.io")) = group.split_once('.') else { return false };
    AWS.iter().any(|(known, kinds)| *known == service && kinds.contains(&kind))
}

/// The provider never writes such a resource, so it would never get the tags.
fn is_only_observed(object: &Map) -> bool {
    let writes = |policy: &Value| matches!(policy.text(), "*" | "Create" | "Update");
    let policies = object["spec"]["managementPolicies"].items();
    !policies.is_empty() && !policies.iter().any(writes)
}
