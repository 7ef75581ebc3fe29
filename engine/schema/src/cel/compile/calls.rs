//! Operators and function calls.

use std::sync::Arc;

use cel::common::ast::{CallExpr, Expr, IdedExpr, operators};

use super::macros::value_of_optional;
use super::{Checked, Compiler, Dialect, Typed, dotted_name, hint, literals};
use crate::cel::collections::Key;
use crate::cel::library::regex::Pattern;
use crate::cel::library::{self, CONVERSIONS, Overload, formats, printf};
use crate::cel::meter::{MAX_WORK, Meter};
use crate::cel::tree::{Access, Node, Op};
use crate::cel::types::{BOOL, Type};
use crate::cel::val::Val;

/// For all the literal patterns of one expression, once they are compiled.
const MAX_PATTERN_BYTES: usize = 16 << 20;

impl<'s> Compiler<'s> {
    pub(super) fn call(&mut self, call: &CallExpr) -> Checked<Typed<'s>> {
        let name = call.func_name.trim_start_matches('.');
        match (call.target.as_deref(), name, &call.args[..]) {
            (None, operators::LOGICAL_AND | operators::LOGICAL_OR, [left, right]) => {
                let operands = Box::new([self.condition(left)?, self.condition(right)?]);
                Ok(Typed::new(Op::Logic { settled_by: name == operators::LOGICAL_OR, operands }, BOOL))
            }
            (None, operators::CONDITIONAL, [condition, yes, no]) => self.choice(condition, yes, no),
            (None, operators::INDEX, [operand, key]) => self.index(operand, key, Access::Plain),
            (None, operators::OPT_INDEX, [operand, key]) => self.index(operand, key, Access::Optional),
            (None, operators::OPT_SELECT, [operand, IdedExpr { expr: Expr::Literal(field), .. }]) => {
                self.select(operand, literals::scalar(field).text().unwrap_or_default(), Access::Optional)
            }
            (None, _, arguments) => self.function(name, None, arguments),
            (Some(target), _, arguments) if !self.dialect.is_kubernetes() => {
                self.function(name, Some(target), arguments)
            }
            (Some(target), "or" | "orValue", [other]) => self.otherwise(target, other, name == "orValue"),
            (Some(target), _, arguments) => self.method(target, name, arguments),
        }
    }

    fn choice(&mut self, condition: &IdedExpr, yes: &IdedExpr, no: &IdedExpr) -> Checked<Typed<'s>> {
        let (condition, yes, no) = (self.condition(condition)?, self.expression(yes)?, self.expression(no)?);
        let of = yes
            .of
            .common(&no.of)
            .ok_or_else(|| format!("one branch is {} and the other {}", yes.of, no.of))?;
        Ok(Typed::new(Op::Choice(Box::new([condition, yes.node.within_path(), no.node.within_path()])), of))
    }

    fn otherwise(&mut self, first: &IdedExpr, second: &IdedExpr, unwraps: bool) -> Checked<Typed<'s>> {
        let (first, second) = (self.expression(first)?, self.expression(second)?);
        let value = value_of_optional(&first.of)?;
        let expected = if unwraps { value } else { Type::optional(value) };
        let of = expected
            .common(&second.of)
            .ok_or_else(|| format!("the fallback for {expected} is {}", second.of))?;
        Ok(Typed::new(Op::Otherwise { operands: Box::new([first.node, second.node]), unwraps }, of))
    }

    fn method(&mut self, target: &IdedExpr, name: &str, arguments: &[IdedExpr]) -> Checked<Typed<'s>> {
        if let Some(compiled) = self.extension_macro(name, target, arguments)? {
            return Ok(compiled);
        }
        let namespace = dotted_name(target);
        if let (Some("format"), Some(format), []) = (namespace.as_deref(), formats::named(name), arguments) {
            // It is a constant, passed through `dyn` so that it costs what the server's call does.
            let Typed { node, of } = Typed::constant(format);
            return Ok(Typed::new(
                Op::Call { overloads: vec![&library::overloads("dyn")[0]], arguments: vec![node] },
                of,
            ));
        }
        let qualified = namespace.map(|namespace| format!("{namespace}.{name}"));
        if let Some(qualified) = qualified.filter(|name| !library::overloads(name).is_empty()) {
            return self.function(&qualified, None, arguments);
        }
        let outer = self.mixes_types;
        self.mixes_types |= name == "format";
        let compiled = self.function(name, Some(target), arguments);
        self.mixes_types = outer;
        compiled
    }

    fn function(
        &mut self,
        name: &str,
        target: Option<&IdedExpr>,
        written: &[IdedExpr],
    ) -> Checked<Typed<'s>> {
        let is_kubernetes = self.dialect.is_kubernetes();
        let is_known = |name: &&str| is_kubernetes || library::is_standard(name);
        if library::overloads(name).is_empty() || !is_known(&name) {
            let known = library::names().filter(is_known);
            return Err(format!("there is no function `{name}`{}", hint(name, known)));
        }
        let arguments = target.into_iter().chain(written).map(|argument| self.expression(argument));
        let (mut arguments, types): (Vec<_>, Vec<_>) =
            arguments.map(|argument| argument.map(|typed| (typed.node, typed.of))).collect::<Checked<_>>()?;
        let (overloads, of) = resolve(self.dialect, name, target.is_some(), &types)?;
        match (name, &mut arguments[..]) {
            ("matches" | "find" | "findAll", [_, pattern, ..]) => self.compile_pattern(pattern)?,
            ("format", [template, _]) => self.check_format(template, &written[0])?,
            (operators::IN, [_, list]) if is_kubernetes && overloads.len() == 1 => {
                match constant_members(list) {
                    Some(members) if members.is_empty() => return Ok(Typed::constant(false.into())),
                    Some(members) => {
                        let operand = Box::new(arguments.swap_remove(0));
                        return Ok(Typed::new(Op::Member(operand, members.into_iter().collect()), of));
                    }
                    None => {}
                }
            }
            _ => {}
        }
        // The server works a conversion out at once where its argument is a constant.
        let is_constant = is_kubernetes
            && CONVERSIONS.contains(&name)
            && arguments.iter().all(|node| node.constant().is_some());
        let call = Typed::new(Op::Call { overloads, arguments }, of);
        if is_constant { call.folded() } else { Ok(call) }
    }

    fn compile_pattern(&mut self, pattern: &mut Node) -> Checked<()> {
        let Some(Val::String(source)) = pattern.constant() else { return Ok(()) };
        let compiled = match Pattern::new(source) {
            Ok(compiled) => compiled,
            // Standard CEL fails only if it comes to the call.
            Err(fault) if !fault.is_fatal() && !self.dialect.is_kubernetes() => return Ok(()),
            Err(fault) => return Err(fault.to_string()),
        };
        self.pattern_bytes += compiled.memory_usage();
        if self.pattern_bytes > MAX_PATTERN_BYTES {
            return Err("its regular expressions are larger than tenon allows".to_owned());
        }
        pattern.op = Op::Constant(Val::Pattern(Arc::new(compiled)));
        Ok(())
    }

    /// Where both the template and the list are literals, the server checks them against each other.
    fn check_format(&self, template: &Node, list: &IdedExpr) -> Checked<()> {
        match (template.constant(), &list.expr) {
            (Some(Val::String(template)), Expr::List(_)) => {
                printf::check(template, &self.last_list).map_err(|fault| fault.to_string())
            }
            _ => Ok(()),
        }
    }
}

