//! `.name`: a map's key, a struct's field, or a method.

use super::Machine;
use super::call::Arguments;
use crate::data::{Element, Val};
use crate::error::{Error, Result, Span};
use crate::go::MissingKey;
use crate::go::syntax::ast::{Field, Operand};
use crate::library;

impl<'a> Machine<'a> {
    #[inline]
    pub(super) fn field(
        &mut self,
        operand: &Operand,
        receiver: Val,
        field: &Field,
        arguments: Arguments<'a>,
        dot: &Val,
    ) -> Result<Val> {
        let (found, element) = match &receiver {
            Val::Missing if self.missing_key != MissingKey::Error => return Ok(Val::Missing),
            Val::Dict(dict) => (dict.get(&field.name), dict.element()),
            Val::Pairs(_) => {
                (library::lookup_in_pairs(&receiver, &field.name.as_slice().into()), Element::Any)
            }
            _ => return self.member(operand, receiver, field, arguments, dot),
        };
        match (found, self.missing_key) {
            _ if arguments.len() > 0 => Err(self.takes_no_arguments(operand.span)),
            (Some(value), _) => Ok(value),
            (None, MissingKey::Invalid) => Ok(Val::Missing),
            (None, MissingKey::Zero) => Ok(element.zero()),
            (None, MissingKey::Error) => {
                let keys = receiver.entries().unwrap_or_default();
                let keys = keys.iter().filter_map(|(key, _)| std::str::from_utf8(key.as_text()?).ok());
                Err(self.no_such_field(operand, field, "has no key", keys))
            }
        }
    }

    /// A method, or a field of a struct.
    fn member(
        &mut self,
        operand: &Operand,
        receiver: Val,
        field: &Field,
        arguments: Arguments<'a>,
        dot: &Val,
    ) -> Result<Val> {
        let name = &self.source(field.span)[1..];
        let methods = library::methods_of(&receiver);
        if let Some(method) = methods.and_then(|methods| methods.get(name)) {
            return self.call_function(method, Some(receiver), arguments, dot);
        }
        let problem = match &receiver {
            Val::Object(object) => {
                let mut fields = object.fields();
                fields.retain(|(name, _)| name.starts_with(char::is_uppercase));
                return match fields.iter().find(|(candidate, _)| *candidate == name) {
                    Some(_) if arguments.len() > 0 => Err(self.takes_no_arguments(operand.span)),
                    Some((_, value)) => Ok(value.clone()),
                    None => {
                        let names = fields
                            .iter()
                            .map(|(name, _)| *name)
                            .chain(methods.into_iter().flat_map(|m| m.names()));
                        let problem = format!("is a {}, which has no field or method", object.type_name());
                        Err(self.no_such_field(operand, field, &problem, names))
                    }
                };
            }
            Val::Missing => "is missing, so it has no key".to_owned(),
            Val::Nil => "is null, so it has no key".to_owned(),
            other => format!("is of type {}, which has no field", other.type_name()),
        };
        Err(self.no_such_field(operand, field, &problem, std::iter::empty()))
    }

    #[cold]
    fn no_such_field<'n>(
        &self,
        operand: &Operand,
        field: &Field,
        problem: &str,
        known: impl Iterator<Item = &'n str>,
    ) -> Box<Error> {
        let name = &self.source(field.span)[1..];
        let receiver = self.source(Span::new(operand.span.range().start, field.span.range().start));
        let receiver = if receiver.is_empty() { "." } else { receiver };
        let help = tenon_value::closest(name, known).map(|known| format!("did you mean `{known}`?"));
        Error::runtime(format!("`{receiver}` {problem} `{name}`"), field.span).help(help)
    }
}
