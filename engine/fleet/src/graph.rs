//! What a claim composes, and which of those resources need which.

use std::collections::{BTreeMap, BTreeSet};

use tenon_pipeline::{Composed, EXTERNAL_NAME, is_usage};
use tenon_value::{Map, Object, Value};

/// The resources of one claim. Usages are edges, not nodes.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Graph {
    /// Each resource's kind by its label: its resource name, after those of the nested XRs that lead to it.
    /// The claim or XR itself has the empty label.
    pub nodes: BTreeMap<String, String>,
    /// The labels at both ends, and how the first stands to the second.
    pub edges: BTreeSet<(String, String, Relation)>,
}

/// How one resource stands to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Relation {
    /// It is the XR that composes the other.
    Composes,
    /// It refers to the other, holds its ID, or has a Usage of it.
    Needs,
}

pub fn label(path: &[tenon_value::Str]) -> String {
    path.join(" > ")
}

impl Graph {
    /// The graph of a claim or XR of the given kind.
    pub fn of(kind: &str, resources: &[Composed]) -> Self {
        let mut graph = Self { nodes: [(String::new(), kind.to_owned())].into(), ..Self::default() };
        let (usages, resources): (Vec<_>, Vec<_>) =
            resources.iter().partition(|each| is_usage(&each.applied));
        let mut known = BTreeMap::<&str, Vec<&Composed>>::new();
        for &resource in &resources {
            let (own, parent) = (label(&resource.path), label(&resource.path[..resource.path.len() - 1]));
            graph.nodes.insert(own.clone(), resource.applied.kind().to_owned());
            graph.edges.insert((parent, own, Relation::Composes));
            handles(resource).into_iter().for_each(|handle| known.entry(handle).or_default().push(resource));
        }
        let mut link = |from: &Composed, to: &Composed| {
            if from.path != to.path {
                graph.edges.insert((label(&from.path), label(&to.path), Relation::Needs));
            }
        };
        for &resource in &resources {
            // What is observed has its selectors resolved.
            each_string(&resource.observed.as_ref().unwrap_or(&resource.applied)["spec"], &mut |text| {
                // A name that several share could be any of them.
                if let Some([target]) = known.get(text).map(Vec::as_slice) {
                    link(resource, target);
                }
            });
        }
        for usage in usages {
            let find = |end: &Value| {
                let named = known.get(end["resourceRef"]["name"].text())?;
                named.iter().find(|each| each.applied.kind() == end["kind"].text())
            };
            if let Some((by, of)) = find(&usage.applied["spec"]["by"]).zip(find(&usage.applied["spec"]["of"]))
            {
                link(by, of);
            }
        }
        graph
    }

    /// The same graph with other labels.
    pub(crate) fn relabelled(self, new: impl Fn(&str) -> String) -> Self {
        let labels = BTreeMap::from_iter(self.nodes.keys().map(|label| (label.clone(), new(label))));
        let of = |label: String| labels.get(&label).cloned().unwrap_or(label);
        Self {
            nodes: self.nodes.into_iter().map(|(label, kind)| (of(label), kind)).collect(),
            edges: self.edges.into_iter().map(|(from, to, relation)| (of(from), of(to), relation)).collect(),
        }
    }

    /// Adds what another graph has besides.
    pub fn extend(&mut self, other: Self) {
        other.nodes.into_iter().for_each(|(label, kind)| _ = self.nodes.entry(label).or_insert(kind));
        self.edges.extend(other.edges);
    }
}

/// The texts by which others may refer to a resource.
fn handles(resource: &Composed) -> BTreeSet<&str> {
    let object: &Map = resource.observed.as_ref().unwrap_or(&resource.applied);
    let outputs = ["id", "arn"].map(|field| object["status"]["atProvider"][field].as_str());
    let names = [Some(resource.applied.name()), object.annotation(EXTERNAL_NAME)];
    names.into_iter().chain(outputs).flatten().filter(|text| !text.is_empty()).collect()
}

fn each_string<'v>(value: &'v Value, visit: &mut impl FnMut(&'v str)) {
    value.as_str().into_iter().for_each(&mut *visit);
    // A nested XR lists what it composes, which other edges say.
    let fields = value.entries().filter(|(key, _)| *key != "resourceRefs").map(|(_, value)| value);
    fields.chain(value.items()).for_each(|inner| each_string(inner, visit));
}
