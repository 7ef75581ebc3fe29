use tenon_value::limits::{MAX_DEPTH, MAX_VALUES};
use tenon_value::{Map, Value, map};

/// OpenAPI v3 documents, as `kubectl get --raw /openapi/v3/…` gives them.
#[derive(Debug, Default)]
pub struct OpenApi(Vec<Value>);

/// A schema whose references cannot be replaced by what they refer to.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum OpenApiError {
    /// A reference leads nowhere.
    #[error("the reference `{0}` leads nowhere")]
    Dangling(String),
    /// The result would be past the limits for a document.
    #[error("its references expand past the limits for a document")]
    TooLarge,
}

impl OpenApi {
    /// Keeps the given documents.
    pub fn new(documents: Vec<Value>) -> Self {
        Self(documents)
    }

    /// The schema of a kind with its references resolved, as Crossplane gives it to a function.
    pub fn schema_of(&self, api_version: &str, kind: &str) -> Result<Option<Map>, OpenApiError> {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let describes_kind = |schema: &Value| {
            matches!(schema["x-kubernetes-group-version-kind"].items(), [only]
                if [&only["group"], &only["version"], &only["kind"]].map(Value::text) == [group, version, kind])
        };
        let found = self.0.iter().map(|document| &document["components"]["schemas"]).find_map(|schemas| {
            schemas
                .entries()
                .find(|(_, schema)| describes_kind(schema))
                .map(|(name, schema)| (schemas, name, schema))
        });
        let Some((schemas, name, schema)) = found else { return Ok(None) };
        let mut resolver = Resolver { schemas, open: vec![name], visited: 0 };
        Ok(resolver.resolve(schema, 0)?.as_map().cloned())
    }
}

struct Resolver<'d> {
    schemas: &'d Value,
    /// The schemas that are being resolved. One that refers back to them becomes a plain object.
    open: Vec<&'d str>,
    visited: usize,
}

impl<'d> Resolver<'d> {
    fn resolve(&mut self, schema: &'d Value, depth: usize) -> Result<Value, OpenApiError> {
        self.visited += 1;
        if self.visited > MAX_VALUES || 2 * depth > MAX_DEPTH {
            return Err(OpenApiError::TooLarge);
        }
        // Kubernetes wraps a reference in `allOf` where it adds a description.
        let reference =
            std::iter::once(schema).chain(schema["allOf"].items()).find_map(|each| each["$ref"].as_str());
        if let Some(reference) = reference {
            let name = reference.trim_start_matches("#/components/schemas/");
            if self.open.contains(&name) {
                return Ok(map! { "type" => "object" }.into());
            }
            let target =
                self.schemas.get(name).ok_or_else(|| OpenApiError::Dangling(reference.to_owned()))?;
            self.open.push(name);
            let resolved = self.resolve(target, depth + 1);
            self.open.pop();
            return resolved;
        }
        let mut resolved = schema.clone();
        for (name, property) in schema["properties"].entries() {
            resolved.make_map().child("properties").insert(name.clone(), self.resolve(property, depth + 1)?);
        }
        for key in ["items", "additionalProperties"].into_iter().filter(|key| schema[key].as_map().is_some())
        {
            resolved.make_map().insert(key, self.resolve(&schema[key], depth + 1)?);
        }
        Ok(resolved)
    }
}
