//! A claim's resource graph, as a part of a Mermaid flowchart.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};
use tenon_fleet::{Graph, Relation};
use tenon_pipeline::Composed;
use tenon_value::{Map, Object};

use crate::report::inert;

pub const START: &str = "flowchart LR\n";

/// The lines for one claim. No two claims share a node, so those of many make one chart.
pub fn of(claim: &Map, resources: &[Composed]) -> String {
    let graph = Graph::of(claim.kind(), resources);
    let name = [claim.namespace(), claim.name()].join("/");
    let digest =
        Sha256::digest(format!("{:?}", (claim.group(), claim.kind(), claim.namespace(), claim.name())));
    let prefix = data_encoding::HEXLOWER.encode(&digest[..5]);
    let ids = graph.nodes.keys().enumerate().map(|(index, label)| (label, format!("n{prefix}_{index}")));
    let ids = BTreeMap::from_iter(ids);
    let parents = graph.edges.iter().filter(|edge| edge.2 == Relation::Composes);
    let parents = BTreeMap::from_iter(parents.map(|(parent, child, _)| (child, parent)));

    let nodes = graph.nodes.iter().map(|(label, kind)| match parents.get(label) {
        None => format!("  {}([\"{}<br>{}\"])\n", ids[label], text(kind), text(name.trim_start_matches('/'))),
        Some(parent) => {
            let own = label.strip_prefix(&format!("{parent} > ")).unwrap_or(label);
            format!("  {}[\"{}<br>{}\"]\n", ids[label], text(kind), text(own))
        }
    });
    let edges = graph.edges.iter().filter_map(|(from, to, relation)| {
        let arrow = if *relation == Relation::Composes { "-->" } else { "-. needs .->" };
        Some(format!("  {} {arrow} {}\n", ids.get(from)?, ids.get(to)?))
    });
    nodes.chain(edges).collect()
}

/// Within quotes Mermaid still reads Markdown, HTML, icons, formulas, directives and even `direction TB`, so all but
/// letters, digits and what joins them is written as an entity.
fn text(text: &str) -> String {
    let mut is_in_word = false;
    let spell = |c: char| {
        let is_plain = c.is_ascii_alphanumeric() || (is_in_word && matches!(c, '-' | '/'));
        is_in_word = c.is_ascii_alphanumeric();
        if is_plain { c.to_string() } else { format!("#{};", u32::from(c)) }
    };
    inert(text).chars().map(spell).collect()
}
