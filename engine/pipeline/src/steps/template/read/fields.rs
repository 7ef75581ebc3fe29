//! The fields that the parts of an input are made of.

use std::fmt::Display;

use tenon_template::safe::{self, Role};
use tenon_value::{Diagnostic, Path, Str, Value};

use super::{Read, Reader};
use crate::steps::input_field::InputField;
use crate::steps::template::plan::{Expression, Text};
use crate::steps::template::words;

impl Reader<'_> {
    pub(super) fn body(&mut self, template: Option<&str>, file: Option<&str>, at: &Path) -> Read<usize> {
        match (template, file) {
            (Some(template), None) => Ok(self.pieces.inline(Role::Yaml, template, &at.field("template"))),
            (None, Some(file)) => self.file(Role::Yaml, file, &at.field("file")),
            _ => Err(self.invalid(at, "this needs either a `template` or a `file`")),
        }
    }

    pub(super) fn file(&mut self, role: Role, named: &str, at: &Path) -> Read<usize> {
        let path = safe::resolve_path("", named)
            .ok_or_else(|| self.invalid(at, "this must be a path relative to the Composition's file"))?;
        let piece = self.pieces.file(role, &path, &self.shelves);
        piece.map_err(|error| error.at(self.origin.map(|origin| origin.locate(at))))
    }

    pub(super) fn text(&mut self, written: &str, field: Path) -> Text {
        let piece = words::has_actions(self.dialect, written)
            .then(|| self.pieces.inline(Role::Text, written, &field));
        Text { field, written: written.into(), piece }
    }

    pub(super) fn filled_text(&mut self, written: &str, field: Path) -> Read<Text> {
        if written.is_empty() { Err(self.missing(&field)) } else { Ok(self.text(written, field)) }
    }

    pub(super) fn literal(&self, written: &str, field: Path) -> Read<Str> {
        match written {
            "" => Err(self.missing(&field)),
            _ if words::has_actions(self.dialect, written) => {
                Err(self.invalid(&field, "this cannot be a template"))
            }
            _ => Ok(written.into()),
        }
    }

    pub(super) fn identifier(&self, name: &str, at: &Path) -> Read<Str> {
        let message = "this must be letters, digits and `_`, so that templates can name it";
        if words::is_identifier(name) {
            Ok(name.into())
        } else {
            Err(self.invalid(&at.field("name"), message))
        }
    }

    pub(super) fn expression(&mut self, written: &Value, field: Path) -> Read<Option<Expression>> {
        let piece = match written.as_str().map(str::trim) {
            None if written.is_null() => return Ok(None),
            None => None,
            Some("") => return Err(self.missing(&field)),
            Some(text) if text.starts_with("{{") => {
                return Err(self.invalid(&field, "this is an expression, so it takes no `{{` and `}}`"));
            }
            Some(_) => Some(self.pieces.inline(Role::Expression, written.text(), &field)),
        };
        Ok(Some(Expression { field, written: written.clone(), piece }))
    }

    pub(super) fn required_expression(&mut self, written: &Value, field: Path) -> Read<Expression> {
        self.expression(written, field.clone())?.ok_or_else(|| self.missing(&field))
    }

    pub(super) fn mentions(&self, text: &str, names: &[&str]) -> bool {
        words::mentions(self.dialect, text, names)
    }

    pub(super) fn missing(&self, field: &Path) -> Diagnostic {
        self.invalid(field, "this is required, and cannot be empty")
    }

    pub(super) fn invalid(&self, field: &Path, message: impl Display) -> Diagnostic {
        InputField::at(field.clone()).error_in("invalid-input", message, self.origin)
    }
}
