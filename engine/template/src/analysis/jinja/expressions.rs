//! Names, literals, operators and calls.

use minijinja::machinery::ast::{BinOp, BinOpKind, Call, CallArg, Expr, IfExpr, UnaryOpKind};
use minijinja::value::ValueKind;

use super::Walker;
use crate::Span;
use crate::analysis::text::Text;
use crate::analysis::tracer::{Argument, Walk};
use crate::analysis::types::Types;
use crate::analysis::values::{Atom, Shape};

/// What a call is given.
#[derive(Default)]
pub struct Arguments<'a> {
    pub positional: Vec<Argument>,
    pub named: Vec<(&'a str, Argument)>,
    /// Whether `*` or `**` gives more.
    pub has_splat: bool,
    /// The body of a `call` block.
    pub caller: Option<Shape>,
}

impl Arguments<'_> {
    /// The argument that is given at a position or by a name.
    pub fn at(&self, position: usize, name: &str) -> Option<&Argument> {
        let named = || self.named.iter().find(|(each, _)| *each == name).map(|(_, argument)| argument);
        self.positional.get(position).or_else(named)
    }
}

impl<'a> Walker<'a> {
    pub(super) fn expression(&mut self, expression: &'a Expr<'a>) -> Shape {
        let value = self.descend(|walker| walker.value_of(expression)).unwrap_or_else(Shape::unknown);
        self.tracer.budget.spend(1 + value.atoms().len().pow(2) / 16);
        value
    }

    pub(super) fn argument(&mut self, expression: &'a Expr<'a>) -> Argument {
        Argument { shape: self.expression(expression), span: self.extent(expression) }
    }

    fn value_of(&mut self, expression: &'a Expr<'a>) -> Shape {
        match expression {
            Expr::Var(variable) => self.variable(variable.id),
            Expr::Const(constant) => self.constant(&constant.value, self.span(constant.span())),
            Expr::GetAttr(read) => {
                let value = self.expression(&read.expr);
                self.tracer.read(&value, &[read.name.into()], self.span_of(read.name))
            }
            Expr::GetItem(read) => {
                let (value, key) = (self.expression(&read.expr), self.argument(&read.subscript_expr));
                self.item(&value, &key)
            }
            Expr::Slice(slice) => {
                let value = self.expression(&slice.expr);
                [&slice.start, &slice.stop, &slice.step]
                    .into_iter()
                    .flatten()
                    .for_each(|each| _ = self.expression(each));
                self.part_of(&value)
            }
            Expr::UnaryOp(operation) => match (&operation.op, self.expression(&operation.expr)) {
                (UnaryOpKind::Not, value) => boolean(value.truth().map(|truth| !truth)),
                (UnaryOpKind::Neg, _) => Atom::Of(Types::NUMBER).into(),
            },
            Expr::BinOp(operation) => self.binary(operation),
            Expr::Compare(chain) => {
                self.expression(&chain.expr);
                chain.ops.iter().for_each(|link| _ = self.expression(&link.expr));
                boolean(None)
            }
            Expr::IfExpr(choice) => self.inline_choice(choice),
            Expr::Filter(filter) => self.filter(filter, None),
            Expr::Test(test) => self.test(test),
            Expr::Call(call) => self.call(call, None),
            Expr::List(list) => {
                let items = list.items.iter().map(|item| self.expression(item)).collect();
                self.tracer.values.list(items)
            }
            Expr::Tuple(tuple) => {
                let items: Vec<_> = tuple.items.iter().map(|item| self.expression(item)).collect();
                self.tracer.values.tuple(items)
            }
            Expr::Map(map) => {
                let entry = |(key, value)| (self.expression(key), self.expression(value));
                let entries: Vec<_> = map.keys.iter().zip(&map.values).map(entry).collect();
                self.tracer.values.dict(entries)
            }
        }
    }

    /// What the template itself has under a name, if anything.
    fn own_variable(&mut self, name: &str) -> Option<Shape> {
        let is_enclosing = self.is_enclosed && self.assigned.contains_key(name);
        self.variables.get(name).cloned().or_else(|| is_enclosing.then(|| self.outer_variable(name)))
    }

    fn variable(&mut self, name: &'a str) -> Shape {
        let span = self.span_of(name);
        if let Some(value) = self.own_variable(name) {
            self.tracer.presence.note_keys(&[name.into()]);
            return value;
        }
        let top_level = self.hidden_by(name);
        if self.is_open {
            self.tracer.presence.has_asked = true;
            return top_level.or(&Shape::unknown());
        }
        if !top_level.is_absent() {
            return self.tracer.read(&self.names, &[name.into()], span);
        }
        match name {
            "omit" | "null" => Shape::absent(),
            "caller" | "varargs" | "kwargs" | "self" => Shape::unknown(),
            _ => {
                let variables =
                    self.variables.keys().chain(self.assigned.keys().filter(|_| self.is_enclosed));
                let variables: Vec<_> = variables.map(|name| (*name).into()).collect();
                self.tracer.report_unknown_name(&self.names, variables, name, span);
                Shape::unknown()
            }
        }
    }

    fn constant(&self, value: &minijinja::Value, span: Span) -> Shape {
        self.tracer.budget.spend(span.range().len() / 16);
        match value.kind() {
            ValueKind::None => Shape::absent(),
            ValueKind::Bool => Atom::Bool(value.is_true()).into(),
            ValueKind::Number if let Some(whole) = value.as_i64() => Atom::Integer(whole).into(),
            ValueKind::Number => Atom::Of(Types::NUMBER).into(),
            _ => value.as_str().map_or_else(Shape::unknown, |text| Text::literal(text, span).into()),
        }
    }

