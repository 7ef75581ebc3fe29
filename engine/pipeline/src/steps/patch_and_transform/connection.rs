//! Connection details, and the Secret that holds them for an XR of Crossplane 2, which has none of its own.

use tenon_template::standalone::{GoValue, Numbers};
use tenon_value::go::base64;
use tenon_value::limits::BYTES_PER_VALUE;
use tenon_value::{Map, Str, Value, map};

use super::fault::{Cause, Fault, Outcome, filled, required};
use super::input::{ConnectionDetail, Patch, SecretReference};
use super::patch::{Document, Kind, Route, Source};
use super::paths;
use super::work::Work;
use crate::protocol::SecretData;

const TYPES: [&str; 3] = ["FromConnectionSecretKey", "FromFieldPath", "FromValue"];

pub enum DetailSource<'a> {
    SecretKey(&'a str),
    Field(&'a str),
    Value(&'a str),
}

impl<'a> ConnectionDetail<'a> {
    pub fn source(&self) -> Outcome<DetailSource<'a>> {
        let source = match self.r#type {
            "FromConnectionSecretKey" => {
                DetailSource::SecretKey(required(self.from_connection_secret_key, "fromConnectionSecretKey")?)
            }
            "FromFieldPath" => DetailSource::Field(required(self.from_field_path, "fromFieldPath")?),
            "FromValue" => DetailSource::Value(required(self.value, "value")?),
            other => return Err(Fault::not_among("type", other, &TYPES)),
        };
        filled(self.name, "name").map(|_| source)
    }

    /// Nothing, for as long as the observed resource does not have it.
    pub fn extract(&self, object: &Value, secret: &SecretData, work: &mut Work) -> Outcome<Option<Vec<u8>>> {
        let detail = match self.source()? {
            DetailSource::SecretKey(key) => secret.0.get(key).cloned(),
            DetailSource::Value(value) => Some(value.into()),
            DetailSource::Field(path) => match paths::read(object, path) {
                Ok(Some(Value::String(text))) => Some(text.as_bytes().into()),
                Ok(Some(other)) => Some(work.go.to_json(&GoValue::new(other, Numbers::Floats))?.into()),
                Ok(None) => None,
                Err(fault) => {
                    work.notice(|| {
                        Some(fault.under("fromFieldPath").help("the detail is left out in silence"))
                    });
                    None
                }
            },
        };
        work.grow(1 + detail.as_ref().map_or(0, Vec::len) / BYTES_PER_VALUE)?;
        Ok(detail)
    }
}

/// Only an XR of Crossplane 2 has this field.
pub fn needs_secret(xr: &Document) -> bool {
    xr.root["spec"].get("crossplane").is_some()
}

impl SecretReference<'_> {
    /// `text` is this reference as the input has it.
    pub fn compose(
        &self,
        text: &Value,
        xr: &Document,
        details: &SecretData,
        work: &mut Work,
    ) -> Outcome<Map> {
        let [name, namespace] = self.before_patches(&xr.root);
        let fields = map! {
            "apiVersion" => "v1", "kind" => "SecretReference",
            "name" => name.clone(), "namespace" => namespace.clone(),
        };
        let mut reference = Document::received(Some(&fields));
        for (index, (patch, text)) in self.patches.iter().zip(text["patches"].items()).enumerate() {
            let place = |fault: Fault| fault.under_item("patches", index);
            work.part(place, |work| patch_reference(patch, text, (xr, &mut reference), work))?;
        }
        let patched = |field, unpatched| reference.root[field].as_str().map_or(unpatched, Str::from);
        let data = details.0.iter().map(|(key, bytes)| (key.clone(), base64::encode(bytes).into()));
        let mut secret = map! {
            "apiVersion" => "v1", "kind" => "Secret",
            "type" => "connection.crossplane.io/v1alpha1", "data" => data.collect::<Map>(),
        };
        identify(&mut secret, &patched("name", name), &patched("namespace", namespace));
        Ok(secret)
    }

    /// The XR's own reference wins over the input's, and that over a name made from the XR's.
    fn before_patches(&self, xr: &Value) -> [Str; 2] {
        let is_well_formed = |reference: &&Value| {
            matches!(reference, Value::Map(_) | Value::Null)
                && ["name", "namespace"]
                    .iter()
                    .all(|&key| matches!(reference[key], Value::String(_) | Value::Null))
        };
        match xr["spec"].get("writeConnectionSecretToRef").filter(is_well_formed) {
            Some(own) => [own["name"].text().into(), own["namespace"].text().into()],
            None if self.name.is_empty() && self.namespace.is_empty() => {
                let metadata = &xr["metadata"];
                [
                    format!("{}-connection", metadata["name"].text()).into(),
                    metadata["namespace"].text().into(),
                ]
            }
            None => [self.name.into(), self.namespace.into()],
        }
    }
}

/// Here `Optional` excuses any fault of a plain patch, and none of a combining one.
fn patch_reference(
    patch: &Patch<'_>,
    text: &Value,
    documents: (&Document, &mut Document),
    work: &mut Work,
) -> Outcome<()> {
    let Ok(Kind::Copy(source, Route::FromComposite)) = patch.kind() else {
        return Err(Fault::not_among(
            "type",
            patch.r#type,
            &["FromCompositeFieldPath", "CombineFromComposite"],
        ));
    };
    match patch.apply(source, text, documents, work) {
        Err(fault) if source == Source::Field && patch.is_optional() && fault.cause != Cause::Limit => {
            work.notice(|| {
                (fault.cause == Cause::Invalid).then(|| fault.help("the patch is skipped in silence"))
            });
            Ok(())
        }
        outcome => outcome.map(drop),
    }
}

/// Sets or, where they are empty, removes a name and a namespace. A `metadata` that is no map is left alone.
pub fn identify(object: &mut Map, name: &str, namespace: &str) {
    for (field, text) in [("name", name), ("namespace", namespace)] {
        match object.get("metadata") {
            Some(Value::Map(_)) | None if !text.is_empty() => object.child("metadata").insert(field, text),
            Some(Value::Map(metadata)) if metadata.contains_key(field) => {
                _ = object.child("metadata").remove(field)
            }
            _ => {}
        }
    }
}
