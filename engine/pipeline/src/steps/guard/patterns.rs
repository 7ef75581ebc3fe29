//! Names with `*` in them, and the objects that a composed resource stands for.

use tenon_value::{Map, Object};

use crate::validation::wrapped_in;

/// Whether a pattern matches all of a text. `*` stands for any run of characters.
pub fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let between = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let after = |rest: &'_ str, part: &str| rest.find(part).map(|start| start + part.len());
    between.is_some_and(|between| {
        middle.split('*').try_fold(0, |from, part| Some(from + after(&between[from..], part)?)).is_some()
    })
}

/// Whether `Kind.group` matches. With no group it means the core group, but a lone `*` means everything.
pub fn matches_kind(pattern: &str, kind: &str, group: &str) -> bool {
    let (of_kind, of_group) = pattern.split_once('.').unwrap_or((pattern, ""));
    pattern == "*" || (matches(of_kind, kind) && matches(of_group, group))
}

/// `Kind.group`, as `kubectl` and the input write it.
pub fn full_kind(object: &Map) -> String {
    match (object.kind(), object.group()) {
        ("", _) => "object with no kind".to_owned(),
        (kind, "") => kind.to_owned(),
        (kind, group) => format!("{kind}.{group}"),
    }
}

/// A resource, then the manifest that it wraps if it is provider-kubernetes' `Object`, and so on inwards.
pub fn layers(object: &Map) -> impl Iterator<Item = Map> {
    std::iter::successors(Some(object.clone()), wrapped_in)
}

/// A provider's group for namespaced resources, which has a part `m`, without that part.
pub fn cluster_scoped_twin(group: &str) -> Option<String> {
    group.contains(".m.").then(|| group.replacen(".m.", ".", 1))
}

#[test]
fn a_star_stands_for_any_run_of_characters() {
    for (pattern, text) in [("a", "a"), ("*", ""), ("a*", "a"), ("*é*b", "xéyb"), ("a*b*b*c", "abbc")] {
        assert!(matches(pattern, text), "{pattern} {text}");
    }
    for (pattern, text) in [("a", "ab"), ("a*a", "a"), ("*b", "ba"), ("a*b*b*c", "abc"), ("", "a")] {
        assert!(!matches(pattern, text), "{pattern} {text}");
    }
}
