use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use tenon_pipeline::steps::Settings;
use tenon_server::{Config, Endpoint};

use crate::Status;
use crate::arguments::{go_duration, with_optional_value};
use crate::modules::ModuleFlags;
use crate::report::Reporter;

/// Serve Crossplane as a composition function.
///
/// The flags and variables of function-go-templating mean the same here.
#[derive(Args)]
#[command(args_override_self = true, mut_args(with_optional_value))]
pub struct ServeCommand {
    /// Also log each call. Neither requests nor responses are ever logged.
    #[arg(short, long)]
    debug: bool,

    /// The kind of socket to listen on.
    #[arg(long, value_enum, default_value = "tcp")]
    network: Network,

    /// Where to listen: `host:port`, `:port`, or a socket's path.
    #[arg(long, default_value = ":9443")]
    address: String,

    /// The folder with the server's tls.crt and tls.key, and the ca.crt that clients must be signed by.
    #[arg(long, alias = "tls-server-certs-dir", env = "TLS_SERVER_CERTS_DIR", value_name = "DIR")]
    tls_certs_dir: Option<String>,

    /// Serve anyone, in plain text.
    #[arg(long)]
    insecure: bool,

    /// How long Crossplane may cache the response of a step that sets no TTL.
    #[arg(long, value_name = "DURATION", default_value = "1m0s", value_parser = go_duration)]
    ttl: Duration,

    /// The largest request, in MiB.
    #[arg(
        long,
        env = "FUNCTION_GO_TEMPLATING_MAX_RECV_MESSAGE_SIZE",
        value_name = "MIB",
        default_value = "64"
    )]
    max_recv_message_size: NonZero<u16>,

    /// The folder of templates for steps that name no source.
    #[arg(long, env = "FUNCTION_GO_TEMPLATING_DEFAULT_SOURCE", value_name = "DIR")]
    default_source: Option<String>,

    /// The template options of steps that set none, separated by commas.
    #[arg(long, env = "FUNCTION_GO_TEMPLATING_DEFAULT_OPTIONS", value_name = "OPTIONS")]
    default_options: Option<String>,

    /// Where to serve Prometheus metrics and /healthz. Empty turns them off.
    #[arg(long, env = "TENON_METRICS_ADDRESS", value_name = "ADDRESS", default_value = ":8080")]
    metrics_address: String,

    /// Read templates only from this folder and below.
    #[arg(long, env = "TENON_TEMPLATE_ROOT", value_name = "DIR")]
    template_root: Option<PathBuf>,

    /// How many cores to keep busy. By default, all that the container may use.
    #[arg(long, env = "TENON_CORES", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    cores: Option<u16>,

    /// How many calls may wait. Each 256 KiB of a request counts as one more.
    #[arg(long, env = "TENON_MAX_QUEUE", value_name = "N", default_value = "1024")]
    max_queue: NonZero<u32>,

    /// How much memory compiled templates may take, in MiB.
    #[arg(long, env = "TENON_CACHE_SIZE", value_name = "MIB", default_value = "64")]
    cache_size: u32,

    /// The folder of the modules that Wasm steps name by a path. Without it, those steps are refused.
    #[arg(long, alias = "module-dir", env = "TENON_MODULE_ROOT", value_name = "DIR")]
    module_root: Option<PathBuf>,

    #[command(flatten)]
    modules: ModuleFlags,

    /// How much memory compiled modules may take, in MiB.
    #[arg(long, env = "TENON_MODULE_CACHE_SIZE", value_name = "MIB", default_value = "1024")]
    module_cache_size: u16,
}

#[derive(Clone, Copy, ValueEnum)]
enum Network {
    #[value(alias = "tcp4", alias = "tcp6")]
    Tcp,
    Unix,
}

impl ServeCommand {
    pub fn run(&self) -> Status {
        let served = self.config().and_then(|config| {
            tenon_server::init_logging(self.debug);
            tenon_server::serve(&config).map_err(|error| error.to_string())
        });
        served
            .map_or_else(|problem| Reporter::default().cannot_run("cannot-serve", problem), |()| Status::Fine)
    }

    fn config(&self) -> Result<Config, String> {
        // Upstream takes an empty flag or variable for one that is not set.
        let set = |value: &Option<String>| value.clone().filter(|value| !value.is_empty());
        let certificates = set(&self.tls_certs_dir).filter(|_| !self.insecure).map(PathBuf::from);
        if certificates.is_none() && !self.insecure {
            return Err(
                "there are no certificates: pass --tls-certs-dir, or --insecure to serve in plain text"
                    .into(),
            );
        }
        let endpoint = match self.network {
            Network::Tcp => Endpoint::Tcp(self.address.clone()),
            Network::Unix => Endpoint::Unix(self.address.as_str().into()),
        };
        let mut config = Config::new(endpoint, certificates);
        config.metrics_address = Some(self.metrics_address.clone()).filter(|address| !address.is_empty());
        config.max_request_bytes = usize::from(self.max_recv_message_size.get()) << 20;
        config.cores = self.cores.map_or(config.cores, usize::from);
        config.max_queue = self.max_queue.get() as usize;
        config.default_source = set(&self.default_source).map(PathBuf::from);
        config.template_root.clone_from(&self.template_root);
        config.module_root.clone_from(&self.module_root);
        config.modules.limits = self.modules.limits();
        config.modules.compile_threads = NonZero::new(config.cores);
        config.modules.cache_bytes = usize::from(self.module_cache_size) << 20;
        config.steps = Settings {
            ttl: self.ttl.as_nanos() as i64,
            template_options: set(&self.default_options)
                .iter()
                .flat_map(|options| options.split(','))
                .map(str::to_owned)
                .collect(),
            cache_bytes: u64::from(self.cache_size) << 20,
        };
        Ok(config)
    }
}
