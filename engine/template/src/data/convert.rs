//! Between the engine's values and Go's.

use tenon_value::Value;
use tenon_value::go::number::format_json;

use super::{Dict, Element, List, Val};
use crate::limits::Limit;
use crate::meter;

/// What type whole numbers get when data is unpacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// `int64`, as Kubernetes' JSON decoder gives.
    Integers,
    /// `float64`, as Go's own gives.
    Floats,
}

impl Val {
    /// A view of the engine's data with [`Numbers::Integers`]. Lists and maps are unpacked when read.
    pub fn wrap(value: &Value) -> Self {
        match value {
            Value::Null => Self::Nil,
            Value::Bool(value) => Self::Bool(*value),
            Value::Int(value) => Self::int64(*value),
            Value::Float(value) => Self::from_json_number(*value),
            Value::String(text) => Self::String(text.into()),
            Value::List(items) => List::wrap(items.clone()).into(),
            Value::Map(map) => Dict::wrap(map.clone()).into(),
        }
    }

    /// A double after a trip through JSON text, where it may have become an integer.
    pub fn from_json_number(number: f64) -> Self {
        let whole = (number.fract() == 0.0).then(|| format_json(number).parse().ok()).flatten();
        whole.map_or(Self::Float(number), Self::int64)
    }

    /// A full copy of data that the template itself has decoded, so that all of it is counted.
    pub fn unpack(value: &Value, numbers: Numbers) -> Result<Self, Limit> {
        meter::work(1)?;
        Ok(match value {
            Value::Int(number) if numbers == Numbers::Floats => Self::Float(*number as f64),
            Value::Float(number) if numbers == Numbers::Floats => Self::Float(*number),
            Value::String(text) => text.as_str().into(),
            Value::List(items) => {
                let items = items.iter().map(|item| Self::unpack(item, numbers));
                List::new(Element::Any, items.collect::<Result<_, _>>()?).into()
            }
            Value::Map(map) => {
                let entries =
                    map.iter().map(|(key, item)| Ok((key.as_str().into(), Self::unpack(item, numbers)?)));
                Dict::new(Element::Any, entries.collect::<Result<Vec<_>, Limit>>()?).into()
            }
            scalar => Self::wrap(scalar),
        })
    }

    /// A copy that shares no map with this value. `leaf` decides what becomes of everything but containers.
    ///
    /// What the template has not yet looked into is not walked: it is wrapped again.
    pub fn copy_with<E: From<Limit>>(
        &self,
        depth: usize,
        leaf: &impl Fn(&Val) -> Option<Result<Val, E>>,
    ) -> Result<Val, E> {
        meter::visit(depth)?;
        if let Some(replaced) = leaf(self) {
            return replaced;
        }
        let copy_items = |list: &List| -> Result<List, E> {
            let items = list.iter().map(|item| item.copy_with(depth + 1, leaf));
            Ok(List::new(list.element(), items.collect::<Result<_, E>>()?))
        };
        Ok(match self {
            Self::List(list) if let Some(source) = list.untouched() => List::wrap(source.clone()).into(),
            Self::Dict(dict) if let Some(source) = dict.untouched() => Dict::wrap(source.clone()).into(),
            Self::List(list) if !list.is_nil() => copy_items(list)?.into(),
            Self::Pairs(pairs) => Self::Pairs(copy_items(pairs)?),
            Self::Dict(dict) if !dict.is_nil() => {
                let mut entries = dict.entries();
                for (_, value) in &mut entries {
                    *value = value.copy_with(depth + 1, leaf)?;
                }
                Dict::new(dict.element(), entries).into()
            }
            other => other.clone(),
        })
    }
}
