//! What happens to a claim as a whole.

use tenon_pipeline::Settled;
use tenon_value::{Diagnostic, Manifest, Object};

use super::compare::{Comparison, Finding};
use super::{Action, Category, Change, Fate};

impl Comparison<'_> {
    fn of_claim(&mut self, danger: Option<Category>, change: Change) {
        self.findings.push(Finding { danger, change, is_incidental: false });
    }

    pub fn fail(&mut self, category: Category, error: &Diagnostic, failed_before: bool) -> Fate {
        let reason =
            format!("{}{}", error.message, if failed_before { " (it fails in the base too)" } else { "" });
        self.of_claim(
            Some(category),
            Change { reason: Some(reason), diagnostic: Some(error.clone()), ..Change::new(Action::Fail) },
        );
        Fate::Failed
    }

    pub fn remove_claim(&mut self, before: Option<&Settled>, successor: Option<&Manifest>) -> Fate {
        let reason = before
            .is_none()
            .then(|| "it does not render in the base, so its resources are unknown".to_owned());
        let renamed = successor.map(|new| {
            format!("{} is new and has its spec, but takes over none of its resources", new.display_name())
        });
        self.of_claim(
            Some(Category::Deletion),
            Change { reason: renamed.or(reason), ..Change::new(Action::RemoveClaim) },
        );
        self.deleted_and_created(&Vec::from_iter(before.iter().flat_map(|before| &before.resources)), &[]);
        Fate::Removed
    }

    pub fn add_claim(&mut self, after: &Settled, fate: Fate) -> Fate {
        let reason = (fate == Fate::Repaired)
            .then(|| "it does not render in the base, so what it has now is unknown".to_owned());
        self.of_claim(None, Change { reason, ..Change::new(Action::AddClaim) });
        if fate == Fate::Added {
            self.deleted_and_created(&[], &Vec::from_iter(&after.resources));
        }
        fate
    }

    /// An edit of the claim is in the change itself, so only one that its XRD forbids is worth saying.
    pub fn claim(&mut self, before: &Manifest, after: &Manifest) {
        if before.object != after.object {
            let changes = self.update(&before.object, &after.object).into_iter();
            changes
                .filter(|(danger, _)| *danger == Some(Category::Immutable))
                .for_each(|(danger, change)| self.of_claim(danger, change));
        }
    }
}
