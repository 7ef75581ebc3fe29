//! Usages, by which Crossplane keeps a dependency until what depends on it is deleted.

use tenon_value::{Map, Object, Str, map};

use super::input::Usages;
use crate::protocol::Request;

const V1: &str = "apiextensions.crossplane.io/v1beta1";
const V2: &str = "protection.crossplane.io/v1beta1";

/// How the resource names of all Usages by one resource begin.
pub fn prefix(by: &str) -> Str {
    Str::from(by) + "-uses-"
}

/// Whether an object is one of Crossplane's Usages, of any API.
pub fn is_usage(object: &Map) -> bool {
    matches!(
        (object.group(), object.kind()),
        ("apiextensions.crossplane.io", "Usage") | ("protection.crossplane.io", "Usage" | "ClusterUsage")
    )
}

/// The Usage of one observed resource by another; nothing if no Usage can say that.
pub fn usage(setting: Usages, request: &Request, [by, of]: [&Map; 2], existing: Option<&Map>) -> Option<Map> {
    // Only Crossplane 2 tells its capabilities or has XRs with that field. A Usage keeps its API over an upgrade.
    let is_modern = || {
        request.meta.as_ref().is_some_and(|meta| !meta.capabilities.is_empty())
            || request.composite()["spec"].get("crossplane").is_some()
    };
    let is_v2 = match setting {
        Usages::None => return None,
        Usages::V1 => false,
        Usages::V2 => true,
        Usages::Auto => existing.map_or_else(is_modern, |existing| existing.api_version() == V2),
    };
    let (mut metadata, mut used) = (Map::new(), map! { "name" => of.name() });
    let (api_version, kind) = match (by.namespace(), of.namespace()) {
        ("", "") if is_v2 => (V2, "ClusterUsage"),
        ("", "") => (V1, "Usage"),
        (_, "") => return None,
        _ if !is_v2 => return None,
        (user, namespace) => {
            metadata.insert("namespace", if user.is_empty() { namespace } else { user });
            if !user.is_empty() && user != namespace {
                used.insert("namespace", namespace);
            }
            (V2, "Usage")
        }
    };
    let end = |object: &Map, reference: Map| {
        map! { "apiVersion" => object.api_version(), "kind" => object.kind(), "resourceRef" => reference }
    };
    let spec = map! { "by" => end(by, map! { "name" => by.name() }), "of" => end(of, used), "replayDeletion" => true };
    Some(map! { "apiVersion" => api_version, "kind" => kind, "metadata" => metadata, "spec" => spec })
}
