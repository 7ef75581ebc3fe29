//! Which branches of all the Compositions' templates have been taken.

use rayon::prelude::*;
use tenon_pipeline::PipelineStep;
use tenon_pipeline::steps::CoveredBranch;
use tenon_value::Diagnostic;

use super::Fleet;
use crate::catalog::CompositionEntry;

impl Fleet {
    /// Counts, from now on, which branches templates take.
    pub fn cover(&self) {
        self.builtins.cover();
    }

    /// The branches of each Composition, be it used or not, or why they are unknown.
    pub fn branches(&self) -> Vec<Result<Vec<CoveredBranch>, Diagnostic>> {
        let of_composition = |entry: &CompositionEntry| {
            let steps = entry.composition.as_ref().map_err(Clone::clone)?.steps();
            let each = steps.iter().map(|step| self.branches_of(step, entry));
            Ok(each.collect::<Result<Vec<_>, Diagnostic>>()?.concat())
        };
        self.catalog.compositions.par_iter().map(of_composition).collect()
    }

    fn branches_of(
        &self,
        step: &PipelineStep,
        entry: &CompositionEntry,
    ) -> Result<Vec<CoveredBranch>, Diagnostic> {
        let is_remote = self.addresses.contains_key(step.function.as_str());
        let builtin = self.functions(&entry.folder).builtin(step).filter(|_| !is_remote);
        builtin.map_or(Ok(Vec::new()), |builtin| {
            self.builtins.cover().of_step(step, builtin, &self.folders.of_step(step, &entry.folder))
        })
    }
}
