//! Reads and writes tags, in whichever shape a provider keeps them.

use serde::Deserialize;
use tenon_guest::{List, Map, Result, Value, fail, map};

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
pub enum Shape {
    /// `{team: a}`.
    #[default]
    Map,
    /// `[{key: team, value: a}]`.
    KeyValueList,
    /// `[{tagKey: team, tagValue: a}]`.
    TagKeyValueList,
}

impl Shape {
    /// The shape of tags that are there. A list of strings, as a firewall's network tags are, has none.
    pub fn of(tags: &Value) -> Option<Self> {
        let fits = |shape: &Self| tags.items().first().is_some_and(|item| !item[shape.fields().0].is_null());
        match tags {
            Value::Map(_) => Some(Self::Map),
            _ => [Self::KeyValueList, Self::TagKeyValueList].into_iter().find(fits),
        }
    }

    fn fields(self) -> (&'static str, &'static str) {
        if self == Self::TagKeyValueList { ("tagKey", "tagValue") } else { ("key", "value") }
    }
}

pub struct Tags<'v> {
    value: &'v mut Value,
    shape: Shape,
    pub is_changed: bool,
}

impl<'v> Tags<'v> {
    pub fn new(value: &'v mut Value, shape: Shape) -> Result<Self> {
        let empty = if shape == Shape::Map { Map::default().into() } else { Value::from(List::default()) };
        if value.is_null() {
            *value = empty;
        } else if value.describe() != empty.describe() {
            fail!("expected {}, found {}", empty.describe(), value.describe());
        }
        Ok(Self { value, shape, is_changed: false })
    }

    pub fn get(&self, tag: &str) -> Option<&Value> {
        let (key, value) = self.shape.fields();
        match &*self.value {
            Value::Map(map) => map.get(tag).filter(|value| !value.is_null()),
            list => list.items().iter().find(|item| item[key].text() == tag).map(|item| &item[value]),
        }
    }

    pub fn set(&mut self, tag: &str, text: &str) {
        let ((key, value), text) = (self.shape.fields(), text.to_owned());
        self.is_changed = true;
        match self.value {
            Value::Map(map) => map.insert(tag.to_owned(), text),
            Value::List(list) => match list.iter_mut().find(|item| item[key].text() == tag) {
                Some(Value::Map(item)) => item.insert(value, text),
                _ => list.push(map! { key => tag.to_owned(), value => text }.into()),
            },
            _ => {}
        }
    }
}
