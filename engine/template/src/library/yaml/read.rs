use std::collections::{BTreeMap, BTreeSet};

use tenon_value::yaml::scalar::{self, Dialect, Scalar};
use tenon_value::yaml::syntax::{self, Kind, Node, Tag, Tree};
use tenon_value::yaml::{Error, ErrorKind};

use crate::data::{Dict, Element, List, Text, UintType, Val};
use crate::error::{Fault, Outcome};
use crate::library::time::Time;
use crate::limits::Limit;
use crate::meter;

pub fn from_yaml(text: Text) -> Outcome<Val> {
    meter::work(text.len() / 4)?;
    let text = std::str::from_utf8(&text).map_err(|_| ErrorKind::InvalidUtf8.to_string())?;
    let tree = syntax::parse(text).map_err(|error| fault(text, &error))?;
    Reader { text, tree: &tree }.value(tree.root())
}

fn fault(text: &str, error: &Error) -> Fault {
    if error.kind.is_limit() {
        return Limit::Decoded.into();
    }
    let line = 1 + text.bytes().take(error.offset).filter(|&byte| byte == b'\n').count();
    format!("invalid YAML in line {line} of its argument: {error}").into()
}

/// Orders keys of any type as Go's `range` does within one type.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum KeyOrder {
    Nil,
    Text(Text),
    Int(i128),
    Float(i64),
    Other(Vec<u8>),
}

struct Reader<'t, 'a> {
    text: &'a str,
    tree: &'t Tree<'a>,
}

impl<'t, 'a> Reader<'t, 'a> {
    fn refuse(&self, kind: ErrorKind, node: &Node<'_>) -> Fault {
        fault(self.text, &kind.at(node.span().start))
    }

    fn value(&self, node: &'t Node<'a>) -> Outcome<Val> {
        meter::work(2)?;
        let node = self.tree.resolve(node);
        Ok(match &node.kind {
            Kind::Scalar(text, style) => match scalar::resolve(text, *style, node.tag, Dialect::V3) {
                None => return Err(self.refuse(ErrorKind::TagMismatch, node)),
                Some(Scalar::Null) => Val::Nil,
                Some(Scalar::Bool(truth)) => truth.into(),
                Some(Scalar::Int(number)) => {
                    i64::try_from(number).map_or(Val::Uint(number as u64, UintType::Uint64), Val::int)
                }
                Some(Scalar::Float(number)) => number.into(),
                Some(Scalar::Timestamp(timestamp)) => Time::from(timestamp).into(),
                Some(Scalar::Binary(bytes)) => bytes.into(),
                Some(Scalar::Text) => text.as_ref().into(),
            },
            Kind::Sequence => List::new(
                Element::Any,
                self.tree.items(node).map(|item| self.value(item)).collect::<Outcome<_>>()?,
            )
            .into(),
            Kind::Mapping | Kind::Alias => self.map(node)?,
        })
    }

    /// A map has string keys only if all its own keys are strings; merged keys then become strings too.
    fn map(&self, node: &'t Node<'a>) -> Outcome<Val> {
        let is_string = |key: &'t Node<'a>| {
            let key = self.tree.resolve(key);
            matches!(&key.kind, Kind::Scalar(text, style) if key.tag != Tag::Other
                && scalar::resolve(text, *style, key.tag, Dialect::V3) == Some(Scalar::Text))
        };
        let has_string_keys = self.tree.entries(node).all(|(key, _)| is_string(key));
        let mut entries = BTreeMap::new();
        self.add_entries(node, has_string_keys, &mut entries, false)?;
        Ok(if has_string_keys {
            let entries =
                entries.into_values().filter_map(|[key, value]| Some((key.as_text()?.clone(), value)));
            Dict::new(Element::Any, entries).into()
        } else {
            Val::Pairs(List::new(Element::Any, entries.into_values().flatten().collect()))
        })
    }

    /// A map's own keys win over merged ones, wherever `<<` stands.
    fn add_entries(
        &self,
        node: &'t Node<'a>,
        as_strings: bool,
        entries: &mut BTreeMap<KeyOrder, [Val; 2]>,
        merging: bool,
    ) -> Outcome<()> {
        let (mut written, mut merge) = (BTreeSet::new(), None);
        for (key_node, value) in self.tree.entries(node) {
            let Kind::Scalar(text, _) = &self.tree.resolve(key_node).kind else {
                return Err(self.refuse(ErrorKind::InvalidKey, key_node));
            };
            if !written.insert((text, matches!(key_node.kind, Kind::Alias))) {
                return Err(self.refuse(ErrorKind::DuplicateKey, key_node));
            }
            if key_node.is_merge_key() {
                merge = Some(value);
                continue;
            }
            let key = if as_strings { text.as_ref().into() } else { self.value(key_node)? };
            let order = key_order(&key)?;
            if !merging || !entries.contains_key(&order) {
                entries.insert(order, [key, self.value(value)?]);
            }
        }
        let sources = merge.map(|merge| self.tree.merge_sources(merge)).transpose();
        for source in sources.map_err(|error| fault(self.text, &error))?.into_iter().flatten() {
            self.add_entries(source, as_strings, entries, true)?;
        }
        Ok(())
    }
}

fn key_order(key: &Val) -> Result<KeyOrder, Limit> {
    Ok(match key {
        Val::Nil => KeyOrder::Nil,
        Val::String(text) => KeyOrder::Text(text.clone()),
        // The bits of a float order as integers do, once those of a negative one are flipped.
        Val::Float(number) => {
            KeyOrder::Float(number.to_bits() as i64 ^ if *number < 0.0 { i64::MAX } else { 0 })
        }
        _ if let Some(number) = key.as_integer() => KeyOrder::Int(number),
        _ => KeyOrder::Other(crate::format::sprint(std::slice::from_ref(key))?),
    })
}
