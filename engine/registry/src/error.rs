use std::io;
use std::path::{Path, PathBuf};

/// Why a package was not built, written, pushed or pulled. No message holds a credential.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error("cannot read {path}: {source}")]
    Read { path: PathBuf, source: io::Error },
    #[error("{path} is not a Linux executable: {problem}")]
    NotExecutable { path: PathBuf, problem: String },
    #[error("{path} is for an unsupported architecture; supported are {supported}")]
    UnsupportedArchitecture { path: PathBuf, supported: String },
    #[error("{first} and {second} are both for {architecture}; pass one binary for each architecture")]
    SameArchitecture { first: PathBuf, second: PathBuf, architecture: &'static str },
    #[error("{binary} needs {library}, which is not on this machine; install it, or use a static binary")]
    MissingLibrary { binary: PathBuf, library: String },
    #[error("{binary} is for {architecture}, but {library}, which it needs, is not; use a static binary")]
    ForeignLibrary { binary: PathBuf, architecture: &'static str, library: PathBuf },
    #[error("cannot make a layer: {0}")]
    Layer(#[source] io::Error),
    #[error("cannot write {path}: {source}")]
    Write { path: PathBuf, source: io::Error },
    #[error(
        "the reference {0}; write it as REGISTRY/REPOSITORY:TAG, such as ghcr.io/acme/function-tenon:v1.0.0"
    )]
    Reference(&'static str),
    #[error("cannot get the credentials for {registry} from {config}: {problem}")]
    Credentials { registry: String, config: PathBuf, problem: String },
    #[error(
        "{registry} wants credentials, and Docker's configuration has none for it; run `docker login {registry}`"
    )]
    LoginNeeded { registry: String },
    #[error("{registry} refused the credentials in Docker's configuration for a push to {repository}")]
    Refused { registry: String, repository: String },
    #[error("cannot reach {registry}: {cause}")]
    Unreachable { registry: String, cause: String },
    #[error("cannot push to {registry}: {cause}")]
    Push { registry: String, cause: String },
    #[error("{registry} refused the credentials in Docker's configuration for a pull from {repository}")]
    PullRefused { registry: String, repository: String },
    #[error("cannot pull from {registry}: {cause}")]
    Pull { registry: String, cause: String },
    #[error("the registry does not have {reference}")]
    NotFound { reference: String },
    #[error("what the registry sent for {reference} does not match its digest")]
    Corrupt { reference: String },
    #[error("{reference} is not a usable Crossplane package: {problem}")]
    NotPackage { reference: String, problem: String },
    #[error("{reference} is not a usable WebAssembly module: {problem}")]
    NotModule { reference: String, problem: String },
    #[error("the step's credentials do not serve for {registry}: {problem}")]
    StepCredentials { registry: String, problem: String },
    #[error("{reference} is over a limit: {problem}")]
    TooLarge { reference: String, problem: String },
    #[error("there is no folder for the cache; set TENON_CACHE_DIR")]
    NoCache,
}

impl Error {
    /// The same for a pull with a step's credentials, for which Docker's configuration is not to blame.
    pub(crate) fn of_step(self) -> Self {
        match self {
            Self::PullRefused { registry, repository } => Self::StepCredentials {
                registry,
                problem: format!("it refused them for a pull from {repository}"),
            },
            Self::LoginNeeded { registry } => {
                Self::StepCredentials { registry, problem: "none is for it".into() }
            }
            other => other,
        }
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Write { path: path.to_owned(), source }
    }
}
