//! The step's input. A setting that could never match is refused, since it would guard nothing in silence.

use serde::Deserialize;
use tenon_value::{Diagnostic, Map, Origin, Path, typed};

use super::allowed::OWN_NAMESPACE;
use crate::steps::input::Metadata;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Input<'a> {
    api_version: &'a str,
    kind: &'a str,
    metadata: Metadata<'a>,
    pub deletions: Deletions<'a>,
    pub allowed: Allowed<'a>,
    pub max_resources: Option<u32>,
    pub schemas: Schemas,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Deletions<'a> {
    pub allow_empty: bool,
    pub max_percent: Option<u32>,
    #[serde(borrow)]
    pub protected_kinds: Vec<&'a str>,
    pub protect_default_kinds: Option<bool>,
    pub approved: Vec<&'a str>,
    pub approve_by_annotation: bool,
}

/// An absent list allows anything, and an empty one nothing.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Allowed<'a> {
    #[serde(borrow)]
    pub kinds: Option<Vec<&'a str>>,
    pub namespaces: Option<Vec<&'a str>>,
    pub provider_configs: Option<Vec<&'a str>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Schemas {
    pub validate: bool,
    pub allow_unknown_kinds: bool,
}

/// Says what is wrong with an item of a list.
type Rule = fn(&str) -> Option<String>;

impl<'a> Input<'a> {
    pub fn read(input: &'a Map, origin: Option<&Origin>) -> Result<Self, Diagnostic> {
        let input: Self = typed::from_map(input)
            .map_err(|error| error.into_diagnostic("invalid-input", "input", origin))?;
        let Some((path, fault)) = input.fault() else { return Ok(input) };
        let error = Diagnostic::error("invalid-input", format!("invalid input: `{path}`: {fault}"));
        Err(error.at(origin.map(|origin| origin.locate(&path))))
    }

    fn fault(&self) -> Option<(Path, String)> {
        let Self { deletions, allowed, .. } = self;
        if deletions.max_percent.is_some_and(|percent| percent > 100) {
            return Some((Path::of(&["deletions", "maxPercent"]), "expected 0 to 100".to_owned()));
        }
        let lists: [(_, _, Rule); 5] = [
            (["deletions", "protectedKinds"], Some(&deletions.protected_kinds), kind_fault),
            (["deletions", "approved"], Some(&deletions.approved), approval_fault),
            (["allowed", "kinds"], allowed.kinds.as_ref(), kind_fault),
            (["allowed", "namespaces"], allowed.namespaces.as_ref(), namespace_fault),
            (["allowed", "providerConfigs"], allowed.provider_configs.as_ref(), provider_config_fault),
        ];
        lists.into_iter().find_map(|(fields, items, rule)| {
            let mut items = items?.iter().enumerate();
            items.find_map(|(index, item)| rule(item).map(|fault| (Path::of(&fields).index(index), fault)))
        })
    }
}

fn kind_fault(pattern: &str) -> Option<String> {
    let (kind, group) = pattern.split_once('.').map_or((pattern, None), |(kind, group)| (kind, Some(group)));
    let is_kind = kind.starts_with(|first: char| first.is_ascii_uppercase() || first == '*')
        && kind.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '*');
    if !is_kind || !group.is_none_or(|group| is_name(group) && !starts_with_version(group)) {
        return Some(
            "expected a kind and its group with no version, as in `Bucket.s3.aws.upbound.io`".to_owned(),
        );
    }
    let is_core = || kind.contains('*') || tenon_schema::built_in_kinds().any(|known| known == ("", kind));
    (group.is_none() && !is_core())
        .then(|| format!("Kubernetes' core group has no {kind}; write `{kind}.GROUP`, or `{kind}.*` for any"))
}

/// As in kubectl's `Kind.v1beta1.group`.
fn starts_with_version(group: &str) -> bool {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let number = group.split('.').next().and_then(|first| first.strip_prefix('v'));
    number.filter(|number| number.starts_with(is_digit)).is_some_and(|number| {
        matches!(number.trim_matches(|letter| is_digit(letter) || letter == '*'), "" | "alpha" | "beta")
    })
}

fn approval_fault(name: &str) -> Option<String> {
    name.contains('*').then(|| "a removal is approved by its exact name, with no `*`".to_owned())
}

fn namespace_fault(pattern: &str) -> Option<String> {
    (pattern != OWN_NAMESPACE && !is_name(pattern))
        .then(|| format!("expected a namespace, or `{OWN_NAMESPACE}`"))
}

fn provider_config_fault(pattern: &str) -> Option<String> {
    let name =
        ["ProviderConfig/", "ClusterProviderConfig/"].iter().find_map(|kind| pattern.strip_prefix(kind));
    (!is_name(name.unwrap_or(pattern)))
        .then(|| "expected NAME, `ProviderConfig/NAME` or `ClusterProviderConfig/NAME`".to_owned())
}

fn is_name(pattern: &str) -> bool {
    !pattern.is_empty()
        && pattern.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.' | b'*'))
}

#[test]
fn a_kind_with_a_version_is_refused() {
    for pattern in
        ["Subnet.v1beta1.ec2.aws.m.upbound.io", "Secret.v1", "Secret.v1.", "*.v2alpha1.*", "Job.v1*.batch"]
    {
        assert!(kind_fault(pattern).is_some_and(|fault| fault.contains("no version")), "{pattern}");
    }
    for pattern in ["Subnet.vpc.example.org", "Server.v2ray.example.org", "Bucket.s3.*", "Disk.v*"] {
        assert_eq!(kind_fault(pattern), None, "{pattern}");
    }
}
