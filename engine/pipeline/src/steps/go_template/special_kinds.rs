//! The four kinds that are instructions to the function, not resources.

use std::collections::BTreeMap;

use serde::Deserialize;
use tenon_value::go::base64;
use tenon_value::{Diagnostic, Object, Value, typed};

use super::desired::Desired;
use super::documents::Document;
use crate::protocol::{ConditionStatus, FunctionCondition, Match, ResourceSelector, Target};
use crate::{Call, Condition};

const KINDS: [&str; 4] = ["ClaimConditions", "CompositeConnectionDetails", "Context", "ExtraResources"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Requirement<'a> {
    api_version: &'a str,
    kind: &'a str,
    match_name: &'a str,
    match_labels: BTreeMap<&'a str, &'a str>,
    namespace: &'a str,
}

impl Desired<'_> {
    pub(super) fn add_special(&mut self, document: &Document, call: &mut Call<'_>) -> Result<(), Diagnostic> {
        match document.object.kind() {
            "ClaimConditions" => self.add_conditions(document),
            "CompositeConnectionDetails" => {
                self.add_connection_details(document, call);
                Ok(())
            }
            "Context" => self.add_context(document),
            "ExtraResources" => self.add_requirements(document, call),
            kind => {
                let message = format!("in this API group, `kind` must be one of {}", KINDS.join(", "));
                Err(self.invalid(document, &["kind"], message).suggest(kind, KINDS))
            }
        }
    }

    /// A field that must be there, though it may be null.
    fn required<'d>(
        &self,
        document: &'d Document,
        field: &str,
        expected: &str,
    ) -> Result<&'d Value, Diagnostic> {
        let found =
            document.object.get(field).filter(|value| value.is_null() || value.describe() == expected);
        found.ok_or_else(|| self.invalid(document, &[field], format!("`{field}` must be {expected}")))
    }

    fn add_context(&mut self, document: &Document) -> Result<(), Diagnostic> {
        let mut merged = self.context_to_merge_into();
        if let Value::Map(data) = self.required(document, "data", "a map")? {
            merged.merge(data);
        }
        if !merged.is_empty() {
            let context = self.response.context.get_or_insert_default();
            context.extend(merged.iter().map(|(key, value)| (key.clone(), value.clone())));
        }
        Ok(())
    }

    fn add_conditions(&mut self, document: &Document) -> Result<(), Diagnostic> {
        for (index, written) in self.required(document, "conditions", "a list")?.items().iter().enumerate() {
            let invalid = |problem: &str| {
                self.invalid(document, &["conditions"], format!("`conditions[{index}]` {problem}"))
            };
            let condition = Condition::read(written)
                .filter(|_| matches!(written["target"], Value::String(_) | Value::Null));
            let condition = condition.ok_or_else(|| {
                invalid("has a field of the wrong type").help("quote \"True\" and \"False\"")
            })?;
            if Condition::is_reserved(&condition.kind) {
                return Err(invalid(&format!(
                    "is of the type {}, which only Crossplane may set",
                    condition.kind
                )));
            }
            let status = match condition.status.as_str() {
                "True" => ConditionStatus::True,
                "False" => ConditionStatus::False,
                _ => ConditionStatus::Unknown,
            };
            let reaches_claim = written["target"].text() == "CompositeAndClaim";
            self.response.conditions.push(FunctionCondition {
                kind: condition.kind,
                status,
                reason: condition.reason,
                message: Some(condition.message).filter(|message| !message.is_empty()),
                target: Some(if reaches_claim { Target::CompositeAndClaim } else { Target::Composite }),
            });
        }
        Ok(())
    }

    fn add_connection_details(&mut self, document: &Document, call: &mut Call<'_>) {
        let (data, output) = (&document.object["data"], self.output);
        let mut warn = |key: &str, problem: &str| {
            let message = format!("the connection detail `{key}` {problem}");
            call.warn(|_| {
                Diagnostic::warning("lost-connection-detail", message)
                    .at(output.field(&document.span, &["data", key]))
            });
        };
        if let Some((key, _)) = data.entries().find(|(_, value)| value.as_str().is_none()) {
            return warn(key, "is not a string, so all of this document's are dropped");
        }
        for (key, encoded) in data.entries() {
            let value = base64::decode(encoded.text().as_bytes()).unwrap_or_else(|corrupt| {
                warn(key, "is not base64, so some or all of it is dropped; pipe it through `b64enc`");
                corrupt.decoded
            });
            self.composite.connection_details.0.insert(key.clone(), value);
        }
    }

    fn add_requirements(&mut self, document: &Document, call: &mut Call<'_>) -> Result<(), Diagnostic> {
        let output = self.output;
        for (name, written) in self.required(document, "requirements", "a map")?.entries() {
            let at = || output.field(&document.span, &["requirements", name]);
            let invalid = |message: String| Diagnostic::error("invalid-manifest", message).at(at());
            let wanted: Requirement<'_> = typed::from_value(written)
                .map_err(|error| invalid(format!("invalid requirement `{name}`: {error}")))?;
            let requirements = self.response.requirements.get_or_insert_default();
            if requirements.extra_resources.contains_key(name) {
                return Err(invalid(format!("the requirement `{name}` is named twice")));
            }
            if wanted.match_name.is_empty() && !wanted.namespace.is_empty() {
                let message =
                    "`namespace` is ignored without `matchName`: resources of every namespace match";
                call.warn(|_| Diagnostic::warning("ignored-setting", message).at(at()));
            }
            let selector = wanted.to_selector();
            // Crossplane 1 knows only this field, and no namespaces.
            if wanted.namespace.is_empty() {
                requirements.extra_resources.insert(name.clone(), selector.clone());
            }
            requirements.resources.insert(name.clone(), selector);
        }
        Ok(())
    }
}

impl Requirement<'_> {
    fn to_selector(&self) -> ResourceSelector {
        let (matching, namespace) = match self.match_name {
            "" => (
                Match::Labels(
                    self.match_labels.iter().map(|(&key, &value)| (key.into(), value.into())).collect(),
                ),
                "",
            ),
            name => (Match::Name(name.into()), self.namespace),
        };
        let namespace = (!namespace.is_empty()).then(|| namespace.into());
        ResourceSelector { api_version: self.api_version.into(), kind: self.kind.into(), matching, namespace }
    }
}