/// The overloads that arguments of these types may reach, and the type of the result.
fn resolve<'s>(
    dialect: Dialect,
    name: &str,
    is_method: bool,
    types: &[Type<'s>],
) -> Checked<(Vec<&'static Overload>, Type<'s>)> {
    let is_unsettled = |of: &Type| {
        matches!(of, Type::Open) || matches!(of, Type::List(item) if matches!(**item, Type::Open))
    };
    // The first overload that fits settles an open type, and then no other fits. Operators still run any.
    let settles_at_first = !dialect.is_kubernetes() && types.iter().any(|of| matches!(of, Type::Open));
    let (mut overloads, mut result) = (Vec::new(), None::<Type>);
    for overload in library::overloads(name).iter().filter(|overload| overload.is_method == is_method) {
        let Some(of) = overload.result_for(types) else { continue };
        if settles_at_first && result.is_some() && CONVERSIONS.contains(&name) {
            break;
        }
        overloads.push(overload);
        // Standard CEL compares numbers of two types when it runs, but its checker does not know that.
        if overload.mixes_numbers() && !dialect.is_kubernetes() {
            continue;
        }
        result = Some(match result {
            None => of,
            Some(earlier) if earlier.is(&of) => earlier,
            // cel-go declares an operator's overloads in the order of their types' names.
            Some(earlier) if settles_at_first => std::cmp::min_by_key(earlier, of, Type::to_string),
            Some(_) if types.iter().any(is_unsettled) => Type::Open,
            Some(_) => Type::Dyn,
        });
    }
    result.map(|result| (overloads, result)).ok_or_else(|| {
        let types: Vec<_> = types.iter().map(Type::to_string).collect();
        let name = name.trim_matches(['_', '@']);
        match types.split_first().filter(|_| is_method) {
            Some((target, rest)) => format!("{target} has no method `{name}({})`", rest.join(", ")),
            None => format!("`{name}` does not take ({})", types.join(", ")),
        }
    })
}

fn constant_members(list: &Node) -> Option<Vec<Key>> {
    let items = list.constant()?.list().ok()?.to_vec(&mut Meter::new(MAX_WORK)).ok()?;
    let is_plain = |item: &&Val| {
        matches!(item, Val::Bool(_) | Val::Int(_) | Val::Uint(_) | Val::Double(_) | Val::String(_))
    };
    items.iter().map(|item| Some(item).filter(is_plain).and_then(Key::of)).collect()
}
