//! Reading an object as the server does before it validates: unknown fields and forbidden nulls are dropped, and
//! defaults filled in. Only what changes is copied.

use tenon_value::{List, Map, Value, go};

use super::report::{Report, Trail};
use crate::node::{Additional, Node, Type};
use crate::{formats, resource};

/// How an object arrives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// Whole, in a request or from storage. A null that is not allowed and has no default is dropped.
    Whole,
    /// By server-side apply. Such a null stays, for validation to refuse.
    Applied,
}

pub(super) struct Decoder<'r> {
    report: &'r mut Report,
    source: Source,
    /// Built-in kinds and metadata are read into Go structs: types are checked at once, null is fine anywhere, and
    /// the schema's defaults mean nothing.
    is_typed: bool,
    /// Whether a schema further out preserves unknown fields.
    is_within_open: bool,
}

enum Change {
    None,
    Remove,
    Replace(Value),
}

impl<'r> Decoder<'r> {
    pub fn new(report: &'r mut Report, source: Source, is_typed: bool) -> Self {
        Self { report, source, is_typed, is_within_open: false }
    }

    pub fn object(&mut self, object: &Map, root: &Node) -> Map {
        self.map(object, Some(root), false, &Trail::Root).unwrap_or_else(|| object.clone())
    }

    /// The value as it is read, if that differs. The items of a list that preserves unknown fields do so too.
    fn value(
        &mut self,
        value: &Value,
        node: Option<&Node>,
        preserves: bool,
        at: &Trail<'_>,
    ) -> Option<Value> {
        if let Some(node) = node {
            if self.is_typed && !self.has_go_type(value, node, at) {
                return Some(Value::Null);
            } else if !self.is_typed && value.is_null() && !node.is_nullable {
                return node.default.clone();
            } else if !self.is_typed && !node.kind.allows(value) {
                self.report_misfit(value, node, preserves, at);
                return None;
            }
        }
        self.contents(value, node, preserves, at)
    }

    /// The fields in a value of the wrong type are unknown ones, which are refused even in a `status` that is not
    /// validated. The type is the better thing to report.
    fn report_misfit(&mut self, value: &Value, node: &Node, preserves: bool, at: &Trail<'_>) {
        let mut inside = Report::default();
        Decoder::new(&mut inside, Source::Whole, false).contents(value, Some(node), preserves, at);
        if inside.count() > 0 {
            self.report.wrong_type(at, node.kind, value);
        }
    }

    fn contents(
        &mut self,
        value: &Value,
        node: Option<&Node>,
        preserves: bool,
        at: &Trail<'_>,
    ) -> Option<Value> {
        match value {
            Value::Map(map) => self.map(map, node, preserves, at).map(Value::Map),
            Value::List(items) => self.list(items, node, preserves, at).map(Value::List),
            _ => None,
        }
    }

    fn list(&mut self, items: &List, node: Option<&Node>, preserves: bool, at: &Trail<'_>) -> Option<List> {
        let preserves = preserves || node.is_some_and(|node| self.preserves_unknown(node));
        let mut changed: Option<List> = None;
        for (index, item) in items.iter().enumerate() {
            if let Some(item) = self.value(item, node.and_then(Node::item), preserves, &at.index(index)) {
                changed.get_or_insert_with(|| items.clone()).make_mut()[index] = item;
            }
        }
        changed
    }

    fn map(&mut self, map: &Map, node: Option<&Node>, preserves: bool, at: &Trail<'_>) -> Option<Map> {
        let preserves = preserves || node.is_some_and(|node| self.preserves_unknown(node));
        if preserves && node.is_none() {
            return None;
        }
        let (mut changed, mut removed): (Option<Map>, _) = (None, Vec::new());
        let was_within_open = self.is_within_open;
        self.is_within_open |= preserves;
        for (name, value) in map {
            match self.field(name, value, node, preserves, at) {
                Change::None => {}
                Change::Remove => removed.push(name),
                Change::Replace(value) => {
                    changed.get_or_insert_with(|| map.clone()).insert(name.clone(), value)
                }
            }
        }
        self.is_within_open = was_within_open;
        for (name, default) in node.into_iter().filter(|_| !self.is_typed).flat_map(Node::defaults) {
            if !map.contains_key(name) {
                changed.get_or_insert_with(|| map.clone()).insert(name.clone(), default.clone());
            }
        }
        if removed.is_empty() {
            return changed;
        }
        let kept =
            changed.as_ref().unwrap_or(map).iter().filter(|(name, _)| removed.binary_search(name).is_err());
        Some(kept.map(|(name, value)| (name.clone(), value.clone())).collect())
    }

