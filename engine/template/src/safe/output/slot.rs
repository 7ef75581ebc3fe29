//! A printed value, and the text that it is where it is not a whole scalar.

use std::fmt::Write;

use tenon_value::go::number::format_json;
use tenon_value::yaml::emit;
use tenon_value::yaml::scalar::Dialect;
use tenon_value::{Str, Value};

use crate::data::Val;
use crate::error::{Error, Outcome, Result, Span};
use crate::format::{Charset, write_quoted};
use crate::meter;

/// What a placeholder stands for.
#[derive(Clone, Debug)]
pub struct Slot {
    pub value: Value,
    pub form: Form,
    /// By how much `indent` has moved the lines after its first.
    pub indent: usize,
    /// The action that printed it.
    pub span: Span,
    pub(super) weight: usize,
}

/// How a value came to be printed.
#[derive(Clone, Debug)]
pub enum Form {
    Plain,
    Omit,
    /// Jinja's inline `if` without an `else`: `omit` as a whole scalar, and empty within text.
    Nothing,
    /// By `quote` or the like: as a whole scalar it is the value, and within text it is this.
    Written(Str),
    /// By `toYaml`: as a whole scalar it is the value, and within text it is that value's YAML.
    Yaml,
    /// A string that went through `indent`, which makes sense only within text.
    Indented,
    /// The `toJson` of a list or map. As a whole scalar Helm reads it back as data, which may not be meant.
    Json,
}

impl Slot {
    /// The value, where the placeholder is a whole plain scalar. None for `omit`.
    pub fn whole(&self) -> Result<Option<Value>> {
        match self.form {
            Form::Omit | Form::Nothing => Ok(None),
            Form::Plain | Form::Written(_) | Form::Yaml => Ok(Some(self.value.clone())),
            Form::Indented => Err(self.error(
                "an indented string stands outside a block scalar",
                "for a string, drop the indenting or put `|` after the key; for data, use `fromYaml`",
            )),
            Form::Json => Err(self.error(
                "it is not clear whether this JSON is meant as a string or as data",
                "for a string, use `tojson` or add `| quote`; for a list or map, print the value itself",
            )),
        }
    }

    /// Appends the value as text, with its later lines indented.
    pub fn write(&self, out: &mut Str, indent: usize) -> Result<()> {
        let start = out.len();
        match (&self.form, &self.value) {
            (Form::Omit, _) => {
                return Err(self.error(
                    "`omit` cannot be part of a string or a key",
                    "print it as the whole value of a field or an item, with no quotes around it",
                ));
            }
            (Form::Nothing, _) => {}
            (Form::Written(text), _) => out.push_str(text),
            (Form::Yaml, value) => out.push_str(&inline_yaml(value).map_err(|fault| fault.at(self.span))?),
            (_, Value::String(text)) => out.push_str(text),
            (_, Value::Int(number)) => out.push_str(itoa::Buffer::new().format(*number)),
            (_, Value::Float(number)) => out.push_str(&format_json(*number)),
            (_, Value::Bool(truth)) => _ = write!(out, "{truth}"),
            (_, Value::Null) => {
                return Err(self.error("null cannot be part of a string or a key", "give it a `default`"));
            }
            (_, collection) => {
                return Err(self.error(
                    &format!("{} cannot be part of a string or a key", collection.describe()),
                    "print it as a whole value, with no quotes around it, or make text of it with `tojson` or `join`",
                ));
            }
        }
        let breaks = if indent == 0 { 0 } else { out[start..].matches('\n').count() };
        meter::allow_text(out.len().saturating_add(indent.saturating_mul(breaks)))
            .map_err(|limit| Error::limit(limit, self.span))?;
        if breaks > 0 {
            let indented = out[start..].replace('\n', &["\n", &" ".repeat(indent)].concat());
            out.truncate(start);
            out.push_str(&indented);
        }
        Ok(())
    }

    fn error(&self, message: &str, help: &str) -> Box<Error> {
        Error::runtime(message, self.span).help(help.to_owned())
    }
}

/// What `toYaml` gives as plain text.
pub fn yaml_text(value: &Value) -> Outcome<Str> {
    Ok(emit::write(&Val::wrap(value), Dialect::V3)?.into())
}

/// Like [`yaml_text`], without its last line break. A string is kept on one line, so that it fits anywhere.
fn inline_yaml(value: &Value) -> Outcome<Str> {
    let yaml = yaml_text(value)?;
    let yaml = yaml.strip_suffix('\n').unwrap_or(&yaml);
    Ok(match value {
        Value::String(text)
            if yaml.contains('\n') || text == "<<" || text.contains(['\n', '\u{2028}', '\u{2029}']) =>
        {
            double_quoted(text)?
        }
        _ => yaml.into(),
    })
}

/// A string in Go's double quotes, whose escapes YAML has too.
pub fn double_quoted(text: &str) -> Outcome<Str> {
    let mut quoted = Vec::with_capacity(text.len() + 2);
    write_quoted(&mut quoted, text.as_bytes(), b'"', Charset::Printable)?;
    Ok(String::from_utf8_lossy(&quoted).as_ref().into())
}
