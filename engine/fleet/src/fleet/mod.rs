//! All claims and XRs of a run, with everything that is needed to render them.

mod load;
mod members;
mod observed;
mod set_aside;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use tenon_pipeline::steps::Builtins;
use tenon_pipeline::{Composite, Reconciled, Store, Surroundings, reconcile, select_composition};
use tenon_schema::OpenApi;
use tenon_value::{Diagnostic, Manifest, Map, Object, Severity};

use crate::catalog::Catalog;
use crate::functions::{OfflineFunctions, Remote};
use crate::template_folders::TemplateFolders;

/// How many results each thread may have waiting for their turn to be written.
const BATCH_PER_THREAD: usize = 32;

/// The claims and XRs of a run.
pub struct Fleet {
    members: Vec<Member>,
    catalog: Catalog,
    folders: TemplateFolders,
    observed: Vec<Manifest>,
    store: Store,
    schemas: OpenApi,
    context: Map,
    builtins: Builtins,
    addresses: BTreeMap<String, String>,
    remote: Box<dyn Remote>,
}

struct Member {
    written: Manifest,
    composite: Result<Composite, Diagnostic>,
    /// Indexes into [`Fleet::observed`].
    observed: Vec<usize>,
}

/// What came of one claim or XR.
#[non_exhaustive]
pub struct Outcome<'a> {
    /// The claim or XR as it was written.
    pub written: &'a Manifest,
    /// What Crossplane would do, or why it could do nothing.
    pub result: Result<Rendered<'a>, Diagnostic>,
    /// What is suspicious.
    pub warnings: Vec<Diagnostic>,
}

/// A successful reconcile.
#[non_exhaustive]
pub struct Rendered<'a> {
    /// The XR that went in.
    pub composite: &'a Composite,
    /// What came out.
    pub reconciled: Reconciled,
}

impl Fleet {
    /// Renders every member on all cores, each within `timeout`.
    ///
    /// `prepare` runs in parallel. `consume` gets its results in the order of the files, and may stop the run.
    pub fn render<T: Send, B>(
        &self,
        timeout: Duration,
        prepare: impl Fn(Outcome<'_>) -> T + Sync,
        mut consume: impl FnMut(T) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.members.chunks(BATCH_PER_THREAD * rayon::current_num_threads()).try_for_each(|batch| {
            let outcomes = batch.par_iter().with_max_len(1).map(|member| {
                let mut warnings = Vec::new();
                let result = self.render_member(member, Instant::now().checked_add(timeout), &mut warnings);
                prepare(Outcome { written: &member.written, result, warnings })
            });
            outcomes.collect::<Vec<_>>().into_iter().try_for_each(&mut consume)
        })
    }

    fn render_member<'a>(
        &self,
        member: &'a Member,
        deadline: Option<Instant>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Rendered<'a>, Diagnostic> {
        let (composite, catalog) = (member.composite.as_ref().map_err(Clone::clone)?, &self.catalog);
        let manifests: Vec<_> = catalog.compositions.iter().map(|entry| &entry.manifest).collect();
        let lone_file = matches!(&catalog.compositions[..], [only] if only.is_named);
        match composite.check() {
            // Crossplane's CLI renders such an XR.
            Err(mut problem) if lone_file && !composite.is_claimed() => {
                problem.severity = Severity::Warning;
                warnings.push(problem);
            }
            checked => checked?,
        }
        let chosen =
            select_composition(composite, catalog.xrd_of(&member.written), &manifests, lone_file, warnings)?;
        let entry = &catalog.compositions[chosen];

        let (builtins, folders) = (&self.builtins, &self.folders);
        let surroundings = Surroundings {
            functions: &OfflineFunctions {
                builtins,
                catalog,
                folders,
                composition_folder: &entry.folder,
                addresses: &self.addresses,
                remote: &*self.remote,
            },
            observed: &member.observed.iter().map(|&index| &self.observed[index]).collect::<Vec<_>>(),
            store: &self.store,
            schemas: &self.schemas,
            context: &self.context,
            deadline,
        };
        let reconciled =
            reconcile(composite, entry.composition.as_ref().map_err(Clone::clone)?, surroundings, warnings)?;
        warnings.extend(reconciled.undesired.iter().map(|(name, resource)| deletion(name, resource)));
        Ok(Rendered { composite, reconciled })
    }
}

fn deletion(name: &str, resource: &Manifest) -> Diagnostic {
    let warning = Diagnostic::warning("deletion", format!("{} would be deleted", resource.display_name()))
        .label(
            resource.origin.field(&["metadata", "name"]),
            format!("the pipeline no longer composes `{name}`"),
        );
    match resource.controller() {
        Some(_) => warning,
        None => {
            warning.note("if it has no controller reference in the cluster either, it is left behind instead")
        }
    }
}
