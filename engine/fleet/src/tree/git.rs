//! Asks the `git` program about a repository, with commands that write nothing and run no hook or filter.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tenon_value::Diagnostic;

pub const CODE: &str = "invalid-base";

const WITHOUT_GIT: &str = "name a folder that holds the base with `--base-dir`";
const DEEPEN: &str = "run `git fetch --unshallow`; in GitHub Actions, give actions/checkout `fetch-depth: 0`";

/// Set in a hook, they are those of the outer repository, and relative to the hook's working directory.
const REPOSITORY_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

pub struct Repository {
    /// The top of the work tree; canonical.
    pub root: PathBuf,
}

pub struct Commit {
    pub id: String,
    pub short_id: String,
    /// What a report calls it.
    pub name: String,
    pub notes: Vec<String>,
}

/// What Git makes of a path of the work tree.
#[derive(PartialEq, Eq)]
pub enum Standing {
    Tracked,
    Untracked,
    Ignored,
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self, Diagnostic> {
        let output = run(git(folder).args(["rev-parse", "--show-toplevel"]))?;
        let root = path_of(output.stdout.strip_suffix(b"\n").unwrap_or(&output.stdout)).canonicalize();
        root.ok().filter(|_| output.status.success()).map(|root| Self { root }).ok_or_else(|| {
            let said = String::from_utf8_lossy(&output.stderr);
            if said.contains("not a git repository") {
                let error =
                    Diagnostic::error(CODE, "`--base` needs a Git repository, and this folder is in none");
                return error.help(format!("run this in a clone, or {WITHOUT_GIT}"));
            }
            let lines = said.lines().map(str::trim).filter(|line| !line.is_empty());
            let error = Diagnostic::error(CODE, "Git cannot use this folder as a work tree");
            lines.fold(error, Diagnostic::note).help(format!("put that right, or {WITHOUT_GIT}"))
        })
    }

    /// The commit that a revision names. `A...` and `A...B` are where A and HEAD, or A and B, forked.
    pub fn commit(&self, revision: &str, fork_point: bool) -> Result<Commit, Diagnostic> {
        let forked = revision.split_once("...").or(fork_point.then_some((revision, "")));
        let mut notes = Vec::new();
        let (id, name) = match forked {
            Some((one, other)) => {
                let [one, other] = [one, other].map(|side| if side.is_empty() { "HEAD" } else { side });
                (self.fork_point(one, other)?, format!("{one}...{other}"))
            }
            None => {
                let id = self.resolve(revision)?;
                notes.extend(self.doubt_of_ancestry(&id, revision)?);
                (id, revision.to_owned())
            }
        };
        if self.ask(&["config", "--bool", "core.sparseCheckout"])?.is_some_and(|value| value == "true") {
            notes.push(
                "this is a sparse checkout, so claims that are not checked out show as deleted".to_owned(),
            );
        }
        let short_id: String = id.chars().take(7).collect();
        let name = if id.starts_with(&name) { short_id.clone() } else { format!("{name} ({short_id})") };
        Ok(Commit { id, short_id, name, notes })
    }

    fn resolve(&self, revision: &str) -> Result<String, Diagnostic> {
        // In two steps, since a suffix would become part of the text in `:/text`.
        let verify = |name: &str| self.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", name]);
        let object = verify(revision)?.filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let commit = object.map(|id| verify(&format!("{id}^{{commit}}"))).transpose()?;
        commit.flatten().map_or_else(|| Err(self.unknown(revision)?), Ok)
    }

    fn unknown(&self, revision: &str) -> Result<Diagnostic, Diagnostic> {
        let error = Diagnostic::error(CODE, format!("this repository has no commit `{revision}`"));
        let names = ["for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes", "refs/tags"];
        let names = self.ask(&names)?.unwrap_or_default();
        let is_remote = |name: &&str| name.split_once('/').is_some_and(|(_, branch)| branch == revision);
        Ok(if let Some(remote) = names.lines().find(is_remote) {
            error.help(format!("did you mean `{remote}`?"))
        } else if let Some((start, _)) = revision.split_once("..") {
            error.help(format!("the new side is always the work tree, so name one commit, such as `{start}`"))
        } else if self.is_shallow()? {
            let branch =
                "for a branch that was not cloned, run `git fetch origin BRANCH:refs/remotes/origin/BRANCH`";
            error.note("this is a shallow clone, which lacks older commits").note(branch).help(DEEPEN)
        } else {
            error
                .help("check its spelling, or run `git fetch` if it is only on the remote")
                .suggest(revision, names.lines())
        })
    }

