//! The template folders of `FileSystem` sources.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use quick_cache::sync::Cache;
use quick_cache::{OptionsBuilder, Weighter};
use tenon_fleet::read_template_folder;
use tenon_pipeline::TemplateFiles;
use tenon_pipeline::steps::TemplateSource;
use tenon_value::Diagnostic;

use crate::module_root::ModuleRoot;
use crate::{Config, StartError};

/// A folder may be a mounted ConfigMap, which changes while the server runs.
const READ_AGAIN_AFTER: Duration = Duration::from_secs(1);

const CACHE_BYTES: u64 = 32 << 20;

type Loaded = Result<Arc<TemplateSource>, Diagnostic>;
type Entry = (Instant, Arc<TemplateSource>);

pub struct Folders {
    default_source: Option<PathBuf>,
    root: Option<PathBuf>,
    module_root: ModuleRoot,
    cache: Cache<PathBuf, Entry, ByLength>,
}

#[derive(Clone)]
struct ByLength;

impl Weighter<PathBuf, Entry> for ByLength {
    /// The text is held twice: whole, and file by file.
    fn weight(&self, path: &PathBuf, (_, source): &Entry) -> u64 {
        (1024 + path.as_os_str().len() + 2 * source.text().len()) as u64
    }
}

impl Folders {
    pub fn new(config: &Config) -> Result<Self, StartError> {
        let root = config
            .template_root
            .as_ref()
            .map(|root| root.canonicalize().map_err(|error| StartError::file(root, error)));
        let options =
            OptionsBuilder::new().estimated_items_capacity(64).weight_capacity(CACHE_BYTES).shards(1).build();
        let cache = Cache::with_options(
            options.expect("both capacities are set"),
            ByLength,
            Default::default(),
            Default::default(),
        );
        let module_root = ModuleRoot::new(config.module_root.as_deref())?;
        Ok(Self {
            module_root,
            default_source: config.default_source.clone(),
            root: root.transpose()?,
            cache,
        })
    }

    fn read(&self, folder: &Path) -> Loaded {
        if let Some((_, source)) =
            self.cache.get(folder).filter(|(read_at, _)| read_at.elapsed() < READ_AGAIN_AFTER)
        {
            return Ok(source);
        }
        let source = read_template_folder(folder, self.root.as_deref())?;
        self.cache.insert(folder.to_owned(), (Instant::now(), Arc::clone(&source)));
        Ok(source)
    }
}

impl TemplateFiles for Folders {
    fn folder(&self, dir_path: &str) -> Loaded {
        self.read(Path::new(dir_path))
    }

    fn module_file(&self, path: &str) -> Result<PathBuf, Diagnostic> {
        self.module_root.file(path)
    }

    fn default_folder(&self) -> Option<Loaded> {
        self.default_source.as_deref().map(|folder| self.read(folder))
    }
}
