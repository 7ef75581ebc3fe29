//! Follows a project that has moved since the base, or all of it would be new and nothing would be deleted.

use std::path::{Path, PathBuf};

use tenon_value::Diagnostic;

use super::{CODE, Located, Need, Revision};
use crate::Project;
use crate::output_dir::layout::relative;
use crate::tree::name_or_dot;

impl Revision {
    /// For a project that the base lacks, the way to the one that the work tree lacks, and a note that says so.
    pub fn former_folder(&mut self, folder: &Path) -> Result<Option<(PathBuf, String)>, Diagnostic> {
        let real = self.here.join(folder).canonicalize();
        let Some(new) = real.ok().and_then(|real| self.inside(&real)) else { return Ok(None) };
        let mut gone = self.repository.folders_with(Project::FILE, &self.commit)?;
        gone.retain(|old| !self.repository.root.join(old).join(Project::FILE).exists());
        let lack = format!("the base has no project in `{}`", name_or_dot(&new));
        let names = Vec::from_iter(gone.iter().map(|old| format!("`{}`", name_or_dot(old)))).join(", ");
        if gone.len() > 1 {
            let message = format!("{lack}, and it may have been any of those that are gone: {names}");
            return Err(Diagnostic::error(CODE, message).help(
                "move one project at a time, or check the base out and name the project's old folder with `--base-dir`",
            ));
        }
        Ok(gone.pop().map(|old| {
            let way = relative(&self.here, &self.repository.root.join(&old));
            self.moves.insert(new, old);
            (way, format!("{lack}, so it is compared with the one in {names}, which is gone"))
        }))
    }

    /// What the other end of a move has for a path that the base lacks.
    pub(super) fn across_move(
        &mut self,
        path: &Path,
        need: Need,
        is_written: bool,
    ) -> Result<Option<Located>, Diagnostic> {
        for (new, old) in self.moves.clone() {
            // The command line names the new place.
            if let Some(rest) = path.strip_prefix(&new).ok().filter(|_| is_written) {
                let real = self.resolve(&self.repository.root.join(&old).join(rest), &mut 0)?;
                if let Some(former) = self.inside(&real)
                    && let Some(entry) = self.entry(&former)?
                {
                    return self.fetch(&former, &entry, need).map(Some);
                }
            }
            // What Git never had has moved with the project.
            if let Ok(rest) = path.strip_prefix(&old)
                && matches!(need, Need::Surroundings | Need::Schemas)
                && !self.repository.root.join(path).exists()
            {
                return self.lend(&new.join(rest), need).map(Some);
            }
        }
        Ok(None)
    }
}
