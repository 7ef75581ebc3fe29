//! Measures how many one-letter typos in the XR paths of public Compositions are caught.
//!
//! The paths are found in the text alone, with none of the analysis, so that it cannot choose its own test.

use std::collections::BTreeSet;
use std::ops::Range;

use tenon_template::Delimiters;
use tenon_template::analysis::{Budget, Inventory, Kind, Schemas, Setting, Template};
use tenon_value::{Diagnostic, Severity, Value};

use crate::public::{Case, cases};

const LOOKUPS: [&str; 5] = ["index", "dig", "get", "hasKey", "pluck"];

/// What names the parts of the request that are not the XR.
const ELSEWHERE: [&str; 6] = [
    "observed.resources",
    "dig \"resources\"",
    "getComposedResource",
    ".context",
    "xtraResources",
    "requiredResources",
];

struct Typo {
    caught_as: Option<Severity>,
    /// Whether the text shows that the path starts somewhere else than at the XR.
    is_elsewhere: bool,
    line: String,
}

struct Composite {
    kind: Kind,
    schema: Value,
}

impl Composite {
    /// The severity of the unknown path that a template has at an offset.
    fn catches(&self, template: &Template, at: usize) -> Option<Severity> {
        let (inventory, budget) = (&Inventory::anything(), &Budget::default());
        let findings =
            template.analyse(Setting { composite: &self.kind, inventory, schemas: self, budget }).findings;
        let there =
            findings.iter().filter(|each| each.code == "unknown-path" && each.span.range().contains(&at));
        there.map(|finding| finding.severity).max()
    }
}

impl Schemas for Composite {
    fn schema(&self, kind: &Kind) -> Result<Option<Value>, Diagnostic> {
        Ok((*kind == self.kind).then(|| self.schema.clone()))
    }
}

fn declared_names(schema: &Value, names: &mut BTreeSet<String>) {
    for (name, field) in schema["properties"].entries() {
        names.insert(name.to_string());
        declared_names(field, names);
    }
    for inner in [&schema["items"], &schema["additionalProperties"]].into_iter().filter(|it| !it.is_null()) {
        declared_names(inner, names);
    }
}

/// The text of each action that is not a comment.
fn actions<'t>(template: &'t str, left: &'t str, right: &'t str) -> impl Iterator<Item = (usize, &'t str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + template[end..].find(left)? + left.len();
        let is_comment = template[start..].trim_start_matches(['-', ' ']).starts_with("/*");
        let skipped = if is_comment { template[start..].find("*/")? } else { 0 };
        end = start + skipped + template[start + skipped..].find(right)?;
        Some((start, if is_comment { "" } else { &template[start..end] }))
    })
}

/// Each `.name` of an action, and each "name" if the action looks keys up.
fn names_in(action: &str) -> Vec<Range<usize>> {
    let looks_up = action.split(|c| !is_word(c)).any(|word| LOOKUPS.contains(&word));
    let (mut names, mut start) = (Vec::new(), 0);
    for (index, part) in action.split(['"', '`']).enumerate() {
        if index % 2 == 0 {
            for (dot, _) in part.match_indices('.') {
                let length = part[dot + 1..].find(|c| !is_word(c)).unwrap_or(part.len() - dot - 1);
                names.push(start + dot + 1..start + dot + 1 + length);
            }
        } else if looks_up {
            names.push(start..start + part.len());
        }
        start += part.len() + 1;
    }
    names
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether the first source that some text names is not the XR. `variables` are those known to be so.
fn starts_elsewhere(text: &str, variables: &BTreeSet<&str>) -> bool {
    let mut named = text.match_indices('$').map(|(at, _)| (at, text[at + 1..].split(|c| !is_word(c)).next()));
    let variable =
        named.find_map(|(at, name)| Some((at, variables.contains(name.filter(|it| !it.is_empty())?))));
    let marks = ELSEWHERE.iter().filter_map(|mark| Some((text.find(mark)?, true)));
    marks.chain(text.find("omposite").map(|at| (at, false))).chain(variable).min().is_some_and(|(_, it)| it)
}

/// The variable that an action sets, and the text of its value.
fn assignment(action: &str) -> Option<(&str, &str)> {
    let (left, value) = action.split_once(" := ").or_else(|| action.split_once(" = "))?;
    Some((left.rsplit_once('$')?.1.trim(), value))
}

/// The text that says where a name is read from: a field's chain, or the rest of a key's line.
fn context_of<'t>(action: &'t str, name: &Range<usize>) -> &'t str {
    let before = &action[..name.start];
    if before.ends_with('.') {
        return &before[before.trim_end_matches(|c| is_word(c) || "$.".contains(c)).len()..];
    }
    let call = LOOKUPS.iter().filter_map(|lookup| before.rfind(&format!("{lookup} "))).max();
    action[call.unwrap_or_default()..].lines().next().unwrap_or_default()
}

