use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use tenon_value::{Map, Object, Str};

use crate::Secrets;
use crate::protocol::{Match, ResourceSelector};
use crate::secrets::{Index, Maker};

/// Objects that stand in for a cluster's. Of two with the same identity, the later counts.
#[derive(Debug, Default)]
pub struct Store {
    by_kind: BTreeMap<(Str, Str), BTreeMap<String, Map>>,
    /// Gathered when the first message needs them.
    secrets: OnceLock<Secrets>,
    index: OnceLock<Arc<Index>>,
}

/// Crossplane sorts what it finds by this.
fn key(namespace: &str, name: &str) -> String {
    format!("{namespace}/{name}")
}

impl FromIterator<Map> for Store {
    fn from_iter<I: IntoIterator<Item = Map>>(objects: I) -> Self {
        let mut store = Self::default();
        for object in objects {
            let of_kind =
                store.by_kind.entry((object.api_version().into(), object.kind().into())).or_default();
            of_kind.insert(key(object.namespace(), object.name()), object);
        }
        store
    }
}

impl Store {
    /// These objects and more, which win over them.
    #[must_use]
    pub fn with(&self, objects: impl IntoIterator<Item = Map>) -> Self {
        self.by_kind.values().flat_map(BTreeMap::values).cloned().chain(objects).collect()
    }

    pub(crate) fn secrets(&self) -> &Secrets {
        self.secrets.get_or_init(|| Secrets::in_objects(self.by_kind.values().flat_map(BTreeMap::values)))
    }

    /// The values of its Secrets, filed once for all tenants.
    pub(crate) fn index(&self) -> Arc<Index> {
        Arc::clone(self.index.get_or_init(|| {
            let mut index = Index::default();
            self.by_kind
                .values()
                .flat_map(BTreeMap::values)
                .for_each(|object| index.search(object, Maker::Other));
            Arc::new(index)
        }))
    }

    pub(crate) fn of_kind(&self, wanted: &str) -> impl Iterator<Item = &Map> {
        self.by_kind
            .iter()
            .filter(move |((_, kind), _)| kind == wanted)
            .flat_map(|(_, objects)| objects.values())
    }

    /// The `apiVersion` and `kind` of each sort of object that is here.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = &(Str, Str)> {
        self.by_kind.keys()
    }

    /// The objects that a selector means, in Crossplane's order. Later stores win over earlier ones.
    pub(crate) fn select<'s>(stores: &[&'s Self], selector: &ResourceSelector) -> Vec<&'s Map> {
        let namespace = selector.namespace.as_deref().unwrap_or_default();
        let kind = (selector.api_version.clone(), selector.kind.clone());
        let candidates = stores.iter().filter_map(|store| store.by_kind.get(&kind));
        match &selector.matching {
            Match::Name(name) => {
                candidates.rev().find_map(|objects| objects.get(&key(namespace, name))).into_iter().collect()
            }
            Match::Labels(labels) => {
                let all: BTreeMap<_, _> = candidates.flatten().collect();
                let matches = |object: &&Map| {
                    (namespace.is_empty() || object.namespace() == namespace) && object.has_labels(labels)
                };
                all.into_values().filter(matches).collect()
            }
        }
    }

    pub(crate) fn secret<'s>(stores: &[&'s Self], namespace: &str, name: &str) -> Option<&'s Map> {
        let (matching, namespace) = (Match::Name(name.into()), Some(namespace.into()));
        Self::select(
            stores,
            &ResourceSelector { api_version: "v1".into(), kind: "Secret".into(), matching, namespace },
        )
        .pop()
    }
}
