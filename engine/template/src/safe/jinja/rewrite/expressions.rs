//! Every expression is written so that a filter can follow it without parentheses, which keeps chains flat.

use std::fmt::Write;

use minijinja::machinery::ast::{self, BinOpKind, CompareOpKind, Expr, UnaryOpKind};
use minijinja::value::{Value, ValueKind};

use super::{Writer, closing_after};
use crate::error::{Error, Result, Span};
use crate::safe::Arm;
use crate::safe::jinja::site::{Operation, Step, Want};

impl Writer<'_> {
    pub(super) fn expression(&mut self, expression: &Expr, want: Want) -> Result<()> {
        let span = self.span_of(expression);
        // A choice passes its branches on, but only a path itself may be undefined.
        let branch = if want == Want::Data { want } else { Want::Defined };
        match expression {
            Expr::Const(constant) => self.constant(&constant.value, span),
            Expr::Var(_) | Expr::GetAttr(_) | Expr::GetItem(_) => self.path(expression, span, want),
            Expr::Filter(filter) => self.filter(filter, span, want),
            Expr::Test(test) => self.test(test, span),
            Expr::Call(call) => self.call(call, span, want),
            Expr::IfExpr(choice) => self.inline_choice(choice, span, branch),
            Expr::BinOp(operation) => self.binary(operation, span, branch),
            Expr::Compare(chain) => self.native(span, |writer| writer.comparisons(chain)),
            Expr::UnaryOp(operation) => self.native(span, |writer| writer.unary(operation)),
            Expr::Slice(slice) => self.built(span, |writer| writer.slice(slice)),
            Expr::List(list) => self.built(span, |writer| writer.list(&list.items)),
            Expr::Tuple(tuple) => self.built(span, |writer| writer.list(&tuple.items)),
            Expr::Map(map) => self.built(span, |writer| writer.map(map)),
        }
    }

    pub(super) fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        items.into_iter().enumerate().try_for_each(|(index, item)| {
            self.write(if index == 0 { "" } else { ", " });
            write(self, item)
        })
    }

    /// An operation that is left to minijinja.
    pub(super) fn native(&mut self, span: Span, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.standing_for(span, |writer| {
            writer.write("(");
            write(writer).map(|()| writer.write(")"))
        })
    }

    fn built(&mut self, span: Span, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.standing_for(span, write)?;
        self.hook(Operation::Build, span, Want::Data);
        Ok(())
    }

    fn constant(&mut self, value: &Value, span: Span) -> Result<()> {
        if let Some(text) = value.as_str() {
            self.tables.strings.push(text.into());
            _ = write!(self.out.code, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        } else if value.kind() == ValueKind::Number
            && f64::try_from(value.clone()).is_ok_and(f64::is_infinite)
        {
            return Err(Error::syntax("the number is too large", span));
        } else {
            _ = write!(self.out.code, "{value}");
        }
        Ok(())
    }

    fn path(&mut self, mut root: &Expr, span: Span, want: Want) -> Result<()> {
        let (mut steps, mut computed) = (Vec::new(), Vec::new());
        loop {
            let end = self.span(root.span()).range().end;
            let (key, parent) = match root {
                Expr::GetAttr(access) => (Some(access.name.into()), &access.expr),
                Expr::GetItem(access) => {
                    computed.push(&access.subscript_expr);
                    (None, &access.expr)
                }
                _ => break,
            };
            steps.push(Step { key, end });
            root = parent;
        }
        steps.reverse();
        let variable = if let Expr::Var(variable) = root {
            self.variable(variable.id, span)?;
            Some(variable.id.into())
        } else {
            self.expression(root, if want == Want::Anything { want } else { Want::Data })?;
            None
        };
        let closing = if steps.is_empty() { "" } else { closing_after(root, &self.piece.text) };
        let root_end = self.span(root.span()).range().end + closing.len();
        self.open_hook(Operation::Path { variable, root_end, steps }, span, want);
        self.close_hook(computed.into_iter().rev())
    }

    fn close_hook<'e>(&mut self, arguments: impl IntoIterator<Item = &'e Expr<'e>>) -> Result<()> {
        for argument in arguments {
            self.write(", ");
            self.expression(argument, Want::Data)?;
        }
        self.write(")");
        Ok(())
    }

    fn inline_choice(&mut self, choice: &ast::IfExpr, span: Span, want: Want) -> Result<()> {
        self.native(span, |writer| {
            writer.expression(&choice.true_expr, want)?;
            writer.write(" if ");
            writer.condition(&choice.test_expr)?;
            writer.branch(&choice.test_expr, Arm::Else);
            writer.write(" else ");
            if let Some(otherwise) = &choice.false_expr {
                return writer.expression(otherwise, want);
            }
            writer.write("0");
            writer.hook(Operation::Nothing, span, Want::Defined);
            Ok(())
        })
    }

    fn unary(&mut self, operation: &ast::UnaryOp) -> Result<()> {
        let is_not = matches!(operation.op, UnaryOpKind::Not);
        // A minus binds more tightly than a filter.
        self.write(if is_not { "not " } else { "-(" });
        if is_not {
            return self.expression(&operation.expr, Want::Data);
        }
        self.number(&operation.expr, "-").map(|()| self.write(")"))
    }

    fn binary(&mut self, operation: &ast::BinOp, span: Span, want: Want) -> Result<()> {
        let ours = match operation.op {
            BinOpKind::Add => Operation::Add,
            BinOpKind::Mul => Operation::Multiply,
            BinOpKind::Concat => Operation::Concatenate,
            BinOpKind::Lt => Operation::Order("<"),
            BinOpKind::Lte => Operation::Order("<="),
            BinOpKind::Gt => Operation::Order(">"),
            BinOpKind::Gte => Operation::Order(">="),
            BinOpKind::In => Operation::Test("in".into()),
            BinOpKind::ScAnd => return self.native(span, |writer| writer.logic(operation, " and ", want)),
            BinOpKind::ScOr => return self.native(span, |writer| writer.logic(operation, " or ", want)),
            BinOpKind::Eq => return self.native(span, |writer| writer.logic(operation, " == ", Want::Data)),
            BinOpKind::Ne => return self.native(span, |writer| writer.logic(operation, " != ", Want::Data)),
            BinOpKind::Sub => return self.arithmetic(operation, "-", span),
            BinOpKind::Div => return self.arithmetic(operation, "/", span),
            BinOpKind::FloorDiv => return self.arithmetic(operation, "//", span),
            BinOpKind::Rem => return self.arithmetic(operation, "%", span),
            BinOpKind::Pow => return self.arithmetic(operation, "**", span),
        };
        self.expression(&operation.left, Want::Data)?;
        self.open_hook(ours, span, Want::Data);
        self.close_hook([&operation.right])
    }

    fn logic(&mut self, operation: &ast::BinOp, operator: &str, want: Want) -> Result<()> {
        match (&operation.left, operator) {
            (Expr::BinOp(left), " or ") if matches!(left.op, BinOpKind::ScOr) => {
                self.logic(left, operator, want)
            }
            (Expr::BinOp(left), " and ") if matches!(left.op, BinOpKind::ScAnd) => {
                self.logic(left, operator, want)
            }
            (left, _) => self.expression(left, want),
        }?;
        self.write(operator);
        self.expression(&operation.right, want)
    }

    fn arithmetic(&mut self, operation: &ast::BinOp, operator: &'static str, span: Span) -> Result<()> {
        self.native(span, |writer| {
            writer.number(&operation.left, operator)?;
            _ = write!(writer.out.code, " {operator} ");
            writer.number(&operation.right, operator)
        })
    }

    fn number(&mut self, operand: &Expr, operator: &'static str) -> Result<()> {
        self.expression(operand, Want::Data)?;
        if !matches!(operand, Expr::Const(constant) if constant.value.is_number()) {
            self.hook(Operation::Number(operator), self.span_of(operand), Want::Data);
        }
        Ok(())
    }

    /// `1 < a <= 3`. Only numbers are chained, so that a string never passes for one in silence.
    fn comparisons(&mut self, chain: &ast::Compare) -> Result<()> {
        let operator = |link: &ast::CompareOp| match link.op {
            CompareOpKind::Eq => "==",
            CompareOpKind::Ne => "!=",
            CompareOpKind::Lt => "<",
            CompareOpKind::Lte => "<=",
            CompareOpKind::Gt => ">",
            CompareOpKind::Gte => ">=",
            CompareOpKind::In => "in",
            CompareOpKind::NotIn => "not in",
        };
        let is_ordered = chain.ops.iter().all(|link| operator(link).starts_with(['<', '>']));
        let operand = |writer: &mut Self, operand| match is_ordered {
            true => writer.number(operand, "a < b < c"),
            false => writer.expression(operand, Want::Data),
        };
        operand(self, &chain.expr)?;
        chain.ops.iter().try_for_each(|link| {
            _ = write!(self.out.code, " {} ", operator(link));
            operand(self, &link.expr)
        })
    }

    fn slice(&mut self, slice: &ast::Slice) -> Result<()> {
        self.write("(");
        self.expression(&slice.expr, Want::Data)?;
        self.hook(Operation::Sliced, self.span_of(&slice.expr), Want::Data);
        for (before, bound) in [(")[", &slice.start), (":", &slice.stop), (":", &slice.step)] {
            self.write(before);
            bound.iter().try_for_each(|bound| self.expression(bound, Want::Data))?;
        }
        self.write("]");
        Ok(())
    }

    fn list(&mut self, items: &[Expr]) -> Result<()> {
        self.write("[");
        self.separated(items, |writer, item| writer.expression(item, Want::Data)).map(|()| self.write("]"))
    }

    fn map(&mut self, map: &ast::Map) -> Result<()> {
        self.write("{");
        self.separated(map.keys.iter().zip(&map.values), |writer, (key, value)| {
            writer.expression(key, Want::Data)?;
            writer.write(": ");
            writer.expression(value, Want::Data)
        })?;
        self.write(" }");
        Ok(())
    }
}