    pub(super) fn item(&mut self, value: &Shape, key: &Argument) -> Shape {
        let is_text = !self.tracer.values.all_types(value).excludes(Types::STRING);
        let found = self.tracer.key(value, key);
        // A position in a string is a character.
        if is_text && key.shape.constant().is_none() { found.or(&Shape::unknown()) } else { found }
    }

    /// Some of a list's items or of a string's characters, in any order.
    pub(super) fn part_of(&mut self, value: &Shape) -> Shape {
        match self.tracer.values.all_types(value) {
            Types::STRING => self.tracer.values.string_from(value),
            Types::LIST => {
                let items = self.tracer.values.items(value);
                self.tracer.values.list(items)
            }
            _ => Shape::unknown(),
        }
    }

    fn inline_choice(&mut self, choice: &'a IfExpr<'a>) -> Shape {
        let truth = self.decide(&choice.test_expr);
        let nothing = Text::literal("", self.extent(&choice.test_expr));
        self.conditionally(|walker| {
            let taken = (truth != Some(false)).then(|| walker.expression(&choice.true_expr));
            let otherwise = (truth != Some(true)).then(|| match &choice.false_expr {
                Some(otherwise) => walker.expression(otherwise),
                None => nothing.into(),
            });
            taken.into_iter().chain(otherwise).collect()
        })
    }

    fn binary(&mut self, operation: &'a BinOp<'a>) -> Shape {
        let left = self.argument(&operation.left);
        let right = match operation.op {
            BinOpKind::ScAnd if left.shape.truth() == Some(false) => return left.shape,
            BinOpKind::ScOr if left.shape.truth() == Some(true) => return left.shape,
            BinOpKind::ScAnd | BinOpKind::ScOr => {
                self.conditionally(|walker| walker.argument(&operation.right))
            }
            _ => self.argument(&operation.right),
        };
        let types = [&left, &right].map(|side| self.tracer.values.all_types(&side.shape));
        let function = match (&operation.op, types) {
            (BinOpKind::ScAnd, _) if left.shape.truth().is_none() => {
                return right.shape.or(&Shape::unknown());
            }
            (BinOpKind::ScAnd, _) => "and",
            (BinOpKind::ScOr, _) => "or",
            (BinOpKind::Eq, _) => "eq",
            (BinOpKind::Ne, _) => "ne",
            (BinOpKind::Concat, _) | (BinOpKind::Add, [Types::STRING, Types::STRING]) => "print",
            (BinOpKind::Add, [Types::LIST, Types::LIST]) => "concat",
            (BinOpKind::In, [_, Types::MAP]) => {
                let span = left.span;
                return self.tracer.function("hasKey", &[right, left], span);
            }
            (BinOpKind::In, _) => {
                self.tracer.vet(&left);
                return boolean(None);
            }
            (BinOpKind::Lt | BinOpKind::Lte | BinOpKind::Gt | BinOpKind::Gte, _) => return boolean(None),
            (_, [Types::NUMBER, Types::NUMBER]) => return Atom::Of(Types::NUMBER).into(),
            _ => return Shape::unknown(),
        };
        let span = left.span;
        self.tracer.function(function, &[left, right], span)
    }

    pub(super) fn arguments(&mut self, written: &'a [CallArg<'a>]) -> Arguments<'a> {
        let mut arguments = Arguments::default();
        for each in written {
            let (CallArg::Pos(value)
            | CallArg::Kwarg(_, value)
            | CallArg::PosSplat(value)
            | CallArg::KwargSplat(value)) = each;
            let value = self.argument(value);
            match each {
                CallArg::Pos(_) => arguments.positional.push(value),
                CallArg::Kwarg(name, _) => arguments.named.push((name, value)),
                CallArg::PosSplat(_) | CallArg::KwargSplat(_) => arguments.has_splat = true,
            }
        }
        arguments
    }

    pub(super) fn call(&mut self, call: &'a Call<'a>, caller: Option<Shape>) -> Shape {
        let (callee, span) = match &call.expr {
            Expr::Var(name) => match self.own_variable(name.id) {
                Some(callee) if callee.atoms().iter().any(may_be_called) => (callee, self.span_of(name.id)),
                // A recursive loop prints more of itself.
                _ if name.id == "loop" => (Atom::Unknown.into(), self.span_of(name.id)),
                _ => return self.function(name.id, &call.args),
            },
            Expr::GetAttr(method) => {
                let (receiver, span) = (self.argument(&method.expr), self.span_of(method.name));
                if !self.tracer.values.is_module(&receiver.shape) {
                    return self.method(receiver, method.name, &call.args);
                }
                (self.tracer.read(&receiver.shape, &[method.name.into()], span), span)
            }
            other => (self.expression(other), self.extent(other)),
        };
        let arguments = Arguments { caller, ..self.arguments(&call.args) };
        self.invoke(&callee, &arguments, span)
    }
}

fn may_be_called(atom: &Atom) -> bool {
    matches!(atom, Atom::Macro(_) | Atom::Unknown)
}

pub fn boolean(value: Option<bool>) -> Shape {
    value.map_or(Atom::Of(Types::BOOLEAN), Atom::Bool).into()
}
