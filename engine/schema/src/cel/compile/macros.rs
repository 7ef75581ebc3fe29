//! Macros: the calls that declare variables.

use cel::common::ast::{ComprehensionExpr, Expr, IdedExpr, operators};

use super::{Checked, Compiler, Typed};
use crate::cel::library::ORDERED;
use crate::cel::tree::{Fold, Loop, Op};
use crate::cel::types::{BOOL, INT, Type};

/// A macro as it was written.
struct Macro<'e> {
    fold: Fold,
    range: &'e IdedExpr,
    variables: Vec<&'e str>,
    filter: Option<&'e IdedExpr>,
    body: &'e IdedExpr,
}

impl<'s> Compiler<'s> {
    /// The parser expands the macros of one variable; this finds their parts again.
    pub(super) fn expanded_macro(&mut self, expanded: &ComprehensionExpr) -> Checked<Typed<'s>> {
        let (filter, step) = match operation(&expanded.loop_step) {
            (operators::CONDITIONAL, [filter, step, _]) => (Some(filter), step),
            _ => (None, &expanded.loop_step),
        };
        let (fold, filter, body) = match (operation(step), filter) {
            ((operators::LOGICAL_AND, [_, body]), _) => (Fold::All, None, body),
            ((operators::LOGICAL_OR, [_, body]), _) => (Fold::Exists, None, body),
            ((_, [_, IdedExpr { expr: Expr::List(added), .. }]), _) if added.elements.len() == 1 => {
                (Fold::List, filter, &added.elements[0])
            }
            (_, Some(_)) if !self.has_exists_one => {
                return Err("there is no function `existsOne` (did you mean `exists_one`?)".to_owned());
            }
            (_, Some(body)) => (Fold::ExistsOne, None, body),
            _ => return Err("it uses a macro that tenon does not know".to_owned()),
        };
        self.each(Macro {
            fold,
            range: &expanded.iter_range,
            variables: vec![&expanded.iter_var],
            filter,
            body,
        })
    }

    /// Compiles a call if it is one of the macros that the parser leaves alone.
    pub(super) fn extension_macro(
        &mut self,
        name: &str,
        range: &IdedExpr,
        arguments: &[IdedExpr],
    ) -> Checked<Option<Typed<'s>>> {
        let (fold, count) = match (name, arguments) {
            ("optMap" | "optFlatMap", [variable, body]) => {
                return self.map_optional(range, variable_name(variable)?, body, name == "optMap").map(Some);
            }
            ("sortBy", [_, _]) => (Fold::SortBy, 1),
            ("all", [_, _, _]) => (Fold::All, 2),
            ("exists", [_, _, _]) => (Fold::Exists, 2),
            ("existsOne" | "exists_one", [_, _, _]) => (Fold::ExistsOne, 2),
            ("transformList", [_, _, _] | [_, _, _, _]) => (Fold::List, 2),
            ("transformMap", [_, _, _] | [_, _, _, _]) => (Fold::Map, 2),
            ("transformMapEntry", [_, _, _] | [_, _, _, _]) => (Fold::MapEntries, 2),
            _ => return Ok(None),
        };
        let variables = arguments[..count].iter().map(variable_name).collect::<Checked<Vec<_>>>()?;
        if count == 2 && variables[0] == variables[1] {
            return Err(format!("both variables of `{name}` are called `{}`", variables[0]));
        }
        let (filter, body) = ((arguments.len() == 4).then(|| &arguments[2]), &arguments[arguments.len() - 1]);
        self.each(Macro { fold, range, variables, filter, body }).map(Some)
    }

    fn each(&mut self, Macro { fold, range, variables, filter, body }: Macro) -> Checked<Typed<'s>> {
        if variables.contains(&"__result__") {
            return Err("the name `__result__` is reserved".to_owned());
        }
        let range = self.expression(range)?;
        let types = match &range.of {
            Type::List(item) if variables.len() == 1 => [(**item).clone(), Type::Open],
            Type::List(item) => [INT, (**item).clone()],
            Type::Map(key, value) if fold != Fold::SortBy => [(**key).clone(), (**value).clone()],
            Type::Open if !self.dialect.is_kubernetes() => [Type::Dyn, Type::Dyn],
            Type::Dyn | Type::Open => [range.of.clone(), range.of.clone()],
            other => return Err(format!("a macro cannot go through {other}")),
        };
        let (outer, key) = (self.scope.len(), types[0].clone());
        self.scope.extend(variables.iter().map(|name| (*name).to_owned()).zip(types));
        let filter = filter.map(|filter| self.condition(filter)).transpose()?;
        let body = match fold {
            Fold::All | Fold::Exists | Fold::ExistsOne => Typed { node: self.condition(body)?, of: BOOL },
            _ => self.expression(body)?,
        };
        self.scope.truncate(outer);
        let is_ordered = |of: &Type| {
            ORDERED.split(' ').filter_map(Type::named).any(|ordered| ordered.common(of).is_some())
        };
        let of = match (fold, body.of) {
            (Fold::List, item) => Type::list(item),
            (Fold::Map, value) => Type::map(key, value),
            (Fold::MapEntries, Type::Dyn | Type::Open) => Type::map(Type::Dyn, Type::Dyn),
            (Fold::MapEntries, map @ Type::Map(..)) => map,
            (Fold::MapEntries, other) => return Err(format!("`transformMapEntry` gives {other}, not a map")),
            (Fold::SortBy, key) if is_ordered(&key) => range.of,
            (Fold::SortBy, key) => return Err(format!("a list cannot be sorted by {key}")),
            (Fold::All | Fold::Exists | Fold::ExistsOne, _) => BOOL,
        };
        let each = Loop { fold, range: range.node, variables: variables.len(), filter, body: body.node };
        Ok(Typed::new(Op::Loop(Box::new(each)), of))
    }

    fn map_optional(
        &mut self,
        operand: &IdedExpr,
        variable: &str,
        body: &IdedExpr,
        wraps: bool,
    ) -> Checked<Typed<'s>> {
        let operand = self.expression(operand)?;
        self.scope.push((variable.to_owned(), value_of_optional(&operand.of)?));
        let body = self.expression(body)?;
        self.scope.pop();
        let of = Type::optional(if wraps { body.of } else { value_of_optional(&body.of)? });
        Ok(Typed::new(Op::MapOptional { operands: Box::new([operand.node, body.node]), wraps }, of))
    }
}

pub fn value_of_optional<'s>(optional: &Type<'s>) -> Checked<Type<'s>> {
    match optional {
        Type::Optional(value) => Ok((**value).clone()),
        Type::Dyn | Type::Open => Ok(optional.clone()),
        _ => Err(format!("{optional} is not an optional")),
    }
}

fn operation(syntax: &IdedExpr) -> (&str, &[IdedExpr]) {
    if let Expr::Call(call) = &syntax.expr { (&call.func_name, &call.args) } else { ("", &[]) }
}

fn variable_name(syntax: &IdedExpr) -> Checked<&str> {
    if let Expr::Ident(name) = &syntax.expr {
        Ok(name)
    } else {
        Err("a macro's variable is not a name".into())
    }
}
