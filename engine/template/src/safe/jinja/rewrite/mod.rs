//! Writes a parsed template out again as Jinja in which every operation that matters calls back.
//!
//! `a: {{ spec.x | upper }}` becomes `0;{{ spec|__tenon(1)|__tenon(2)|__tenon(3) }}`, where the numbers are
//! [`Site`]s, which know the author's position. minijinja keeps control flow, scopes, macros and inheritance.

mod calls;
mod expressions;
mod statements;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use minijinja::machinery::{self, ast};
use tenon_value::Str;

use super::site::{HOOK, Operation, Sink, Site, Want};
use super::syntax::{self, SilentLines};
use crate::decisions::Branches;
use crate::error::{Result, Span};
use crate::safe::{Piece, Role};

/// What is learnt from all pieces of a suite together.
#[derive(Default)]
pub struct Tables {
    pub sites: Vec<Site>,
    pub branches: Branches,
    /// The string literals.
    pub strings: Vec<Str>,
    /// The files that are named literally, as they are written.
    pub files: Vec<(Str, Span)>,
    /// Every name that a piece binds, in whichever scope.
    pub locals: BTreeSet<Str>,
    /// Whether those are all, as they are once each piece has been rewritten.
    pub knows_locals: bool,
}

/// One piece, rewritten.
#[derive(Default)]
pub struct Rewritten {
    pub code: String,
    /// Which of the author's bytes stand behind stretches of `code`, for the errors that minijinja finds.
    pub origins: Vec<(Range<usize>, Span)>,
    /// A bound on the depth of its syntax tree.
    pub levels: usize,
}

/// Rewrites a piece that starts at offset `base` of its suite.
pub fn rewrite(piece: &Piece, base: usize, tables: &mut Tables) -> Result<Rewritten> {
    let (silent, out) = Default::default();
    let mut writer = Writer { piece, base, tables, silent, out, may_leave_loop: false };
    if piece.role == Role::Expression {
        let (expression, levels) = syntax::parse_expression(&piece.text, base)?;
        writer.out.levels = levels;
        syntax::with_room(levels, move || {
            writer.print(&expression, Want::Data, Sink::Result).map(|()| writer.out)
        })
    } else {
        let parsed = syntax::parse(&piece.text, base)?;
        (writer.silent, writer.out.levels) = (parsed.silent, parsed.levels);
        let body = parsed.body;
        syntax::with_room(parsed.levels, move || writer.statement(&body).map(|()| writer.out))
    }
}

struct Writer<'a> {
    piece: &'a Piece,
    base: usize,
    tables: &'a mut Tables,
    silent: SilentLines,
    out: Rewritten,
    /// Whether `break` and `continue` can stand here.
    may_leave_loop: bool,
}

impl Writer<'_> {
    fn write(&mut self, code: &str) {
        self.out.code.push_str(code);
    }

    fn site(&mut self, operation: Operation, span: Span, want: Want) -> usize {
        self.tables.sites.push(Site { operation, span, want, sink: None });
        self.tables.sites.len() - 1
    }

    /// Pipes what was just written into an operation.
    fn hook(&mut self, operation: Operation, span: Span, want: Want) {
        self.open_hook(operation, span, want);
        self.write(")");
    }

    /// The same, for the caller to add arguments and the closing parenthesis.
    fn open_hook(&mut self, operation: Operation, span: Span, want: Want) {
        let site = self.site(operation, span, want);
        _ = write!(self.out.code, "|{HOOK}({site}");
    }

    /// Sends the value of the site that was made last to a sink.
    fn drain(&mut self, sink: Sink) {
        self.tables.sites.last_mut().into_iter().for_each(|site| site.sink = Some(sink));
    }

    /// Writes code that stands for the author's bytes at `span`.
    fn standing_for(&mut self, span: Span, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.out.code.len();
        write(self)?;
        self.out.origins.push((start..self.out.code.len(), span));
        Ok(())
    }

    fn span(&self, span: machinery::Span) -> Span {
        Span::new(self.base + span.start_offset as usize, self.base + span.end_offset as usize)
    }

    fn span_of(&self, expression: &ast::Expr) -> Span {
        let Range { start, end } = extent(expression, &self.piece.text);
        Span::new(self.base + start, self.base + end)
    }
}

/// All the bytes of an expression. minijinja's own spans often start at an operator, or a token early.
fn extent(expression: &ast::Expr, source: &str) -> Range<usize> {
    use ast::Expr;
    let (mut first, mut parentheses) = (expression, 0);
    loop {
        first = match first {
            Expr::Slice(slice) => &slice.expr,
            Expr::BinOp(operation) => &operation.left,
            Expr::Compare(chain) => &chain.expr,
            Expr::IfExpr(choice) => &choice.true_expr,
            Expr::Filter(filter) if let Some(subject) = &filter.expr => subject,
            Expr::Test(test) => &test.expr,
            Expr::GetAttr(access) => &access.expr,
            Expr::GetItem(access) => &access.expr,
            Expr::Call(call) => &call.expr,
            // `a not in b` and `a is not b`, which start where their operand does.
            Expr::UnaryOp(not) if is_infix(not, source) => {
                first = &not.expr;
                continue;
            }
            _ => break,
        };
        parentheses += closing_after(first, source).matches(')').count();
    }
    let before = &source[..first.span().start_offset as usize];
    let before =
        (0..parentheses).fold(before, |before, _| before.trim_end().strip_suffix('(').unwrap_or(before));
    before.len()..expression.span().end_offset as usize
}

/// The closing parentheses that follow an expression.
fn closing_after<'a>(expression: &ast::Expr, source: &'a str) -> &'a str {
    let after = &source[expression.span().end_offset as usize..];
    let rest = after.trim_start_matches(|character: char| character == ')' || character.is_whitespace());
    after[..after.len() - rest.len()].trim_end()
}

fn is_infix(not: &ast::Spanned<ast::UnaryOp>, source: &str) -> bool {
    let has_infix_form = match &not.expr {
        ast::Expr::BinOp(operation) => matches!(operation.op, ast::BinOpKind::In),
        operand => matches!(operand, ast::Expr::Test(_)),
    };
    let start = not.span().start_offset;
    has_infix_form && start == not.expr.span().start_offset && !source[start as usize..].starts_with("not ")
}
