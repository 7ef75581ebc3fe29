use std::collections::BTreeMap;
use std::path::PathBuf;

use tenon_value::{Map, Source, Value, yaml};

use crate::documents::malformed;
use crate::{LoadError, files};

/// Where everything that a render needs is. Each path is a file, a folder, or `-` for standard input.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sources {
    /// Claims, XRs, XRDs, Compositions and Functions, in any order.
    pub paths: Vec<PathBuf>,
    /// XRDs that must define something that is rendered.
    pub xrds: Vec<PathBuf>,
    /// Composed resources as they are.
    pub observed: Vec<PathBuf>,
    /// Resources that steps may require.
    pub required: Vec<PathBuf>,
    /// Secrets that steps may use as credentials.
    pub credentials: Vec<PathBuf>,
    /// OpenAPI documents whose schemas steps may require.
    pub required_schemas: Vec<PathBuf>,
    /// The folder of templates of each Function, by its name.
    pub templates: BTreeMap<String, PathBuf>,
    /// The gRPC address of each Function that runs elsewhere, by its name.
    pub addresses: BTreeMap<String, String>,
    /// The context that the first step gets.
    pub context: BTreeMap<String, ContextValue>,
    /// Annotations to put on every Function.
    pub function_annotations: BTreeMap<String, String>,
}

/// One key of the context, as YAML or JSON.
#[derive(Clone, Debug)]
pub enum ContextValue {
    /// In a file.
    File(PathBuf),
    /// Given directly.
    Text(String),
}

impl Sources {
    pub(crate) fn read_context(&self) -> Result<Map, LoadError> {
        let read = |(key, value): (&String, &ContextValue)| {
            let (name, text) = match value {
                ContextValue::File(path) => (files::display_name(path), files::read_text(path)?),
                ContextValue::Text(text) => (format!("<context value {key}>"), text.clone()),
            };
            Ok((key.as_str().into(), parse(name, text)?))
        };
        self.context.iter().map(read).collect()
    }

    pub(crate) fn read_required_schemas(&self) -> Result<Vec<Value>, LoadError> {
        let read =
            |found: files::Found| parse(files::display_name(&found.path), files::read_text(&found.path)?);
        files::find(&self.required_schemas)?.into_iter().map(read).collect()
    }
}

/// Reads a text that is one value. Nothing says what it holds, so no line of it is ever shown.
fn parse(name: String, text: String) -> Result<Value, LoadError> {
    let values: Result<Vec<_>, _> =
        yaml::documents(text.as_bytes()).map(|document| Ok(document?.value)).collect();
    let mut values = values.map_err(|error| {
        malformed(&error, &Source::with_secrets(&name, text, std::iter::once(0..usize::MAX).collect()))
    })?;
    values.retain(|value| !value.is_null());
    if values.len() > 1 {
        return Err(tenon_value::Diagnostic::error(
            "invalid-yaml",
            format!("`{name}` holds {} documents, not one", values.len()),
        )
        .into());
    }
    Ok(values.pop().unwrap_or_default())
}
