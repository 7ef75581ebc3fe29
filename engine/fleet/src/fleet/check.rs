//! Everything that can be known of a fleet before it is merged.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use rayon::prelude::*;
use tenon_pipeline::steps::Builtin;
use tenon_pipeline::{PipelineStep, TemplateFiles, analysis, validate};
use tenon_value::{Diagnostic, Manifest, Object, Value};

use super::render::Allowed;
use super::{Fleet, Outcome};
use crate::Report;
use crate::report::Collector;

impl Fleet {
    /// Analyses every Composition, and renders and validates every member, each within `timeout`.
    ///
    /// What was found while loading is part of the report.
    pub fn check(&self, timeout: Duration, loading: Vec<Diagnostic>) -> Report {
        let mut collector = Collector::default();
        loading.into_iter().chain(self.check_definitions()).for_each(|finding| _ = collector.add(finding));
        self.analyse().into_iter().for_each(|finding| collector.add_analysed(finding));
        let findings_of = |outcome: Outcome<'_>| {
            (outcome.subject(), Vec::from_iter(outcome.warnings.into_iter().chain(outcome.result.err())))
        };
        _ = self.render_with(timeout, Allowed::Kept, findings_of, |(claim, findings)| {
            findings.into_iter().for_each(|finding| collector.add_for(&claim, finding));
            ControlFlow::<()>::Continue(())
        });
        self.kinds().unchecked_note().into_iter().for_each(|note| _ = collector.add(note));
        let (compositions, objects) = (self.catalog.compositions.len(), self.members.len());
        Report { compositions, objects, ..collector.finish(&self.allow) }
    }

    /// XRDs, Compositions and Functions have schemas too, if Crossplane's own CRDs are on the schema path.
    fn check_definitions(&self) -> Vec<Diagnostic> {
        let (catalog, kinds) = (&self.catalog, self.kinds());
        let xrds = catalog.xrds.iter().map(|xrd| xrd.manifest());
        let all = xrds
            .chain(catalog.compositions.iter().map(|entry| &entry.manifest))
            .chain(catalog.functions.values());
        let has_schema =
            |manifest: &&Manifest| !matches!(kinds.find(manifest.group(), manifest.kind()), Ok(None));
        all.filter(has_schema).flat_map(|manifest| validate(manifest, None, &kinds).findings).collect()
    }

    fn analyse(&self) -> Vec<Diagnostic> {
        let findings = self.catalog.compositions.par_iter().flat_map(|entry| match &entry.composition {
            Ok(composition) => {
                analysis::analyse(composition, &Analysed { fleet: self, folder: &entry.folder })
            }
            Err(error) => vec![error.clone()],
        });
        findings.collect()
    }
}

/// The fleet as the Composition in one folder sees it.
struct Analysed<'a> {
    fleet: &'a Fleet,
    folder: &'a Path,
}

impl analysis::Project for Analysed<'_> {
    fn schema(&self, api_version: &str, kind: &str) -> Option<Value> {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        self.fleet.kinds().require(group, kind).ok()??.schema(version)
    }

    fn builtin(&self, step: &PipelineStep) -> Option<Builtin> {
        self.fleet.functions(self.folder).builtin(step)
    }

    fn files<'a>(&'a self, step: &'a PipelineStep) -> Box<dyn TemplateFiles + 'a> {
        Box::new(self.fleet.folders.of_step(step, self.folder))
    }
}
