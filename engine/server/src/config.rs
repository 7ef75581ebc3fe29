use std::io;
use std::num::NonZero;
use std::path::PathBuf;

use tenon_fleet::ModuleSettings;
use tenon_pipeline::steps::Settings;

/// How to run the server.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// Where to take calls.
    pub endpoint: Endpoint,
    /// The folder with `tls.crt`, `tls.key` and `ca.crt`. With none, anyone may call in plain text.
    pub certificates: Option<PathBuf>,
    /// Where to serve Prometheus metrics.
    pub metrics_address: Option<String>,
    /// The largest request to take.
    pub max_request_bytes: usize,
    /// How many cores to keep busy.
    pub cores: usize,
    /// How many calls may wait. A large one counts as several.
    pub max_queue: usize,
    /// The templates of a step that names no source.
    pub default_source: Option<PathBuf>,
    /// The folder outside of which no template is read.
    pub template_root: Option<PathBuf>,
    /// The settings of the built-in steps.
    pub steps: Settings,
    /// The folder of the modules that steps name by a path. With none, those are refused.
    pub module_root: Option<PathBuf>,
    /// How modules are kept and run.
    pub modules: ModuleSettings,
}

impl Config {
    /// The defaults, for a server at an endpoint.
    pub fn new(endpoint: Endpoint, certificates: Option<PathBuf>) -> Self {
        Self {
            endpoint,
            certificates,
            metrics_address: None,
            max_request_bytes: 64 << 20,
            cores: std::thread::available_parallelism().map_or(1, NonZero::get),
            max_queue: 1024,
            default_source: None,
            template_root: None,
            steps: Settings::default(),
            module_root: None,
            modules: ModuleSettings::default(),
        }
    }
}

/// A place to listen at.
#[derive(Clone, Debug)]
pub enum Endpoint {
    /// `host:port`, or `:port` for every interface.
    Tcp(String),
    /// The path of a Unix socket.
    Unix(PathBuf),
}

/// Why the server cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what the variants mean")]
pub enum StartError {
    #[error("cannot listen at `{address}`: {cause}")]
    Listen { address: String, cause: io::Error },
    #[error("cannot use `{}`: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("cannot start threads or watch for signals: {0}")]
    Runtime(io::Error),
}

impl StartError {
    pub(crate) fn file(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }
}
