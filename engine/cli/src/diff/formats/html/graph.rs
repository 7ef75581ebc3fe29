//! Draws a tenant's resources as SVG: a row for each, as a tree, with arcs for what they need.
//!
//! No line crosses a box, and the drawing stays as wide as a page however many resources there are.

use std::collections::BTreeMap;

use tenon_fleet::diff::Mark;
use tenon_fleet::{Graph, Relation};

use super::super::phrase::clipped;
use super::super::summary::{MARKS, name_in};
use super::{escaped, text};

/// What all drawings of a page share.
pub const DEFINITIONS: &str = r#"<svg width="0" height="0" aria-hidden="true"><marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z"/></marker></svg>"#;

const ROW: usize = 32;
const BOX: usize = 26;
const INDENT: usize = 22;
/// The width of a character of the style sheet's font, rounded up.
const CHAR: usize = 8;
const MOST_CHARS: usize = 40;
const MARK_WIDTH: usize = 104;
const WIDEST_ARC: usize = 160;

struct Row<'g> {
    label: &'g str,
    depth: usize,
    parent: Option<usize>,
    name: String,
    kind: String,
}

pub fn draw(graph: &Graph, marks: &BTreeMap<String, Mark>) -> String {
    let rows = rows(graph);
    let places = BTreeMap::from_iter(rows.iter().enumerate().map(|(place, row)| (row.label, place)));
    let mut needs = vec![Vec::new(); rows.len()];
    for (from, to, _) in graph.edges.iter().filter(|edge| edge.2 == Relation::Needs) {
        if let Some((&from, &to)) = places.get(from.as_str()).zip(places.get(to.as_str())) {
            needs[from].push(to);
        }
    }
    let extent =
        |row: &Row<'_>| row.depth * INDENT + (row.name.chars().count() + row.kind.chars().count() + 4) * CHAR;
    let right = rows.iter().map(extent).max().unwrap_or_default() + MARK_WIDTH;
    let nodes = String::from_iter(rows.iter().enumerate().map(|(place, row)| {
        let mark = marks.get(row.label).map_or("", |&mark| name_in(&MARKS, mark));
        let needed =
            String::from_iter(needs[place].iter().map(|&to| format!("; needs {}", text(rows[to].label))));
        let title = format!("{} {}{needed}", text(&graph.nodes[row.label]), text(row.label));
        let arcs = String::from_iter(needs[place].iter().map(|&to| arc(place, to, right)));
        format!("<g class=\"{mark}\"><title>{title}</title>{}{arcs}</g>", node(row, place, mark, right))
    }));
    let (width, height) = (right + WIDEST_ARC, rows.len() * ROW);
    format!(
        "<svg width=\"{width}\" height=\"{height}\" role=\"group\" aria-label=\"Resources\">{nodes}</svg>"
    )
}

/// Each XR is followed by what it composes.
fn rows(graph: &Graph) -> Vec<Row<'_>> {
    let composes = graph.edges.iter().filter(|edge| edge.2 == Relation::Composes);
    let parents = BTreeMap::from_iter(composes.map(|(parent, child, _)| (child.as_str(), parent.as_str())));
    let mut children = BTreeMap::<_, Vec<_>>::new();
    for label in graph.nodes.keys().map(String::as_str) {
        let is_above = |parent: &&str| parent.len() < label.len() && graph.nodes.contains_key(*parent);
        children.entry(parents.get(label).copied().filter(is_above)).or_default().push(label);
    }
    let mut below =
        |label, parent| children.remove(&label).into_iter().flatten().rev().map(move |each| (each, parent));
    let (mut rows, mut pending) = (Vec::<Row<'_>>::new(), Vec::from_iter(below(None, None)));
    while let Some((label, parent)) = pending.pop() {
        let above = parent.map(|parent: usize| &rows[parent]);
        let name =
            above.and_then(|above| label.strip_prefix(above.label)?.strip_prefix(" > ")).unwrap_or(label);
        let (name, kind) = (clipped(name, MOST_CHARS), clipped(&graph.nodes[label], MOST_CHARS));
        let depth = above.map_or(0, |above| above.depth + 1);
        pending.extend(below(Some(label), Some(rows.len())));
        rows.push(Row { label, depth, parent, name, kind });
    }
    rows
}

fn node(row: &Row<'_>, place: usize, mark: &str, right: usize) -> String {
    let (x, y) = (row.depth * INDENT + 1, place * ROW + 1);
    let branch = row.parent.map(|parent| {
        format!("<path d=\"M{} {}V{}H{x}\"/>", x - INDENT / 2, parent * ROW + 1 + BOX, y + BOX / 2)
    });
    let (branch, name, kind) = (branch.unwrap_or_default(), escaped(&row.name), escaped(&row.kind));
    let (width, start, end, baseline) = (right - x, x + CHAR, right - CHAR, y + BOX * 2 / 3);
    format!(
        "{branch}<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{BOX}\" rx=\"5\"/>\
         <text x=\"{start}\" y=\"{baseline}\">{name} <tspan>{kind}</tspan></text>\
         <text x=\"{end}\" y=\"{baseline}\" class=\"mark\">{mark}</text>"
    )
}

/// It leaves below the middle of one box and arrives above the middle of the other. Longer arcs bulge further.
fn arc(from: usize, to: usize, right: usize) -> String {
    let (start, end) = (from * ROW + BOX * 3 / 4, to * ROW + BOX / 3);
    let bulge = right + (20 + (from.abs_diff(to) * 900).isqrt()).min(WIDEST_ARC * 5 / 4);
    format!("<path class=\"needs\" d=\"M{right} {start}C{bulge} {start} {bulge} {end} {right} {end}\"/>")
}
