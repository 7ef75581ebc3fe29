use std::sync::Arc;

use quick_cache::sync::Cache;
use quick_cache::{OptionsBuilder, Weighter};
use tenon_template::{Delimiters, Error, Program};
use tenon_value::Str;

type Key = (Str, Delimiters);

/// Compiled templates by their content, within a bound on their memory.
pub struct Programs(Cache<Key, Arc<Program>, ByFootprint>);

#[derive(Clone)]
struct ByFootprint;

impl Weighter<Key, Arc<Program>> for ByFootprint {
    fn weight(&self, (source, _): &Key, program: &Arc<Program>) -> u64 {
        (source.len() + program.footprint()) as u64
    }
}

impl Programs {
    pub fn new(bytes: u64) -> Self {
        // One shard, since an item must fit in a shard, and a look-up only takes a read lock.
        let options =
            OptionsBuilder::new().estimated_items_capacity(1024).weight_capacity(bytes).shards(1).build();
        let options = options.expect("both capacities are set");
        Self(Cache::with_options(options, ByFootprint, Default::default(), Default::default()))
    }

    pub fn bytes(&self) -> u64 {
        self.0.weight()
    }

    pub fn compile(
        &self,
        source: &Str,
        delimiters: Delimiters,
        was_cached: &mut bool,
    ) -> Result<Arc<Program>, Box<Error>> {
        let key = (source.clone(), delimiters);
        *was_cached = true;
        self.0.get_or_insert_with(&key, || {
            *was_cached = false;
            Program::compile(source, &key.1).map(Arc::new)
        })
    }
}
