use std::sync::Arc;

use serde::Deserialize;
use tenon_template::{Delimiters, MissingKey};
use tenon_value::go::duration;
use tenon_value::{Diagnostic, Object, Value};

use super::TemplateSource;
use crate::labels::ENVIRONMENT_KEY;
use crate::protocol::Request;
use crate::steps::input::Metadata;
use crate::{Call, TemplateFiles};

const TTL_ANNOTATION: &str = "gotemplating.fn.crossplane.io/ttl";

/// `GoTemplate`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Input<'a> {
    api_version: &'a str,
    kind: &'a str,
    metadata: Metadata<'a>,
    source: &'a str,
    inline: Inline<'a>,
    file_system: FileSystem<'a>,
    environment: Environment<'a>,
    delims: Delims<'a>,
    options: Option<Vec<&'a str>>,
    ttl: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Inline<'a> {
    template: &'a str,
    templates: Vec<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct FileSystem<'a> {
    dir_path: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Environment<'a> {
    key: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Delims<'a> {
    #[serde(borrow)]
    left: Option<&'a str>,
    right: Option<&'a str>,
}

fn invalid(message: impl Into<String>, fields: &[&str], call: &Call<'_>) -> Diagnostic {
    Diagnostic::error("invalid-input", message).at(call.input_field(fields))
}

fn ignored(message: &str, fields: &[&str], call: &mut Call<'_>) {
    call.warn(|call| Diagnostic::warning("ignored-setting", message).at(call.input_field(fields)));
}

impl Input<'_> {
    pub fn source(
        &self,
        request: &Request,
        files: &dyn TemplateFiles,
        call: &mut Call<'_>,
    ) -> Result<Arc<TemplateSource>, Diagnostic> {
        match self.source {
            "Inline" => self.inline_source(request, call).map(Arc::new),
            "Environment" => self.environment_source(request, call).map(Arc::new),
            "FileSystem" if self.file_system.dir_path.is_empty() => {
                Err(invalid("`fileSystem.dirPath` is not set", &["fileSystem"], call))
            }
            "FileSystem" => files
                .folder(self.file_system.dir_path)
                .map_err(|error| error.at(call.input_field(&["fileSystem", "dirPath"]))),
            "" if let Some(folder) = files.default_folder() => folder,
            _ => Err(invalid("`source` must be Inline, FileSystem or Environment", &["source"], call)),
        }
    }

    pub fn reads_the_environment(&self) -> bool {
        self.source == "Environment" && !self.environment.key.is_empty()
    }

    fn inline_source(&self, request: &Request, call: &mut Call<'_>) -> Result<TemplateSource, Diagnostic> {
        match request.input.as_ref().map(|input| &input["inline"]["template"]) {
            Some(Value::String(template)) if !template.is_empty() => {
                if !self.inline.templates.is_empty() {
                    ignored(
                        "`templates` is ignored, since `template` is set too",
                        &["inline", "templates"],
                        call,
                    );
                }
                Ok(TemplateSource::inline(template.clone()))
            }
            _ if self.inline.templates.is_empty() => {
                Err(invalid("neither `inline.template` nor `inline.templates` is set", &["inline"], call))
            }
            _ => Ok(TemplateSource::inline_list(&self.inline.templates)),
        }
    }

    fn environment_source(&self, request: &Request, call: &Call<'_>) -> Result<TemplateSource, Diagnostic> {
        let key = self.environment.key;
        let problem = match request.context.as_ref().and_then(|context| context[ENVIRONMENT_KEY].as_map()) {
            _ if key.is_empty() => "`environment.key` is not set".to_owned(),
            None => format!("the context has no environment (`{ENVIRONMENT_KEY}`) to read the template from"),
            Some(environment) => match environment.get(key) {
                Some(Value::String(template)) => {
                    return Ok(TemplateSource::environment(key, template.clone()));
                }
                Some(other) => format!("the environment's `{key}` is {}, not a template", other.describe()),
                None => format!("the environment has no key `{key}`"),
            },
        };
        Err(invalid(problem, &["environment", "key"], call))
    }

    pub fn delimiters(&self, call: &mut Call<'_>) -> Delimiters {
        if self.delims.left.is_some() != self.delims.right.is_some() {
            ignored("`delims` is ignored unless both `left` and `right` are set", &["delims"], call);
        }
        self.delims
            .left
            .zip(self.delims.right)
            .map_or_else(Delimiters::default, |(left, right)| Delimiters::new(left, right))
    }

    pub fn missing_key(&self, default_options: &[String], call: &Call<'_>) -> Result<MissingKey, Diagnostic> {
        let defaults = default_options.iter().map(String::as_str).filter(|_| self.options.is_none());
        self.options.iter().flatten().copied().chain(defaults).try_fold(MissingKey::default(), |_, option| {
            MissingKey::from_option(option).ok_or_else(|| {
                invalid(format!("there is no template option `{option}`"), &["options"], call)
                    .help("the options are `missingkey=` with `default`, `zero` or `error`")
            })
        })
    }

    /// An annotation on the XR wins over the input.
    pub fn ttl(&self, request: &Request, default: i64, call: &mut Call<'_>) -> i64 {
        let from_input = duration::parse(self.ttl);
        if from_input.is_none() && !self.ttl.is_empty() {
            ignored("`ttl` is ignored, since it is not a duration such as `5m`", &["ttl"], call);
        }
        let Some(annotation) = request.composite().annotation(TTL_ANNOTATION) else {
            return from_input.unwrap_or(default);
        };
        duration::parse(annotation).unwrap_or_else(|| {
            let message =
                format!("the XR's `{TTL_ANNOTATION}` is not a duration such as `5m`, so the TTL is zero");
            call.warn(|_| Diagnostic::warning("ignored-setting", message));
            0
        })
    }
}
