use std::cell::Cell;

use crate::limits::MAX_ANALYSIS_STEPS;

/// The work that analyses may still do. Whatever allocates spends some, so this bounds memory too.
#[derive(Debug, Default)]
pub struct Budget {
    spent: Cell<usize>,
}

impl Budget {
    /// Counts work, and says whether there was room for it.
    pub(super) fn spend(&self, steps: usize) -> bool {
        self.spent.set(self.spent.get().saturating_add(steps));
        !self.is_spent()
    }

    pub(super) fn is_spent(&self) -> bool {
        self.spent.get() > MAX_ANALYSIS_STEPS
    }
}