/// Changes a name's middle letter, into a name that the XRD has nowhere.
fn misspell(name: &str, declared: &BTreeSet<String>) -> Option<String> {
    let (start, end) = (name.get(..name.len() / 2)?, name.get(name.len() / 2 + 1..)?);
    ('a'..='z').rev().map(|letter| format!("{start}{letter}{end}")).find(|typo| !declared.contains(typo))
}

fn try_typos(case: &Case) -> Vec<Typo> {
    let reference = &case.composition.manifest().object["spec"]["compositeTypeRef"];
    let kind =
        Kind { api_version: reference["apiVersion"].text().into(), kind: reference["kind"].text().into() };
    let Some(schema) = case.composite_schema() else { return Vec::new() };
    let composite = Composite { kind, schema };
    let mut declared = BTreeSet::new();
    declared_names(&composite.schema, &mut declared);

    let mut outcomes = Vec::new();
    for input in case.composition.steps().iter().filter_map(|step| step.input.as_ref()) {
        let template = input["inline"]["template"].text();
        let delimiter = |side: &str, usual| input["delims"][side].as_str().unwrap_or(usual);
        let (left, right) = (delimiter("left", "{{"), delimiter("right", "}}"));
        let mut elsewhere = BTreeSet::new();
        for (start, action) in actions(template, left, right) {
            for name in names_in(action).into_iter().filter(|name| declared.contains(&action[name.clone()])) {
                let (mut mutated, at) = (template.to_owned(), start + name.start);
                let typo = misspell(&action[name.clone()], &declared).expect("some letter is free");
                mutated.replace_range(at..start + name.end, &typo);
                let parsed =
                    Template::parse(&mutated, &Delimiters::new(left, right)).expect("it still parses");
                let caught_as = composite.catches(&parsed, at);
                let context = context_of(action, &name);
                let line = format!("{}: `{typo}` after `{context}`", case.name);
                outcomes.push(Typo { caught_as, is_elsewhere: starts_elsewhere(context, &elsewhere), line });
            }
            if let Some((variable, value)) = assignment(action) {
                _ = if starts_elsewhere(value, &elsewhere) {
                    elsewhere.insert(variable)
                } else {
                    elsewhere.remove(variable)
                };
            }
        }
    }
    outcomes
}

#[test]
fn nine_in_ten_typos_in_xr_paths_are_caught() {
    let Some(cases) = cases("the typos in public Compositions") else { return };
    let typos: Vec<_> = cases.iter().flat_map(try_typos).collect();
    let (elsewhere, of_xr): (Vec<_>, Vec<_>) = typos.iter().partition(|typo| typo.is_elsewhere);
    let caught =
        |typos: &[&Typo], severity| typos.iter().filter(|typo| typo.caught_as == Some(severity)).count();
    of_xr.iter().filter(|typo| typo.caught_as.is_none()).for_each(|typo| println!("missed in {}", typo.line));
    for (typos, what) in [(&of_xr, "in XR paths"), (&elsewhere, "that were left out")] {
        let (errors, warnings) = (caught(typos, Severity::Error), caught(typos, Severity::Warning));
        println!("of {} typos {what}, {errors} are errors and {warnings} warnings", typos.len());
    }
    assert!(of_xr.len() > 1_000 && caught(&of_xr, Severity::Error) * 10 >= of_xr.len() * 9);
}
