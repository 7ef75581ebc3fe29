//! Finds the projects or paths to test, and runs each as a suite.

use std::path::{Path, PathBuf};

use clap::Args;
use tenon_fleet::testing::{Layout, Mode, Selection, Suite, TestResult, project_around, projects_below};
use tenon_fleet::{Fleet, LoadError, Project, Validation};
use tenon_pipeline::steps::CoveredBranch;
use tenon_server::RemoteFunctions;
use tenon_value::{Diagnostic, Severity};

use crate::inputs::{Inputs, Verb};
use crate::progress;
use crate::report::Reporter;

/// The flags that say which tests run.
#[derive(Args)]
pub struct Suites {
    /// Run only the tests whose name holds this text, or any of several.
    #[arg(short, long, value_name = "TEXT")]
    filter: Vec<String>,

    /// The folder of snapshots, in place of the project's. Paths with no project need one.
    #[arg(long, value_name = "DIR")]
    snapshots: Option<PathBuf>,

    /// Test files, or a folder of them, besides the project's.
    #[arg(long, value_name = "PATH")]
    tests: Vec<PathBuf>,

    #[command(flatten)]
    inputs: Inputs,
}

/// What came of one project, or of the paths.
#[derive(Default)]
pub struct Run {
    /// The project's folder; empty if it is the working directory, or there is none.
    pub project: String,
    /// What is wrong with its files, apart from any test.
    pub errors: Vec<Diagnostic>,
    pub results: Vec<TestResult>,
    /// How many tests were not selected.
    pub left_out: usize,
    /// The branches of its templates, if they were counted.
    pub branches: Vec<CoveredBranch>,
}

/// What one suite is loaded from.
struct Target {
    project: String,
    paths: Vec<PathBuf>,
    layout: Layout,
    /// The files of a project whose tests are wanted, if not all are.
    only: Vec<PathBuf>,
}

impl Suites {
    /// Runs the tests, and reports their errors. What differs from the snapshots is for the caller to show.
    pub fn run(&self, mode: Mode, covers: bool, reporter: &mut Reporter) -> Result<Vec<Run>, LoadError> {
        let targets = self.targets()?;
        let runs =
            targets.iter().map(|target| self.run_one(target, mode, covers, targets.len() == 1, reporter));
        let mut runs = runs.collect::<Result<Vec<_>, _>>()?;
        if let Some(error) = self.nothing_ran(&runs) {
            reporter.report(&error);
            runs[0].errors.push(error);
        }
        Ok(runs)
    }

    fn run_one(
        &self,
        target: &Target,
        mode: Mode,
        covers: bool,
        is_alone: bool,
        reporter: &mut Reporter,
    ) -> Result<Run, LoadError> {
        let (mut run, mut said) = (Run { project: target.project.clone(), ..Run::default() }, Vec::new());
        match self.load_and_run(target, mode, covers, is_alone, &mut run, &mut said) {
            Err(LoadError::Invalid(errors)) => said.extend(errors.into_iter().map(as_no_tests)),
            other => other?,
        }
        said.iter().for_each(|each| reporter.report(each));
        run.errors.extend(said.into_iter().filter(|each| each.severity == Severity::Error));
        for result in &run.results {
            for each in result.warnings.iter().chain(&result.errors) {
                reporter.report_for(&result.name, each.clone());
            }
        }
        Ok(run)
    }

    fn load_and_run(
        &self,
        target: &Target,
        mode: Mode,
        covers: bool,
        is_alone: bool,
        run: &mut Run,
        said: &mut Vec<Diagnostic>,
    ) -> Result<(), LoadError> {
        let mut sources = self.inputs.sources_at(&target.paths, Validation::Strict, Verb::Check)?;
        sources.reach.converge = true;
        sources.tests.extend_from_slice(&self.tests);
        let mut selection = Selection::default();
        // A test file may name any claim, so the whole fleet is loaded.
        (selection.names, selection.paths, selection.shard) =
            (self.filter.clone(), target.only.clone(), sources.shard.take());
        let fleet = Fleet::load_to_check(&sources, Box::new(RemoteFunctions::default()), said)?;
        let suite = Suite::new(&fleet, &target.layout, &selection, said)?;
        said.retain(|each| each.severity == Severity::Error || !fleet.allows(each));
        let count = is_alone.then(|| progress::counter(suite.selected(), "Testing")).flatten();
        if covers {
            fleet.cover();
        }
        run.results = suite.run(self.inputs.timeout, mode, || count.iter().for_each(|count| count()));
        progress::finish();
        run.left_out = suite.left_out();
        for branches in if covers { fleet.branches() } else { Vec::new() } {
            branches.map_or_else(|error| said.push(error), |branches| run.branches.extend(branches));
        }
        said.extend(fleet.closing_notes().filter(|note| note.severity == Severity::Error));
        Ok(())
    }

    fn targets(&self) -> Result<Vec<Target>, LoadError> {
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

    /// A shard may be empty, if the fleet is not.
    fn nothing_ran(&self, runs: &[Run]) -> Option<Diagnostic> {
        let left_out: usize = runs.iter().map(|run| run.left_out).sum();
        let is_empty = |run: &Run| run.results.is_empty() && run.errors.is_empty();
        if let Some(run) = runs.iter().find(|run| is_empty(run) && run.left_out == 0) {
            let place = if run.project.is_empty() { String::new() } else { format!(" in `{}`", run.project) };
            return Some(no_tests(&place));
        }
        let is_only_sharded = self.inputs.is_sharded() && self.filter.is_empty();
        (runs.iter().all(is_empty) && !is_only_sharded).then(|| {
            Diagnostic::error("no-tests", format!("no test is selected, of {left_out}"))
                .help("a filter is a part of `KIND NAMESPACE/NAME` or `FILE: NAME`, and a path holds claims or tests")
        })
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

fn no_tests(place: &str) -> Diagnostic {
    Diagnostic::error("no-tests", format!("no test was found{place}")).help("add a claim or a test file")
}

fn as_no_tests(error: Diagnostic) -> Diagnostic {
    if error.code == "nothing-to-check" { no_tests(", nor any XRD or Composition") } else { error }
}
