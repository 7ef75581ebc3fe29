use std::fmt::Write;

use minijinja::machinery::ast::{self, CallArg, CallType, Expr, Spanned};

use super::Writer;
use super::statements::CAPTURED;
use crate::error::{Error, Result, Span};
use crate::safe::jinja::filters::Filter;
use crate::safe::jinja::library;
use crate::safe::jinja::names::{self, Kind};
use crate::safe::jinja::site::{HOOK, Operation, Want};

impl Writer<'_> {
    pub(super) fn filter(&mut self, filter: &Spanned<ast::Filter>, span: Span, want: Want) -> Result<()> {
        if let "default" | "d" = filter.name {
            return self.default(filter.expr.as_ref(), &filter.args, span, want);
        }
        let named = self.span(filter.span());
        let found =
            Filter::named(filter.name).ok_or_else(|| names::unknown(Kind::Filter, filter.name, named))?;
        found
            .check_subject(filter.args.len())
            .map_err(|problem| Error::syntax(problem.0.message, named).help(problem.0.help))?;
        self.subject(filter.expr.as_ref(), found.takes(filter.args.len()), span)?;
        self.open_hook(Operation::Filter(found), named, want);
        self.arguments(&filter.args, |_| Want::Data)
    }

    /// What is piped into a filter: in `{% filter %}` and `{% set x | filter %}`, the block.
    fn subject(&mut self, subject: Option<&Expr>, want: Want, span: Span) -> Result<()> {
        let Some(subject) = subject else {
            self.write(CAPTURED);
            self.hook(Operation::Pass, span, want);
            return Ok(());
        };
        self.expression(subject, want)
    }

    /// The fallback is evaluated only if it is needed, so it may be `fail(…)` or another optional path.
    fn default(
        &mut self,
        subject: Option<&Expr>,
        arguments: &[CallArg],
        span: Span,
        want: Want,
    ) -> Result<()> {
        let (mut fallback, mut if_false) = (None, None);
        for (index, argument) in arguments.iter().enumerate() {
            match (index, argument) {
                (0, CallArg::Pos(value)) | (_, CallArg::Kwarg("default_value", value)) => {
                    fallback = Some(value)
                }
                (1, CallArg::Pos(value)) | (_, CallArg::Kwarg("boolean", value)) => if_false = Some(value),
                _ => return Err(Error::syntax("`default` takes a fallback and, optionally, `true`", span)),
            }
        }
        self.native(span, |writer| {
            writer.write("0");
            writer.hook(Operation::Recall, span, want);
            writer.write(" if ");
            writer.subject(subject, Want::Anything, span)?;
            writer.open_hook(Operation::Keep, span, Want::Data);
            if let Some(if_false) = if_false {
                writer.write(", ");
                writer.expression(if_false, Want::Data)?;
            }
            writer.write(") else ");
            writer.write(if fallback.is_none() { "\"\"" } else { "" });
            fallback.map_or(Ok(()), |fallback| writer.expression(fallback, want))
        })
    }

    pub(super) fn test(&mut self, test: &Spanned<ast::Test>, span: Span) -> Result<()> {
        if !names::exists(Kind::Test, test.name) {
            return Err(names::unknown(Kind::Test, test.name, self.span(test.span())));
        }
        let is_about_absence = matches!(test.name, "defined" | "undefined");
        self.expression(&test.expr, if is_about_absence { Want::Anything } else { Want::Data })?;
        self.open_hook(Operation::Test(test.name.into()), span, Want::Data);
        self.arguments(&test.args, |_| Want::Data)
    }

    pub(super) fn call(&mut self, call: &ast::Call, span: Span, want: Want) -> Result<()> {
        match (call.identify_call(), &call.args[..]) {
            (CallType::Function("default"), [fallback @ CallArg::Pos(_), CallArg::Pos(subject)]) => {
                return self.default(Some(subject), std::slice::from_ref(fallback), span, want);
            }
            // minijinja knows these three by their spelling.
            (CallType::Function("super"), []) => self.verbatim(span, "super()"),
            (CallType::Block(name), []) => self.verbatim(span, &format!("self.{name}()")),
            (CallType::Function("loop"), [CallArg::Pos(items)]) => self.native(span, |writer| {
                writer.write("loop(");
                writer.expression(items, Want::Data)?;
                writer.hook(Operation::Recurse, span, Want::Data);
                writer.write(")");
                Ok(())
            })?,
            (callee, arguments) => {
                let name = if let CallType::Function(name) = callee { name } else { "" };
                let operation = self.callee(call, span)?;
                self.open_hook(operation, span, want);
                return self.arguments(arguments, |index| library::want(name, index, arguments.len()));
            }
        }
        self.hook(Operation::Capture(0), span, want);
        Ok(())
    }

    fn verbatim(&mut self, span: Span, code: &str) {
        let start = self.out.code.len();
        self.write(code);
        self.out.origins.push((start..self.out.code.len(), span));
    }

    fn callee(&mut self, call: &ast::Call, span: Span) -> Result<Operation> {
        match call.identify_call() {
            CallType::Function(name) => self.name(name, span).map(|()| Operation::Call(name.into())),
            CallType::Method(receiver, name) => {
                self.expression(receiver, Want::Data).map(|()| Operation::Method(name.into()))
            }
            CallType::Object(callee) => {
                self.expression(callee, Want::Data).map(|()| Operation::Call("".into()))
            }
            CallType::Block(_) => Err(Error::syntax("a block takes no arguments", span)),
        }
    }

    /// Writes the arguments of an open hook, and closes it.
    fn arguments(&mut self, arguments: &[CallArg], want: impl Fn(usize) -> Want) -> Result<()> {
        for (index, argument) in arguments.iter().enumerate() {
            let want = want(index);
            let (value, want) = match argument {
                CallArg::Pos(value) => (value, want),
                CallArg::Kwarg(_, value) if want == Want::Anything => (value, Want::Defined),
                CallArg::Kwarg(_, value) => (value, want),
                CallArg::PosSplat(value) | CallArg::KwargSplat(value) => (value, Want::Data),
            };
            _ = match argument {
                CallArg::Pos(_) => write!(self.out.code, ", "),
                CallArg::Kwarg(name, _) => write!(self.out.code, ", {name}="),
                CallArg::PosSplat(_) => write!(self.out.code, ", *"),
                CallArg::KwargSplat(_) => write!(self.out.code, ", **"),
            };
            self.expression(value, want)?;
        }
        self.write(")");
        Ok(())
    }

    pub(super) fn macro_definition(&mut self, definition: &Spanned<ast::Macro>) -> Result<()> {
        let span = self.span(definition.span());
        self.tag(span, "macro", |writer| {
            writer.name(definition.name, span)?;
            writer.parameters(definition)
        })?;
        self.body(&definition.body, false, "endmacro")
    }

    fn parameters(&mut self, definition: &ast::Macro) -> Result<()> {
        let without_default = definition.args.len() - definition.defaults.len();
        self.write("(");
        self.separated(definition.args.iter().enumerate(), |writer, (index, name)| {
            writer.target(name)?;
            let Some(index) = index.checked_sub(without_default) else { return Ok(()) };
            writer.write("=");
            writer.expression(&definition.defaults[index], Want::Defined)
        })?;
        self.write(")");
        Ok(())
    }

    pub(super) fn call_block(&mut self, block: &ast::CallBlock) -> Result<()> {
        let span = self.span_of_call(&block.call);
        self.placed(span, |writer| {
            writer.tag(span, "call", |writer| {
                writer.parameters(&block.macro_decl)?;
                _ = write!(writer.out.code, " {HOOK}(");
                let operation = writer.callee(&block.call, span)?;
                let site = writer.site(operation, span, Want::Defined);
                _ = write!(writer.out.code, ", {site}");
                writer.arguments(&block.call.args, |_| Want::Defined)
            })?;
            writer.body(&block.macro_decl.body, false, "endcall")
        })
    }

    pub(super) fn action(&mut self, action: &ast::Do) -> Result<()> {
        let span = self.span_of_call(&action.call);
        if let CallType::Function(name @ ("set" | "unset" | "merge" | "mergeOverwrite" | "append")) =
            action.call.identify_call()
        {
            let error = Error::syntax(format!("`{name}` gives a new value, which `do` would drop"), span);
            return Err(error.help(names::VALUES_NEVER_CHANGE.to_owned()));
        }
        self.tag(span, "set", |writer| {
            _ = write!(writer.out.code, "{CAPTURED} = ");
            writer.call(&action.call, span, Want::Defined)
        })
    }

    fn span_of_call(&self, call: &Spanned<ast::Call>) -> Span {
        self.span_of(&call.expr).to(self.span(call.span()))
    }
}
