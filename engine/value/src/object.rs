use crate::{Map, Origin, Value};

/// Reads a map as a Kubernetes object. As in Kubernetes' own accessors, a field that is not text is empty.
pub trait Object {
    /// The object's fields.
    fn fields(&self) -> &Map;

    /// `apiVersion`.
    fn api_version(&self) -> &str {
        self.fields()["apiVersion"].text()
    }

    /// The API group; empty for Kubernetes' core group.
    fn group(&self) -> &str {
        self.api_version().split_once('/').map_or("", |(group, _)| group)
    }

    /// `kind`.
    fn kind(&self) -> &str {
        self.fields()["kind"].text()
    }

    /// `metadata`.
    fn metadata(&self) -> &Value {
        &self.fields()["metadata"]
    }

    /// `metadata.name`.
    fn name(&self) -> &str {
        self.metadata()["name"].text()
    }

    /// `metadata.namespace`.
    fn namespace(&self) -> &str {
        self.metadata()["namespace"].text()
    }

    /// `metadata.uid`.
    fn uid(&self) -> &str {
        self.metadata()["uid"].text()
    }

    /// The labels. If any is neither text nor null, there are none at all.
    fn labels(&self) -> Option<&Map> {
        string_map(&self.metadata()["labels"])
    }

    /// The annotations. If any is neither text nor null, there are none at all.
    fn annotations(&self) -> Option<&Map> {
        string_map(&self.metadata()["annotations"])
    }

    /// One label.
    fn label(&self, key: &str) -> Option<&str> {
        self.labels()?.get(key).map(Value::text)
    }

    /// One annotation.
    fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations()?.get(key).map(Value::text)
    }

    /// Whether the object has all the given labels.
    fn has_labels(&self, wanted: &Map) -> bool {
        wanted.iter().all(|(key, value)| self.label(key) == Some(value.text()))
    }

    /// The owner reference that is marked as the controller.
    fn controller(&self) -> Option<&Value> {
        self.metadata()["ownerReferences"]
            .items()
            .iter()
            .find(|owner| owner["controller"] == Value::Bool(true))
    }

    /// What messages call it: `Bucket team-a/logs`.
    fn display_name(&self) -> String {
        match self.namespace() {
            "" => format!("{} {}", self.kind(), self.name()),
            namespace => format!("{} {namespace}/{}", self.kind(), self.name()),
        }
    }
}

fn string_map(value: &Value) -> Option<&Map> {
    value.as_map().filter(|map| map.iter().all(|(_, value)| matches!(value, Value::String(_) | Value::Null)))
}

impl Object for Map {
    fn fields(&self) -> &Map {
        self
    }
}

/// A Kubernetes object, and where it was written.
#[derive(Clone, Debug)]
pub struct Manifest {
    /// The object.
    pub object: Map,
    /// Where it was written.
    pub origin: Origin,
}

impl Object for Manifest {
    fn fields(&self) -> &Map {
        &self.object
    }
}