    fn fork_point(&self, one: &str, other: &str) -> Result<String, Diagnostic> {
        if let Some(id) = self.ask(&["merge-base", &self.resolve(one)?, &self.resolve(other)?])? {
            return Ok(id);
        }
        let error = Diagnostic::error(CODE, format!("`{one}` and `{other}` have no commit in common"));
        Err(if self.is_shallow()? {
            error.note("this is a shallow clone, which may lack the commit where they forked").help(DEEPEN)
        } else {
            error.help(format!("compare with `{one}` as it is: leave out `...` and `--merge-base`"))
        })
    }

    fn doubt_of_ancestry(&self, id: &str, revision: &str) -> Result<Option<String>, Diagnostic> {
        if self.ask(&["merge-base", "--is-ancestor", id, "HEAD"])?.is_some() {
            return Ok(None);
        }
        let doubt = if self.is_shallow()? { "is not known in this shallow clone to be" } else { "is not" };
        Ok(Some(format!(
            "`{revision}` {doubt} an ancestor of HEAD, so what was added there since the fork shows as deleted; \
             `--merge-base` compares with the fork point"
        )))
    }

    fn is_shallow(&self) -> Result<bool, Diagnostic> {
        Ok(self.ask(&["rev-parse", "--is-shallow-repository"])?.is_some_and(|answer| answer == "true"))
    }

    pub fn is_partial(&self) -> bool {
        let settings = r"^(extensions\.partialclone|remote\..*\.promisor)$";
        matches!(self.ask(&["config", "--get-regexp", settings]), Ok(Some(_)))
    }

    /// Where Git LFS keeps what it has fetched.
    pub fn large_objects(&self) -> Option<PathBuf> {
        Some(self.root.join(self.ask(&["rev-parse", "--git-common-dir"]).ok()??).join("lfs/objects"))
    }

    /// `path` is below the root.
    pub fn standing(&self, path: &Path) -> Result<Standing, Diagnostic> {
        let ignoring =
            run(git(&self.root).args(["check-ignore", "--quiet", "--"]).arg(Path::new(".").join(path)))?;
        if ignoring.status.success() {
            return Ok(Standing::Ignored);
        }
        let tags = self.list(path, &["-t", "--cached", "--others"])?;
        Ok(match tags {
            Some(tags) if tags.is_empty() => Standing::Ignored,
            Some(tags) if tags.iter().any(|tag| !tag.starts_with(b"?")) => Standing::Tracked,
            _ => Standing::Untracked,
        })
    }

    /// The ignored files below a folder, each from the root.
    pub fn ignored_in(&self, folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
        let names = self.list(folder, &["--others", "--ignored"])?.unwrap_or_default();
        Ok(names.iter().map(|name| folder.parent().unwrap_or(folder).join(path_of(name))).collect())
    }

    /// The folders in which a commit has a file of some name.
    pub fn folders_with(&self, name: &str, commit: &str) -> Result<Vec<PathBuf>, Diagnostic> {
        let output = run(git(&self.root).args(["ls-tree", "-r", "-z", "--name-only", commit]))?;
        let files = output.stdout.split(|&byte| byte == 0).map(path_of).filter(|file| file.ends_with(name));
        Ok(files.filter_map(|file| file.parent().map(Path::to_owned)).collect())
    }

    /// Asks in the folder above the path, which may be a submodule's.
    fn list(&self, path: &Path, flags: &[&str]) -> Result<Option<Vec<Vec<u8>>>, Diagnostic> {
        let mut command = git(&self.root.join(path.parent().unwrap_or(path)));
        command.args(["--literal-pathspecs", "ls-files", "-z", "--exclude-standard"]).args(flags).arg("--");
        let output = run(command.arg(path.file_name().unwrap_or(OsStr::new("."))))?;
        let names = output.stdout.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(output.status.success().then(|| names.map(<[u8]>::to_vec).collect()))
    }

    /// What a command prints, if it succeeds.
    fn ask(&self, arguments: &[&str]) -> Result<Option<String>, Diagnostic> {
        let output = run(git(&self.root).args(arguments))?;
        Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().to_owned()))
    }
}

/// A command that stays off the network, where a partial clone would fetch its objects one by one.
pub fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(["--no-optional-locks", "-c", "core.fsmonitor=false"]);
    command.envs([("LC_ALL", "C"), ("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "none")]);
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    command.stdin(Stdio::null());
    command
}

fn run(command: &mut Command) -> Result<Output, Diagnostic> {
    command.output().map_err(|error| cannot_start(&error))
}

pub fn cannot_start(error: &io::Error) -> Diagnostic {
    Diagnostic::error(CODE, format!("`--base` needs the program `git`, which cannot be run: {error}"))
        .help(format!("install Git and put it on the PATH, or {WITHOUT_GIT}"))
}

/// A path as Git writes it.
pub fn path_of(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
