//! Finds the projects or paths to test.

use std::path::{Path, PathBuf};

use tenon_fleet::testing::{Layout, project_around, projects_below};
use tenon_fleet::{LoadError, Project};
use tenon_value::Diagnostic;

use super::suites::Suites;

/// What one suite is loaded from.
pub struct Target {
    pub project: String,
    pub paths: Vec<PathBuf>,
    pub layout: Layout,
    /// The files of a project whose tests are wanted, if not all are.
    pub only: Vec<PathBuf>,
}

impl Suites {
    pub(super) fn targets(&self) -> Result<Vec<Target>, LoadError> {
        let paths = self.inputs.paths();
        let (mut projects, mut others) = (Vec::new(), Vec::new());
        for path in paths {
            Project::at(path)?.map_or_else(|| others.push(path.clone()), |project| projects.push(project));
        }
        let mut only = Vec::new();
        match &self.snapshots {
            _ if !projects.is_empty() => {}
            Some(snapshots) if !paths.is_empty() => {
                let layout = Layout::of_paths(paths, &self.tests, snapshots);
                return Ok(vec![Target { project: String::new(), paths: others, layout, only }]);
            }
            _ => (projects, only) = projects_of(std::mem::take(&mut others))?,
        }
        self.check(&projects, !others.is_empty())?;
        let target = |project: &Project| Target {
            project: project.folder().display().to_string(),
            paths: std::iter::once(project.folder().join(Project::FILE)).chain(others.clone()).collect(),
            layout: Layout::of_project(project, &self.tests, self.snapshots.as_deref()),
            only: only.clone(),
        };
        let targets: Vec<_> = projects.iter().map(target).collect();
        refuse_shared_folders(&targets).map_err(LoadError::Unusable)?;
        Ok(targets)
    }

    fn check(&self, projects: &[Project], has_other_paths: bool) -> Result<(), LoadError> {
        let is_for_one = self.snapshots.is_some() || !self.tests.is_empty() || has_other_paths;
        let (message, help) = match projects.len() {
            0 if self.inputs.paths().is_empty() => (
                "there is no project here",
                "run this in a project with a tenon.yaml, or name files and folders",
            ),
            0 => ("these paths are in no project", "say where their snapshots are, with `--snapshots DIR`"),
            2.. if is_for_one => (
                "several projects cannot share snapshots, tests or other paths",
                "test one project at a time",
            ),
            _ => return Ok(()),
        };
        Err(LoadError::Unusable(Diagnostic::error("no-tests", message).help(help)))
    }
}

/// The projects that paths are in, and the paths; or else the projects below them, and no path.
fn projects_of(paths: Vec<PathBuf>) -> Result<(Vec<Project>, Vec<PathBuf>), LoadError> {
    let starts = if paths.is_empty() { vec![PathBuf::new()] } else { paths.clone() };
    let mut projects = Vec::<Project>::new();
    for start in &starts {
        let is_new = |new: &Project| projects.iter().all(|known| known.folder() != new.folder());
        projects.extend(project_around(start)?.filter(is_new));
    }
    if !projects.is_empty() {
        return Ok((projects, paths));
    }
    for start in &starts {
        projects.extend(projects_below(&Path::new(".").join(start))?);
    }
    Ok((projects, Vec::new()))
}

fn refuse_shared_folders(targets: &[Target]) -> Result<(), Diagnostic> {
    for (index, second) in targets.iter().enumerate() {
        if let Some(first) = targets[..index].iter().find(|first| first.layout.overlaps(&second.layout)) {
            let message = format!("`{}` and `{}` share a folder of snapshots", first.project, second.project);
            return Err(Diagnostic::error("invalid-project", message).help("give each project its own"));
        }
    }
    Ok(())
}
