//! Plans by their inputs, within a bound on their memory.

use std::sync::Arc;

use quick_cache::sync::Cache;
use quick_cache::{OptionsBuilder, Weighter};
use tenon_value::{Diagnostic, Map, Str, Value};

use super::Plan;
use crate::{Call, TemplateFiles};

/// An input, and the folder of its files.
#[derive(Clone, Hash, PartialEq)]
struct Key(Value, Str);

/// An input that holds NaN equals no other, and is merely compiled each time.
impl Eq for Key {}

pub struct Plans(Cache<Key, Arc<Plan>, ByFootprint>);

#[derive(Clone)]
struct ByFootprint;

impl Weighter<Key, Arc<Plan>> for ByFootprint {
    fn weight(&self, Key(input, _): &Key, plan: &Arc<Plan>) -> u64 {
        (2 * size_of_tree(input) + 2 * plan.pieces.bytes() + plan.suite.footprint()) as u64
    }
}

fn size_of_tree(value: &Value) -> usize {
    let entries = value.entries().map(|(key, value)| key.len() + size_of_tree(value));
    2 * size_of::<Value>()
        + value.text().len()
        + entries.chain(value.items().iter().map(size_of_tree)).sum::<usize>()
}

/// A copy that does not keep the whole request alive, as a map that was decoded from it does.
fn detached(value: &Value) -> Value {
    match value {
        Value::Map(map) => {
            Value::Map(map.iter().map(|(key, value)| (key.clone(), detached(value))).collect())
        }
        Value::List(items) => items.iter().map(detached).collect(),
        scalar => scalar.clone(),
    }
}

impl Plans {
    pub fn new(bytes: u64) -> Self {
        let options =
            OptionsBuilder::new().estimated_items_capacity(256).weight_capacity(bytes).shards(1).build();
        let options = options.expect("both capacities are set");
        Self(Cache::with_options(options, ByFootprint, Default::default(), Default::default()))
    }

    pub fn bytes(&self) -> u64 {
        self.0.weight()
    }

    pub fn get(
        &self,
        input: &Map,
        files: &dyn TemplateFiles,
        call: &mut Call<'_>,
    ) -> Result<Arc<Plan>, Diagnostic> {
        let key = Key(input.clone().into(), files.folder_name());
        let known = self.0.get(&key).filter(|plan| plan.pieces.are_current(files));
        call.cache_hit = Some(known.is_some());
        known.map(Ok).unwrap_or_else(|| {
            let plan = Arc::new(Plan::read(input, files, call.input_origin)?);
            self.0.insert(Key(detached(&key.0), key.1), Arc::clone(&plan));
            Ok(plan)
        })
    }
}
