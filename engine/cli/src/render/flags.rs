use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use tenon_fleet::{ContextValue, LoadError, Project, Sources};
use tenon_value::Diagnostic;

use super::output::Format;
use super::pairs::Pairs;
use crate::arguments::{go_duration, key_and_value, name_and_address, with_optional_value};

const EXAMPLES: &str = "\
Examples:
  tenon render xr.yaml composition.yaml functions.yaml --xrd xrd.yaml
  tenon render claims/ apis/ --observed-resources observed.yaml
  tenon render        (the nearest tenon.yaml)";

/// Render claims and XRs as one reconcile of Crossplane would.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args(with_optional_value))]
pub struct RenderCommand {
    /// Claims, XRs, XRDs, Compositions and Functions, in any order: files, folders, or `-` for standard input.
    paths: Vec<PathBuf>,

    /// An XRD, for its defaults, its scope and its claims. May also be among the paths.
    #[arg(long, value_name = "PATH")]
    xrd: Vec<PathBuf>,

    /// Composed resources as they are in the cluster.
    #[arg(short, long, value_name = "PATH")]
    observed_resources: Vec<PathBuf>,

    /// Resources that steps may require.
    #[arg(short = 'e', long, visible_alias = "extra-resources", value_name = "PATH", value_delimiter = ',')]
    required_resources: Vec<PathBuf>,

    /// OpenAPI v3 documents whose schemas steps may require.
    #[arg(short = 's', long, value_name = "DIR")]
    required_schemas: Vec<PathBuf>,

    /// Secrets that steps use as credentials.
    #[arg(long, value_name = "PATH")]
    function_credentials: Vec<PathBuf>,

    /// A key of the pipeline's context, and the YAML or JSON file that holds its value.
    #[arg(long, value_name = "KEY=FILE;...")]
    context_files: Vec<Pairs>,

    /// A key of the pipeline's context, and its value as YAML or JSON. Wins over --context-files.
    #[arg(long, value_name = "KEY=VALUE;...")]
    context_values: Vec<Pairs>,

    /// Where a Function's templates are, for a FileSystem source or a function with no input.
    #[arg(long, value_name = "FUNCTION=DIR", value_parser = key_and_value)]
    templates: Vec<(String, String)>,

    /// The gRPC address of a Function that runs elsewhere: `host:port` or `unix:///path`.
    #[arg(long, value_name = "NAME=ADDRESS", value_parser = name_and_address)]
    function: Vec<(String, String)>,

    /// An annotation to put on every Function.
    #[arg(short = 'a', long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    function_annotations: Vec<(String, String)>,

    #[command(flatten)]
    pub(super) include: Include,

    /// How to write the documents.
    #[arg(long, value_enum, default_value_t)]
    pub(super) output: Format,

    /// How long one claim may take.
    #[arg(long, value_name = "DURATION", default_value = "1m", value_parser = go_duration)]
    pub(super) timeout: Duration,

    /// Whether to check resources against their schemas.
    #[arg(long, value_enum, default_value = "off")]
    validate: Validation,

    /// Do not render composed resources that are XRs themselves.
    #[arg(long)]
    no_nested: bool,

    #[command(flatten)]
    docker: DockerFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Validation {
    /// Apply the XRD's defaults, and check nothing.
    Off,
}

#[derive(Args)]
pub struct Include {
    /// Also write the XR's own spec and metadata.
    #[arg(short = 'x', long = "include-full-xr")]
    pub full_xr: bool,

    /// Also write the events, as documents of kind Result.
    #[arg(short = 'r', long = "include-function-results")]
    pub results: bool,

    /// Also write the final context, as a document of kind Context.
    #[arg(short = 'c', long = "include-context")]
    pub context: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Crossplane's flags that tenon accepts but does not need")]
struct DockerFlags {
    #[arg(long, value_name = "VERSION")]
    crossplane_version: Option<String>,
    #[arg(long, value_name = "IMAGE")]
    crossplane_image: Option<String>,
    #[arg(long, value_name = "PATH")]
    crossplane_binary: Option<String>,
    #[arg(long, value_name = "NETWORK")]
    crossplane_docker_network: Option<String>,
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<String>,
    #[arg(long, value_name = "N")]
    max_concurrency: Option<String>,
    #[arg(short = 'f', long, value_name = "PATH")]
    project_file: Option<String>,
    #[arg(long)]
    verbose: bool,
}

impl RenderCommand {
    pub(super) fn sources(&self) -> Result<Sources, LoadError> {
        let mut sources = Sources::default();
        sources.xrds.clone_from(&self.xrd);
        sources.observed.clone_from(&self.observed_resources);
        sources.required.clone_from(&self.required_resources);
        sources.required_schemas.clone_from(&self.required_schemas);
        sources.credentials.clone_from(&self.function_credentials);
        sources
            .templates
            .extend(self.templates.iter().map(|(function, folder)| (function.clone(), folder.into())));
        sources.addresses.extend(self.function.iter().cloned());
        sources.function_annotations.extend(self.function_annotations.iter().cloned());
        sources.context.extend(
            self.context_files
                .iter()
                .flat_map(Pairs::iter)
                .map(|(key, path)| (key.clone(), ContextValue::File(path.into()))),
        );
        sources.context.extend(
            self.context_values
                .iter()
                .flat_map(Pairs::iter)
                .map(|(key, text)| (key.clone(), ContextValue::Text(text.clone()))),
        );

        if self.paths.is_empty() {
            let help = format!("name files or folders, or run this in a project with a {}", Project::FILE);
            let no_project = || {
                LoadError::Unusable(Diagnostic::error("nothing-to-render", "nothing to render").help(help))
            };
            Project::nearest()?.ok_or_else(no_project)?.add_to(&mut sources);
        }
        for path in &self.paths {
            match Project::at(path)? {
                Some(project) => project.add_to(&mut sources),
                None => sources.paths.push(path.clone()),
            }
        }
        Ok(sources)
    }

    /// The flags that were given but that only matter to containers.
    pub(super) fn unneeded_flags(&self) -> Option<String> {
        let docker = &self.docker;
        let has_docker_annotation =
            self.function_annotations.iter().any(|(key, _)| key.contains("runtime-docker"));
        let flags = [
            ("--crossplane-version", docker.crossplane_version.is_some()),
            ("--crossplane-image", docker.crossplane_image.is_some()),
            ("--crossplane-binary", docker.crossplane_binary.is_some()),
            ("--crossplane-docker-network", docker.crossplane_docker_network.is_some()),
            ("--cache-dir", docker.cache_dir.is_some()),
            ("--max-concurrency", docker.max_concurrency.is_some()),
            ("--project-file", docker.project_file.is_some()),
            ("the Docker annotations", has_docker_annotation),
        ];
        let given: Vec<_> = flags.into_iter().filter(|(_, given)| *given).map(|(flag, _)| flag).collect();
        (!given.is_empty()).then(|| given.join(", "))
    }
}
