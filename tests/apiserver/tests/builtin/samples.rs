//! Valid manifests, the fields in them, and what the server makes of a change to one field.

use std::sync::LazyLock;

use tenon_value::{Map, Path, Segment, Value, yaml};

use crate::SERVER;
use crate::openapi::{API, Kind, referenced};

pub static SAMPLES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let texts = [include_str!("samples/workloads.yaml"), include_str!("samples/cluster.yaml")];
    let documents = texts.into_iter().flat_map(|text| yaml::documents(text.as_bytes()));
    let samples: Vec<_> = documents.map(|document| document.expect("it is YAML").value).collect();
    let refusals: Vec<_> =
        samples.iter().filter_map(|sample| dry_run(kind_of(sample), sample).err()).collect();
    assert!(refusals.is_empty(), "every sample must be valid:\n{}", refusals.join("\n"));
    samples
});

/// A field of a sample.
pub struct Site {
    pub sample: &'static Value,
    pub path: Path,
    /// The type that has the field.
    pub owner: String,
    pub field: String,
    pub value: &'static Value,
}

/// Every field of every sample, but for `apiVersion` and `kind`.
pub fn sites() -> Vec<Site> {
    let mut sites = Vec::new();
    for sample in SAMPLES.iter() {
        collect(sample, sample, &kind_of(sample).type_name, &Path::default(), &mut sites);
    }
    sites.retain(|site| !["apiVersion", "kind"].iter().any(|field| site.path == Path::of(&[field])));
    sites
}

fn collect(sample: &'static Value, value: &'static Value, owner: &str, path: &Path, sites: &mut Vec<Site>) {
    for (field, value) in value.entries() {
        let Some(schema) = API.types[owner]["properties"].get(field) else { continue };
        let path = path.field(field);
        if let Some(inner) = referenced(schema).filter(|inner| !inner.ends_with("JSONSchemaProps")) {
            collect(sample, value, &inner, &path, sites);
        } else if let Some(inner) = referenced(&schema["items"]) {
            for (index, item) in value.items().iter().enumerate() {
                collect(sample, item, &inner, &path.index(index), sites);
            }
        }
        sites.push(Site { sample, path, owner: owner.to_owned(), field: field.to_string(), value });
    }
}

impl Site {
    /// The sample with another value here.
    pub fn with(&self, value: impl Into<Value>) -> Value {
        replaced(self.sample, self.path.segments(), Some(value.into()))
    }

    /// The sample without this field.
    pub fn without(&self) -> Value {
        replaced(self.sample, self.path.segments(), None)
    }

    /// The sample with this field under another name.
    pub fn renamed(&self, name: &str) -> Value {
        replaced(&self.without(), self.parent().field(name).segments(), Some(self.value.clone()))
    }

    /// The sample with no field at all in the object that has this one.
    pub fn with_empty_parent(&self) -> Value {
        replaced(self.sample, self.parent().segments(), Some(Map::new().into()))
    }

    fn parent(&self) -> Path {
        self.path.segments()[..self.path.segments().len() - 1].to_vec().into()
    }

    /// The sample with one more item in this list.
    pub fn with_item(&self, item: Value) -> Value {
        self.with(self.value.items().iter().cloned().chain([item]).collect::<Value>())
    }

    /// Whether the server takes a changed copy of the sample.
    pub fn is_accepted(&self, changed: &Value) -> bool {
        dry_run(kind_of(self.sample), changed).is_ok()
    }
}

fn replaced(value: &Value, path: &[Segment], new: Option<Value>) -> Value {
    let mut value = value.clone();
    match path {
        [] => return new.unwrap_or_default(),
        [Segment::Field(field)] if new.is_none() => _ = value.make_map().remove(field),
        [Segment::Field(field), rest @ ..] => {
            let inner = replaced(&value[field], rest, new);
            value.make_map().insert(field.clone(), inner);
        }
        [Segment::Index(index), rest @ ..] => {
            let mut items = value.items().to_vec();
            items[*index] = replaced(&items[*index], rest, new);
            return items.into_iter().collect();
        }
    }
    value
}

fn kind_of(sample: &Value) -> &'static Kind {
    &API.kinds[&(sample["apiVersion"].text().to_owned(), sample["kind"].text().to_owned())]
}

fn dry_run(kind: &Kind, object: &Value) -> Result<(), String> {
    let path = kind.path.replace("{namespace}", "default") + "?dryRun=All&fieldValidation=Strict";
    match SERVER.request("POST", &path, "application/json", object) {
        (201, _) => Ok(()),
        (400 | 403 | 422 | 500, answer) => Err(answer["message"].text().to_owned()),
        (status, answer) => panic!("{path}: {status} is no verdict: {}", answer["message"].text()),
    }
}
