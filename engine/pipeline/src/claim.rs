//! The XR that Crossplane's claim controller makes of a claim.

use sha2::{Digest, Sha256};
use tenon_schema::Xrd;
use tenon_value::{Diagnostic, Manifest, Map, Object, Value, map};

use crate::labels::{self, add_labels};

/// Crossplane's own fields that are about the claim, or that only the XR's controller sets.
const NOT_PASSED_ON: [&str; 5] = [
    "compositeDeletePolicy",
    "compositionRevisionRef",
    "resourceRef",
    "resourceRefs",
    "writeConnectionSecretToRef",
];

pub fn to_composite(claim: &Manifest, xrd: &Xrd) -> Result<Map, Diagnostic> {
    let invalid = |message: String, fields: &[&str]| {
        Err(Diagnostic::error("invalid-claim", message).at(claim.origin.field(fields)))
    };
    let Some(mut spec) = claim.object["spec"].as_map().cloned() else {
        return invalid("a claim needs a `spec`, even if it is `{}`".into(), &["spec"]);
    };
    let namespace = namespace_of(claim);
    let name = spec["resourceRef"]["name"].as_str().map_or_else(|| generated_name(claim, 0), str::to_owned);

    let mut metadata = map! { "name" => name };
    for part in ["labels", "annotations"] {
        for (key, value) in claim.metadata()[part].entries().filter(|(key, _)| !is_reserved(key)) {
            if !matches!(value, Value::String(_) | Value::Null) {
                return invalid(
                    format!("`{key}` is {}, but {part} must be strings", value.describe()),
                    &["metadata", part, key],
                );
            }
            metadata.child(part).insert(key.clone(), value.text());
        }
    }

    let pins_revision = spec["compositionUpdatePolicy"].text() == "Manual";
    for field in
        NOT_PASSED_ON.into_iter().filter(|&field| field != "compositionRevisionRef" || !pins_revision)
    {
        spec.remove(field);
    }
    let reference = map! {
        "apiVersion" => claim.api_version(), "kind" => claim.kind(), "name" => claim.name(), "namespace" => namespace,
    };
    spec.insert("claimRef", reference);

    let api_version = xrd.referenceable_api_version().unwrap_or_else(|| claim.api_version().to_owned());
    let mut xr = map! { "apiVersion" => api_version, "kind" => xrd.composite_kind(), "metadata" => metadata, "spec" => spec };
    add_labels(&mut xr, &[(labels::CLAIM_NAME, claim.name()), (labels::CLAIM_NAMESPACE, namespace)]);
    Ok(xr)
}

fn namespace_of(claim: &Manifest) -> &str {
    Some(claim.namespace()).filter(|namespace| !namespace.is_empty()).unwrap_or("default")
}

fn is_reserved(key: &str) -> bool {
    let domain = key.split('/').next().unwrap_or_default();
    domain.ends_with("kubernetes.io") || domain.ends_with("k8s.io")
}

/// A name of the form that Kubernetes generates, whose suffix depends on the claim instead of on chance.
pub fn generated_name(claim: &Manifest, attempt: usize) -> String {
    const ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
    const SUFFIX_LENGTH: usize = 5;
    let identity = [claim.group(), claim.kind(), namespace_of(claim), claim.name()].join("\0");
    let digest = Sha256::digest(identity + &"\0".repeat(attempt));
    let mut name = format!("{}-", claim.name());
    name.truncate(name.floor_char_boundary(63 - SUFFIX_LENGTH));
    name.extend(
        digest[..SUFFIX_LENGTH].iter().map(|&byte| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()])),
    );
    name
}
