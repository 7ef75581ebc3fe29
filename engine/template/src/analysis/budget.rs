use std::cell::Cell;

use crate::limits::MAX_ANALYSIS_STEPS;

/// The work that an analysis may still do. Whatever allocates spends some, so this bounds memory too.
#[derive(Default)]
pub struct Budget {
    spent: Cell<usize>,
}

impl Budget {
    /// Counts work, and says whether there was room for it.
    pub fn spend(&self, steps: usize) -> bool {
        self.spent.set(self.spent.get().saturating_add(steps));
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.spent.get() > MAX_ANALYSIS_STEPS
    }
}
