//! Works out which resources each entry stands for, before any body runs.

use std::collections::BTreeMap;

use tenon_value::{Diagnostic, Str, Value};

use super::plan::{Entry, Needed};
use super::renderer::Renderer;

/// How many resources one step may compose.
pub const MAX_RESOURCES: usize = 5_000;

/// As long as an annotation's value sensibly is; the name goes in one.
const MAX_NAME_BYTES: usize = 253;

/// One resource of an entry.
pub struct Instance {
    pub entry: usize,
    pub name: Str,
    pub item: Option<Item>,
    /// The dependencies that it computed for itself, by their index in `dependsOn`.
    pub needs: Vec<(usize, Needed)>,
}

#[derive(Clone)]
pub struct Item {
    index: usize,
    key: Value,
    value: Value,
}

pub struct Expansion {
    pub instances: Vec<Instance>,
    pub by_name: BTreeMap<Str, usize>,
    /// For each entry, why it cannot be expanded. That is no error while it waits.
    pub failures: Vec<Option<Diagnostic>>,
}

impl Renderer<'_> {
    /// Shows templates an item of `forEach`, or none.
    pub fn bind(&mut self, item: Option<&Item>) {
        self.session.set("item", item.map(|item| item.value.clone()));
        self.session.set("key", item.map(|item| item.key.clone()));
        self.session.set("index", item.map(|item| Value::Int(item.index as i64)));
    }

    pub fn expand(&mut self) -> Result<Expansion, Diagnostic> {
        let plan = self.plan;
        let mut all = Expansion { instances: Vec::new(), by_name: BTreeMap::new(), failures: Vec::new() };
        for (index, entry) in plan.resources.iter().enumerate() {
            let expanded = self.instances(index, entry, MAX_RESOURCES - all.instances.len());
            if entry.for_each.is_some() {
                self.bind(None);
            }
            match expanded {
                Err(error) if error.code == "limit" || entry.depends_on.is_empty() => return Err(error),
                Err(error) => all.failures.push(Some(error)),
                Ok(instances) => {
                    all.failures.push(None);
                    instances.into_iter().try_for_each(|instance| self.add(instance, &mut all))?;
                }
            }
        }
        Ok(all)
    }

    fn add(&self, instance: Instance, all: &mut Expansion) -> Result<(), Diagnostic> {
        if let Some(first) = all.by_name.insert(instance.name.clone(), all.instances.len()) {
            let field = |instance: &Instance| &self.plan.resources[instance.entry].name.field;
            let message = format_args!("the resource name `{}` is used twice", instance.name);
            let first = Some(&all.instances[first]).filter(|first| first.entry != instance.entry);
            let first = self.origin.zip(first).map(|(origin, first)| origin.locate(field(first)));
            return Err(self
                .error("duplicate-resource", field(&instance), message)
                .label(first, "first used here"));
        }
        all.instances.push(instance);
        Ok(())
    }

    fn instances(&mut self, index: usize, entry: &Entry, room: usize) -> Result<Vec<Instance>, Diagnostic> {
        let mut instances = Vec::new();
        if !entry.asks_each && !self.holds(entry.when.as_ref())? {
            return Ok(instances);
        }
        for item in self.items(entry)? {
            if item.is_some() {
                self.bind(item.as_ref());
            }
            if entry.asks_each && !self.holds(entry.when.as_ref())? {
                continue;
            }
            if instances.len() == room {
                let message =
                    format_args!("this step composes more than the limit of {MAX_RESOURCES} resources");
                return Err(self.error("limit", &entry.field, message));
            }
            let name = self.name(&entry.name)?;
            if name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
                let message = format_args!("this must be one line of at most {MAX_NAME_BYTES} bytes");
                return Err(self.wrong(&entry.name.field, message));
            }
            let computed = entry.depends_on.iter().enumerate().filter(|(_, each)| each.fixed.is_none());
            let needs = computed.map(|(at, each)| Ok((at, self.needed(&each.text)?)));
            instances.push(Instance {
                entry: index,
                name,
                item,
                needs: needs.collect::<Result<_, Diagnostic>>()?,
            });
        }
        Ok(instances)
    }

    /// Only a `*` that the author wrote is a wildcard, so that a claim's text cannot widen a dependency.
    pub fn needed(&mut self, text: &super::plan::Text) -> Result<Needed, Diagnostic> {
        let name = self.name(text)?;
        Ok(if text.written.contains('*') { Needed::named(&name) } else { Needed::Name(name) })
    }

    fn items(&mut self, entry: &Entry) -> Result<Vec<Option<Item>>, Diagnostic> {
        let Some(for_each) = &entry.for_each else { return Ok(vec![None]) };
        let pairs: Vec<(Value, Value)> = match self.value(for_each)? {
            Value::List(items) => (0..).map(Value::Int).zip(items).collect(),
            Value::Map(entries) => {
                entries.iter().map(|(key, value)| (key.clone().into(), value.clone())).collect()
            }
            other => {
                let message = format_args!("this is {}, not a list or a map", other.describe());
                return Err(self.wrong(&for_each.field, message));
            }
        };
        self.decide(for_each, !pairs.is_empty());
        Ok(pairs
            .into_iter()
            .enumerate()
            .map(|(index, (key, value))| Some(Item { index, key, value }))
            .collect())
    }
}
