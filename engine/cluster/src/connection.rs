//! Connects to a cluster, and lists objects page by page.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::core::Request;
use kube::core::params::ListParams;
use kube::{Client, Config};
use tenon_value::{Value, json};
use tokio::runtime::Runtime;

use crate::Error;

/// Small, since one CRD can take a megabyte.
const PAGE_ITEMS: u32 = 25;
const PAGE_TIMEOUT: Duration = Duration::from_mins(2);

/// A cluster to read from.
pub struct Cluster {
    client: Client,
    runtime: Runtime,
    /// The host and port: a whole URL may hold a password.
    server: String,
}

impl Cluster {
    /// Takes the given kubeconfig, else those in `KUBECONFIG`, else `~/.kube/config`.
    pub fn connect(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Self, Error> {
        let files = kubeconfig.map_or_else(default_files, |file| vec![file.to_owned()]);
        let options =
            KubeConfigOptions { context: context.map(str::to_owned), ..KubeConfigOptions::default() };
        let kubeconfig = merged(&files)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime
            .map_err(|error| Error::Unreachable { server: "the cluster".into(), cause: error.to_string() })?;
        let config = runtime.block_on(Config::from_custom_kubeconfig(kubeconfig, &options));
        let config = config.map_err(|error| Error::in_kubeconfig(&files, &error))?;

        let authority = config.cluster_url.authority().map_or("the cluster", |authority| authority.as_str());
        let server = authority.rsplit('@').next().unwrap_or_default().to_owned();
        #[expect(deprecated, reason = "ring builds without cmake or a C++ toolchain, unlike its successor")]
        let provider = rustls::crypto::ring::default_provider();
        // This fails only if there is a provider already.
        _ = provider.install_default();
        let client = runtime.block_on(async { Client::try_from(config) });
        Ok(Self {
            client: client.map_err(|error| Error::in_request(&server, "anything", &error))?,
            runtime,
            server,
        })
    }

    /// Hands over each object of a collection, as of one moment.
    pub(crate) fn list(&self, path: &str, mut each: impl FnMut(&Value)) -> Result<(), Error> {
        let mut parameters = ListParams::default().limit(PAGE_ITEMS);
        loop {
            let page = self.page(path, &parameters)?;
            page["items"].items().iter().for_each(&mut each);
            match page["metadata"]["continue"].text() {
                "" => return Ok(()),
                token => parameters = parameters.continue_token(token),
            }
        }
    }

    fn page(&self, path: &str, parameters: &ListParams) -> Result<Value, Error> {
        let resource = path.rsplit('/').next().unwrap_or(path);
        let failed =
            |cause| Error::List { server: self.server.clone(), resource: resource.to_owned(), cause };
        let request = Request::new(path).list(parameters).map_err(|error| failed(error.to_string()))?;
        let answer = async { tokio::time::timeout(PAGE_TIMEOUT, self.client.request_text(request)).await };
        let text =
            self.runtime.block_on(answer).map_err(|_| failed("it did not answer in time".to_owned()))?;
        let text = text.map_err(|error| Error::in_request(&self.server, resource, &error))?;
        let page =
            json::parse(&text).map_err(|error| failed(format!("its answer is not usable JSON: {error}")))?;
        page.get("items")
            .is_some()
            .then_some(page)
            .ok_or_else(|| failed("its answer is not a list".to_owned()))
    }
}

/// Like kubectl, passes over those that do not exist.
fn default_files() -> Vec<PathBuf> {
    let mut files: Vec<_> = match env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => env::split_paths(&list).collect(),
        None => env::home_dir().map(|home| home.join(".kube/config")).into_iter().collect(),
    };
    files.retain(|file| file.exists());
    files
}

fn merged(files: &[PathBuf]) -> Result<Kubeconfig, Error> {
    if files.is_empty() {
        return Err(Error::NoKubeconfig);
    }
    files.iter().try_fold(Kubeconfig::default(), |earlier, file| {
        let merged = Kubeconfig::read_from(file).and_then(|later| earlier.merge(later));
        merged.map_err(|error| Error::in_kubeconfig(std::slice::from_ref(file), &error))
    })
}
