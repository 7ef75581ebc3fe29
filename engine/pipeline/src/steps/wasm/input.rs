//! Our `Wasm` input and function-wasm's `Input`, which have one shape.

use std::num::NonZero;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use tenon_value::go::duration;
use tenon_value::{Diagnostic, Map, Value};

use super::{Module, ModuleLimits};
use crate::protocol::Request;
use crate::steps::input::{self, Metadata};
use crate::steps::input_field::InputField;
use crate::steps::patch_and_transform::quantity;
use crate::{Call, TemplateFiles};

/// The fields of function-wasm that we lack, and why.
const REFUSED: [(&[&str], &str); 4] = [
    (&["compositionPolicy"], "a module gets no files, network or environment, so there is nothing to permit"),
    (&["module", "from"], "only the Composition chooses the module, never the XR"),
    (&["module", "http"], "a module comes from `path`, `oci` or `inline`"),
    (&["module", "manifestPath"], "a module gets no files, network or environment, whatever it asks for"),
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Input<'a> {
    api_version: &'a str,
    kind: &'a str,
    #[serde(borrow)]
    metadata: Metadata<'a>,
    module: Source<'a>,
    limits: Limits<'a>,
    config: IgnoredAny,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Source<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    path: Option<&'a str>,
    inline: Option<&'a str>,
    oci: Option<Oci<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Oci<'a> {
    #[serde(rename = "ref")]
    reference: &'a str,
    credentials: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Limits<'a> {
    timeout: Option<&'a str>,
    /// A quantity, which may be a number or a string.
    memory: IgnoredAny,
    concurrency: Option<u32>,
}

impl<'a> Input<'a> {
    pub fn read(request: &'a Request, call: &Call<'_>) -> Result<Self, Diagnostic> {
        for (fields, reason) in REFUSED {
            if !written(request, fields).is_null() {
                let message = format_args!("tenon does not support this field of function-wasm: {reason}");
                return Err(InputField::of(fields).invalid(message, call));
            }
        }
        let input: Self = input::read(request, call)?;
        input.module.check(call)?;
        Ok(input)
    }

    /// The field that says where the module is.
    pub fn source_field(&self) -> &'static [&'static str] {
        match self.module {
            Source { path: Some(_), .. } => &["module", "path"],
            Source { oci: Some(_), .. } => &["module", "oci", "ref"],
            _ => &["module", "inline"],
        }
    }

    /// What messages call the module.
    pub fn name(&self) -> String {
        let name = self.module.path.or(self.module.oci.as_ref().map(|oci| oci.reference));
        name.map_or_else(|| "the inline module".to_owned(), |name| format!("the module `{name}`"))
    }

    /// The name of the step's credentials that are for the registry.
    pub fn registry_credentials(&self) -> Option<&'a str> {
        self.module.oci.as_ref().map(|oci| oci.credentials).filter(|name| !name.is_empty())
    }

    pub fn module(&self, request: &Request, files: &dyn TemplateFiles) -> Result<Module, Diagnostic> {
        Ok(match (&self.module, written(request, &["module", "inline"])) {
            (Source { path: Some(path), .. }, _) => Module::File(files.module_file(path)?),
            (Source { oci: Some(oci), .. }, _) => Module::Oci {
                reference: oci.reference.into(),
                login: self.registry_credentials().and_then(|name| request.credentials.get(name)?.clone()),
            },
            // Shared with the request rather than copied.
            (_, Value::String(text)) => Module::Inline(text.clone()),
            _ => Module::Inline("".into()),
        })
    }

    /// The step's limits, which may be lower than the given ones but no higher.
    pub fn limits(
        &self,
        request: &Request,
        most: ModuleLimits,
        call: &Call<'_>,
    ) -> Result<ModuleLimits, Diagnostic> {
        let invalid = |field, message: &str| InputField::of(&["limits", field]).invalid(message, call);
        let too_high = |field, most: String, flag: &str| {
            invalid(field, &format!("a step may lower this, but not raise it past {most}"))
                .help(format!("`{flag}` sets that limit"))
        };
        let mut limits = most;
        if let Some(text) = self.limits.timeout {
            let nanoseconds = duration::parse(text).filter(|&nanoseconds| nanoseconds > 0);
            let nanoseconds = nanoseconds
                .ok_or_else(|| invalid("timeout", "expected a positive duration, such as `5s`"))?;
            limits.time = Duration::from_nanos(nanoseconds as u64);
        }
        let memory = written(request, &["limits", "memory"]);
        if !memory.is_null() {
            let bytes = memory.as_f64().or_else(|| quantity(memory.as_str()?)).filter(|&bytes| bytes >= 1.0);
            limits.memory_bytes = bytes
                .ok_or_else(|| invalid("memory", "expected a positive quantity, such as `128Mi`"))?
                as usize;
        }
        if let Some(count) = self.limits.concurrency {
            limits.concurrency =
                Some(NonZero::new(count).ok_or_else(|| invalid("concurrency", "expected at least 1"))?);
        }
        if limits.time > most.time {
            return Err(too_high(
                "timeout",
                duration::format(most.time.as_nanos() as i64),
                "--module-timeout",
            ));
        }
        if limits.memory_bytes > most.memory_bytes {
            return Err(too_high(
                "memory",
                format!("{}Mi", most.memory_bytes >> 20),
                "--module-memory-limit",
            ));
        }
        Ok(limits)
    }
}

impl Source<'_> {
    fn check(&self, call: &Call<'_>) -> Result<(), Diagnostic> {
        let module = InputField::of(&["module"]);
        let (kind, field, text) = match (self.path, &self.oci, self.inline) {
            (Some(path), None, None) => ("Path", "path", path),
            (None, Some(oci), None) => ("OCI", "oci", oci.reference),
            (None, None, Some(text)) => ("Inline", "inline", text),
            _ if self.kind == "HTTP" => {
                let message = "tenon does not support `HTTP`: a module comes from `path`, `oci` or `inline`";
                return Err(module.field("type").invalid(message, call));
            }
            _ => return Err(module.invalid("expected exactly one of `path`, `oci` and `inline`", call)),
        };
        if !["", kind].contains(&self.kind) {
            return Err(module
                .field("type")
                .invalid(format_args!("expected `{kind}`, as `{field}` is set"), call));
        }
        if self.oci.is_some() && !is_pinned(text) {
            let message = "expected a reference that is pinned by digest: REGISTRY/REPOSITORY@sha256:DIGEST";
            let help = "a tag can be moved; `tenon modules pull REGISTRY/REPOSITORY:TAG` prints its digest";
            return Err(module.field("oci").field("ref").invalid(message, call).help(help));
        }
        if text.is_empty() { Err(module.field(field).invalid("this is empty", call)) } else { Ok(()) }
    }
}

/// A second `@` would be that of a password, which no message may then quote.
fn is_pinned(reference: &str) -> bool {
    let digest = reference.split_once('@').and_then(|(_, digest)| digest.strip_prefix("sha256:"));
    digest.is_some_and(|hex| {
        hex.len() == 64 && hex.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
    })
}

fn written<'r>(request: &'r Request, fields: &[&str]) -> &'r Value {
    static NONE: Map = Map::new();
    fields[1..]
        .iter()
        .fold(&request.input.as_ref().unwrap_or(&NONE)[fields[0]], |value, &field| &value[field])
}
