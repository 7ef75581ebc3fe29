//! What a scalar is made of, where printed values keep their types.

use tenon_value::{Str, yaml};

use super::scalar::Source;
use crate::analysis::types::Types;

/// No number or boolean that anyone writes is longer.
const MAX_LITERAL_BYTES: usize = 24;

#[derive(Clone, Default, PartialEq)]
pub struct Content {
    source: Option<Source>,
    form: Form,
}

#[derive(Clone, Default, PartialEq)]
enum Form {
    #[default]
    Empty,
    /// Written without quotes, so that its text decides its type.
    Plain(Str),
    /// One printed value, and nothing else.
    Value(Types),
    Text,
    Unknown,
}

impl Content {
    pub fn quoted(source: Source) -> Self {
        Self { source: Some(source), form: Form::Text }
    }

    pub fn push(&mut self, c: char, source: Source) {
        match &mut self.form {
            Form::Empty => *self = Self { source: Some(source), form: Form::Plain(c.into()) },
            Form::Plain(text) if text.len() < MAX_LITERAL_BYTES => {
                text.push(c);
                self.source.iter_mut().filter(|_| c != ' ').for_each(|first| first.extend_to(source));
            }
            Form::Value(_) if c == ' ' => {}
            Form::Plain(text) if yaml::parse(text).is_ok_and(|value| value.as_str().is_none()) => {
                self.blur();
            }
            Form::Plain(_) | Form::Value(_) => self.form = Form::Text,
            Form::Text | Form::Unknown => {}
        }
    }

    pub fn push_value(&mut self, types: Types, source: Source) {
        match self.form {
            Form::Empty => *self = Self { source: Some(source), form: Form::Value(types) },
            Form::Unknown => {}
            _ => self.form = Form::Text,
        }
    }

    /// Takes YAML text that is computed.
    pub fn blur(&mut self) {
        self.form = Form::Unknown;
    }

    /// The types of the whole scalar, and where it starts.
    pub fn conclude(&self) -> Option<(Types, Source)> {
        let types = match &self.form {
            Form::Empty | Form::Unknown => Types::ANY,
            Form::Plain(text) => yaml::parse(text).map_or(Types::ANY, |value| Types::of_value(&value)),
            Form::Value(types) => *types,
            Form::Text => Types::STRING,
        };
        Some((types, self.source?))
    }
}
