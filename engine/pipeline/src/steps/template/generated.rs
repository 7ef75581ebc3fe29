//! A generated secret lives in a composed Secret, and is read back from there.

use std::collections::BTreeMap;

use tenon_template::safe::GeneratedSecret;
use tenon_value::{Diagnostic, Location, Map, Object, Str};

use crate::protocol::{Resource, SecretData};

/// What a Secret holds under a key, be it wrapped in one of provider-kubernetes' Objects or not.
pub fn kept_in(object: &Map, key: &str) -> Option<Vec<u8>> {
    let secret = object["spec"]["forProvider"]["manifest"].as_map().unwrap_or(object);
    (secret.kind() == "Secret").then(|| SecretData::of_secret(secret).0.remove(key)).flatten()
}

/// A value that is not stored where it is looked for would be made anew in every reconcile.
pub fn check_kept(
    secret: &GeneratedSecret,
    desired: &BTreeMap<Str, Resource>,
    locate: impl FnOnce() -> Option<Location>,
) -> Result<(), Diagnostic> {
    let GeneratedSecret { resource, key, value, .. } = secret;
    let object = desired.get(resource).and_then(|resource| resource.object.as_ref());
    if object.and_then(|object| kept_in(object, key)).is_some_and(|kept| kept == value.as_bytes()) {
        return Ok(());
    }
    let help = match object {
        Some(_) => format!("make `{resource}` a Secret that has it, unchanged, as `{key}`"),
        None => format!("compose a Secret named `{resource}`; if that has dependencies, depend on it"),
    };
    let message = format!("`{resource}` does not keep this secret, so it would change in every reconcile");
    Err(Diagnostic::error("unkept-secret", message).at(locate()).help(help))
}