    fn field(
        &mut self,
        name: &str,
        value: &Value,
        map: Option<&Node>,
        preserves: bool,
        at: &Trail<'_>,
    ) -> Change {
        let is_resource = at.is_root() || map.is_some_and(|map| map.is_embedded);
        let here = at.field(name);
        if is_resource && let Some(common) = resource::common_field(name) {
            return self.common_field(value, common, &here);
        }
        let node = map.and_then(|map| map.field(name));
        match node {
            Some(node) if value.is_null() && self.drops_null(node) => return Change::Remove,
            Some(_) => {}
            None if map.is_some_and(|map| matches!(map.additional, Additional::Allowed(_))) => {}
            None if preserves => return Change::None,
            None if self.drops_silently(map, at) => {
                self.report.dropped_field(at, name);
                return Change::Remove;
            }
            None => {
                let known = map.into_iter().flat_map(|map| map.names.keys()).map(|name| name.as_str());
                let common = ["apiVersion", "kind", "metadata"].into_iter().filter(|_| is_resource);
                self.report.unknown_field(at, name, known.chain(common));
                return Change::Remove;
            }
        }
        self.value(value, node, self.is_typed && node.is_none(), &here).map_or(Change::None, Change::Replace)
    }

    /// Apply takes any field where a schema names none, or inside one that is open. It is pruned when it is stored.
    fn drops_silently(&self, map: Option<&Node>, at: &Trail<'_>) -> bool {
        let is_open = self.is_within_open || (!at.is_root() && map.is_none_or(|map| map.names.is_empty()));
        self.source == Source::Applied && !self.is_typed && is_open
    }

    fn drops_null(&self, node: &Node) -> bool {
        self.source == Source::Whole && !self.is_typed && !node.is_nullable && node.default.is_none()
    }

    /// A built-in kind's schema says nothing at all of a field that holds any JSON.
    fn preserves_unknown(&self, node: &Node) -> bool {
        let is_opaque = || node.names.is_empty() && node.items.is_none() && node.field("").is_none();
        node.preserves_unknown || (self.is_typed && is_opaque())
    }

    /// `apiVersion`, `kind` or `metadata`.
    fn common_field(&mut self, value: &Value, node: &Node, at: &Trail<'_>) -> Change {
        let mut typed = Decoder::new(self.report, self.source, true);
        let changed = typed.value(value, Some(node), false, at);
        match changed.as_ref().unwrap_or(value) {
            Value::Map(metadata) => {
                without_blanks(metadata).map(Value::Map).or(changed).map_or(Change::None, Change::Replace)
            }
            Value::Null if value.is_null() => Change::Remove,
            _ => Change::None,
        }
    }

    fn has_go_type(&mut self, value: &Value, node: &Node, at: &Trail<'_>) -> bool {
        let format = || node.schema["format"].text();
        let kind =
            if node.kind == Type::IntOrString && format() == "quantity" { Type::Quantity } else { node.kind };
        if !value.is_null() && !kind.allows(value) {
            self.report.wrong_type(at, kind, value);
            return false;
        }
        let problem = match value {
            Value::Int(number) if i32::try_from(*number).is_err() && format() == "int32" => {
                "must fit in 32 bits"
            }
            Value::String(text) if node.format.is_some() => match format() {
                "byte" if go::base64::decode(text.as_bytes()).is_err() => "must be base64",
                "date-time" if !formats::is_date_time(text) => {
                    "must be a time such as `2030-01-31T12:00:00Z`"
                }
                _ => return true,
            },
            _ => return true,
        };
        self.report.error("invalid-value", at, problem);
        true
    }
}

/// Metadata as it is after a trip through its Go struct, if that differs: empty fields are gone, and a null label
/// or annotation is an empty one.
fn without_blanks(metadata: &Map) -> Option<Map> {
    let mut changed: Option<Map> = None;
    for (name, value) in metadata {
        let is_blank = match value {
            Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Map(map) => map.is_empty(),
            _ => name == "generation" && *value == Value::Int(0),
        };
        if is_blank {
            changed.get_or_insert_with(|| metadata.clone()).remove(name);
        }
        for (key, _) in value.entries().filter(|(_, value)| value.is_null()) {
            changed.get_or_insert_with(|| metadata.clone()).child(name).insert(key.clone(), "");
        }
    }
    changed
}
