//! What can be known of each step of a pipeline.

use std::sync::Arc;

use tenon_template::Span;
use tenon_template::analysis::{Finding, Inventory, Kind, Pattern, Resource, Setting, Template};
use tenon_value::{Diagnostic, Location, Map, Object, Origin, Path, Value};

use super::Project;
use super::template::TemplateStep;
use crate::PipelineStep;
use crate::steps::{Builtin, TemplateSource, written_templates};

/// The input group of function-cel-filter, which is not built in but is known to compose nothing.
const CEL_FILTER: &str = "cel.fn.crossplane.io";

pub enum Step {
    GoTemplate(Templates),
    Template(Box<TemplateStep>),
    /// It has no templates that can be read.
    Other(Inventory),
    Malformed(Diagnostic),
}

pub struct Templates {
    template: Template,
    source: Arc<TemplateSource>,
    input_origin: Origin,
}

impl Step {
    pub fn read(step: &PipelineStep, project: &dyn Project) -> Self {
        let files = project.files(step);
        let has_source = step.input.is_some() || files.default_folder().is_some();
        let builtin = match project.builtin(step) {
            Some(Builtin::ByRequest) if !has_source => Some(Builtin::AutoReady),
            Some(Builtin::ByRequest) => {
                Builtin::recognise(None, step.input.as_ref(), "").or(Some(Builtin::GoTemplate))
            }
            other => other,
        };
        match (builtin, &step.input) {
            (Some(Builtin::AutoReady | Builtin::EnvironmentConfigs | Builtin::ExtraResources), _) => {
                Self::Other(Inventory::default())
            }
            (Some(Builtin::PatchAndTransform), Some(input)) => Self::Other(patched_resources(input)),
            (Some(Builtin::Sequencer), Some(input)) => Self::Other(usages(input)),
            (_, Some(input)) if input.group() == CEL_FILTER => Self::Other(Inventory::default()),
            (Some(Builtin::Wasm), _) => crate::steps::check_wasm(step, &*files, project.module_limits())
                .map_or_else(Self::Malformed, |()| Self::Other(Inventory::anything())),
            (Some(Builtin::Guard), _) => crate::steps::check_guard(step)
                .map_or_else(Self::Malformed, |()| Self::Other(Inventory::default())),
            (Some(Builtin::Template), _) => TemplateStep::read(step, &*files)
                .map_or_else(Self::Malformed, |template| Self::Template(template.into())),
            (Some(Builtin::GoTemplate), _) => {
                Self::read_templates(step, &*files).unwrap_or_else(Self::Malformed)
            }
            _ => Self::Other(Inventory::anything()),
        }
    }

    fn read_templates(step: &PipelineStep, files: &dyn crate::TemplateFiles) -> Result<Self, Diagnostic> {
        let Some((source, delimiters)) = written_templates(step, files)? else {
            return Ok(Self::Other(Inventory::anything()));
        };
        let input_origin = step.origin.child(&Path::of(&["input"]));
        let template = Template::parse(source.text(), &delimiters)
            .map_err(|error| source.diagnose(&error, Some(&input_origin)))?;
        Ok(Self::GoTemplate(Templates { template, source, input_origin }))
    }

    pub fn inventory(&self, setting: Setting<'_>) -> Inventory {
        match self {
            Self::GoTemplate(templates) => templates.template.analyse(setting).inventory,
            Self::Template(template) => template
                .analyse(setting)
                .map_or_else(|_| Inventory::anything(), |analysis| analysis.inventory),
            Self::Other(inventory) => inventory.clone(),
            Self::Malformed(_) => Inventory::anything(),
        }
    }

    /// The kinds in its inventory that are not those of a template's documents.
    pub fn kinds_outside_documents(&self, own: &Inventory) -> impl Iterator<Item = Kind> {
        let composed =
            own.composed.iter().filter(|_| !matches!(self, Self::GoTemplate(_) | Self::Template(_)));
        composed.chain(&own.required).filter_map(|resource| resource.kind.clone())
    }

    pub fn faults(&self, setting: Setting<'_>) -> Vec<Diagnostic> {
        match self {
            Self::GoTemplate(templates) => templates
                .template
                .analyse(setting)
                .findings
                .into_iter()
                .map(|each| {
                    diagnose(each, |span| {
                        templates.source.locate(span.range(), Some(&templates.input_origin))
                    })
                })
                .collect(),
            Self::Template(template) => template.faults(setting),
            Self::Other(_) => Vec::new(),
            Self::Malformed(error) => vec![error.clone()],
        }
    }
}

pub fn diagnose(finding: Finding, locate: impl Fn(Span) -> Option<Location>) -> Diagnostic {
    let mut diagnostic =
        Diagnostic::new(finding.severity, finding.code, finding.message).at(locate(finding.span));
    diagnostic.help = finding.help;
    let callers = finding.callers.into_iter();
    callers.fold(diagnostic, |diagnostic, caller| diagnostic.label(locate(caller), "called from here"))
}

pub fn resource(name: &str, api_version: &str, kind: &str) -> Resource {
    let name = if name.is_empty() { Pattern::any() } else { name.into() };
    let kind = (!kind.is_empty()).then(|| Kind { api_version: api_version.into(), kind: kind.into() });
    Resource { name, kind, wrapped: None }
}

fn usages(input: &Map) -> Inventory {
    let usage = Resource { name: Pattern::ending_in("-usage"), ..resource("", "", "") };
    let has_usages = input["enableDeletionSequencing"] == Value::Bool(true);
    Inventory { composed: has_usages.then_some(usage).into_iter().collect(), ..Inventory::default() }
}

fn patched_resources(input: &Map) -> Inventory {
    // One with no base only patches what an earlier step composed.
    let based = input["resources"].items().iter().filter(|each| !each["base"].is_null());
    let of = |each: &Value| {
        resource(each["name"].text(), each["base"]["apiVersion"].text(), each["base"]["kind"].text())
    };
    Inventory { composed: based.map(of).collect(), ..Inventory::default() }
}
