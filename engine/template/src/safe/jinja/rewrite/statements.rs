use std::fmt::Write;

use minijinja::machinery::ast::{self, Expr, Spanned, Stmt};

use super::Writer;
use crate::error::{Error, Result, Span};
use crate::safe::jinja::site::{HOOK, Operation, Placement, Sink, Want};
use crate::safe::{Arm, Branch};

/// The variable that holds what a block has just written, or a value on its way to another.
pub const CAPTURED: &str = "__tenon_block";

impl Writer<'_> {
    pub(super) fn statement(&mut self, statement: &Stmt) -> Result<()> {
        match statement {
            Stmt::Template(template) => self.statements(&template.children),
            Stmt::EmitRaw(text) => {
                self.literal(text.raw);
                Ok(())
            }
            Stmt::EmitExpr(print) => {
                self.print(&print.expr, Want::Defined, Sink::Print(self.placement(print)))
            }
            Stmt::IfCond(choice) => self.choice(choice),
            Stmt::ForLoop(each) => self.for_loop(each),
            Stmt::WithBlock(with) => self.with(with),
            Stmt::Set(set) => {
                self.tag(self.span(set.span()), "set", |w| w.assignment(&set.target, &set.expr, " %}{% set "))
            }
            Stmt::SetBlock(set) => self.set_block(set),
            Stmt::FilterBlock(block) => self.filter_block(block),
            Stmt::Block(block) => self.block(block),
            Stmt::Extends(extends) => {
                self.tag(self.span(extends.span()), "extends", |w| w.file(&extends.name, false))
            }
            Stmt::Include(include) => self.include(include),
            Stmt::Import(import) => self.tag(self.span(import.span()), "import", |w| {
                w.file(&import.expr, false)?;
                w.write(" as ");
                w.target(&import.name)
            }),
            Stmt::FromImport(import) => self.tag(self.span(import.span()), "from", |w| w.names_from(import)),
            Stmt::Macro(definition) => self.macro_definition(definition),
            Stmt::CallBlock(call) => self.call_block(call),
            Stmt::Do(action) => self.action(action),
            Stmt::Break(tag) => self.leave_loop("break", self.span(tag.span())),
            Stmt::Continue(tag) => self.leave_loop("continue", self.span(tag.span())),
            Stmt::AutoEscape(block) => {
                let error = Error::syntax("there is no `autoescape`", self.span_of(&block.enabled));
                Err(error.help("values never need escaping; to print YAML text, use `| raw`".to_owned()))
            }
        }
    }

    fn statements(&mut self, statements: &[Stmt]) -> Result<()> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    /// Writes a body up to its closing tag. minijinja cannot jump out of those that are not loops.
    pub(super) fn body(&mut self, statements: &[Stmt], is_loop: bool, closing: &str) -> Result<()> {
        let outside = std::mem::replace(&mut self.may_leave_loop, is_loop);
        self.statements(statements)?;
        self.may_leave_loop = outside;
        _ = write!(self.out.code, "{{% {closing} %}}");
        Ok(())
    }

    pub(super) fn tag(
        &mut self,
        span: Span,
        keyword: &str,
        rest: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.standing_for(span, |writer| {
            _ = write!(writer.out.code, "{{% {keyword} ");
            rest(writer)?;
            writer.write(" %}");
            Ok(())
        })
    }

    fn literal(&mut self, raw: &str) {
        let written = self.silent.written(&self.piece.text, raw);
        if !written.is_empty() {
            let span = Span::new(self.base + written.start, self.base + written.end);
            let site = self.site(Operation::Literal, span, Want::Data);
            _ = write!(self.out.code, "{site};");
        }
    }

    pub(super) fn print(&mut self, expression: &Expr, want: Want, sink: Sink) -> Result<()> {
        let span = self.span_of(expression);
        // No scope has a say in such a path, so it is left to be read when the output is decoded.
        if matches!(sink, Sink::Print(_))
            && dotted_root(expression).is_some_and(|root| self.is_top_level(root))
        {
            let start = self.out.code.len();
            self.expression(expression, want)?;
            self.drain(sink);
            self.out.code.truncate(start);
            while self.out.origins.pop_if(|(code, _)| code.end > start).is_some() {}
            _ = write!(self.out.code, "{};", self.tables.sites.len() - 1);
            return Ok(());
        }
        self.standing_for(span, |writer| {
            writer.write("{{ ");
            writer.expression(expression, want)?;
            // The site of `a.b` is the last one made and has the right span, so it can do both jobs.
            if dotted_root(expression).is_none() {
                writer.hook(Operation::Pass, span, Want::Anything);
            }
            writer.drain(sink);
            writer.write(" }}");
            Ok(())
        })
    }

    fn is_top_level(&self, name: &str) -> bool {
        const MINIJINJAS: [&str; 6] = ["loop", "caller", "self", "super", "varargs", "kwargs"];
        self.tables.knows_locals
            && !self.tables.locals.contains(name)
            && !MINIJINJAS.contains(&name)
            && !name.starts_with(HOOK)
    }

    fn placement(&self, print: &Spanned<ast::EmitExpr>) -> Placement {
        let rest = &self.piece.text[print.span().end_offset as usize..];
        let (inside, after) = rest.split_once("}}").unwrap_or_default();
        let is_before_tag = inside.ends_with('-') || after.starts_with("{{") || after.starts_with("{%");
        if is_before_tag { Placement::BeforeTag } else { Placement::BeforeText }
    }

    fn choice(&mut self, mut choice: &ast::IfCond) -> Result<()> {
        let mut keyword = "if";
        loop {
            self.tag(self.span_of(&choice.expr), keyword, |writer| writer.condition(&choice.expr))?;
            self.statements(&choice.true_body)?;
            let [Stmt::IfCond(next)] = &choice.false_body[..] else { break };
            (choice, keyword) = (next, "elif");
        }
        self.branch(&choice.expr, Arm::Else);
        self.write("{% else %}");
        self.body(&choice.false_body, self.may_leave_loop, "endif")
    }

    pub(super) fn condition(&mut self, condition: &Expr) -> Result<()> {
        let span = self.span_of(condition);
        self.branch(condition, Arm::Then);
        self.expression(condition, Want::Data)?;
        self.hook(Operation::Decide, span, Want::Data);
        Ok(())
    }

    pub(super) fn branch(&mut self, condition: &Expr, arm: Arm) {
        self.tables.branches.all.push(Branch { condition: self.span_of(condition), arm });
    }

    fn for_loop(&mut self, each: &ast::ForLoop) -> Result<()> {
        let span = self.span_of(&each.iter);
        self.branch(&each.iter, Arm::Body);
        self.branch(&each.iter, Arm::Empty);
        self.tables.branches.bare_loops.extend(each.else_body.is_empty().then_some(span));
        self.tag(span, "for", |writer| {
            writer.target(&each.target)?;
            writer.write(" in ");
            writer.expression(&each.iter, Want::Data)?;
            writer.hook(Operation::OpenLoop, span, Want::Data);
            if let Some(filter) = &each.filter_expr {
                writer.write(" if ");
                writer.expression(filter, Want::Data)?;
            }
            writer.write(if each.recursive { " recursive" } else { "" });
            Ok(())
        })?;
        self.write("{{ 0");
        self.hook(Operation::Turn, span, Want::Anything);
        self.write(" }}");
        self.body(&each.body, true, "endfor")?;
        self.write("{% if 0");
        self.hook(Operation::CloseLoop, span, Want::Anything);
        self.write(" %}");
        self.body(&each.else_body, self.may_leave_loop, "endif")
    }

    fn leave_loop(&mut self, keyword: &str, span: Span) -> Result<()> {
        if !self.may_leave_loop {
            let message = format!("`{keyword}` cannot leave a `with`, `set`, `filter` or a loop's `else`");
            return Err(Error::syntax(message, span));
        }
        self.tag(span, keyword, |_| Ok(()))
    }

    fn with(&mut self, with: &Spanned<ast::WithBlock>) -> Result<()> {
        self.tag(self.span(with.span()), "with", |writer| {
            writer.separated(&with.assignments, |writer, (target, value)| {
                writer.assignment(target, value, ", ")
            })
        })?;
        self.body(&with.body, false, "endwith")
    }

    /// Takes two steps, with `between` between them: minijinja's macros lose the outer `a` of `a = a + 1`.
    fn assignment(&mut self, target: &Expr, value: &Expr, between: &str) -> Result<()> {
        _ = write!(self.out.code, "{CAPTURED} = ");
        self.expression(value, Want::Defined)?;
        self.write(between);
        self.assign_captured(target, self.span_of(value))
    }

    fn assign_captured(&mut self, target: &Expr, span: Span) -> Result<()> {
        self.target(target)?;
        _ = write!(self.out.code, " = {CAPTURED}");
        if !matches!(target, Expr::Var(_)) {
            self.hook(Operation::Store, span, Want::Defined);
        }
        Ok(())
    }

    pub(super) fn target(&mut self, target: &Expr) -> Result<()> {
        match target {
            Expr::Var(variable) => self.name(variable.id, self.span(variable.span())),
            Expr::GetAttr(field) => {
                self.target(&field.expr)?;
                _ = write!(self.out.code, ".{}", field.name);
                Ok(())
            }
            Expr::List(names) if names.items.is_empty() => {
                let at = self.span(names.span()).range().start;
                Err(Error::syntax("expected a name", Span::new(at, at + 1)))
            }
            Expr::List(names) => {
                self.write("(");
                self.separated(&names.items, Self::target)?;
                self.write(if names.items.len() == 1 { ",)" } else { ")" });
                Ok(())
            }
            _ => Err(Error::syntax("expected a name", self.span_of(target))),
        }
    }

    /// Writes a name that is being bound.
    pub(super) fn name(&mut self, name: &str, span: Span) -> Result<()> {
        self.tables.locals.insert(name.into());
        self.variable(name, span)
    }

    pub(super) fn variable(&mut self, name: &str, span: Span) -> Result<()> {
        if name.starts_with(HOOK) {
            return Err(Error::syntax(format!("names that start with `{HOOK}` are reserved"), span));
        }
        self.write(name);
        Ok(())
    }

    fn set_block(&mut self, set: &Spanned<ast::SetBlock>) -> Result<()> {
        let span = self.span_of(&set.target);
        self.capture(span, 0, |writer| writer.body(&set.body, false, "endwith"))?;
        self.tag(span, "set", |writer| match &set.filter {
            Some(filter) => writer.assignment(&set.target, filter, " %}{% set "),
            None => writer.assign_captured(&set.target, span),
        })
    }

    fn filter_block(&mut self, block: &Spanned<ast::FilterBlock>) -> Result<()> {
        let span = self.span(block.filter_span);
        let column = self.column_of(span);
        self.capture(span, column.unwrap_or_default(), |writer| writer.body(&block.body, false, "endwith"))?;
        self.print(
            &block.filter,
            Want::Defined,
            Sink::Print(column.map_or(Placement::BeforeTag, Placement::OwnLine)),
        )
    }

    /// Leaves the fragment that `body` writes in [`CAPTURED`]. What it sets stays within it: it ends with `endwith`.
    fn capture(
        &mut self,
        span: Span,
        dedent: usize,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        _ = write!(self.out.code, "{{% set {CAPTURED} %}}{{% with %}}");
        body(self)?;
        _ = write!(self.out.code, "{{% endset %}}{{% set {CAPTURED} = {CAPTURED}");
        self.hook(Operation::Capture(dedent), span, Want::Defined);
        self.write(" %}");
        Ok(())
    }

    /// Prints what a tag writes as one fragment, at the tag's indentation.
    pub(super) fn placed(&mut self, span: Span, tag: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.capture(span, 0, |writer| tag(writer).map(|()| writer.write("{% endwith %}")))?;
        _ = write!(self.out.code, "{{{{ {CAPTURED}");
        let sink = Sink::Print(self.column_of(span).map_or(Placement::BeforeText, Placement::OwnLine));
        self.hook(Operation::Pass, span, Want::Anything);
        self.drain(sink);
        self.write(" }}");
        Ok(())
    }

    /// The indentation of a tag's line, if the line holds nothing but tags.
    fn column_of(&self, tag: Span) -> Option<usize> {
        let line = self.silent.around(tag.range().start - self.base)?;
        Some(self.piece.text[line.start..].bytes().take_while(|byte| *byte == b' ').count())
    }

    fn block(&mut self, block: &Spanned<ast::Block>) -> Result<()> {
        let required = if block.required { " required" } else { "" };
        let start = self.span(block.span()).range().start;
        self.tag(Span::new(start, start + "block".len()), "block", |writer| {
            _ = write!(writer.out.code, "{}{required}", block.name);
            Ok(())
        })?;
        self.body(if block.required { &[] } else { &block.body }, false, "endblock")
    }

    fn include(&mut self, include: &Spanned<ast::Include>) -> Result<()> {
        let span = self.span(include.span());
        self.placed(span, |writer| {
            writer.tag(span, "include", |writer| {
                writer.file(&include.name, include.ignore_missing)?;
                writer.write(" ignore missing");
                Ok(())
            })
        })
    }

    fn names_from(&mut self, import: &ast::FromImport) -> Result<()> {
        self.file(&import.expr, false)?;
        self.write(" import ");
        self.separated(&import.names, |writer, (name, alias)| {
            writer.target(name)?;
            writer.write(" as ");
            writer.target(alias.as_ref().unwrap_or(name))
        })
    }

    fn file(&mut self, name: &Expr, may_be_missing: bool) -> Result<()> {
        let span = self.span_of(name);
        for choice in if let Expr::List(choices) = name { &choices.items } else { std::slice::from_ref(name) }
        {
            if let Expr::Const(constant) = choice
                && let Some(path) = constant.value.as_str()
            {
                self.tables.files.push((path.into(), self.span_of(choice)));
            }
        }
        self.expression(name, Want::Data)?;
        self.hook(Operation::File { from: self.piece.path.clone(), may_be_missing }, span, Want::Data);
        Ok(())
    }
}

/// The `a` of `a.b.c`.
fn dotted_root<'a>(mut expression: &Expr<'a>) -> Option<&'a str> {
    while let Expr::GetAttr(access) = expression {
        expression = &access.expr;
    }
    if let Expr::Var(variable) = expression { Some(variable.id) } else { None }
}
